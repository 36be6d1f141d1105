//! The scale of a regression's target.

use widemargin_data::table::Targets;
use widemargin_data::{Rows, Scaler, Scaling};

use crate::{Error, TargetTransform};

/// Outliers lie beyond the central 98% of the values by more than this many times its range.
const OUTLIER_DISTANCE: f64 = 2.0;
const TAIL_FRACTION: f64 = 0.01;
/// With fewer values, none can be told to be an outlier.
const MIN_OUTLIER_SAMPLE_SIZE: usize = 20;
/// The logarithm is linear below this quantile of the non-zero magnitudes.
const LINEAR_QUANTILE: f64 = 0.1;

/// Maps a regression's target y to `(t − center) / scale`, where t is y or `asinh(y / log_unit)`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct TargetScaler {
    /// The mean of t, with outliers clipped.
    pub center: f64,
    /// The standard deviation of t, with outliers clipped.
    pub scale: f64,
    /// The unit of y in a [`TargetTransform::Log`].
    pub log_unit: Option<f64>,
    /// With a `log_unit`, a predicted t is clamped to this range, since its errors are exponentiated.
    pub range: (f64, f64),
}

impl TargetScaler {
    pub(crate) const IDENTITY: Self =
        Self { center: 0.0, scale: 1.0, log_unit: None, range: (0.0, 0.0) };

    /// Classes get the identity.
    pub(crate) fn fit(
        transform: TargetTransform,
        targets: &Targets,
        weights: &[f64],
    ) -> Result<Self, Error> {
        let Targets::Continuous(values) = targets else { return Ok(Self::IDENTITY) };
        let log_unit = (transform == TargetTransform::Log).then(|| choose_log_unit(values));
        let unscaled = Self { log_unit, ..Self::IDENTITY };
        let mut values: Vec<f64> = values.iter().map(|&value| unscaled.apply(value)).collect();
        let range = values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
        let (low, high) = Self::find_outlier_bounds(&values);
        values.iter_mut().for_each(|value| *value = value.clamp(low, high));
        let scaler = Scaler::fit(Scaling::Standard, &Rows::dense(values, 1)?, Some(weights))?;
        let (center, factor) = scaler.affine_parameters().map_or((0.0, 1.0), |maps| maps[0]);
        Ok(Self { center, scale: if factor > 0.0 { factor.recip() } else { 1.0 }, log_unit, range })
    }

    /// The values below and above which a target is an outlier.
    pub(crate) fn find_outlier_bounds(values: &[f64]) -> (f64, f64) {
        if values.len() < MIN_OUTLIER_SAMPLE_SIZE {
            return (f64::MIN, f64::MAX);
        }
        let tail_length = (TAIL_FRACTION * values.len() as f64).ceil() as usize;
        let mut values = values.to_vec();
        let high_index = values.len() - 1 - tail_length;
        let low = *values.select_nth_unstable_by(tail_length, f64::total_cmp).1;
        let high = *values.select_nth_unstable_by(high_index, f64::total_cmp).1;
        let margin = OUTLIER_DISTANCE * (high - low);
        if margin > 0.0 { (low - margin, high + margin) } else { (f64::MIN, f64::MAX) }
    }

    /// The targets that the estimator is trained on.
    pub(crate) fn transform(&self, targets: &Targets) -> Targets {
        match targets {
            Targets::Continuous(values) => {
                Targets::Continuous(values.iter().map(|&value| self.apply(value)).collect())
            }
            classes => classes.clone(),
        }
    }

    /// Maps the estimator's outputs back to the target's own units.
    pub(crate) fn invert(&self, outputs: &mut [f64]) {
        for output in outputs {
            let value = *output * self.scale + self.center;
            let exponentiate = |unit| unit * value.max(self.range.0).min(self.range.1).sinh();
            *output = self.log_unit.map_or(value, exponentiate);
        }
    }

    fn apply(&self, value: f64) -> f64 {
        (self.log_unit.map_or(value, |unit| (value / unit).asinh()) - self.center) / self.scale
    }
}

fn choose_log_unit(values: &[f64]) -> f64 {
    let mut magnitudes: Vec<f64> =
        values.iter().map(|value| value.abs()).filter(|value| value.is_normal()).collect();
    if magnitudes.is_empty() {
        return 1.0;
    }
    let index = (LINEAR_QUANTILE * magnitudes.len() as f64) as usize;
    *magnitudes.select_nth_unstable_by(index, f64::total_cmp).1
}
