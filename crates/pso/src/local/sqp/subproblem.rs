//! The linearised problem at one iterate, and the quadratic programs on it.

use nalgebra::{DMatrix, DVector};

use crate::quadratic_program::{self, Inequalities, Optimum};
use crate::space::StepConstraint;

/// The distance in the unit cube by which steps aim inside each constraint, so that the iterates
/// become strictly feasible rather than converging from outside.
const FEASIBILITY_MARGIN: f64 = 1e-13;
/// The Levenberg-Marquardt damping of a restoration step, relative to unit constraint normals.
const RESTORATION_DAMPING: f64 = 1e-4;

/// Function 0 is the cost. Function i + 1 is the constraint cᵢ, which must be within `intervals[i]`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Subproblem {
    position: DVector<f64>,
    /// The gradient of each function, as a column.
    pub(super) gradients: DMatrix<f64>,
    /// The allowed interval of each constraint, less the margin.
    intervals: Vec<(f64, f64)>,
    linear_constraints: Vec<StepConstraint>,
}

impl Subproblem {
    pub(super) fn new(
        position: DVector<f64>,
        gradients: DMatrix<f64>,
        intervals: &[(f64, f64)],
        linear_constraints: Vec<StepConstraint>,
    ) -> Self {
        let normals = gradients.column_iter().skip(1);
        let intervals = intervals.iter().zip(normals).map(|(&(lower, upper), normal)| {
            let margin = (FEASIBILITY_MARGIN * normal.norm()).min((upper - lower) / 2.0);
            (lower + margin, upper - margin)
        });
        Self { position, intervals: intervals.collect(), gradients, linear_constraints }
    }

    /// Returns each constraint's signed distance from its interval, given every function's value.
    pub(super) fn compute_residuals(&self, values: &DVector<f64>) -> DVector<f64> {
        DVector::from_fn(self.intervals.len(), |index, _| {
            let (lower, upper) = self.intervals[index];
            values[index + 1] - values[index + 1].max(lower).min(upper)
        })
    }

    /// Returns the ℓ₂ norm of the residuals, each as a distance along its constraint's normal.
    pub(super) fn compute_infeasibility(&self, values: &DVector<f64>) -> f64 {
        let residuals = self.compute_residuals(values);
        let norms = self.gradients.column_iter().skip(1).map(|normal| normal.norm());
        let terms = residuals.iter().zip(norms).filter(|&(_, norm)| norm > 0.0);
        terms.map(|(residual, norm)| (residual / norm).powi(2)).sum::<f64>().sqrt()
    }

    /// Minimises ∇f·p + ½·pᵀBp subject to cᵢ + ∇cᵢ·p being within each interval.
    pub(super) fn solve(&self, hessian: &DMatrix<f64>, values: &DVector<f64>) -> Option<Optimum> {
        let inequalities = self.build_inequalities(values, |_| true);
        let inverse_factor = quadratic_program::factor_inverse(hessian.clone())?;
        quadratic_program::solve(inverse_factor, &self.gradients.column(0).into(), &inequalities)
    }

    /// Returns the shortest step to the linearised constraints. If they are inconsistent, returns a
    /// Gauss-Newton step on the violated ones that keeps the others satisfied.
    pub(super) fn solve_restoration(&self, values: &DVector<f64>) -> Option<DVector<f64>> {
        let dimension_count = self.position.len();
        let inequalities = self.build_inequalities(values, |_| true);
        if let Some(step) = quadratic_program::find_shortest_step(dimension_count, &inequalities) {
            return Some(step);
        }
        let residuals = self.compute_residuals(values);
        let mut hessian =
            DMatrix::from_diagonal_element(dimension_count, dimension_count, RESTORATION_DAMPING);
        let mut gradient = DVector::zeros(dimension_count);
        for (normal, &residual) in self.gradients.column_iter().skip(1).zip(&residuals) {
            let weight = normal.norm_squared().recip();
            if residual != 0.0 && weight.is_finite() {
                hessian.ger(weight, &normal, &normal, 1.0);
                gradient.axpy(weight * residual, &normal, 1.0);
            }
        }
        let inequalities = self.build_inequalities(values, |index| residuals[index] == 0.0);
        let inverse_factor = quadratic_program::factor_inverse(hessian)?;
        Some(quadratic_program::solve(inverse_factor, &gradient, &inequalities)?.step)
    }

    fn build_inequalities(
        &self,
        values: &DVector<f64>,
        is_included: impl Fn(usize) -> bool,
    ) -> Inequalities {
        let mut inequalities = Inequalities::default();
        for (index, (lower, upper)) in self.intervals.iter().enumerate() {
            if is_included(index) {
                let normal = self.gradients.column(index + 1);
                let value = values[index + 1];
                inequalities.push_row(normal.into(), lower - value, upper - value);
            }
        }
        for StepConstraint { normal, lower, upper } in &self.linear_constraints {
            inequalities.push_row(normal.clone(), *lower, *upper);
        }
        self.position.iter().for_each(|x| inequalities.push_bounds(-x, 1.0 - x));
        inequalities
    }
}
