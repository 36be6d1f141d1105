//! From the caller's rows to a model: one problem for each score, solved in parallel.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use widemargin_data::{Rows, Stage};

use super::model::LinearModel;
use super::report::LinearReport;
use super::settings::Settings;
use super::solver::{DesignMatrix, Exponent, Problem, RowLoss, Solution, StoppingRule, solve};
use crate::SvmError;

/// 8 GB of weights.
const MAX_WEIGHT_COUNT: usize = 1 << 30;

/// The score of a class without training rows: below any real score, and finite in `f32` too.
const ABSENT_CLASS_SCORE: f64 = f32::MIN as f64;

/// Given a problem's index and the indices of the training rows, returns the loss of each row, or
/// `None` if the problem's class has no rows.
type LossBuilder<'a> = dyn Fn(usize, &[usize]) -> Option<Vec<RowLoss>> + Sync + 'a;

/// Solves `problem_count` problems on the rows of positive weight.
pub(super) fn train_model(
    settings: &Settings,
    exponent: Exponent,
    rows: &Rows,
    weights: &[f64],
    problem_count: usize,
    build_losses: &LossBuilder,
) -> Result<LinearModel, SvmError> {
    let row_indices: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
    let matrix = DesignMatrix::new(rows, &row_indices, settings.constant_feature())?;
    if !matrix.has_finite_squares() {
        return Err(SvmError::Overflow);
    }
    let limit = MAX_WEIGHT_COUNT / matrix.column_count();
    if problem_count > limit {
        return Err(SvmError::TooManyClasses { found: problem_count, limit });
    }

    let solved_count = AtomicUsize::new(0);
    let is_cancelled = AtomicBool::new(false);
    let should_cancel = |problem_fraction: f64| {
        let fraction =
            (solved_count.load(Relaxed) as f64 + problem_fraction) / problem_count as f64;
        if settings.observer.should_stop(Stage::Train, fraction.min(1.0)) {
            is_cancelled.store(true, Relaxed);
        }
        is_cancelled.load(Relaxed)
    };
    let solve_problem = |index: usize| {
        let solution = build_losses(index, &row_indices).map(|losses| {
            let problem = Problem { matrix: &matrix, losses, exponent, penalty: settings.penalty };
            let rule =
                StoppingRule::new(settings.tolerance, settings.max_iterations, &should_cancel);
            solve(&problem, rule, settings.seed)
        });
        solved_count.fetch_add(1, Relaxed);
        solution
    };
    let solve_all = || (0..problem_count).into_par_iter().map(solve_problem).collect();
    // A thread outside the pool would sleep and wake around each parallel pass.
    let solutions = if matrix.is_parallel() { rayon::scope(|_| solve_all()) } else { solve_all() };
    assemble_model(&matrix, solutions)
}

fn assemble_model(
    matrix: &DesignMatrix,
    solutions: Vec<Option<Solution>>,
) -> Result<LinearModel, SvmError> {
    let feature_count = matrix.column_count() - 1;
    let mut weights = Vec::with_capacity(solutions.len() * feature_count);
    let mut biases = Vec::new();
    let mut reports = Vec::new();
    for solution in solutions {
        let Some(solution) = solution else {
            weights.resize(weights.len() + feature_count, 0.0);
            biases.push(ABSENT_CLASS_SCORE);
            reports.push(LinearReport::default());
            continue;
        };
        if !(solution.report.objective + solution.report.duality_gap).is_finite() {
            return Err(SvmError::Overflow);
        }
        weights.extend_from_slice(&solution.weights[..feature_count]);
        biases.push(solution.weights[feature_count] * matrix.constant_feature());
        reports.push(solution.report);
    }
    Ok(LinearModel::new(matrix.restore_features(weights)?, biases)?.with_reports(reports))
}
