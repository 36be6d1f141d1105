//! The constraint values that an objective returns with its cost.

/// The values of the constraints gᵢ(x) ≤ 0 and hⱼ(x) = 0 at one point.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ConstraintValues {
    /// The inequalities, then the equalities.
    values: Vec<f64>,
    inequality_count: usize,
}

impl ConstraintValues {
    pub(crate) fn new(inequalities: impl IntoIterator<Item = f64>) -> Self {
        let values = Vec::from_iter(inequalities);
        Self { inequality_count: values.len(), values }
    }

    pub(crate) fn extend_equalities(&mut self, equalities: impl IntoIterator<Item = f64>) {
        self.values.extend(equalities);
    }

    pub(crate) fn inequalities(&self) -> &[f64] {
        &self.values[..self.inequality_count]
    }

    pub(crate) fn equalities(&self) -> &[f64] {
        &self.values[self.inequality_count..]
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// Returns the allowed interval of each inequality, then of each equality.
    pub(crate) fn get_intervals(&self, tolerance: f64) -> Vec<(f64, f64)> {
        let mut intervals = vec![(f64::NEG_INFINITY, 0.0); self.inequality_count];
        intervals.resize(self.values.len(), (-tolerance, tolerance));
        intervals
    }

    /// Returns max(0, gᵢ) for each inequality, then max(0, |hⱼ| − tolerance) for each equality. NaN
    /// propagates.
    pub(crate) fn iter_violations(&self, tolerance: f64) -> impl Iterator<Item = f64> {
        let deviations = self.equalities().iter().map(move |value| value.abs() - tolerance);
        let excesses = self.inequalities().iter().copied().chain(deviations);
        excesses.map(|excess| if excess <= 0.0 { 0.0 } else { excess })
    }

    /// Returns the total violation, which is 0 at a feasible point.
    pub(crate) fn sum_violations(&self, tolerance: f64) -> f64 {
        if self.is_empty() { 0.0 } else { self.iter_violations(tolerance).sum() }
    }
}
