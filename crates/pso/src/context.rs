//! The state that every algorithm shares.

use crate::Rng;
use crate::evaluation::Goal;
use crate::limits::{DEFAULT_EVALUATIONS_PER_DIMENSION, Limits};
use crate::progress::Progress;
use crate::space::{Polytope, Space};

/// The problem, the budget and the random number generator of a search.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Context {
    pub(crate) space: Space,
    /// The linear constraints, if any are declared.
    pub(crate) polytope: Option<Polytope>,
    pub(crate) goal: Goal,
    pub(crate) equality_tolerance: f64,
    pub(crate) limits: Limits,
    pub(crate) progress: Progress,
    pub(crate) rng: Rng,
}

impl Context {
    /// Returns the fraction of the budget that is used, or of the default budget if only time is
    /// limited.
    pub(crate) fn compute_used_fraction(&self, batch_size: usize) -> f64 {
        let used = self.progress.evaluations;
        let default_budget =
            DEFAULT_EVALUATIONS_PER_DIMENSION * self.space.dimension_count() as u64;
        let remaining = self.limits.count_remaining(&self.progress, batch_size);
        let remaining = remaining.unwrap_or(default_budget.saturating_sub(used));
        used as f64 / (used as f64 + remaining as f64)
    }

    pub(crate) fn satisfies_linear_constraints(&self, point: &[f64]) -> bool {
        self.polytope.as_ref().is_none_or(|polytope| polytope.contains(point))
    }

    /// Projects `point` onto the linear constraints if it violates any, and updates its `position`.
    pub(crate) fn enforce_linear_constraints(&mut self, point: &mut [f64], position: &mut [f64]) {
        if let Some(polytope) = &mut self.polytope
            && !polytope.contains_with_margin(point)
        {
            polytope.project(point);
            position.copy_from_slice(&self.space.encode(point));
        }
    }

    /// Returns a·x for each linear constraint.
    pub(crate) fn evaluate_linear_constraints(&self, point: &[f64]) -> Vec<f64> {
        self.polytope.as_ref().map_or_else(Vec::new, |polytope| polytope.evaluate(point))
    }
}
