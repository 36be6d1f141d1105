//! Prediction intervals by conformal prediction from out-of-fold residuals.

use crate::Error;

/// The most quantiles that a model keeps.
const MAX_QUANTILE_COUNT: usize = 1000;

/// The distribution of a regression's absolute out-of-fold residuals.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ResidualQuantiles {
    /// The number of residuals, n.
    pub sample_size: usize,
    /// With m of them, the quantiles at 1/m, 2/m, … 1.
    pub quantiles: Vec<f64>,
}

impl ResidualQuantiles {
    pub(super) fn fit(actual: &[f64], predicted: &[f64], weights: &[f64]) -> Option<Self> {
        let residuals = actual
            .iter()
            .zip(predicted)
            .map(|(actual, predicted)| (actual - predicted).abs().min(f64::MAX));
        let mut entries: Vec<(f64, f64)> = residuals.zip(weights.iter().copied()).collect();
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut total_weight = 0.0;
        for (_, weight) in &mut entries {
            total_weight += *weight;
            *weight = total_weight;
        }
        let quantile_count = entries.len().min(MAX_QUANTILE_COUNT);
        let get_quantile = |rank: usize| {
            let target_weight = total_weight * rank as f64 / quantile_count as f64;
            let index = entries.partition_point(|entry| entry.1 < target_weight);
            entries[index.min(entries.len() - 1)].0
        };
        let quantiles = (1..=quantile_count).map(get_quantile).collect();
        (quantile_count > 0).then_some(Self { sample_size: entries.len(), quantiles })
    }

    /// The half-width of an interval that covers a new row's target with probability `level`: the
    /// ⌈(n + 1) · level⌉-th smallest residual. It fails if n is too small for that.
    pub fn compute_half_width(&self, level: f64) -> Result<f64, Error> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::invalid_setting("the interval's level", level, "between 0 and 1"));
        }
        let sample_size = self.sample_size as f64;
        let rank = ((sample_size + 1.0) * level).ceil();
        let index = (rank * self.quantiles.len() as f64 / sample_size).ceil() as usize;
        self.quantiles.get(index.saturating_sub(1)).copied().ok_or_else(|| {
            let value = format!("{level} for n = {sample_size} validation rows");
            Error::invalid_setting("the interval's level", value, "at most n / (n + 1)")
        })
    }
}
