//! Forward differences whose probes satisfy the bounds and the linear constraints.

use nalgebra::{DMatrix, DVector};

use crate::covariance::decompose_symmetric;
use crate::quadratic_program::{self, Inequalities};
use crate::space::{StepConstraint, clamp};

/// The finite difference step in the unit cube.
const DIFFERENCE_STEP: f64 = 1e-8;
/// An eigenvalue of Σ a·aᵀ, over unit normals a, that is zero apart from rounding error.
const NULL_EIGENVALUE: f64 = 1e-12;

/// A base position, and a probe at base + h·q for each column q of `directions`.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Stencil {
    base: DVector<f64>,
    /// Orthonormal columns that span the feasible directions.
    directions: DMatrix<f64>,
}

impl Stencil {
    /// Probes along the axes, away from the upper bounds.
    pub(super) fn along_axes(base: DVector<f64>) -> Self {
        let signs = base.map(|x| if x + DIFFERENCE_STEP <= 1.0 { 1.0 } else { -1.0 });
        Self { base, directions: DMatrix::from_diagonal(&signs) }
    }

    /// Probes in the null space of the equalities, from a base just inside every inequality.
    pub(super) fn within_constraints(position: &DVector<f64>, rows: &[StepConstraint]) -> Self {
        let dimension_count = position.len();
        let clearance = 2.0 * DIFFERENCE_STEP;
        let mut interior = Inequalities::default();
        let mut equality_gram = DMatrix::zeros(dimension_count, dimension_count);
        for StepConstraint { normal, lower, upper } in rows {
            let margin = clearance * normal.norm();
            if upper - lower > 2.0 * margin {
                interior.push_row(normal.clone(), lower + margin, upper - margin);
            } else {
                interior.push_row(normal.clone(), 0.0, 0.0);
                equality_gram.ger(normal.norm_squared().recip(), normal, normal, 1.0);
            }
        }
        position.iter().for_each(|x| interior.push_bounds(clearance - x, 1.0 - clearance - x));

        // Without an interior, the driver's projection shortens the probes that are infeasible.
        let shift = quadratic_program::find_shortest_step(dimension_count, &interior);
        let base = shift.map_or_else(|| position.clone(), |shift| position + shift);
        let Some(eigen) = decompose_symmetric(equality_gram) else { return Self::along_axes(base) };
        let is_null = |index: &usize| eigen.eigenvalues[*index] < NULL_EIGENVALUE;
        let null_indices: Vec<usize> = (0..dimension_count).filter(is_null).collect();
        Self { base, directions: eigen.eigenvectors.select_columns(&null_indices) }
    }

    pub(super) fn probe_count(&self) -> usize {
        self.directions.ncols()
    }

    /// Returns the probes, preceded by the base if `includes_base`.
    pub(super) fn create_batch(&self, includes_base: bool) -> Vec<f64> {
        let mut positions = if includes_base { self.base.as_slice().to_vec() } else { Vec::new() };
        for direction in self.directions.column_iter() {
            positions.extend(&(&self.base + direction * DIFFERENCE_STEP));
        }
        positions.iter().map(|&coordinate| clamp(coordinate, 0.0, 1.0)).collect()
    }

    /// Returns the gradient of each function as a column, given their values at the base and probes.
    pub(super) fn estimate_gradients(
        &self,
        base_values: &DVector<f64>,
        probe_values: &[DVector<f64>],
    ) -> DMatrix<f64> {
        let slopes = DMatrix::from_fn(probe_values.len(), base_values.len(), |probe, function| {
            (probe_values[probe][function] - base_values[function]) / DIFFERENCE_STEP
        });
        &self.directions * slopes
    }
}
