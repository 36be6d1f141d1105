//! The differentiable, piecewise quadratic loss that Newton's method minimises.
//!
//! A squared loss already is one. An absolute loss is replaced by its augmented Lagrangian: a Huber
//! loss of curvature σ·c, shifted by β̄ / σc, where β̄ is the previous estimate of the multiplier.
//! Alternately minimising it and updating β̄ is the method of multipliers, which converges to the
//! exact solution for any σ, and faster for a larger one.

use crate::linear::solver::problem::{Exponent, Problem, RowLoss, clamp};

#[derive(Debug, Clone, Copy)]
pub(super) struct Smoothing {
    /// σ: the second derivative of the loss on its quadratic pieces, for a cost of 1.
    pub(super) curvature: f64,
    /// The bound on the first derivative, for a cost of 1.
    max_slope: f64,
}

/// The solver's variables for one row.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RowState {
    pub(super) score: f64,
    /// The change in the score after a full step.
    pub(super) score_step: f64,
    pub(super) multiplier: f64,
    pub(super) shift: f64,
}

impl Smoothing {
    pub(super) fn new(problem: &Problem) -> Self {
        if problem.exponent == Exponent::Two {
            return Self { curvature: 2.0, max_slope: f64::INFINITY };
        }
        // At w = 0, a row with the mean residual is in the middle of a quadratic piece.
        let total_cost: f64 = problem.losses.iter().map(|row| row.cost).sum();
        let loss: f64 = problem.losses.iter().map(|row| row.cost * row.residual(0.0).abs()).sum();
        Self { curvature: if loss > 0.0 { 0.5 * total_cost / loss } else { 1.0 }, max_slope: 1.0 }
    }

    /// The negated derivative of the loss at `score`, which is a feasible multiplier.
    #[inline]
    pub(super) fn compute_multiplier(self, loss: RowLoss, shift: f64, score: f64) -> f64 {
        let slope = self.curvature * loss.residual(score - shift);
        loss.cost * clamp(slope, -self.max_slope, self.max_slope)
    }

    /// Whether a multiplier is strictly between its bounds, so that the loss has curvature.
    #[inline]
    pub(super) fn is_free(self, loss: RowLoss, multiplier: f64) -> bool {
        (multiplier != 0.0) & (multiplier.abs() < self.max_slope * loss.cost)
    }

    /// The shift that makes `multiplier` the estimate β̄.
    pub(super) fn compute_shift(self, loss: RowLoss, multiplier: f64) -> f64 {
        if multiplier == 0.0 { 0.0 } else { multiplier / loss.cost / self.curvature }
    }
}
