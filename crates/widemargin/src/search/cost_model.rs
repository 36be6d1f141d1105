//! Chooses the solver and the rows of a larger fit, by extrapolating the cost of a trial.

use std::time::Duration;

use crate::Solver;
use crate::estimator::{LEAF_SIZE, TREE_COUNT};

/// An exact fit is used while its counted work, in seconds of one core, stays below this.
const MAX_EXACT_WORK: f64 = 4.0;
/// The final tolerance costs this many times a trial's.
const FINAL_FIT_FACTOR: f64 = 1.5;
/// The margin for the error of an extrapolation that is not linear in the rows.
const NONLINEAR_SAFETY_FACTOR: f64 = 2.0;
/// What is assumed of a fold if no trial finished.
const DEFAULT_FOLD: FoldCost = FoldCost { row_count: 1000.0, work: 0.002, seconds: 0.004 };
/// The folds of a search's first trial hold about this many times the rows of [`DEFAULT_FOLD`].
const FIRST_TRIAL_FACTOR: f64 = 8.0;

/// The training rows, the counted work and the measured seconds of one fold.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FoldCost {
    pub(super) row_count: f64,
    pub(super) work: f64,
    pub(super) seconds: f64,
}

impl FoldCost {
    /// A lower bound, from a search in which no trial finished within `elapsed`.
    pub(super) fn from_unfinished_search(elapsed: Duration) -> Self {
        let seconds = DEFAULT_FOLD.seconds.max(elapsed.as_secs_f64() / FIRST_TRIAL_FACTOR);
        Self { seconds, ..DEFAULT_FOLD }
    }
}

/// How the time of a fit grows with its rows, from that of one fold.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CostModel {
    fold: FoldCost,
    trial_solver: Solver,
    has_kernel: bool,
    member_count: usize,
}

impl CostModel {
    pub(crate) fn new(
        fold: FoldCost,
        trial_solver: Solver,
        has_kernel: bool,
        member_count: usize,
    ) -> Self {
        Self { fold, trial_solver, has_kernel, member_count }
    }

    /// The solver for `row_count` rows. Without a time limit, the choice depends only on counts.
    pub(crate) fn choose_solver(
        self,
        requested: Solver,
        row_count: usize,
        remaining: Option<Duration>,
    ) -> Solver {
        if !self.has_kernel || requested == Solver::Exact {
            return Solver::Exact;
        }
        let exact_work = self.estimate_work(Solver::Exact, row_count);
        let is_too_slow = exact_work > MAX_EXACT_WORK
            || remaining.is_some_and(|remaining| {
                self.estimate_time(Solver::Exact, row_count) > remaining.as_secs_f64()
            });
        let is_partitioning_cheaper =
            self.estimate_work(Solver::Partitioned, row_count) < exact_work;
        if self.trial_solver == Solver::Partitioned || (is_too_slow && is_partitioning_cheaper) {
            Solver::Partitioned
        } else {
            Solver::Exact
        }
    }

    /// The most rows, down to `min_row_count`, whose fit should end in the `remaining` time.
    pub(crate) fn limit_row_count(
        self,
        solver: Solver,
        row_count: usize,
        min_row_count: usize,
        remaining: Option<Duration>,
    ) -> usize {
        let Some(remaining) = remaining else { return row_count };
        let counts = std::iter::successors(Some(row_count), |count| Some(count * 4 / 5));
        let mut candidates = counts.take_while(|&count| count > min_row_count);
        candidates
            .find(|&count| self.estimate_time(solver, count) <= remaining.as_secs_f64())
            .unwrap_or(min_row_count)
    }

    /// The counted work of one member's fit.
    pub(super) fn estimate_work(self, solver: Solver, row_count: usize) -> f64 {
        self.fold.work * self.compute_factor(solver, row_count)
    }

    /// Seconds on the clock. Threads are assumed to scale poorly, so that the estimate errs high.
    fn estimate_time(self, solver: Solver, row_count: usize) -> f64 {
        let speedup = (rayon::current_num_threads() as f64).sqrt();
        let is_linear = self.trial_solver == Solver::Partitioned;
        let safety_factor = if is_linear { 1.0 } else { NONLINEAR_SAFETY_FACTOR };
        let member_seconds = safety_factor
            * FINAL_FIT_FACTOR
            * self.fold.seconds
            * self.compute_factor(solver, row_count);
        self.member_count as f64 * member_seconds / speedup
    }

    /// The work of a fit over that of one fold. An exact kernel SVM is quadratic in its rows.
    fn compute_factor(self, solver: Solver, row_count: usize) -> f64 {
        let row_ratio = row_count as f64 / self.fold.row_count;
        if !self.has_kernel || self.trial_solver == Solver::Partitioned {
            row_ratio
        } else if solver == Solver::Partitioned {
            TREE_COUNT as f64 * row_ratio * LEAF_SIZE as f64 / self.fold.row_count
        } else {
            row_ratio * row_ratio
        }
    }
}
