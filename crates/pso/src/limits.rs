//! The termination criteria.

use std::time::Duration;

use crate::error::{Error, check_setting};
use crate::evaluation::Goal;
use crate::progress::{Progress, Stop};

/// The default budget: enough to solve most smooth problems to many digits, and milliseconds of
/// work on a cheap objective.
pub(crate) const DEFAULT_EVALUATIONS_PER_DIMENSION: u64 = 2000;

/// The caller's termination criteria. The first to be met ends the search.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Limits {
    pub(crate) evaluations: Option<u64>,
    pub(crate) generations: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) target: Option<f64>,
    pub(crate) stall: Option<u64>,
    pub(crate) stall_tolerance: f64,
}

impl Limits {
    /// Validates the limits, and adds the default budget if no other limit guarantees termination.
    pub(crate) fn resolve(&self, dimension_count: usize) -> Result<Self, Error> {
        check_setting(self.evaluations != Some(0), "max_evaluations", 0, "at least 1")?;
        check_setting(self.generations != Some(0), "max_generations", 0, "at least 1")?;
        check_setting(self.stall != Some(0), "the stall generation count", 0, "at least 1")?;
        let target = self.target.unwrap_or(0.0);
        check_setting(target.is_finite(), "target", target, "finite")?;
        let tolerance = self.stall_tolerance;
        let is_valid = (0.0..f64::INFINITY).contains(&tolerance);
        check_setting(is_valid, "the stall tolerance", tolerance, "finite and at least 0")?;

        let mut limits = self.clone();
        if self.generations.is_none() && self.time.is_none() {
            let default_budget = DEFAULT_EVALUATIONS_PER_DIMENSION * dimension_count.max(1) as u64;
            limits.evaluations.get_or_insert(default_budget);
        }
        Ok(limits)
    }

    /// Returns the first criterion that is met.
    pub(crate) fn find_stop_reason(
        &self,
        progress: &Progress,
        goal: Goal,
        stalled_generations: u64,
        elapsed: Duration,
    ) -> Option<Stop> {
        let meets_target = |(best, target)| goal.apply_sign(best) <= goal.apply_sign(target);
        let is_reached = |limit: Option<u64>, count| limit.is_some_and(|limit| count >= limit);
        let criteria = [
            (progress.best_cost.zip(self.target).is_some_and(meets_target), Stop::Target),
            (is_reached(self.evaluations, progress.evaluations), Stop::Evaluations),
            (is_reached(self.generations, progress.generations), Stop::Generations),
            (is_reached(self.stall, stalled_generations), Stop::Stall),
            (self.time.is_some_and(|limit| elapsed >= limit), Stop::Time),
        ];
        criteria.into_iter().find_map(|(is_met, stop)| is_met.then_some(stop))
    }

    /// Returns the evaluations that remain if every batch has `batch_size` points, or `None` if only
    /// time is limited. Scheduling never reads the clock, so a seed always gives the same points.
    pub(crate) fn count_remaining(&self, progress: &Progress, batch_size: usize) -> Option<u64> {
        let by_evaluations = self.evaluations.map(|limit| limit - progress.evaluations);
        let generations = self.generations.map(|limit| limit - progress.generations);
        let by_generations = generations.map(|count| count.saturating_mul(batch_size as u64));
        by_evaluations.into_iter().chain(by_generations).min()
    }
}
