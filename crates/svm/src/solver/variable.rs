//! One dual variable with its box constraint.

/// A Lagrange multiplier β, signed by its class. Its box always contains zero.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Variable {
    pub(crate) value: f64,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    /// Its row and column in the kernel matrix.
    pub(crate) point: u32,
    /// Its equality constraint, 0 or 1. The sum of each group's values is constant.
    pub(crate) group: u8,
}

impl Variable {
    /// The next breakpoint above the value: the upper bound, or the kink of ε|β| at zero.
    #[inline]
    pub(super) fn get_upper_breakpoint(&self, epsilon: f64) -> f64 {
        if epsilon > 0.0 && self.value < 0.0 { 0.0 } else { self.upper }
    }

    /// The next breakpoint below the value.
    #[inline]
    pub(super) fn get_lower_breakpoint(&self, epsilon: f64) -> f64 {
        if epsilon > 0.0 && self.value > 0.0 { 0.0 } else { self.lower }
    }

    /// The right derivative of −ε|β|, or −∞ if the variable is not in I_up.
    #[inline]
    pub(super) fn get_up_offset(&self, epsilon: f64) -> f64 {
        let derivative = if self.value < 0.0 { epsilon } else { -epsilon };
        if self.value < self.upper { derivative } else { f64::NEG_INFINITY }
    }

    /// The left derivative of −ε|β|, or +∞ if the variable is not in I_low.
    #[inline]
    pub(super) fn get_low_offset(&self, epsilon: f64) -> f64 {
        let derivative = if self.value > 0.0 { -epsilon } else { epsilon };
        if self.value > self.lower { derivative } else { f64::INFINITY }
    }

    /// Whether it is neither zero nor at a bound.
    #[inline]
    pub(crate) fn is_free(&self) -> bool {
        self.value != 0.0 && self.value < self.upper && self.value > self.lower
    }
}

/// Sums adjacent (point, coefficient) terms of the same point, and removes the zeros.
pub(crate) fn merge_terms(terms: impl Iterator<Item = (u32, f64)>) -> Vec<(u32, f64)> {
    let mut merged: Vec<(u32, f64)> = Vec::new();
    for (point, coefficient) in terms.filter(|&(_, coefficient)| coefficient != 0.0) {
        match merged.last_mut() {
            Some((last_point, sum)) if *last_point == point => *sum += coefficient,
            _ => merged.push((point, coefficient)),
        }
    }
    merged.retain(|&(_, coefficient)| coefficient != 0.0);
    merged
}
