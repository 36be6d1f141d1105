//! The domain of one coordinate, and its mapping to the unit interval.

use std::ops::RangeInclusive;

use super::unit::clamp;

/// Above this, an `f64` in the unit interval cannot distinguish consecutive integers.
const MAX_INTEGER: f64 = (1_u64 << 50) as f64;

/// The values that one coordinate may take. A range such as `-5.0..=5.0` converts to a linear axis.
/// Equal bounds fix the coordinate.
///
/// ```
/// use widemargin_pso::{Axis, Pso};
///
/// let axes = [Axis::log(1e-6..=1.0), Axis::integer(1..=8)];
/// let best = Pso::new(axes).minimize(|x| (x[0] / 1e-3).ln().abs() + (x[1] - 3.0).abs())?;
/// assert_eq!(best.point[1], 3.0);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Axis {
    pub(super) scale: Scale,
    pub(super) low: f64,
    pub(super) high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Scale {
    Linear,
    Log,
    Integer,
    Categorical,
}

impl Axis {
    /// Real numbers, searched uniformly.
    pub fn linear(range: RangeInclusive<f64>) -> Self {
        Self { scale: Scale::Linear, low: *range.start(), high: *range.end() }
    }

    /// Positive real numbers, searched uniformly in the logarithm. The objective receives the
    /// number, not its logarithm.
    pub fn log(range: RangeInclusive<f64>) -> Self {
        Self { scale: Scale::Log, ..Self::linear(range) }
    }

    /// Integers, which the objective receives as exact `f64`s.
    pub fn integer(range: RangeInclusive<i64>) -> Self {
        Self { scale: Scale::Integer, low: *range.start() as f64, high: *range.end() as f64 }
    }

    /// One of `choice_count` unordered options. The objective receives its index: `x[i] as usize`.
    pub fn categorical(choice_count: usize) -> Self {
        Self { scale: Scale::Categorical, low: 0.0, high: choice_count as f64 - 1.0 }
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        let Self { scale, low, high } = *self;
        if !(low.is_finite() && high.is_finite()) {
            Err(format!("the bounds {low} and {high} must both be finite"))
        } else if scale == Scale::Categorical && high < 0.0 {
            Err("a categorical axis needs at least one choice".to_owned())
        } else if low > high {
            Err(format!("the lower bound {low} is above the upper bound {high}"))
        } else if scale == Scale::Log && low <= 0.0 {
            Err(format!("a logarithmic axis needs positive bounds, not {low}"))
        } else if self.is_discrete() && (-low).max(high) > MAX_INTEGER {
            Err(format!("integer bounds must be within ±2^50, not {low} and {high}"))
        } else {
            Ok(())
        }
    }

    pub(super) fn is_discrete(&self) -> bool {
        matches!(self.scale, Scale::Integer | Scale::Categorical)
    }

    pub(super) fn is_fixed(&self) -> bool {
        self.low == self.high
    }

    /// The number of values of a discrete axis.
    pub(super) fn value_count(&self) -> f64 {
        self.high - self.low + 1.0
    }

    /// Maps a coordinate of the unit interval to a value of the axis.
    pub(super) fn decode(&self, unit: f64) -> f64 {
        let value = match self.scale {
            Scale::Linear => return self.decode_linear(unit),
            Scale::Log if unit == 0.0 => self.low,
            Scale::Log if unit == 1.0 => self.high,
            Scale::Log => interpolate(self.low.ln(), self.high.ln(), unit).exp(),
            Scale::Integer | Scale::Categorical => self.low + (unit * self.value_count()).floor(),
        };
        clamp(value, self.low, self.high)
    }

    pub(super) fn decode_linear(&self, unit: f64) -> f64 {
        clamp(interpolate(self.low, self.high, unit), self.low, self.high)
    }

    /// The inverse of [`decode`](Self::decode). A discrete value maps to the middle of its interval.
    pub(super) fn encode(&self, value: f64) -> f64 {
        let unit = match self.scale {
            Scale::Linear => normalize(value, self.low, self.high),
            Scale::Log => normalize(value.ln(), self.low.ln(), self.high.ln()),
            Scale::Integer | Scale::Categorical => (value - self.low + 0.5) / self.value_count(),
        };
        clamp(unit, 0.0, 1.0)
    }
}

impl From<RangeInclusive<f64>> for Axis {
    fn from(range: RangeInclusive<f64>) -> Self {
        Self::linear(range)
    }
}

/// Linear interpolation in the form that is exact at both ends and cannot overflow.
fn interpolate(low: f64, high: f64, fraction: f64) -> f64 {
    low * (1.0 - fraction) + high * fraction
}

/// (value − low) / (high − low), halved throughout so that the differences cannot overflow.
fn normalize(value: f64, low: f64, high: f64) -> f64 {
    (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)
}
