//! The constraints of a quadratic program.

use nalgebra::DVector;

/// The violation to ignore, as a distance: this much, plus this fraction of the step's length.
const ABSOLUTE_TOLERANCE: f64 = 1e-15;
const RELATIVE_TOLERANCE: f64 = 1e-13;

/// Rows lower ≤ a·p ≤ upper, then bounds on the leading variables. Any bound may be infinite.
#[derive(Default)]
pub(crate) struct Inequalities {
    rows: Vec<Row>,
    bounds: Vec<(f64, f64)>,
}

/// A row divided by the norm of its normal, so that a violation is a distance.
struct Row {
    normal: DVector<f64>,
    lower: f64,
    upper: f64,
    norm: f64,
}

/// One side of a row or of a variable's bounds, as n·p ≥ offset with ‖n‖ = 1.
pub(super) struct HalfSpace {
    /// The index among the rows and then the bounds.
    pub(super) index: usize,
    /// 1 for the upper side, −1 for the lower.
    pub(super) sign: f64,
    pub(super) normal: DVector<f64>,
    pub(super) offset: f64,
}

impl Inequalities {
    pub(crate) fn push_row(&mut self, normal: DVector<f64>, lower: f64, upper: f64) {
        let norm = Some(normal.norm()).filter(|norm| norm.is_normal()).unwrap_or(1.0);
        self.rows.push(Row {
            normal: normal / norm,
            lower: lower / norm,
            upper: upper / norm,
            norm,
        });
    }

    /// Bounds the next variable.
    pub(crate) fn push_bounds(&mut self, lower: f64, upper: f64) {
        self.bounds.push((lower, upper));
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len() + self.bounds.len()
    }

    /// Returns the half-space that `step` violates most, among the constraints that are not active.
    pub(super) fn find_most_violated(
        &self,
        step: &DVector<f64>,
        is_active: impl Fn(usize) -> bool,
    ) -> Option<HalfSpace> {
        let rows = self.rows.iter().map(|row| (row.normal.dot(step), (row.lower, row.upper)));
        let variables = step.iter().copied().zip(self.bounds.iter().copied());
        let mut max_violation = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * step.amax();
        let mut most_violated = None;
        for (index, (value, (lower, upper))) in rows.chain(variables).enumerate() {
            let (sign, bound) = if value > upper { (1.0, upper) } else { (-1.0, lower) };
            let violation = sign * (value - bound);
            if violation > max_violation && !is_active(index) {
                max_violation = violation;
                most_violated = Some((index, sign, bound));
            }
        }
        let (index, sign, bound) = most_violated?;
        let normal = match index.checked_sub(self.rows.len()) {
            None => self.rows[index].normal.clone(),
            Some(variable) => DVector::from_fn(step.len(), |other, _| f64::from(other == variable)),
        };
        Some(HalfSpace { index, sign, normal: normal * -sign, offset: bound * -sign })
    }

    /// Converts the multipliers of the active constraints to one for each row as it was given.
    pub(super) fn unscale_multipliers(
        &self,
        active: impl Iterator<Item = (usize, f64)>,
    ) -> DVector<f64> {
        let mut multipliers = DVector::zeros(self.rows.len());
        for (index, multiplier) in active.filter(|&(index, _)| index < self.rows.len()) {
            multipliers[index] = multiplier / self.rows[index].norm;
        }
        multipliers
    }
}
