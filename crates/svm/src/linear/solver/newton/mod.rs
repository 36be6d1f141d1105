//! A semismooth Newton method in the primal (Keerthi and DeCoste 2005), inside the method of
//! multipliers if the loss is not differentiable.

mod columns;
mod conjugate_gradient;
mod direction;
mod hessian;
mod lasso;
mod line_search;
mod ridge;
mod smoothing;

use rayon::prelude::*;

pub(super) use direction::is_hessian_cheap;

use super::problem::{Exponent, Iterate, Problem, RowSums};
use super::stopping::StoppingRule;
use crate::StopReason;
use crate::linear::report::LinearReport;
use direction::{DirectionSolver, QuadraticModel};
use line_search::{LineSearch, Step};
use smoothing::{RowState, Smoothing};

/// The solver has stalled after this many consecutive steps that rounding hides.
const MAX_STALLED_STEPS: usize = 8;

/// A smoothed problem is solved when a step gains less than this fraction of the complementarity
/// gap, which only a multiplier update can close.
const INNER_TOLERANCE: f64 = 0.1;
/// After each smoothed problem σ grows, and by less if the problem took more than a few steps.
const FAST_GROWTH: f64 = 3.0;
const SLOW_GROWTH: f64 = 1.5;
const MAX_FAST_STEPS: usize = 3;
/// The total growth of σ, which magnifies the rounding error of the scores.
const MAX_GROWTH: f64 = 1e8;

pub(super) struct NewtonSolver<'a> {
    problem: &'a Problem<'a>,
    smoothing: Smoothing,
    weights: Vec<f64>,
    /// Σ βᵢxᵢ.
    dual_weights: Vec<f64>,
    states: Vec<RowState>,
    is_free: Vec<bool>,
}

impl<'a> NewtonSolver<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, warm_start: Option<Iterate>) -> Self {
        let matrix = problem.matrix;
        let mut solver = Self {
            problem,
            smoothing: Smoothing::new(problem),
            weights: vec![0.0; matrix.column_count()],
            dual_weights: vec![0.0; matrix.column_count()],
            states: vec![RowState::default(); matrix.row_count()],
            is_free: vec![false; matrix.row_count()],
        };
        if let Some(Iterate { weights, multipliers }) = warm_start {
            for (row, state) in solver.states.iter_mut().enumerate() {
                state.score = matrix.dot(row, &weights);
                state.multiplier = multipliers[row];
            }
            solver.dual_weights.clone_from(&weights);
            solver.weights = weights;
            if problem.exponent == Exponent::One {
                solver.update_shifts();
            }
        }
        solver
    }

    pub(super) fn run(mut self, rule: &mut StoppingRule) -> (Vec<f64>, LinearReport) {
        let problem = self.problem;
        let max_curvature = MAX_GROWTH * self.smoothing.curvature;
        let mut direction_solver = DirectionSolver::new(problem);
        let mut sums = self.update_rows(0.0);
        let mut inner_steps = 0;
        let mut stalled_steps = 0;
        let mut is_inner_solved = false;
        loop {
            let objectives = problem.compute_objectives(&self.weights, &self.dual_weights, sums);
            if let Some(report) = rule.check(objectives) {
                return (self.weights, report);
            }
            if stalled_steps == MAX_STALLED_STEPS {
                return (self.weights, rule.build_report(StopReason::Stalled));
            }
            // Once the complementarity gap is small, Newton steps alone close the remainder.
            if is_inner_solved && sums.complementarity_gap() > 0.5 * rule.target_gap() {
                let growth = if inner_steps <= MAX_FAST_STEPS { FAST_GROWTH } else { SLOW_GROWTH };
                self.smoothing.curvature = max_curvature.min(growth * self.smoothing.curvature);
                self.update_shifts();
                self.update_rows(0.0);
                inner_steps = 0;
            }

            let step = self.take_step(&mut direction_solver, rule);
            sums = self.update_rows(step.size);
            inner_steps += 1;
            is_inner_solved = problem.exponent == Exponent::One
                && step.decrease <= INNER_TOLERANCE * step.size * sums.complementarity_gap();
            let is_progress = step.decrease > f64::EPSILON * rule.objective();
            stalled_steps = if is_progress { 0 } else { stalled_steps + 1 };
        }
    }

    /// Moves the weights along the Newton direction.
    fn take_step(&mut self, direction_solver: &mut DirectionSolver, rule: &StoppingRule) -> Step {
        let model = QuadraticModel {
            weights: &self.weights,
            dual_weights: &self.dual_weights,
            is_free: &self.is_free,
            curvature: self.smoothing.curvature,
        };
        let direction = direction_solver.find_direction(&model, rule);
        let search = LineSearch::new(
            self.problem,
            self.smoothing,
            &self.weights,
            &direction,
            &mut self.states,
        );
        let step = search.find_step();
        direction_solver.record_step(step.size);
        self.problem.matrix.level().add_scaled(step.size, &direction, &mut self.weights);
        step
    }

    /// The outer step of the method of multipliers: β̄ ← β.
    fn update_shifts(&mut self) {
        for (state, &loss) in self.states.iter_mut().zip(&self.problem.losses) {
            state.shift = self.smoothing.compute_shift(loss, state.multiplier);
        }
    }

    /// Advances the scores by `step_size`, and updates everything that depends on them.
    fn update_rows(&mut self, step_size: f64) -> RowSums {
        let Problem { matrix, losses, exponent, .. } = self.problem;
        let smoothing = self.smoothing;
        let chunk_length = matrix.chunk_length();
        let update_chunk = |(chunk, (states, is_free)): (usize, (&mut [RowState], &mut [bool]))| {
            let mut sums = RowSums::default();
            let mut dual_step = vec![0.0; matrix.column_count()];
            for ((row, state), is_free) in (chunk * chunk_length..).zip(states).zip(is_free) {
                let loss = losses[row];
                state.score += step_size * state.score_step;
                let multiplier = smoothing.compute_multiplier(loss, state.shift, state.score);
                if multiplier != state.multiplier {
                    matrix.add_scaled(multiplier - state.multiplier, row, &mut dual_step);
                    state.multiplier = multiplier;
                }
                *is_free = smoothing.is_free(loss, multiplier);
                sums.add_row(*exponent, loss, state.score, multiplier);
            }
            (sums, dual_step)
        };
        let chunks = self.states.par_chunks_mut(chunk_length);
        let chunks = chunks.zip(self.is_free.par_chunks_mut(chunk_length)).enumerate();
        let mut total = RowSums::default();
        for (sums, dual_step) in chunks.map(update_chunk).collect::<Vec<_>>() {
            total += sums;
            matrix.level().add_scaled(1.0, &dual_step, &mut self.dual_weights);
        }
        total
    }
}
