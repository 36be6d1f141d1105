//! The values that a multi-objective function returns.

use crate::constraints::ConstraintValues;
use crate::error::Error;
use crate::evaluation::{Goal, Outcome};

/// The objective values of a point, with the values of its constraints. Without constraints, an
/// objective can return an array or a `Vec` instead.
///
/// Constraints rank as for an [`Evaluation`](crate::Evaluation). A point with an objective value
/// that is NaN or infinite is never part of the front.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ParetoEvaluation {
    pub(super) objectives: Vec<f64>,
    pub(super) constraints: ConstraintValues,
}

impl ParetoEvaluation {
    /// Objective values under the constraints gᵢ(x) ≤ 0, given the values gᵢ(x).
    pub fn constrained(
        objectives: impl IntoIterator<Item = f64>,
        inequalities: impl IntoIterator<Item = f64>,
    ) -> Self {
        let objectives = objectives.into_iter().collect();
        Self { objectives, constraints: ConstraintValues::new(inequalities) }
    }

    /// Adds the constraints hⱼ(x) = 0, given the values hⱼ(x). Each is satisfied where |hⱼ(x)| is at
    /// most [`Pso::equality_tolerance`](crate::Pso::equality_tolerance).
    #[must_use]
    pub fn with_equalities(mut self, equalities: impl IntoIterator<Item = f64>) -> Self {
        self.constraints.extend_equalities(equalities);
        self
    }

    /// Returns the objective values to minimise, if all are finite.
    pub(super) fn compute_costs(&self, goal: Goal) -> Option<Vec<f64>> {
        let values = self.objectives.iter();
        values.map(|&value| value.is_finite().then(|| goal.apply_sign(value))).collect()
    }
}

impl From<Vec<f64>> for ParetoEvaluation {
    fn from(objectives: Vec<f64>) -> Self {
        Self { objectives, constraints: ConstraintValues::default() }
    }
}

impl<const N: usize> From<[f64; N]> for ParetoEvaluation {
    fn from(objectives: [f64; N]) -> Self {
        objectives.to_vec().into()
    }
}

impl Outcome<Self> for ParetoEvaluation {
    fn into_evaluation(self) -> Result<Self, Error> {
        Ok(self)
    }
}

impl Outcome<ParetoEvaluation> for Vec<f64> {
    fn into_evaluation(self) -> Result<ParetoEvaluation, Error> {
        Ok(self.into())
    }
}

impl<const N: usize> Outcome<ParetoEvaluation> for [f64; N] {
    fn into_evaluation(self) -> Result<ParetoEvaluation, Error> {
        Ok(self.into())
    }
}
