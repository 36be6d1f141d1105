//! Ask and tell for several objectives.

use super::evaluation::ParetoEvaluation;
use super::front::{ParetoFront, ParetoSolution};
use super::search::ParetoSearch;
#[cfg(feature = "serde")]
use crate::driver::checkpoint;
use crate::driver::{self, Batch, Driver, Trial};
use crate::error::{Error, check_setting};
use crate::evaluation::{Goal, Outcome};
use crate::progress::{Progress, Stop};
use crate::settings::Pso;

/// A multi-objective search in progress, from [`Pso::start_pareto`]. Its methods and checkpoints
/// work as those of [`Swarm`](crate::Swarm) do.
///
/// ```
/// use widemargin_pso::Pso;
///
/// let mut swarm = Pso::new([-5.0..=5.0]).archive_size(10).start_pareto()?;
/// while let Some(batch) = swarm.ask() {
///     let values: Vec<_> = batch.iter().map(|x| [x[0].powi(2), (x[0] - 2.0).powi(2)]).collect();
///     swarm.tell(&values)?;
/// }
/// assert_eq!(swarm.front()?.solutions.len(), 10);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct ParetoSwarm {
    driver: Driver<ParetoSearch, ParetoEvaluation>,
}

impl Pso {
    /// Approximates the Pareto front of `objective`, whose values are all minimised; negate any to
    /// maximise. It returns an array, a `Vec`, a [`ParetoEvaluation`] or a `Result` of any of these.
    pub fn minimize_pareto<O: Outcome<ParetoEvaluation>>(
        &self,
        mut objective: impl FnMut(&[f64]) -> O,
    ) -> Result<ParetoFront, Error> {
        self.run_pareto(|batch| driver::evaluate_serially(batch, |point| objective(&point)))
    }

    /// [`minimize_pareto`](Self::minimize_pareto) on rayon's thread pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_minimize_pareto<O: Outcome<ParetoEvaluation>>(
        &self,
        objective: impl Fn(&[f64]) -> O + Sync,
    ) -> Result<ParetoFront, Error> {
        self.run_pareto(|batch| driver::evaluate_in_parallel(batch, |point| objective(&point)))
    }

    /// Validates the settings and returns a multi-objective swarm with its first batch ready. The
    /// [`goal`](Self::goal) applies to every objective.
    ///
    /// `classic`, `refine(true)`, `history`, `target` and `stall` need a single cost, and are errors.
    pub fn start_pareto(&self) -> Result<ParetoSwarm, Error> {
        let mut context = self.create_context()?;
        for (name, is_set) in [
            ("classic", self.classic.is_some()),
            ("refine", self.refine == Some(true)),
            ("history", self.history),
            ("target", self.limits.target.is_some()),
            ("stall", self.limits.stall.is_some()),
        ] {
            check_setting(!is_set, name, "set", "unset for a multi-objective search")?;
        }
        let search = ParetoSearch::new(self, &mut context)?;
        Ok(ParetoSwarm { driver: Driver::new(search, context, &self.starting_points) })
    }

    fn run_pareto(
        &self,
        mut evaluate: impl FnMut(&Batch) -> Result<Vec<ParetoEvaluation>, Error>,
    ) -> Result<ParetoFront, Error> {
        let mut swarm = self.clone().goal(Goal::Minimize).start_pareto()?;
        while let Some(batch) = swarm.ask() {
            let evaluations = evaluate(batch)?;
            swarm.driver.tell(evaluations)?;
        }
        swarm.front()
    }
}

impl ParetoSwarm {
    /// Returns the points to evaluate next, or `None` once the search has stopped.
    pub fn ask(&self) -> Option<&Batch> {
        self.driver.ask()
    }

    /// Takes the objective values of the current batch, in its order, and advances the search. Every
    /// point must have the same number of values; pass NaNs for one whose evaluation failed.
    pub fn tell<T: Clone + Into<ParetoEvaluation>>(&mut self, values: &[T]) -> Result<(), Error> {
        self.driver.tell(values.iter().cloned().map(Into::into).collect())
    }

    /// Returns one point to evaluate, as [`Swarm::ask_one`](crate::Swarm::ask_one) does.
    pub fn ask_one(&mut self) -> Option<Trial> {
        self.driver.ask_one()
    }

    /// Takes the objective values of the pending trial `id`. Trials can be told in any order.
    pub fn tell_one(&mut self, id: u64, values: impl Into<ParetoEvaluation>) -> Result<(), Error> {
        self.driver.tell_one(id, values.into())
    }

    /// The trials that are issued but not told, for resubmission after loading a checkpoint.
    pub fn pending_trials(&self) -> impl ExactSizeIterator<Item = &Trial> {
        self.driver.iter_pending_trials()
    }

    /// The counters so far.
    pub fn progress(&self) -> Progress {
        self.driver.context.progress
    }

    /// The termination reason, once the search has stopped.
    pub fn stop(&self) -> Option<Stop> {
        self.driver.stop
    }

    /// The front so far, or [`Error::NoFiniteCost`] or [`Error::Infeasible`] if it is empty.
    pub fn front(&self) -> Result<ParetoFront, Error> {
        let Progress { evaluations, generations, .. } = self.progress();
        let archive = &self.driver.search.archive;
        if archive.entries.is_empty() {
            return Err(match archive.least_violating.clone() {
                Some((point, violation)) => Error::Infeasible { point, violation },
                None => Error::NoFiniteCost { evaluations },
            });
        }
        let solutions = archive.entries.iter().map(|entry| ParetoSolution {
            point: entry.point.clone(),
            objectives: entry.evaluation.objectives.clone(),
            inequalities: entry.evaluation.constraints.inequalities().to_vec(),
            equalities: entry.evaluation.constraints.equalities().to_vec(),
            linear_constraints: self.driver.context.evaluate_linear_constraints(&entry.point),
        });
        let mut solutions: Vec<_> = solutions.collect();
        solutions.sort_by(|left, right| {
            left.objectives.partial_cmp(&right.objectives).unwrap_or(std::cmp::Ordering::Equal)
        });
        let stop = self.stop().unwrap_or(Stop::Caller);
        Ok(ParetoFront { solutions, stop, evaluations, generations })
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for ParetoSwarm {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        checkpoint::serialize(&self.driver, "ParetoSwarm", serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for ParetoSwarm {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checkpoint::deserialize("ParetoSwarm", deserializer).map(|driver| Self { driver })
    }
}
