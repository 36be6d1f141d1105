//! The ε-constrained method of Takahama and Sakai, which lets a swarm move along equalities.
//!
//! A point counts as feasible if its violation is at most ε, and ε decreases to 0:
//! ε(t) = ε₀·(1 − t / T)ᵖ. Each constraint's violation is divided by its typical magnitude, so that
//! none dominates by its units.

use crate::constraints::ConstraintValues;

/// ε₀ is the violation at this quantile of the first generation.
const INITIAL_QUANTILE: f64 = 0.2;
/// T, as a fraction of the swarm's budget, and p.
const RELAXED_FRACTION: f64 = 0.7;
const EXPONENT: i32 = 6;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct EpsilonLevel {
    equality_tolerance: f64,
    /// The median violation of each constraint in the first generation.
    scales: Vec<f64>,
    initial_epsilon: f64,
}

impl EpsilonLevel {
    /// Calibrates on the first generation. Returns `None` if it has no equalities.
    pub(crate) fn new<'a>(
        generation: impl Iterator<Item = &'a ConstraintValues> + Clone,
        equality_tolerance: f64,
    ) -> Option<Self> {
        generation.clone().find(|constraints| !constraints.equalities().is_empty())?;
        let constraint_count = generation.clone().map(ConstraintValues::len).max()?;
        let mut columns = vec![Vec::new(); constraint_count];
        for constraints in generation.clone() {
            let violations = constraints.iter_violations(equality_tolerance);
            for (column, violation) in columns.iter_mut().zip(violations) {
                column.extend(violation.is_normal().then_some(violation));
            }
        }
        let scales = columns.into_iter().map(|column| find_quantile(column, 0.5).unwrap_or(1.0));
        let level = Self { equality_tolerance, scales: scales.collect(), initial_epsilon: 0.0 };
        let totals = generation.map(|constraints| level.sum_scaled_violations(constraints));
        let totals = totals.filter(|total| total.is_finite()).collect();
        Some(Self { initial_epsilon: find_quantile(totals, INITIAL_QUANTILE)?, ..level })
    }

    /// Returns ε when `used_fraction` of the budget is used.
    pub(crate) fn compute_epsilon(&self, used_fraction: f64) -> f64 {
        self.initial_epsilon * (1.0 - used_fraction / RELAXED_FRACTION).max(0.0).powi(EXPONENT)
    }

    pub(crate) fn sum_scaled_violations(&self, constraints: &ConstraintValues) -> f64 {
        let violations = constraints.iter_violations(self.equality_tolerance).enumerate();
        violations.map(|(index, value)| value / self.scales.get(index).unwrap_or(&1.0)).sum()
    }
}

fn find_quantile(mut values: Vec<f64>, quantile: f64) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    values.get((quantile * values.len() as f64) as usize).copied()
}
