//! The objective by its definition, and a lower bound on its minimum from an unrelated algorithm:
//! the primal-dual method of Chambolle and Pock (2011). By weak duality the bound is valid whether
//! or not that method has converged.

use widemargin_svm::Rows;
use widemargin_svm::linear::{LinearModel, Penalty};

const MAX_ITERATIONS: usize = 400_000;
const BOUND_INTERVAL: usize = 200;

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Sign(f64),
    Tube { center: f64, epsilon: f64 },
}

pub(crate) struct Objective<'a> {
    pub(crate) rows: &'a Rows<'a>,
    pub(crate) targets: Vec<Target>,
    /// C times each row's weight.
    pub(crate) costs: Vec<f64>,
    pub(crate) is_squared: bool,
    pub(crate) penalty: Penalty,
    pub(crate) intercept_scaling: f64,
}

impl Objective<'_> {
    /// The weights of one score, followed by that of the constant feature.
    pub(crate) fn extract_weights(&self, model: &LinearModel, score: usize) -> Vec<f64> {
        let mut weights = model.weights().row(score).to_vec(model.feature_count());
        weights.push(model.biases()[score] / self.intercept_scaling);
        weights
    }

    fn entries(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.rows.row(row).entries().chain([(self.rows.features(), self.intercept_scaling)])
    }

    fn compute_score(&self, row: usize, weights: &[f64]) -> f64 {
        self.entries(row).map(|(feature, value)| value * weights[feature]).sum()
    }

    /// Σ βᵢxᵢ.
    fn combine_rows(&self, multipliers: &[f64]) -> Vec<f64> {
        let mut sum = vec![0.0; self.rows.features() + 1];
        for (row, multiplier) in multipliers.iter().enumerate() {
            self.entries(row).for_each(|(feature, value)| sum[feature] += multiplier * value);
        }
        sum
    }

    /// The size of a row's error, and the sign of the change in its score that reduces it.
    fn compute_error(&self, row: usize, weights: &[f64]) -> (f64, f64) {
        let score = self.compute_score(row, weights);
        match self.targets[row] {
            Target::Sign(sign) => ((1.0 - sign * score).max(0.0), sign),
            Target::Tube { center, epsilon } => {
                (((center - score).abs() - epsilon).max(0.0), (center - score).signum())
            }
        }
    }

    pub(crate) fn evaluate(&self, weights: &[f64]) -> f64 {
        let penalize = |weight: &f64| match self.penalty {
            Penalty::L1 => weight.abs(),
            Penalty::L2 => weight * weight / 2.0,
        };
        let power = if self.is_squared { 2 } else { 1 };
        let compute_loss = |row| self.costs[row] * self.compute_error(row, weights).0.powi(power);
        weights.iter().map(penalize).sum::<f64>()
            + (0..self.rows.len()).map(compute_loss).sum::<f64>()
    }

    /// For a squared loss, the largest magnitude in the subgradient of least norm.
    pub(crate) fn compute_subgradient_norm(&self, weights: &[f64]) -> f64 {
        let compute_multiplier = |row: usize| {
            let (error, sign) = self.compute_error(row, weights);
            2.0 * self.costs[row] * error * sign
        };
        let multipliers: Vec<f64> = (0..self.rows.len()).map(compute_multiplier).collect();
        let compute_violation = |(&weight, descent): (&f64, f64)| match self.penalty {
            Penalty::L2 => (weight - descent).abs(),
            Penalty::L1 if weight == 0.0 => descent.abs() - 1.0,
            Penalty::L1 => (weight.signum() - descent).abs(),
        };
        weights
            .iter()
            .zip(self.combine_rows(&multipliers))
            .map(compute_violation)
            .fold(0.0, f64::max)
    }

    fn evaluate_dual(&self, multipliers: &[f64]) -> f64 {
        let combination = self.combine_rows(multipliers);
        let (scale, conjugate) = match self.penalty {
            Penalty::L1 => (combination.iter().fold(1.0, |max, value| value.abs().max(max)), 0.0),
            Penalty::L2 => (1.0, combination.iter().map(|value| value * value / 2.0).sum()),
        };
        let compute_term = |row: usize| {
            let multiplier = multipliers[row] / scale;
            let quadratic = multiplier * multiplier / (4.0 * self.costs[row]);
            let linear = match self.targets[row] {
                Target::Sign(sign) => sign * multiplier,
                Target::Tube { center, epsilon } => {
                    center * multiplier - epsilon * multiplier.abs()
                }
            };
            if self.is_squared { linear - quadratic } else { linear }
        };
        (0..self.rows.len()).map(compute_term).sum::<f64>() - conjugate
    }

    /// The proximal step of one multiplier, from a row's score.
    fn update_multiplier(&self, row: usize, multiplier: f64, score: f64, step: f64) -> f64 {
        let unbounded = match self.targets[row] {
            Target::Sign(sign) => sign * (sign * multiplier + step * (1.0 - sign * score)).max(0.0),
            Target::Tube { center, epsilon } => {
                soft_threshold(multiplier + step * (center - score), step * epsilon)
            }
        };
        let cost = self.costs[row];
        if self.is_squared {
            unbounded / (1.0 + step / (2.0 * cost))
        } else {
            unbounded.clamp(-cost, cost)
        }
    }

    /// Whether a dual feasible point proves that the optimum is at least `bound`.
    pub(crate) fn certify_lower_bound(&self, bound: f64) -> bool {
        // The diagonal step sizes of Pock and Chambolle (2011).
        let mut row_sums = vec![0.0; self.rows.len()];
        let mut column_sums = vec![1e-9; self.rows.features() + 1];
        for (row, row_sum) in row_sums.iter_mut().enumerate() {
            for (feature, value) in self.entries(row) {
                *row_sum += value.abs();
                column_sums[feature] += value.abs();
            }
        }
        let mut multipliers = vec![0.0; self.rows.len()];
        let mut weights = vec![0.0; column_sums.len()];
        let mut extrapolated = weights.clone();
        for iteration in 0..MAX_ITERATIONS {
            for (row, multiplier) in multipliers.iter_mut().enumerate() {
                let score = self.compute_score(row, &extrapolated);
                *multiplier =
                    self.update_multiplier(row, *multiplier, score, row_sums[row].recip());
            }
            for (feature, descent) in self.combine_rows(&multipliers).into_iter().enumerate() {
                let step = column_sums[feature].recip();
                let moved = weights[feature] + step * descent;
                let next = match self.penalty {
                    Penalty::L1 => soft_threshold(moved, step),
                    Penalty::L2 => moved / (1.0 + step),
                };
                extrapolated[feature] = 2.0 * next - weights[feature];
                weights[feature] = next;
            }
            if iteration.is_multiple_of(BOUND_INTERVAL) && self.evaluate_dual(&multipliers) >= bound
            {
                return true;
            }
        }
        false
    }
}

fn soft_threshold(value: f64, threshold: f64) -> f64 {
    value.signum() * (value.abs() - threshold).max(0.0)
}
