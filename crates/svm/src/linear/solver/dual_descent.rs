//! Dual coordinate descent with shrinking (Hsieh et al. 2008), for the L2 penalty.
//!
//! A round runs shuffled epochs over the active rows. A read-only pass over all rows then gives the
//! duality gap and the next active set.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use widemargin_data::seeded_rng;

use super::problem::{Exponent, Iterate, Problem, RowLoss, RowSums, clamp};
use super::stopping::StoppingRule;
use crate::linear::report::LinearReport;

/// A round ends when the gap on the active rows has fallen by this factor, or after this much work,
/// measured in passes over all rows.
const GAP_REDUCTION: f64 = 0.01;
const MAX_ROUND_PASSES: usize = 10;

/// The passes after which Newton's method is faster. It needs far more steps for an absolute loss.
const MAX_PASSES_SQUARED: usize = 10;
const MAX_PASSES_ABSOLUTE: usize = 300;

pub(super) struct DualDescent<'a> {
    problem: &'a Problem<'a>,
    /// The weights always equal Σ βᵢxᵢ.
    iterate: Iterate,
    active_rows: Vec<usize>,
    visit_count: usize,
    rng: Xoshiro256PlusPlus,
}

impl<'a> DualDescent<'a> {
    pub(super) fn new(problem: &'a Problem<'a>, seed: u64) -> Self {
        let weights = vec![0.0; problem.matrix.column_count()];
        let multipliers = vec![0.0; problem.matrix.row_count()];
        let iterate = Iterate { weights, multipliers };
        Self { problem, iterate, active_rows: Vec::new(), visit_count: 0, rng: seeded_rng(seed) }
    }

    pub(super) fn into_iterate(self) -> Iterate {
        self.iterate
    }

    /// Returns `None` if the work budget runs out first.
    pub(super) fn run(&mut self, rule: &mut StoppingRule) -> Option<LinearReport> {
        let row_count = self.problem.matrix.row_count();
        let max_passes = match self.problem.exponent {
            Exponent::One => MAX_PASSES_ABSOLUTE,
            Exponent::Two => MAX_PASSES_SQUARED,
        };
        loop {
            let sums = self.select_active_rows();
            let weights = &self.iterate.weights;
            if let Some(report) =
                rule.check(self.problem.compute_objectives(weights, weights, sums))
            {
                return Some(report);
            }
            if self.visit_count >= max_passes * row_count {
                return None;
            }
            // The estimate within an epoch is noisy, so it must undershoot the tolerance.
            let target_gap = (GAP_REDUCTION * rule.gap()).max(0.5 * rule.target_gap());
            let max_visit_count = self.visit_count + MAX_ROUND_PASSES * row_count;
            while self.run_epoch() > target_gap
                && self.visit_count < max_visit_count
                && !rule.is_cancelled()
            {}
        }
    }

    fn select_active_rows(&mut self) -> RowSums {
        let Problem { matrix, losses, exponent, .. } = self.problem;
        let is_initial = self.visit_count == 0;
        let mut sums = RowSums::default();
        self.active_rows.clear();
        for (row, (&loss, &multiplier)) in losses.iter().zip(&self.iterate.multipliers).enumerate()
        {
            let score = if is_initial { 0.0 } else { matrix.dot(row, &self.iterate.weights) };
            sums.add_row(*exponent, loss, score, multiplier);
            if !is_optimal_at_bound(*exponent, loss, score, multiplier) {
                self.active_rows.push(row);
            }
        }
        sums
    }

    /// Updates and shrinks the active rows, and returns an estimate of their duality gap.
    fn run_epoch(&mut self) -> f64 {
        let Problem { matrix, losses, exponent, .. } = self.problem;
        let Iterate { weights, multipliers } = &mut self.iterate;
        let squared_norms = matrix.squared_norms();
        // In the first epoch, the scores say too little about the solution.
        let may_shrink = self.visit_count > 0;
        self.visit_count += self.active_rows.len().max(1);
        self.active_rows.shuffle(&mut self.rng);
        let mut sums = RowSums::default();
        self.active_rows.retain(|&row| {
            let loss = losses[row];
            let score = matrix.dot(row, weights);
            let multiplier = multipliers[row];
            if is_optimal_at_bound(*exponent, loss, score, multiplier) {
                return !may_shrink;
            }
            sums.add_row(*exponent, loss, score, multiplier);
            // The exact maximiser of the dual along this coordinate.
            let residual = loss.residual(score - squared_norms[row] * multiplier);
            multipliers[row] = match exponent {
                Exponent::One => {
                    let curvature = squared_norms[row] + f64::MIN_POSITIVE;
                    clamp(residual / curvature, -loss.cost, loss.cost)
                }
                Exponent::Two => residual / (squared_norms[row] + 0.5 / loss.cost),
            };
            matrix.add_scaled(multipliers[row] - multiplier, row, weights);
            true
        });
        sums.complementarity_gap()
    }
}

/// Whether a multiplier is at a bound and satisfies its KKT condition.
#[inline]
fn is_optimal_at_bound(exponent: Exponent, loss: RowLoss, score: f64, multiplier: f64) -> bool {
    match loss.residual(score) {
        0.0 => multiplier == 0.0,
        residual => exponent == Exponent::One && multiplier == loss.cost.copysign(residual),
    }
}
