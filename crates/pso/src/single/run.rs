//! Complete searches, as loops over ask and tell.

use std::ops::ControlFlow;

use super::solution::Solution;
use super::swarm::Swarm;
use crate::driver::{self, Batch, Candidate};
use crate::error::Error;
use crate::evaluation::{Evaluation, Goal, Outcome};
use crate::settings::Pso;

impl Pso {
    /// Finds the minimum of `objective`, which returns any [`Outcome`]. Its first error ends the
    /// search.
    pub fn minimize<O: Outcome>(
        &self,
        mut objective: impl FnMut(&[f64]) -> O,
    ) -> Result<Solution, Error> {
        self.start_with_goal(Goal::Minimize)?.run(|point| objective(&point), always_continue)
    }

    /// Finds the maximum of `objective`.
    pub fn maximize<O: Outcome>(
        &self,
        mut objective: impl FnMut(&[f64]) -> O,
    ) -> Result<Solution, Error> {
        self.start_with_goal(Goal::Maximize)?.run(|point| objective(&point), always_continue)
    }

    /// [`minimize`](Self::minimize) on rayon's thread pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_minimize<O: Outcome>(
        &self,
        objective: impl Fn(&[f64]) -> O + Sync,
    ) -> Result<Solution, Error> {
        self.start_with_goal(Goal::Minimize)?.par_run(|point| objective(&point), always_continue)
    }

    /// [`maximize`](Self::maximize) on rayon's thread pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_maximize<O: Outcome>(
        &self,
        objective: impl Fn(&[f64]) -> O + Sync,
    ) -> Result<Solution, Error> {
        self.start_with_goal(Goal::Maximize)?.par_run(|point| objective(&point), always_continue)
    }

    fn start_with_goal(&self, goal: Goal) -> Result<Swarm, Error> {
        self.clone().goal(goal).start()
    }
}

fn always_continue(_: &Swarm) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

impl Swarm {
    /// Runs the search until it stops. The objective receives each [`Candidate`] with its cutoff. The
    /// observer receives the swarm after each generation, and may log it, save it or break.
    ///
    /// After a break or an error of the objective, the swarm is valid and can be run again.
    pub fn run<O: Outcome>(
        &mut self,
        mut objective: impl FnMut(Candidate<'_>) -> O,
        observer: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        self.run_batches(|batch| driver::evaluate_serially(batch, &mut objective), observer)
    }

    /// [`run`](Self::run) on rayon's thread pool, with the same result.
    #[cfg(feature = "rayon")]
    pub fn par_run<O: Outcome>(
        &mut self,
        objective: impl Fn(Candidate<'_>) -> O + Sync,
        observer: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        self.run_batches(|batch| driver::evaluate_in_parallel(batch, &objective), observer)
    }

    fn run_batches(
        &mut self,
        mut evaluate: impl FnMut(&Batch) -> Result<Vec<Evaluation>, Error>,
        mut observer: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        while let Some(batch) = self.ask() {
            let evaluations = evaluate(batch)?;
            self.driver.tell(evaluations)?;
            if observer(self).is_break() {
                break;
            }
        }
        self.solution()
    }
}
