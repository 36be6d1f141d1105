//! Affine maps of one feature: min-max and standard scaling.

use crate::{Row, Scalar, with_values};

/// Scaled values are not clipped, short of magnitudes whose squares would overflow.
pub(super) const MAX_ABS_VALUE: f64 = 1e100;

/// `(x − origin) / span`. The span is stored halved, so that the span of ±1e308 does not overflow.
/// A span of zero marks a constant feature.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Affine {
    pub(crate) origin: f64,
    pub(crate) half_span: f64,
}

impl Affine {
    pub(super) const IDENTITY: Self = Self { origin: 0.0, half_span: 0.5 };

    /// The map of `low` to 0 and of `high` to 1.
    pub(super) fn between(low: f64, high: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self { origin: low + 0.0, half_span: high * 0.5 - low * 0.5 }
    }

    pub(super) fn fit_min_max<'a>(
        rows: impl Iterator<Item = (Row<'a>, f64)>,
        feature_count: usize,
    ) -> Vec<Self> {
        let mut minima = vec![f64::MAX; feature_count];
        let mut maxima = vec![f64::MIN; feature_count];
        let mut entry_counts = vec![0_usize; feature_count];
        let mut sparse_row_count = 0;
        // Unlike `min` and `max`, these comparisons vectorise.
        let include = |minimum: &mut f64, maximum: &mut f64, value: f64| {
            *minimum = if value < *minimum { value } else { *minimum };
            *maximum = if value > *maximum { value } else { *maximum };
        };
        for (row, _) in rows {
            if let Row::Dense(values) = row {
                let bounds = minima.iter_mut().zip(&mut maxima);
                with_values!(values, |values| {
                    for ((minimum, maximum), value) in bounds.zip(values) {
                        include(minimum, maximum, value.widen());
                    }
                });
            } else {
                sparse_row_count += 1;
                row.entries().for_each(|(feature, value)| {
                    entry_counts[feature] += 1;
                    include(&mut minima[feature], &mut maxima[feature], value);
                });
            }
        }
        let build_map = |feature: usize| {
            if entry_counts[feature] < sparse_row_count {
                include(&mut minima[feature], &mut maxima[feature], 0.0);
            }
            Self::between(minima[feature], maxima[feature])
        };
        (0..feature_count).map(build_map).collect()
    }

    /// The moments are taken of min-max scaled values, which can neither overflow nor cancel.
    pub(super) fn fit_standard<'a>(
        rows: impl Iterator<Item = (Row<'a>, f64)> + Clone,
        feature_count: usize,
    ) -> Vec<Self> {
        let min_max = Self::fit_min_max(rows.clone(), feature_count);
        let total_weight: f64 = rows.clone().map(|(_, weight)| weight).sum();
        let average = |term: &dyn Fn(usize, f64) -> f64| -> Vec<f64> {
            let mut sums = vec![0.0; feature_count];
            let mut nonzero_weights = vec![0.0; feature_count];
            for (row, weight) in rows.clone() {
                row.nonzeros().for_each(|(feature, value)| {
                    sums[feature] += weight * term(feature, min_max[feature].apply(value));
                    nonzero_weights[feature] += weight;
                });
            }
            let include_zeros = |feature: usize| {
                let zero_weight = total_weight - nonzero_weights[feature];
                let zero_term = || zero_weight * term(feature, min_max[feature].apply(0.0));
                (sums[feature] + if zero_weight > 0.0 { zero_term() } else { 0.0 }) / total_weight
            };
            (0..feature_count).map(include_zeros).collect()
        };
        let means = average(&|_, value| value);
        let variances = average(&|feature, value| (value - means[feature]).powi(2));
        let build_map = |(feature, unit): (usize, &Self)| Self {
            origin: (unit.origin * 0.5 + means[feature] * unit.half_span) * 2.0,
            half_span: unit.half_span * variances[feature].sqrt(),
        };
        min_max.iter().enumerate().map(build_map).collect()
    }

    #[inline]
    pub(super) fn apply(&self, value: f64) -> f64 {
        let scaled = (value * 0.5 - self.origin * 0.5) / self.half_span;
        if self.is_constant() { 0.0 } else { scaled.clamp(-MAX_ABS_VALUE, MAX_ABS_VALUE) }
    }

    #[inline]
    pub(super) fn is_constant(&self) -> bool {
        self.half_span <= 0.0
    }

    pub(super) fn factor(&self) -> f64 {
        if self.is_constant() { 0.0 } else { 0.5 / self.half_span }
    }

    pub(super) fn multiply(&mut self, factor: f64) {
        self.half_span = if factor > 0.0 { (self.half_span / factor).min(f64::MAX) } else { 0.0 };
    }
}
