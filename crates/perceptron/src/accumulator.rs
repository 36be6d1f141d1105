//! The weights during training, stored so that an update costs only the row's stored values.
//!
//! Regularization and averaging affect every weight at every row, so both are applied lazily.

use std::borrow::Cow;

use widemargin_data::Row;
use widemargin_simd::Level;

use crate::hyperplane::Hyperplane;

/// Below this, the scale is multiplied into the weights before the average loses more digits to it.
const MIN_SCALE: f64 = 1e-6;

/// The weights are `scale` times those of `unscaled`, and the bias is that of `unscaled`.
#[derive(Debug, Clone)]
pub(crate) struct WeightAccumulator {
    unscaled: Hyperplane,
    scale: f64,
    average: Option<RunningAverage>,
    l1_penalty: Option<CumulativePenalty>,
    level: Level,
}

/// The weights of all steps so far sum to `scale_sum · unscaled − correction`, where `correction`
/// cancels each update for the steps that preceded it.
#[derive(Debug, Clone)]
struct RunningAverage {
    step_count: f64,
    scale_sum: f64,
    correction: Hyperplane,
}

/// The cumulative L1 penalty of Tsuruoka, Tsujii and Ananiadou (2009).
#[derive(Debug, Clone)]
struct CumulativePenalty {
    /// u: the total penalty that a weight could have received.
    total: f64,
    /// q: the signed penalty that each weight has received.
    applied: Vec<f64>,
}

impl WeightAccumulator {
    pub(crate) fn new(initial: Hyperplane, is_averaged: bool, has_l1_penalty: bool) -> Self {
        let feature_count = initial.weights.len();
        let average = is_averaged.then(|| RunningAverage {
            step_count: 0.0,
            scale_sum: 0.0,
            correction: Hyperplane::constant(feature_count, 0.0),
        });
        let l1_penalty = has_l1_penalty
            .then(|| CumulativePenalty { total: 0.0, applied: vec![0.0; feature_count] });
        Self { unscaled: initial, scale: 1.0, average, l1_penalty, level: Level::best() }
    }

    /// w·x, after applying the pending L1 penalty to the row's features.
    #[inline]
    pub(crate) fn dot(&mut self, row: Row) -> f64 {
        match row {
            Row::Dense(values) => self.apply_l1_penalty(0..values.len()),
            Row::Sparse { indices, .. } => {
                self.apply_l1_penalty(indices.iter().map(|&index| index as usize));
            }
        }
        self.scale * self.unscaled.dot(self.level, row)
    }

    #[inline(always)]
    pub(crate) fn bias(&self) -> f64 {
        self.unscaled.bias
    }

    /// The current hyperplane, if there is no penalty.
    #[inline(always)]
    pub(crate) fn unpenalized(&self) -> &Hyperplane {
        &self.unscaled
    }

    /// w ← w + step · row, and b ← b + bias_step.
    #[inline(always)]
    pub(crate) fn add_row(&mut self, step: f64, row: Row, bias_step: f64) {
        let step = if self.scale == 1.0 { step } else { step / self.scale };
        self.unscaled.add_scaled(self.level, step, row);
        self.unscaled.bias += bias_step;
        if let Some(RunningAverage { step_count, scale_sum, correction }) = &mut self.average {
            correction.add_scaled(self.level, *scale_sum * step, row);
            correction.bias += *step_count * bias_step;
        }
    }

    /// Multiplies the weights by `decay`, and moves each towards zero by `l1_step`.
    #[inline]
    pub(crate) fn regularize(&mut self, decay: f64, l1_step: f64) {
        self.scale *= decay;
        if let Some(penalty) = &mut self.l1_penalty {
            penalty.total += l1_step;
        }
        if self.scale < MIN_SCALE {
            self.reset_scale();
        }
    }

    /// Adds the current weights to the average `step_count` times.
    #[inline(always)]
    pub(crate) fn record_steps(&mut self, step_count: usize) {
        if let Some(average) = &mut self.average {
            average.step_count += step_count as f64;
            average.scale_sum += step_count as f64 * self.scale;
        }
    }

    /// Applies the pending L1 penalty to every weight.
    pub(crate) fn flush_penalty(&mut self) {
        self.apply_l1_penalty(0..self.unscaled.weights.len());
    }

    pub(crate) fn get_last(&self) -> Cow<'_, Hyperplane> {
        if self.scale == 1.0 {
            return Cow::Borrowed(&self.unscaled);
        }
        let weights = self.unscaled.weights.iter().map(|weight| self.scale * weight).collect();
        Cow::Owned(Hyperplane { weights, bias: self.unscaled.bias })
    }

    pub(crate) fn compute_average(&self) -> Cow<'_, Hyperplane> {
        let average = self.average.as_ref().filter(|average| average.step_count > 0.0);
        let Some(RunningAverage { step_count, scale_sum, correction }) = average else {
            return self.get_last();
        };
        let pairs = self.unscaled.weights.iter().zip(&correction.weights);
        let means =
            pairs.map(|(weight, correction)| (scale_sum * weight - correction) / step_count);
        let bias = self.unscaled.bias - correction.bias / step_count;
        Cow::Owned(Hyperplane { weights: means.collect(), bias })
    }

    #[cold]
    fn reset_scale(&mut self) {
        if let Some(RunningAverage { scale_sum, correction, .. }) = &mut self.average {
            correction.add_scaled(self.level, -*scale_sum, Row::from(&self.unscaled.weights));
            *scale_sum = 0.0;
        }
        self.unscaled.weights.iter_mut().for_each(|weight| *weight *= self.scale);
        self.scale = 1.0;
    }

    #[inline]
    fn apply_l1_penalty(&mut self, features: impl Iterator<Item = usize>) {
        let Some(CumulativePenalty { total, applied }) = &mut self.l1_penalty else { return };
        let inverse_scale = self.scale.recip();
        for feature in features {
            let before = self.unscaled.weights[feature];
            let pending = (*total + before.signum() * applied[feature]) * inverse_scale;
            let after = (before.abs() - pending.max(0.0)).max(0.0).copysign(before);
            self.unscaled.weights[feature] = after;
            applied[feature] += self.scale * (after - before);
            if let Some(RunningAverage { scale_sum, correction, .. }) = &mut self.average {
                correction.weights[feature] += *scale_sum * (after - before);
            }
        }
    }
}
