//! Platt scaling, fitted by Newton's method with a backtracking line search (Lin, Lin and Weng, 2007).

const MAX_ITERATIONS: usize = 100;
const MAX_STEP_HALVINGS: i32 = 30;
/// The slope where the scores are uninformative or anticorrelated with the class. It keeps their order.
const MIN_SLOPE: f64 = 1e-6;
/// Keeps the Hessian invertible when all scores are equal.
const RIDGE: f64 = 1e-12;
/// The constant of the Armijo condition.
const SUFFICIENT_DECREASE: f64 = 1e-4;

/// The probability of a pair's second class: 1 / (1 + exp(−(slope · score + intercept))).
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PlattScaler {
    /// Positive in a fitted model, so that the probability increases with the score.
    pub slope: f64,
    /// The log-odds at a score of zero.
    pub intercept: f64,
}

/// A row of one pair of classes, scored by a model that was not fitted to it.
#[derive(Debug, Clone, Copy)]
pub struct CalibrationSample {
    /// The decision value.
    pub score: f64,
    /// The row's weight, as a frequency.
    pub weight: f64,
    /// Whether the row has the pair's second class.
    pub positive: bool,
}

/// The weighted cross-entropy, with its derivatives with respect to (slope, intercept).
#[derive(Clone, Copy)]
struct Loss {
    value: f64,
    gradient: [f64; 2],
    /// The upper triangle.
    hessian: [f64; 3],
}

impl PlattScaler {
    /// The probability at `score`.
    pub fn probability(&self, score: f64) -> f64 {
        1.0 / (1.0 + (-(self.slope * score + self.intercept)).exp())
    }

    /// The maximum-likelihood sigmoid, or `None` if a class has no samples or the weights do not have a
    /// finite, positive sum.
    pub fn fit(samples: &[CalibrationSample]) -> Option<Self> {
        let [negative_count, positive_count] = [false, true].map(|class| {
            let members = samples.iter().filter(|sample| sample.positive == class);
            members.clone().map(|sample| sample.weight).sum::<f64>().max(members.count() as f64)
        });
        if negative_count == 0.0 || positive_count == 0.0 {
            return None;
        }
        // Laplace smoothing of the targets keeps the slope finite for separable scores.
        let targets =
            [1.0 / (negative_count + 2.0), (positive_count + 1.0) / (positive_count + 2.0)];
        let weight_sum: f64 = samples.iter().map(|sample| sample.weight).sum();
        let weighted_targets =
            samples.iter().map(|sample| sample.weight * targets[usize::from(sample.positive)]);
        let base_rate = weighted_targets.sum::<f64>() / weight_sum;
        let constant = Self { slope: MIN_SLOPE, intercept: (base_rate / (1.0 - base_rate)).ln() };

        let mut best = constant;
        let mut loss = constant.compute_loss(samples, targets);
        for _ in 0..MAX_ITERATIONS {
            let Loss { value, gradient: [g, h], hessian: [a, b, c] } = loss;
            let determinant = a * c - b * b;
            let direction = [(b * h - c * g) / determinant, (b * g - a * h) / determinant];
            let decrement = -(g * direction[0] + h * direction[1]);
            let try_step = |halvings| {
                let step = 0.5_f64.powi(halvings);
                let slope = best.slope + step * direction[0];
                let trial = Self { slope, intercept: best.intercept + step * direction[1] };
                let loss = trial.compute_loss(samples, targets);
                (loss.value < value - SUFFICIENT_DECREASE * step * decrement)
                    .then_some((trial, loss))
            };
            let can_improve = decrement > 1e-12 * weight_sum;
            match can_improve.then(|| (0..MAX_STEP_HALVINGS).find_map(try_step)).flatten() {
                Some(accepted) => (best, loss) = accepted,
                None => break,
            }
        }
        Some(if best.slope > MIN_SLOPE { best } else { constant }).filter(Self::is_finite)
    }

    pub(super) fn is_finite(&self) -> bool {
        self.slope.is_finite() && self.intercept.is_finite()
    }

    fn compute_loss(&self, samples: &[CalibrationSample], targets: [f64; 2]) -> Loss {
        let mut loss = Loss { value: 0.0, gradient: [0.0; 2], hessian: [RIDGE, 0.0, RIDGE] };
        for &CalibrationSample { score, weight, positive } in samples {
            let logit = self.slope * score + self.intercept;
            let target = targets[usize::from(positive)];
            // In terms of exp(−|logit|), which cannot overflow.
            let exponential = (-logit.abs()).exp();
            let probability = if logit >= 0.0 { 1.0 } else { exponential } / (1.0 + exponential);
            let residual = weight * (probability - target);
            let variance = weight * exponential / (1.0 + exponential).powi(2);
            loss.value += weight * (logit.max(0.0) + exponential.ln_1p() - target * logit);
            loss.gradient[0] += residual * score;
            loss.gradient[1] += residual;
            loss.hessian[0] += variance * score * score;
            loss.hessian[1] += variance * score;
            loss.hessian[2] += variance;
        }
        loss
    }
}
