//! Iterative refinement: iterations in `f32`, verification in `f64`.
//!
//! If the rounding error of `f32` could hide a KKT violation, the gradients near the margin are
//! recomputed in `f64` and the solver continues from them. The corrections are small, and so are their
//! errors. Only if that does not reduce the violation does the solver finish in `f64`.

use widemargin_simd::Real;

use super::budget::Budget;
use super::cache::CacheBuffer;
use super::decomposition::DecompositionSolver;
use super::problem::Problem;
use super::schedule::MAX_WORKING_SET_SIZE;
use super::state::State;
use super::variable::{Variable, merge_terms};
use crate::error::SvmError;
use crate::kernel::{KernelMatrix, KernelSource, KernelSources, RowStore};
use crate::report::{ProblemReport, StopReason};

/// From this many cycles per kernel value on, a value is faster to look up than to recompute.
const MIN_STORED_COST: f64 = 8.0;
/// Refinement steps before the solver switches to `f64`.
const MAX_REFINEMENTS: usize = 6;
/// The number of gradients at which the error of `f32` is measured, and the factor by which the
/// largest error of all gradients may exceed theirs.
const ERROR_SAMPLE_SIZE: usize = 64;
const ERROR_SAFETY_FACTOR: f64 = 4.0;
/// Gradients above this magnitude, or tolerances below its reciprocal, require `f64`.
const MAX_F32_MAGNITUDE: f64 = 1e12;
/// A violation that was verified in `f64` is accepted up to this multiple of the tolerance.
const VERIFICATION_SLACK: f64 = 1.5;
/// The error bound overestimates. Below this fraction of it, iterations would follow rounding noise.
const NOISE_PER_ERROR_BOUND: f64 = 1.0 / 300.0;

pub(crate) struct QpSolution {
    pub(crate) variables: Vec<Variable>,
    /// For each group, the value of p − Kβ at its free variables.
    pub(crate) thresholds: [f64; 2],
    pub(crate) report: ProblemReport,
}

pub(crate) fn solve_qp(
    problem: Problem,
    sources: KernelSources,
    mut budget: Budget,
    buffer: &mut CacheBuffer<f32>,
) -> Result<QpSolution, SvmError> {
    let Problem { variables, linear_term, epsilon } = problem;
    let group_count = 1 + usize::from(variables.iter().any(|variable| variable.group == 1));
    let mut state = State { variables, gradient: linear_term.clone(), epsilon, group_count };
    let problem_size = state.len();
    let fits_f32 = budget.tolerance > 1.0 / MAX_F32_MAGNITUDE
        && linear_term.iter().all(|value| value.abs() < MAX_F32_MAGNITUDE)
        && state
            .variables
            .iter()
            .all(|variable| variable.upper - variable.lower < MAX_F32_MAGNITUDE.powi(2));

    let mut result = Err(StopReason::Stalled);
    if let Some(source) = sources.single.filter(|_| fits_f32) {
        // A QP that fits in one working set computes each value once anyway.
        let stores_rows = source.cost >= MIN_STORED_COST
            && problem_size > MAX_WORKING_SET_SIZE
            && !matches!(source.matrix, KernelMatrix::Stored { .. });
        let store = stores_rows
            .then(|| RowStore::new(source.matrix, state.collect_points(), buffer.limit()));
        let matrix = store.as_ref().map_or(source.matrix, KernelMatrix::Cached);
        let source = KernelSource { matrix, ..source };
        let solver = DecompositionSolver { source, buffer, budget: &mut budget, problem_size };
        result = solve_in_f32(solver, &mut state, &linear_term, sources);
    }
    if result == Err(StopReason::Stalled) {
        let source = (sources.get_double)();
        let buffer = &mut buffer.convert();
        let solver = DecompositionSolver { source, buffer, budget: &mut budget, problem_size };
        result = solve_in_f64(solver, &mut state, &linear_term);
    }
    budget.monitor.finish_problem();

    // ½βᵀKβ − pᵀβ = −½ Σ β(g + p), since g = p − Kβ.
    let terms = state.variables.iter().zip(&state.gradient).zip(&linear_term);
    let objective: f64 = terms
        .map(|((variable, g), p)| epsilon * variable.value.abs() - variable.value * (g + p) / 2.0)
        .sum();
    let kkt_violation = state.summarize_kkt().violation();
    if !(objective.is_finite() && kkt_violation.is_finite()) {
        return Err(SvmError::Overflow);
    }
    let stop = result.err().unwrap_or_default();
    let report = ProblemReport {
        stop,
        kkt_violation,
        objective,
        iterations: budget.iterations,
        ..Default::default()
    };
    Ok(QpSolution { thresholds: state.compute_thresholds(), variables: state.variables, report })
}

