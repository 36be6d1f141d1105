//! One primal-dual pair covers every loss and penalty.
//!
//! Row i has a cost cᵢ and an interval [lᵢ, uᵢ] of scores without loss. With p = 1 or 2:
//!
//! - The primal minimises R(w) + Σ cᵢ · distance(w·xᵢ, [lᵢ, uᵢ])ᵖ.
//! - The dual maximises Σ (lᵢ·max(βᵢ, 0) + uᵢ·min(βᵢ, 0)) − R*(Σ βᵢxᵢ) over the multipliers β. For
//!   p = 1 it requires |βᵢ| ≤ cᵢ, and for p = 2 it subtracts Σ βᵢ² / 4cᵢ.
//!
//! The conjugate R*(v) is ½‖v‖² for the L2 penalty, and the constraint ‖v‖∞ ≤ 1 for the L1 penalty.

use std::ops::AddAssign;

use super::design_matrix::DesignMatrix;

/// The norm that penalises the weights.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Penalty {
    /// ‖w‖₁, which sets the weights of uninformative features to exactly zero.
    L1,
    /// ½‖w‖², the penalty of the standard SVM.
    #[default]
    L2,
}

/// The exponent p of the loss.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::linear) enum Exponent {
    One,
    Two,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::linear) struct RowLoss {
    lower: f64,
    upper: f64,
    pub(super) cost: f64,
}

impl RowLoss {
    /// The open end is finite, so that its product with a multiplier of zero is zero.
    pub(in crate::linear) fn for_margin(is_positive: bool, cost: f64) -> Self {
        let (lower, upper) = if is_positive { (1.0, f64::MAX) } else { (f64::MIN, -1.0) };
        Self { lower, upper, cost }
    }

    pub(in crate::linear) fn for_target(target: f64, epsilon: f64, cost: f64) -> Self {
        Self { lower: target - epsilon, upper: target + epsilon, cost }
    }

    /// The signed distance from `score` to the interval: positive below it, and zero inside.
    #[inline]
    pub(super) fn residual(self, score: f64) -> f64 {
        clamp(score, self.lower, self.upper) - score
    }
}

/// `f64::clamp` without its assertion, which costs a branch in every inner loop.
#[inline]
pub(super) fn clamp(value: f64, lower: f64, upper: f64) -> f64 {
    let value = if value < lower { lower } else { value };
    if value > upper { upper } else { value }
}

/// The terms of the two objectives that are sums over rows.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RowSums {
    loss: f64,
    dual_linear: f64,
    dual_quadratic: f64,
    /// Σ βᵢzᵢ, for scores z.
    coupling: f64,
}

impl RowSums {
    #[inline]
    pub(super) fn add_row(
        &mut self,
        exponent: Exponent,
        row: RowLoss,
        score: f64,
        multiplier: f64,
    ) {
        let residual = row.residual(score);
        match exponent {
            Exponent::One => self.loss += row.cost * residual.abs(),
            Exponent::Two => {
                self.loss += row.cost * residual * residual;
                self.dual_quadratic +=
                    multiplier * multiplier / (4.0 * row.cost + f64::MIN_POSITIVE);
            }
        }
        self.dual_linear += multiplier * if multiplier > 0.0 { row.lower } else { row.upper };
        self.coupling += multiplier * score;
    }

    /// The rows' part of the duality gap, which is zero when each multiplier is the negated
    /// subgradient of its loss. The remainder is the penalty's part.
    pub(super) fn complementarity_gap(self) -> f64 {
        self.loss - self.dual_linear + self.dual_quadratic + self.coupling
    }
}

impl AddAssign for RowSums {
    fn add_assign(&mut self, other: Self) {
        self.loss += other.loss;
        self.dual_linear += other.dual_linear;
        self.dual_quadratic += other.dual_quadratic;
        self.coupling += other.coupling;
    }
}

/// An upper and a lower bound on the optimum.
#[derive(Debug, Clone, Copy)]
pub(super) struct Objectives {
    pub(super) primal: f64,
    pub(super) dual: f64,
}

/// A point of the primal and one of the dual.
pub(super) struct Iterate {
    pub(super) weights: Vec<f64>,
    pub(super) multipliers: Vec<f64>,
}

pub(in crate::linear) struct Problem<'a> {
    pub(in crate::linear) matrix: &'a DesignMatrix<'a>,
    pub(in crate::linear) losses: Vec<RowLoss>,
    pub(in crate::linear) exponent: Exponent,
    pub(in crate::linear) penalty: Penalty,
}

impl Problem<'_> {
    /// Both objectives, where `dual_weights` is Σ βᵢxᵢ.
    pub(super) fn compute_objectives(
        &self,
        weights: &[f64],
        dual_weights: &[f64],
        sums: RowSums,
    ) -> Objectives {
        let level = self.matrix.level();
        match self.penalty {
            Penalty::L2 => Objectives {
                primal: 0.5 * level.dot(weights, weights) + sums.loss,
                dual: sums.dual_linear
                    - sums.dual_quadratic
                    - 0.5 * level.dot(dual_weights, dual_weights),
            },
            Penalty::L1 => {
                // Scaling the multipliers down makes them feasible.
                let scale =
                    dual_weights.iter().fold(1.0, |max, value| value.abs().max(max)).recip();
                Objectives {
                    primal: weights.iter().map(|weight| weight.abs()).sum::<f64>() + sums.loss,
                    dual: scale * (sums.dual_linear - scale * sums.dual_quadratic),
                }
            }
        }
    }
}
