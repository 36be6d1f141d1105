//! The choice of linear solver for each Newton direction.

use super::columns::FactoredHessian;
use super::hessian::{Hessian, estimate_update_work};
use super::lasso::{Coordinate, Lasso};
use super::ridge::{solve_directly, solve_iteratively};
use crate::linear::solver::design_matrix::DesignMatrix;
use crate::linear::solver::problem::{Penalty, Problem};
use crate::linear::solver::stopping::StoppingRule;

/// An explicit Hessian of this many columns takes 32 MB.
const MAX_HESSIAN_SIZE: usize = 2048;
/// The Hessian is cheap if forming and factorising it costs no more than this many passes over the
/// rows, which is the least that a first-order method needs on noisy data, or than a millisecond.
const MAX_HESSIAN_PASSES: f64 = 60.0;
const NEGLIGIBLE_WORK: f64 = 2e6;
/// The typical number of factorisations in a fit.
const FACTORIZATION_COUNT: f64 = 10.0;
const MAX_CONJUGATE_GRADIENT_ITERATIONS: usize = 500;

/// Levenberg-Marquardt damping makes the L1 subproblem strictly convex. It is a fraction of each
/// column's largest curvature, and stays above the rounding error of the Hessian.
const INITIAL_DAMPING: f64 = 1e-8;
const MIN_DAMPING: f64 = 1e-14;
const MAX_DAMPING: f64 = 1e-6;
const DAMPING_FACTOR: f64 = 10.0;
const MIN_WORKING_SET_GROWTH: usize = 32;
/// Conjugate gradients fail on a singular L1 subproblem, so a small one is factorised. So is a
/// larger one, once the number of Newton steps shows that they converge slowly.
const MAX_SMALL_WORKING_SET: usize = 256;
const MAX_ITERATIVE_STEPS: usize = 25;
const MAX_FACTORIZED_WORKING_SET: usize = 768;

fn estimate_factorization_work(matrix: &DesignMatrix) -> f64 {
    // Cholesky takes n³/6 multiply-adds, vectorised.
    (matrix.column_count() as f64).powi(3) / 12.0
}

/// Whether to form the Hessian explicitly from the start.
pub(in crate::linear::solver) fn is_hessian_cheap(matrix: &DesignMatrix) -> bool {
    let work = estimate_update_work(matrix, matrix.row_count())
        + FACTORIZATION_COUNT * estimate_factorization_work(matrix);
    let budget = NEGLIGIBLE_WORK.max(MAX_HESSIAN_PASSES * matrix.value_count() as f64);
    matrix.column_count() <= MAX_HESSIAN_SIZE && work <= budget
}

/// The second-order model of the smoothed objective at the current weights.
pub(super) struct QuadraticModel<'a> {
    pub(super) weights: &'a [f64],
    /// Σ βᵢxᵢ, the negated gradient of the loss.
    pub(super) dual_weights: &'a [f64],
    pub(super) is_free: &'a [bool],
    pub(super) curvature: f64,
}

impl QuadraticModel<'_> {
    fn list_free_rows(&self) -> Vec<usize> {
        (0..self.is_free.len()).filter(|&row| self.is_free[row]).collect()
    }
}

pub(super) struct DirectionSolver<'a> {
    problem: &'a Problem<'a>,
    hessian: Option<Hessian>,
    /// Σ cᵢxᵢⱼ² over all rows, for each column j. Only the L1 penalty uses it.
    column_scales: Vec<f64>,
    damping: f64,
    step_count: usize,
}

impl<'a> DirectionSolver<'a> {
    pub(super) fn new(problem: &'a Problem<'a>) -> Self {
        let matrix = problem.matrix;
        let mut column_scales = Vec::new();
        if problem.penalty == Penalty::L1 {
            column_scales.resize(matrix.column_count(), f64::MIN_POSITIVE.sqrt());
            for (row, loss) in problem.losses.iter().enumerate() {
                matrix.for_each_entry(row, |column, value| {
                    column_scales[column] += loss.cost * value * value;
                });
            }
        }
        let hessian = is_hessian_cheap(matrix).then(|| Hessian::new(matrix));
        Self { problem, hessian, column_scales, damping: INITIAL_DAMPING, step_count: 0 }
    }

    /// Adapts to the step size that the line search chose for the last direction.
    pub(super) fn record_step(&mut self, step_size: f64) {
        let factor = if step_size == 1.0 { DAMPING_FACTOR.recip() } else { DAMPING_FACTOR };
        self.damping = (factor * self.damping).clamp(MIN_DAMPING, MAX_DAMPING);
        self.step_count += 1;
    }