/// Returns [`StopReason::Stalled`] if `f32` is not accurate enough.
fn solve_in_f32(
    mut solver: DecompositionSolver<f32>,
    state: &mut State,
    linear_term: &[f64],
    sources: KernelSources,
) -> Result<(), StopReason> {
    let tolerance = solver.budget.tolerance;
    let unit_error = solver.source.unit_error;
    reconstruct_gradient(&solver, state, linear_term, None)?;
    let mut verified_values = vec![0.0; state.len()];
    let mut error_bound = 0.0;
    let mut previous_violation = f64::INFINITY;
    for refinement in 0..MAX_REFINEMENTS {
        let bound_new_error =
            |state: &State| unit_error * compute_distance(state, &verified_values);
        let result = solver
            .solve(state, &|state| tolerance.max(NOISE_PER_ERROR_BOUND * bound_new_error(state)));
        if !matches!(result, Ok(()) | Err(StopReason::Stalled)) {
            return result;
        }
        error_bound += bound_new_error(state);
        // With an error of half the tolerance on each side, the violation is within twice the tolerance.
        if result.is_ok() && error_bound <= tolerance / 2.0 {
            return Ok(());
        }
        let f64_solver = DecompositionSolver {
            source: (sources.get_double)(),
            buffer: &mut CacheBuffer::default(),
            budget: solver.budget,
            problem_size: state.len(),
        };
        let possible_violators = find_possible_violators(state, error_bound);
        if result.is_ok()
            && refinement == 0
            && measure_error(&f64_solver, state, linear_term, &possible_violators)?
                <= tolerance / 2.0
            && state.summarize_kkt().violation() <= VERIFICATION_SLACK * tolerance
        {
            return Ok(());
        }
        reconstruct_gradient(&f64_solver, state, linear_term, Some(&possible_violators))?;
        let violation = state.summarize_kkt().violation();
        if violation <= VERIFICATION_SLACK * tolerance {
            return Ok(());
        }
        if violation > previous_violation / 2.0 {
            break;
        }
        verified_values = state.collect_values();
        previous_violation = violation;
    }
    Err(StopReason::Stalled)
}

fn solve_in_f64(
    mut solver: DecompositionSolver<f64>,
    state: &mut State,
    linear_term: &[f64],
) -> Result<(), StopReason> {
    let tolerance = solver.budget.tolerance;
    reconstruct_gradient(&solver, state, linear_term, None)?;
    solver.solve(state, &|_| tolerance)?;
    let error_bound = solver.source.unit_error * compute_distance(state, &vec![0.0; state.len()]);
    if error_bound <= tolerance / 2.0 {
        return Ok(());
    }
    // The updates' rounding errors may have accumulated, and there is no higher precision to switch to.
    reconstruct_gradient(&solver, state, linear_term, None)?;
    let is_verified = state.summarize_kkt().violation() <= VERIFICATION_SLACK * tolerance;
    if is_verified { Ok(()) } else { Err(StopReason::Stalled) }
}

/// Recomputes g = p − Kβ for the variables `indices`, or for all.
fn reconstruct_gradient<T: Real>(
    solver: &DecompositionSolver<T>,
    state: &mut State,
    linear_term: &[f64],
    indices: Option<&[u32]>,
) -> Result<(), StopReason> {
    let terms =
        merge_terms(state.variables.iter().map(|variable| (variable.point, -variable.value)));
    if terms.is_empty() {
        state.gradient.copy_from_slice(linear_term);
        return Ok(());
    }
    let indices = indices.map_or_else(|| (0..state.len() as u32).collect(), <[u32]>::to_vec);
    let totals = indices.iter().map(|&index| linear_term[index as usize]).collect();
    solver.assign_gradients(state, &indices, &terms, totals)
}

/// Estimates the largest gradient error by recomputing a sample of `indices`. This is much tighter than
/// the a priori bound.
fn measure_error(
    solver: &DecompositionSolver<f64>,
    state: &mut State,
    linear_term: &[f64],
    indices: &[u32],
) -> Result<f64, StopReason> {
    if indices.len() < 2 * ERROR_SAMPLE_SIZE {
        return Ok(f64::INFINITY);
    }
    let sample: Vec<u32> = (0..ERROR_SAMPLE_SIZE)
        .map(|rank| indices[rank * indices.len() / ERROR_SAMPLE_SIZE])
        .collect();
    let approximations: Vec<f64> =
        sample.iter().map(|&index| state.gradient[index as usize]).collect();
    reconstruct_gradient(solver, state, linear_term, Some(&sample))?;
    let exact_values = sample.iter().map(|&index| state.gradient[index as usize]);
    let errors = exact_values
        .zip(approximations)
        .map(|(exact, approximation)| (exact - approximation).abs());
    Ok(ERROR_SAFETY_FACTOR * errors.fold(0.0, f64::max))
}

/// The variables that could violate the KKT conditions if each gradient is off by `error_bound`.
fn find_possible_violators(state: &State, error_bound: f64) -> Vec<u32> {
    let groups = state.summarize_kkt().groups;
    let candidates = (0..).zip(state.iter_gradients()).filter(|(_, (variable, g_up, g_low))| {
        let bounds = groups[usize::from(variable.group)];
        g_up + error_bound >= bounds.g_min.min(bounds.g_max)
            || g_low - error_bound <= bounds.g_max.max(bounds.g_min)
    });
    candidates.map(|(index, _)| index).collect()
}

/// ‖β − `values`‖₂
fn compute_distance(state: &State, values: &[f64]) -> f64 {
    let differences =
        state.variables.iter().zip(values).map(|(variable, value)| variable.value - value);
    differences.map(|difference| difference.powi(2)).sum::<f64>().sqrt()
}
