//! The bounded archive of feasible, non-dominated points that a search returns.

use super::evaluation::ParetoEvaluation;
use super::selection::{NormalizedCosts, retain_flagged, weakly_dominates};
use crate::context::Context;

/// The α of α-dominance: a full archive first drops the points that give up 1,000 units of one
/// objective for 1 of another.
const ALPHA: f64 = 0.001;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Archive {
    pub(super) capacity: usize,
    pub(super) entries: Vec<Entry>,
    /// The infeasible point with the smallest violation, for the error if no point is feasible.
    pub(super) least_violating: Option<(Vec<f64>, f64)>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Entry {
    pub(super) point: Vec<f64>,
    pub(super) evaluation: ParetoEvaluation,
    /// The objective values to minimise.
    costs: Vec<f64>,
}

impl Archive {
    pub(super) fn new(capacity: usize) -> Self {
        Self { capacity, entries: Vec::new(), least_violating: None }
    }

    /// Adds a point if it is feasible and not dominated, and removes the entries that it dominates.
    pub(super) fn insert(
        &mut self,
        point: &[f64],
        evaluation: &ParetoEvaluation,
        context: &Context,
    ) {
        let violation = evaluation.constraints.sum_violations(context.equality_tolerance);
        if violation != 0.0 {
            if violation < self.least_violating.as_ref().map_or(f64::INFINITY, |best| best.1) {
                self.least_violating = Some((point.to_vec(), violation));
            }
            return;
        }
        let Some(costs) = evaluation.compute_costs(context.goal) else { return };
        if !self.entries.iter().any(|entry| weakly_dominates(&entry.costs, &costs)) {
            self.entries.retain(|entry| !weakly_dominates(&costs, &entry.costs));
            self.entries.push(Entry {
                point: point.to_vec(),
                evaluation: evaluation.clone(),
                costs,
            });
        }
    }

    /// Reduces the archive to its capacity.
    pub(super) fn truncate(&mut self) {
        if self.entries.len() > self.capacity {
            let counts = self.normalize_costs().count_dominators(ALPHA);
            retain_flagged(&mut self.entries, counts.iter().map(|&count| count == 0));
            let is_kept = self.normalize_costs().truncate(self.capacity);
            retain_flagged(&mut self.entries, is_kept);
        }
    }

    fn normalize_costs(&self) -> NormalizedCosts {
        NormalizedCosts::new(self.entries.iter().map(|entry| entry.costs.as_slice()))
    }
}