    pub(super) fn find_direction(
        &mut self,
        model: &QuadraticModel,
        rule: &StoppingRule,
    ) -> Vec<f64> {
        if let Some(hessian) = &mut self.hessian {
            hessian.update(self.problem, model.is_free);
        }
        match self.problem.penalty {
            Penalty::L2 => self.find_ridge_direction(model, rule),
            Penalty::L1 => self.find_lasso_direction(model, rule),
        }
    }

    fn find_ridge_direction(&mut self, model: &QuadraticModel, rule: &StoppingRule) -> Vec<f64> {
        let matrix = self.problem.matrix;
        let mut right_side = model.dual_weights.to_vec();
        matrix.level().add_scaled(-1.0, model.weights, &mut right_side);
        if let Some(hessian) = &self.hessian
            && let Some(direction) =
                solve_directly(&hessian.to_scaled_matrix(model.curvature), &right_side)
        {
            return direction;
        }
        let free_rows = model.list_free_rows();
        let should_stop =
            |iterations| iterations >= MAX_CONJUGATE_GRADIENT_ITERATIONS || rule.is_cancelled();
        let solution =
            solve_iteratively(self.problem, &free_rows, model.curvature, &right_side, should_stop);

        // On an ill-conditioned problem, factorisation becomes the cheaper solver.
        let free_fraction = free_rows.len() as f64 / matrix.row_count() as f64;
        let work = 2.0 * free_fraction * (solution.iterations * matrix.value_count()) as f64;
        let direct_work = estimate_factorization_work(matrix)
            + estimate_update_work(matrix, free_rows.len()) / FACTORIZATION_COUNT;
        if work > direct_work && matrix.column_count() <= MAX_HESSIAN_SIZE {
            self.hessian.get_or_insert_with(|| Hessian::new(matrix));
        }
        solution.values
    }

    fn should_factorize(&self, feature_count: usize, free_row_count: usize) -> bool {
        if self.step_count > MAX_ITERATIVE_STEPS {
            return feature_count <= MAX_FACTORIZED_WORKING_SET;
        }
        (free_row_count..=MAX_SMALL_WORKING_SET).contains(&feature_count)
    }

    fn find_lasso_direction(&self, model: &QuadraticModel, rule: &StoppingRule) -> Vec<f64> {
        let working_set: Vec<usize> = match self.hessian {
            Some(_) => (0..model.weights.len()).collect(),
            None => select_working_set(model.weights, model.dual_weights),
        };
        let build_coordinate = |&feature: &usize| Coordinate {
            weight: model.weights[feature],
            dual_weight: model.dual_weights[feature],
            damping: self.damping * model.curvature * self.column_scales[feature],
        };
        let coordinates: Vec<Coordinate> = working_set.iter().map(build_coordinate).collect();
        let is_cancelled = || rule.is_cancelled();
        let point = if let Some(hessian) = &self.hessian {
            Lasso::new(&hessian.to_scaled_matrix(model.curvature), &coordinates).solve(is_cancelled)
        } else {
            let free_rows = model.list_free_rows();
            let hessian =
                FactoredHessian::new(self.problem, &free_rows, model.curvature, &working_set);
            if self.should_factorize(working_set.len(), free_rows.len()) {
                Lasso::new(&hessian.to_matrix(), &coordinates).solve(is_cancelled)
            } else {
                Lasso::new(&hessian, &coordinates).solve(is_cancelled)
            }
        };
        let mut direction = vec![0.0; model.weights.len()];
        for (&feature, weight) in working_set.iter().zip(point) {
            direction[feature] = weight - model.weights[feature];
        }
        direction
    }
}

/// The features with a non-zero weight, and at most as many of the worst violators of |vⱼ| ≤ 1.
fn select_working_set(weights: &[f64], dual_weights: &[f64]) -> Vec<usize> {
    let is_candidate = |&index: &usize| weights[index] != 0.0 || dual_weights[index].abs() > 1.0;
    let (mut features, mut violators): (Vec<usize>, Vec<usize>) =
        (0..weights.len()).filter(is_candidate).partition(|&index| weights[index] != 0.0);
    let growth = features.len().max(MIN_WORKING_SET_GROWTH);
    if violators.len() > growth {
        violators.select_nth_unstable_by(growth, |&left, &right| {
            dual_weights[right].abs().total_cmp(&dual_weights[left].abs())
        });
        violators.truncate(growth);
    }
    features.extend(violators);
    features.sort_unstable();
    features
}
