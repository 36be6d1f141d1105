//! Bound handling in the unit interval.

/// Unlike `f64::clamp`, this maps NaN to `low`, so no point outside the bounds can be proposed.
pub(crate) fn clamp(value: f64, low: f64, high: f64) -> f64 {
    let value = if value > low { value } else { low };
    if value < high { value } else { high }
}

/// Reflects `unit` at 0 and 1 until it is in [0, 1].
pub(crate) fn reflect(unit: f64) -> f64 {
    if (0.0..=1.0).contains(&unit) { unit } else { 1.0 - (unit.rem_euclid(2.0) - 1.0).abs() }
}
