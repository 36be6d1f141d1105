//! Termination by the duality gap, the iteration limit or cancellation.

use super::problem::Objectives;
use crate::StopReason;
use crate::linear::report::LinearReport;

pub(in crate::linear) struct StoppingRule<'a> {
    tolerance: f64,
    max_iterations: u64,
    /// Receives the fraction of this problem that is complete.
    should_cancel: &'a dyn Fn(f64) -> bool,
    iterations: u64,
    /// The latest primal objective, and the highest dual objective so far.
    objectives: Objectives,
}

impl<'a> StoppingRule<'a> {
    pub(in crate::linear) fn new(
        tolerance: f64,
        max_iterations: u64,
        should_cancel: &'a dyn Fn(f64) -> bool,
    ) -> Self {
        let objectives = Objectives { primal: f64::MAX, dual: 0.0 };
        Self { tolerance, max_iterations, should_cancel, iterations: 0, objectives }
    }

    /// Records the current point. Returns the final report, or else counts another iteration.
    pub(super) fn check(&mut self, objectives: Objectives) -> Option<LinearReport> {
        let dual = self.objectives.dual.max(objectives.dual);
        self.objectives = Objectives { primal: objectives.primal, dual };
        let reason = if !(objectives.primal + objectives.dual).is_finite() {
            self.objectives.primal = f64::INFINITY;
            StopReason::Stalled
        } else if self.gap() <= self.target_gap() {
            StopReason::Converged
        } else if self.iterations >= self.max_iterations {
            StopReason::IterationLimit
        } else if self.is_cancelled() {
            StopReason::Cancelled
        } else {
            self.iterations += 1;
            return None;
        };
        Some(self.build_report(reason))
    }

    pub(super) fn build_report(&self, stop: StopReason) -> LinearReport {
        let objective = self.objectives.primal;
        LinearReport { stop, iterations: self.iterations, objective, duality_gap: self.gap() }
    }

    /// Reports progress on the assumption that the gap falls geometrically.
    pub(super) fn is_cancelled(&self) -> bool {
        let fraction = (self.gap() / self.objective()).ln() / self.tolerance.ln();
        (self.should_cancel)(if fraction > 0.0 { fraction.min(1.0) } else { 0.0 })
    }

    pub(super) fn objective(&self) -> f64 {
        self.objectives.primal
    }

    pub(super) fn gap(&self) -> f64 {
        (self.objectives.primal - self.objectives.dual).max(0.0)
    }

    /// The duality gap that counts as converged.
    pub(super) fn target_gap(&self) -> f64 {
        self.tolerance * self.objectives.primal
    }
}
