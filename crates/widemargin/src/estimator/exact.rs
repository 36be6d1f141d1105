//! The one place where the pipeline configures and runs the kernel solver.

use widemargin_data::Rows;
use widemargin_data::table::Targets;
use widemargin_svm::{GramCacheOptions, Kernel, Solution, StopReason, Svc, Svm, Svr, TrainingSet};

use super::{FitLimits, SvmConfig, Tolerance};
use crate::Error;

/// Ranking candidates needs far less precision than a final fit. At this KKT tolerance, a
/// warm start from another fold costs as much as it saves.
const LOOSE_TOLERANCE: f64 = 0.2;
const MODERATE_TOLERANCE_RATIO: f64 = 0.15;
const TIGHT_TOLERANCE: f64 = 1e-3;
/// The seconds of one core for an SMO iteration, and for one term of a kernel value.
const ITERATION_SECONDS: f64 = 2e-7;
const TERM_SECONDS: f64 = 3e-11;
/// The kernel function and the gradient update cost as much as this many terms.
const KERNEL_OVERHEAD_TERMS: f64 = 12.0;

/// Prepares the rows listed in `members` for any number of fits with kernels of one kind.
pub(super) fn prepare_rows<'a>(
    rows: Rows<'a>,
    members: &[usize],
    targets: &Targets,
    kernel: &Kernel,
    cache: GramCacheOptions,
) -> Result<TrainingSet<'a>, Error> {
    let targets = match targets {
        Targets::Classes { classes, indices } => {
            widemargin_svm::Targets::Classes { indices, count: classes.len() }
        }
        Targets::Continuous(values) => widemargin_svm::Targets::Continuous(values),
    };
    Ok(TrainingSet::new(rows, members, targets, kernel, cache)?)
}

/// Solves C-SVC or ε-SVR, as `targets` says. A cancelled fit is an error.
pub(super) fn solve(
    set: &TrainingSet,
    targets: &Targets,
    weights: &[f64],
    config: &SvmConfig,
    limits: &FitLimits,
) -> Result<Solution, Error> {
    let solution = match targets {
        Targets::Classes { .. } => {
            configure(Svc::new().c(config.c), config, limits, LOOSE_TOLERANCE).solve(set, weights)
        }
        Targets::Continuous(_) => {
            let svr = Svr::new().c(config.c).epsilon(config.epsilon);
            let tolerance = config.epsilon.min(LOOSE_TOLERANCE / 2.0);
            configure(svr, config, limits, tolerance).solve(set, weights)
        }
    }?;
    if get_stop_reason(&solution) == StopReason::Cancelled {
        return Err(Error::Cancelled);
    }
    Ok(solution)
}

fn configure<Task, Parameterization>(
    svm: Svm<Task, Parameterization>,
    config: &SvmConfig,
    limits: &FitLimits,
    loose_tolerance: f64,
) -> Svm<Task, Parameterization> {
    let tolerance = match limits.tolerance {
        Tolerance::Loose => loose_tolerance,
        Tolerance::Moderate => MODERATE_TOLERANCE_RATIO * loose_tolerance,
        Tolerance::Tight => TIGHT_TOLERANCE,
    };
    let svm = svm.kernel(config.kernel.clone()).tolerance(tolerance.max(TIGHT_TOLERANCE));
    let svm = svm.memory(limits.memory).observer(limits.observer.clone());
    match limits.max_iterations {
        Some(max_iterations) => svm.max_iterations(max_iterations),
        None => svm,
    }
}

/// The most serious reason for which any of the QPs stopped.
pub(super) fn get_stop_reason(solution: &Solution) -> StopReason {
    solution.problems().map(|problem| problem.stop).max().unwrap_or_default()
}

/// The seconds of one core that a fit took, estimated from counts so that they are reproducible.
/// Each support vector meets each row of its QP about twice.
pub(super) fn count_work(rows: &Rows, solution: &Solution) -> f64 {
    let problem_count = solution.problems().count() as f64;
    let term_count = KERNEL_OVERHEAD_TERMS + rows.values().len() as f64 / rows.len() as f64;
    let kernel_row_seconds =
        2.0 * rows.len() as f64 / problem_count.sqrt() * term_count * TERM_SECONDS;
    let problem_seconds = solution.problems().map(|problem| {
        problem.iterations as f64 * ITERATION_SECONDS
            + problem.support_vector_count as f64 * kernel_row_seconds
    });
    problem_seconds.sum()
}
