//! One declared linear constraint.

use super::axis::{Axis, Scale};

/// The rounding error to allow in a·x, as a fraction of Σ|aⱼ·xⱼ|.
const RELATIVE_ROUNDING_ERROR: f64 = 1e-14;

/// lower ≤ a·x ≤ upper, in the caller's coordinates.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct LinearConstraint {
    pub(crate) coefficients: Vec<f64>,
    /// `None` is unbounded. JSON cannot hold an infinity.
    pub(crate) lower: Option<f64>,
    pub(crate) upper: Option<f64>,
}

impl LinearConstraint {
    /// The lower and upper bounds, infinite where there is none.
    pub(super) fn bounds(&self) -> (f64, f64) {
        (self.lower.unwrap_or(f64::NEG_INFINITY), self.upper.unwrap_or(f64::INFINITY))
    }

    pub(super) fn validate(&self, axes: &[Axis]) -> Result<(), String> {
        let coefficient_count = self.coefficients.len();
        if coefficient_count != axes.len() {
            let axis_count = axes.len();
            return Err(format!("it has {coefficient_count} coefficients for {axis_count} axes"));
        }
        let (lower, upper) = self.bounds();
        if !(lower <= upper && lower < f64::INFINITY && upper > f64::NEG_INFINITY) {
            return Err(format!("no finite value is within its bounds {lower}..={upper}"));
        }
        for (index, (coefficient, axis)) in self.coefficients.iter().zip(axes).enumerate() {
            if !coefficient.is_finite() {
                return Err(format!("coefficient {index} is {coefficient}, but must be finite"));
            }
            if *coefficient != 0.0 && axis.scale == Scale::Categorical {
                let expected = "must be 0 for a categorical axis";
                return Err(format!("coefficient {index} is {coefficient}, but {expected}"));
            }
        }
        // The projection squares these values.
        if !self.compute_max_magnitude(axes).powi(2).is_finite() {
            return Err("its value overflows within the bounds of the axes".to_owned());
        }
        Ok(())
    }

    fn iter_terms(&self, point: &[f64]) -> impl Iterator<Item = f64> {
        self.coefficients.iter().zip(point).map(|(coefficient, value)| coefficient * value)
    }

    /// Returns a·x.
    pub(super) fn evaluate(&self, point: &[f64]) -> f64 {
        self.iter_terms(point).sum()
    }

    /// Returns the distance from a·x to the interval from `lower` to `upper`.
    pub(super) fn compute_violation(&self, point: &[f64]) -> f64 {
        let (lower, upper) = self.bounds();
        let value = self.evaluate(point);
        (lower - value).max(value - upper).max(0.0)
    }

    fn compute_rounding_error(&self, point: &[f64]) -> f64 {
        RELATIVE_ROUNDING_ERROR * self.iter_terms(point).map(f64::abs).sum::<f64>()
    }

    /// Whether `point` satisfies the constraint to within rounding error.
    pub(super) fn is_satisfied(&self, point: &[f64]) -> bool {
        self.compute_violation(point) <= self.compute_rounding_error(point)
    }

    /// Whether `point` satisfies an inequality in any order of summation, or satisfies an equality.
    pub(super) fn is_satisfied_with_margin(&self, point: &[f64]) -> bool {
        if self.lower == self.upper {
            return self.is_satisfied(point);
        }
        let (lower, upper) = self.bounds();
        let margin = self.compute_rounding_error(point);
        (lower + margin..=upper - margin).contains(&self.evaluate(point))
    }

    /// Returns the maximum of Σ|aⱼ·xⱼ| within the bounds of `axes`.
    pub(super) fn compute_max_magnitude(&self, axes: &[Axis]) -> f64 {
        let terms = self.coefficients.iter().zip(axes);
        terms.map(|(coefficient, axis)| coefficient.abs() * axis.high.max(-axis.low)).sum()
    }
}
