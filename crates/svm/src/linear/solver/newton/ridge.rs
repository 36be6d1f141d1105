//! The Newton direction under the L2 penalty: the solution d of (I + H)·d = Σ βᵢxᵢ − w.

use nalgebra::{Cholesky, DMatrix, DVector};

use super::conjugate_gradient::{LinearSolution, solve_conjugate_gradient};
use crate::linear::solver::problem::Problem;

/// The residual of an inexact Newton direction, relative to the gradient.
const FORCING_TERM: f64 = 0.1;

/// Solves by Cholesky factorisation.
pub(super) fn solve_directly(hessian: &DMatrix<f64>, right_side: &[f64]) -> Option<Vec<f64>> {
    /// With large collinear features, rounding can outweigh I and leave the matrix indefinite. The
    /// diagonal is then inflated by each of these fractions in turn.
    const DAMPING_FACTORS: [f64; 5] = [0.0, 1e-13, 1e-10, 1e-6, 1.0];
    let factorization = DAMPING_FACTORS.into_iter().find_map(|damping| {
        let mut system = hessian.clone();
        system.set_diagonal(&hessian.map_diagonal(|value| value.abs() * (1.0 + damping) + 1.0));
        Cholesky::new(system)
    })?;
    Some(factorization.solve(&DVector::from_column_slice(right_side)).data.into())
}

/// Solves by conjugate gradients, where H = `curvature` · Σ cᵢxᵢxᵢᵀ over `free_rows`.
pub(super) fn solve_iteratively(
    problem: &Problem,
    free_rows: &[usize],
    curvature: f64,
    right_side: &[f64],
    should_stop: impl FnMut(usize) -> bool,
) -> LinearSolution {
    let matrix = problem.matrix;
    let mut diagonal = vec![1.0; matrix.column_count()];
    for &row in free_rows {
        let factor = curvature * problem.losses[row].cost;
        matrix.for_each_entry(row, |column, value| diagonal[column] += factor * value * value);
    }
    let multiply = |vector: &[f64], product: &mut [f64]| {
        product.copy_from_slice(vector);
        for &row in free_rows {
            let factor = curvature * problem.losses[row].cost;
            matrix.add_scaled(factor * matrix.dot(row, vector), row, product);
        }
    };
    solve_conjugate_gradient(multiply, &diagonal, right_side, FORCING_TERM, should_stop)
}
