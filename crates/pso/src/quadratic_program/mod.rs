//! Dense, strictly convex quadratic programs, by the dual active-set method of Goldfarb and Idnani:
//!
//! minimise ½·pᵀHp + gᵀp subject to lowerᵢ ≤ aᵢ·p ≤ upperᵢ and bounds on p.

mod active_set;
mod inequalities;

use nalgebra::{DMatrix, DVector};

use self::active_set::ActiveSet;
pub(crate) use self::inequalities::Inequalities;

/// The optimum of a quadratic program.
pub(crate) struct Optimum {
    pub(crate) step: DVector<f64>,
    /// λ, one for each row, such that Hp + g + Σ λᵢ·aᵢ is zero in the variables that are not at a
    /// bound. It is positive at the row's upper bound and negative at its lower bound.
    pub(crate) multipliers: DVector<f64>,
}

/// Returns a matrix J with J·Jᵀ = H⁻¹, or `None` if `hessian` is not positive definite.
pub(crate) fn factor_inverse(hessian: DMatrix<f64>) -> Option<DMatrix<f64>> {
    let identity = DMatrix::identity(hessian.nrows(), hessian.ncols());
    hessian.cholesky()?.l().tr_solve_lower_triangular(&identity)
}

/// Returns the feasible step of minimum Euclidean norm, if there is one.
pub(crate) fn find_shortest_step(
    variable_count: usize,
    inequalities: &Inequalities,
) -> Option<DVector<f64>> {
    let identity = DMatrix::identity(variable_count, variable_count);
    Some(solve(identity, &DVector::zeros(variable_count), inequalities)?.step)
}

/// Solves the program, given J from [`factor_inverse`]. Returns `None` if it is infeasible.
///
/// It starts at the unconstrained minimum and adds the most violated constraint until none is left.
pub(crate) fn solve(
    inverse_factor: DMatrix<f64>,
    gradient: &DVector<f64>,
    inequalities: &Inequalities,
) -> Option<Optimum> {
    let mut step = -(&inverse_factor * inverse_factor.tr_mul(gradient));
    let mut active_set = ActiveSet::new(inverse_factor);
    // The method terminates in exact arithmetic; the limit guards against cycling by rounding.
    for _ in 0..=10 * inequalities.len() {
        if !step.iter().all(|component| component.is_finite()) {
            return None;
        }
        let is_active = |index| active_set.contains(index);
        let Some(half_space) = inequalities.find_most_violated(&step, is_active) else {
            let multipliers = inequalities.unscale_multipliers(active_set.iter_multipliers());
            return Some(Optimum { step, multipliers });
        };
        active_set.enforce(&half_space, &mut step)?;
    }
    None
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::Rng;

    /// A convex program is solved exactly where its KKT conditions hold.
    #[test]
    fn solution_satisfies_kkt_conditions() {
        let mut rng = Rng::seed_from_u64(0);
        for case in 0..300 {
            let variable_count = 1 + case % 7;
            let mut draw = |rows, columns| {
                DMatrix::<f64>::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
            };
            let factor = draw(variable_count + 1, variable_count);
            let hessian = factor.tr_mul(&factor);
            let gradient = draw(variable_count, 1).column(0) * 5.0;
            let normals = draw(variable_count, case % 11);
            // Each row's interval contains its value at one point, and every third is an equality.
            let centres = normals.tr_mul(&draw(variable_count, 1));
            let radius = |row: usize| (row % 3) as f64 / 4.0;
            let mut inequalities = Inequalities::default();
            for (row, normal) in normals.column_iter().enumerate() {
                let (lower, upper) = (centres[row] - radius(row), centres[row] + radius(row));
                inequalities.push_row(normal.into(), lower, upper);
            }
            (0..variable_count).for_each(|_| inequalities.push_bounds(-1.0, 1.0));

            let inverse_factor = factor_inverse(hessian.clone()).unwrap();
            let Optimum { step, multipliers } =
                solve(inverse_factor, &gradient, &inequalities).unwrap();
            for (row, offset) in (normals.tr_mul(&step) - &centres).iter().enumerate() {
                assert!(offset.abs() <= radius(row) + 1e-9);
                let slack = multipliers[row].abs() * radius(row) - multipliers[row] * offset;
                assert!(slack.abs() < 1e-7, "case {case}");
            }
            let residual = hessian * &step + gradient + normals * multipliers;
            for (value, residual) in step.iter().zip(&residual) {
                assert!(value.abs() <= 1.0 + 1e-9);
                assert!((residual.abs() + residual * value).abs() < 1e-7, "case {case}");
            }
        }
    }

    #[test]
    fn infeasible_program_has_no_solution() {
        let mut inequalities = Inequalities::default();
        inequalities.push_row(DVector::repeat(2, 1.0), 3.0, f64::INFINITY);
        (0..2).for_each(|_| inequalities.push_bounds(0.0, 1.0));
        assert!(find_shortest_step(2, &inequalities).is_none());
    }
}
