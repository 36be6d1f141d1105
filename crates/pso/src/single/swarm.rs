//! Ask and tell for a single objective.

use super::search::{Incumbent, SingleObjectiveSearch};
use super::solution::Solution;
#[cfg(feature = "serde")]
use crate::driver::checkpoint;
use crate::driver::{Batch, Driver, Trial};
use crate::error::{Error, check_setting};
use crate::evaluation::Evaluation;
use crate::progress::{Progress, Stop};
use crate::score::Score;
use crate::settings::Pso;

/// A search in progress, from [`Pso::start`]: [`ask`](Self::ask) for points and
/// [`tell`](Self::tell) their costs until it stops.
///
/// It can be serialised at any time, in any serde format, and then continues identically.
///
/// ```
/// use widemargin_pso::Pso;
///
/// let mut swarm = Pso::new([-5.0..=5.0]).max_evaluations(100).start()?;
/// while let Some(batch) = swarm.ask() {
///     let costs: Vec<f64> = batch.iter().map(|x| (x[0] - 2.0).powi(2)).collect();
///     swarm.tell(&costs)?;
/// }
/// assert!(swarm.solution()?.cost < 1e-6);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Swarm {
    pub(super) driver: Driver<SingleObjectiveSearch, Evaluation>,
}

impl Pso {
    /// Validates the settings and returns a swarm with its first batch ready.
    pub fn start(&self) -> Result<Swarm, Error> {
        let mut context = self.create_context()?;
        let expected = "unset for a single-objective search";
        check_setting(self.archive_size.is_none(), "archive_size", "set", expected)?;
        if let Some(classic) = &self.classic {
            classic.validate()?;
            check_setting(self.refine != Some(true), "refine", "on", "off for the classic swarm")?;
        }
        let search = SingleObjectiveSearch::new(self, &mut context);
        Ok(Swarm { driver: Driver::new(search, context, &self.starting_points) })
    }
}

impl Swarm {
    /// Returns the points to evaluate next, or `None` once the search has stopped. Asking again
    /// before telling returns the same batch.
    ///
    /// The batch excludes candidates that [`ask_one`](Self::ask_one) has issued, and is `None` while
    /// that leaves none.
    pub fn ask(&self) -> Option<&Batch> {
        self.driver.ask()
    }

    /// Takes the costs of the current batch, in its order, as `f64`s or [`Evaluation`]s, and advances
    /// the search. Pass NaN for a point whose evaluation failed.
    pub fn tell<T: Clone + Into<Evaluation>>(&mut self, costs: &[T]) -> Result<(), Error> {
        self.driver.tell(costs.iter().cloned().map(Into::into).collect())
    }

    /// Returns one point to evaluate, however many are pending, so that no worker has to wait for a
    /// slower one. Returns `None` once the search has stopped or its whole budget is issued.
    ///
    /// The points come from the current batch, and then from a steady-state search until the batch is
    /// told. The same sequence of calls gives the same points.
    ///
    /// ```
    /// use widemargin_pso::Pso;
    ///
    /// let mut swarm = Pso::new([-5.0..=5.0, -5.0..=5.0]).max_evaluations(400).start()?;
    /// let mut running: Vec<_> = (0..4).filter_map(|_| swarm.ask_one()).collect();
    /// while !running.is_empty() {
    ///     let finished = running.remove(running.len() / 2);
    ///     swarm.tell_one(finished.id, finished.point[0].hypot(finished.point[1]))?;
    ///     running.extend(swarm.ask_one());
    /// }
    /// assert!(swarm.solution()?.cost < 0.01);
    /// # Ok::<(), widemargin_pso::Error>(())
    /// ```
    pub fn ask_one(&mut self) -> Option<Trial> {
        self.driver.ask_one()
    }

    /// Takes the cost of the pending trial `id`. Trials can be told in any order, also after the
    /// search has stopped. Tell NaN for a trial that was lost, since its batch waits for it.
    pub fn tell_one(&mut self, id: u64, cost: impl Into<Evaluation>) -> Result<(), Error> {
        self.driver.tell_one(id, cost.into())
    }

    /// The trials that are issued but not told, for resubmission after loading a checkpoint.
    pub fn pending_trials(&self) -> impl ExactSizeIterator<Item = &Trial> {
        self.driver.iter_pending_trials()
    }

    /// The counters and the best cost so far.
    pub fn progress(&self) -> Progress {
        self.driver.context.progress
    }

    /// The best point so far, once a feasible one has had a finite cost.
    pub fn best_point(&self) -> Option<&[f64]> {
        self.progress().best_cost.map(|_| self.driver.search.incumbent.point.as_slice())
    }

    /// The termination reason, once the search has stopped.
    pub fn stop(&self) -> Option<Stop> {
        self.driver.stop
    }

    /// The result so far, or [`Error::NoFiniteCost`] or [`Error::Infeasible`] if there is none.
    pub fn solution(&self) -> Result<Solution, Error> {
        let Progress { evaluations, generations, best_cost } = self.progress();
        let Incumbent { point, evaluation, score } = self.driver.search.incumbent.clone();
        match best_cost {
            Some(cost) => Ok(Solution {
                cost,
                inequalities: evaluation.constraints.inequalities().to_vec(),
                equalities: evaluation.constraints.equalities().to_vec(),
                linear_constraints: self.driver.context.evaluate_linear_constraints(&point),
                point,
                stop: self.stop().unwrap_or(Stop::Caller),
                evaluations,
                generations,
                history: self.driver.search.history.clone().unwrap_or_default(),
            }),
            None if score == Score::FAILED => Err(Error::NoFiniteCost { evaluations }),
            None => Err(Error::Infeasible { point, violation: score.violation }),
        }
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Swarm {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        checkpoint::serialize(&self.driver, "Swarm", serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Swarm {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        checkpoint::deserialize("Swarm", deserializer).map(|driver| Self { driver })
    }
}
