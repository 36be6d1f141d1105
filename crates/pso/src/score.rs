//! The total order on evaluations.

use std::cmp::Ordering;

use crate::context::Context;
use crate::evaluation::Evaluation;

/// The relative rounding error to expect in a cost: a few dozen units in the last place.
const RELATIVE_ROUNDING_ERROR: f64 = 1e-14;

/// The sort key of an evaluation; lower is better. The derived order, violation first, is Deb's
/// feasibility rules. Both numbers are finite, so the order is total.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Score {
    pub(crate) violation: f64,
    cost: f64,
}

impl Score {
    pub(crate) const FAILED: Self = Self { violation: f64::MAX, cost: f64::MAX };

    /// The score of a cost to minimise, with its total constraint violation.
    pub(crate) fn new(cost: f64, violation: f64) -> Self {
        if violation == 0.0 && cost.is_finite() {
            Self::from_cost(cost)
        } else if violation > 0.0 && violation < f64::MAX {
            Self { violation, cost: 0.0 }
        } else {
            Self::FAILED
        }
    }

    pub(crate) fn from_cost(cost: f64) -> Self {
        Self { violation: 0.0, cost }
    }

    pub(crate) fn from_evaluation(evaluation: &Evaluation, context: &Context) -> Self {
        let violation = evaluation.constraints.sum_violations(context.equality_tolerance);
        Self::new(context.goal.apply_sign(evaluation.cost), violation)
    }

    pub(crate) fn from_evaluations(evaluations: &[Evaluation], context: &Context) -> Vec<Self> {
        evaluations.iter().map(|evaluation| Self::from_evaluation(evaluation, context)).collect()
    }

    /// The cost, if the point is feasible.
    pub(crate) fn cost(self) -> Option<f64> {
        (self.violation == 0.0).then_some(self.cost)
    }

    /// Whether `self` is better than `other` by more than rounding error.
    pub(crate) fn is_significantly_below(self, other: Self) -> bool {
        match self.cost().zip(other.cost()) {
            Some((cost, other_cost)) => other_cost - cost > RELATIVE_ROUNDING_ERROR * cost.abs(),
            None => self < other,
        }
    }
}

/// Returns the index of the minimum; ties go to the lower index.
pub(crate) fn argmin<T: PartialOrd>(values: &[T]) -> usize {
    (1..values.len()).fold(0, |best, index| if values[index] < values[best] { index } else { best })
}

/// Returns the indices of `scores`, best first; ties go to the lower index.
pub(crate) fn argsort(scores: &[Score]) -> Vec<usize> {
    let mut indices: Vec<usize> = (0..scores.len()).collect();
    indices.sort_by(|&left, &right| {
        scores[left].partial_cmp(&scores[right]).unwrap_or(Ordering::Equal)
    });
    indices
}
