//! Exact line search on a convex, piecewise quadratic function of the step size t ∈ [0, 1].

use rayon::prelude::*;

use super::smoothing::{RowState, Smoothing};
use crate::linear::solver::problem::{Penalty, Problem, RowLoss};

/// The search ends when the derivative has fallen to this fraction of its initial magnitude.
const DERIVATIVE_TOLERANCE: f64 = 0.01;
const MAX_EVALUATION_COUNT: usize = 60;

pub(super) struct Step {
    pub(super) size: f64,
    /// An estimate of the decrease in the objective.
    pub(super) decrease: f64,
}

/// The derivative of the objective along a direction. Most rows stay on one piece of their loss, and
/// are summed into an affine term once; only the others are revisited.
pub(super) struct LineSearch {
    smoothing: Smoothing,
    intercept: f64,
    slope: f64,
    /// The rows that cross a breakpoint, in chunks.
    crossing_rows: Vec<Vec<(RowLoss, RowState)>>,
}

impl LineSearch {
    /// Also stores each row's `score_step`.
    pub(super) fn new(
        problem: &Problem,
        smoothing: Smoothing,
        weights: &[f64],
        direction: &[f64],
        states: &mut [RowState],
    ) -> Self {
        let chunk_length = problem.matrix.chunk_length();
        let scan_chunk = |(chunk, states): (usize, &mut [RowState])| {
            Self::scan_rows(problem, smoothing, direction, chunk * chunk_length, states)
        };
        let chunks: Vec<Self> =
            states.par_chunks_mut(chunk_length).enumerate().map(scan_chunk).collect();

        let level = problem.matrix.level();
        let (intercept, slope) = match problem.penalty {
            Penalty::L2 => (level.dot(weights, direction), level.dot(direction, direction)),
            // The chord of the L1 norm bounds it from above, and is exact at both ends.
            Penalty::L1 => {
                let pairs = weights.iter().zip(direction);
                (pairs.map(|(weight, step)| (weight + step).abs() - weight.abs()).sum(), 0.0)
            }
        };
        let mut search = Self { smoothing, intercept, slope, crossing_rows: Vec::new() };
        for chunk in chunks {
            search.intercept += chunk.intercept;
            search.slope += chunk.slope;
            search.crossing_rows.extend(chunk.crossing_rows);
        }
        search
    }

    fn scan_rows(
        problem: &Problem,
        smoothing: Smoothing,
        direction: &[f64],
        first_row: usize,
        states: &mut [RowState],
    ) -> Self {
        let mut intercept = 0.0;
        let mut slope = 0.0;
        let mut crossing_rows = Vec::new();
        for (row, state) in (first_row..).zip(states) {
            let loss = problem.losses[row];
            state.score_step = problem.matrix.dot(row, direction);
            let start = state.multiplier;
            let end =
                smoothing.compute_multiplier(loss, state.shift, state.score + state.score_step);
            let stays_free =
                smoothing.is_free(loss, start) & smoothing.is_free(loss, end) & (start * end > 0.0);
            if (start == end) | stays_free {
                intercept -= start * state.score_step;
                slope += (start - end) * state.score_step;
            } else {
                crossing_rows.push((loss, *state));
            }
        }
        Self { smoothing, intercept, slope, crossing_rows: vec![crossing_rows] }
    }

    fn compute_derivative(&self, step_size: f64) -> f64 {
        let compute_term = |&(loss, state): &(RowLoss, RowState)| {
            let score = state.score + step_size * state.score_step;
            self.smoothing.compute_multiplier(loss, state.shift, score) * state.score_step
        };
        let crossing_sum: f64 = self.crossing_rows.iter().flatten().map(compute_term).sum();
        self.intercept + step_size * self.slope - crossing_sum
    }

    pub(super) fn find_step(&self) -> Step {
        let initial = self.compute_derivative(0.0);
        let size = if initial < 0.0 { self.find_step_size(initial) } else { 0.0 };
        Step { size, decrease: -0.5 * initial * size }
    }

    fn find_step_size(&self, initial: f64) -> f64 {
        // A full step keeps the L1 penalty's exact zeros. By convexity, it changes the objective by
        // at most the mean of these two derivatives.
        let middle = self.compute_derivative(0.5);
        let last = self.compute_derivative(1.0);
        if middle + last < 0.0 {
            return 1.0;
        }
        // Each end of the bracket is a step size and its derivative.
        let mut bracket = if middle < 0.0 {
            [(0.5, middle), (1.0, last)]
        } else {
            [(0.0, initial), (0.5, middle)]
        };
        // Regula falsi, alternating with bisection so that both ends move.
        for evaluation in 0..MAX_EVALUATION_COUNT {
            let [(lower, below), (upper, above)] = bracket;
            let fraction = if evaluation % 2 == 0 { below / (below - above) } else { 0.5 };
            let step_size = lower + fraction * (upper - lower);
            let derivative = self.compute_derivative(step_size);
            if derivative.abs() <= DERIVATIVE_TOLERANCE * -initial {
                return step_size;
            }
            bracket[usize::from(derivative >= 0.0)] = (step_size, derivative);
        }
        bracket[0].0
    }
}
