//! The backtracking line search of one SQP iteration.

use nalgebra::{DMatrix, DVector};

use super::subproblem::Subproblem;
use crate::space::clamp;

/// The Armijo condition: the fraction of the predicted decrease that a step must achieve.
const SUFFICIENT_DECREASE: f64 = 1e-4;
/// Second-order corrections cost one evaluation each, far less than a new Jacobian.
const MAX_CORRECTIONS: usize = 3;
const MAX_BACKTRACKS: usize = 8;

/// The function that a line search decreases.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Merit {
    /// The exact ℓ₁ penalty function f + Σ μᵢ·|residualᵢ|, given μ.
    Penalty(DVector<f64>),
    /// The distance from feasibility alone.
    Infeasibility,
}

impl Merit {
    pub(super) fn evaluate(&self, subproblem: &Subproblem, values: &DVector<f64>) -> f64 {
        match self {
            Self::Penalty(weights) => {
                values[0] + weights.dot(&subproblem.compute_residuals(values).abs())
            }
            Self::Infeasibility => subproblem.compute_infeasibility(values),
        }
    }
}

pub(super) enum StepOutcome {
    Accepted,
    Retry,
    Failed,
}

/// Searches the arc α·p + α²·q, where q is the second-order correction of the step p.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LineSearch {
    pub(super) merit: Merit,
    initial_merit: f64,
    /// The decrease in merit that the linearisation predicts for the whole step.
    pub(super) predicted_decrease: f64,
    step: DVector<f64>,
    correction: DVector<f64>,
    /// α.
    length: f64,
    /// The infeasibility of the last trial that was corrected.
    corrected_infeasibility: f64,
    correction_count: usize,
    backtrack_count: usize,
}

impl LineSearch {
    pub(super) fn new(
        merit: Merit,
        step: DVector<f64>,
        subproblem: &Subproblem,
        values: &DVector<f64>,
    ) -> Self {
        let initial_merit = merit.evaluate(subproblem, values);
        let predicted_values = values + subproblem.gradients.tr_mul(&step);
        Self {
            predicted_decrease: initial_merit - merit.evaluate(subproblem, &predicted_values),
            merit,
            initial_merit,
            correction: DVector::zeros(step.len()),
            step,
            length: 1.0,
            corrected_infeasibility: f64::INFINITY,
            correction_count: 0,
            backtrack_count: 0,
        }
    }

    pub(super) fn compute_trial(&self, origin: &DVector<f64>) -> DVector<f64> {
        let trial = origin + &self.step * self.length + &self.correction * self.length.powi(2);
        trial.map(|coordinate| clamp(coordinate, 0.0, 1.0))
    }

    /// Takes the trial's function values, which are `None` if any is not finite.
    pub(super) fn advance(
        &mut self,
        values: Option<&DVector<f64>>,
        subproblem: &Subproblem,
        hessian: &DMatrix<f64>,
    ) -> StepOutcome {
        let merit = values.map_or(f64::INFINITY, |values| self.merit.evaluate(subproblem, values));
        let linear_decrease = self.length * self.predicted_decrease;
        if merit < self.initial_merit - SUFFICIENT_DECREASE * linear_decrease {
            return StepOutcome::Accepted;
        }
        if values.is_some_and(|values| self.try_correction(values, subproblem, hessian)) {
            return StepOutcome::Retry;
        }
        // The minimum of the parabola with the initial merit and slope, and the trial's merit.
        let factor = linear_decrease / (2.0 * (merit - self.initial_merit + linear_decrease));
        self.length *= clamp(factor, 0.1, 0.5);
        self.backtrack_count += 1;
        if self.backtrack_count > MAX_BACKTRACKS { StepOutcome::Failed } else { StepOutcome::Retry }
    }

    /// Solves the subproblem again with c(x + p) − ∇c·p for c(x), which cancels the curvature of the
    /// constraints that makes the merit function reject good steps (the Maratos effect).
    fn try_correction(
        &mut self,
        values: &DVector<f64>,
        subproblem: &Subproblem,
        hessian: &DMatrix<f64>,
    ) -> bool {
        let infeasibility = subproblem.compute_infeasibility(values);
        let is_converging =
            0.0 < infeasibility && infeasibility < self.corrected_infeasibility / 2.0;
        let is_allowed = matches!(self.merit, Merit::Penalty(_))
            && self.backtrack_count == 0
            && self.correction_count < MAX_CORRECTIONS;
        if !(is_allowed && is_converging) {
            return false;
        }
        let shifted_values = values - subproblem.gradients.tr_mul(&(&self.step + &self.correction));
        let Some(optimum) = subproblem.solve(hessian, &shifted_values) else { return false };
        let correction = optimum.step - &self.step;
        if correction.norm() > self.step.norm() {
            return false;
        }
        self.correction = correction;
        self.corrected_infeasibility = infeasibility;
        self.correction_count += 1;
        true
    }
}
