//! The tolerance, iteration limit and progress of one QP.

use super::monitor::StopMonitor;
use crate::report::StopReason;

pub(crate) struct Budget<'a> {
    pub(super) monitor: &'a StopMonitor<'a>,
    pub(super) tolerance: f64,
    pub(super) iterations: u64,
    pub(super) max_iterations: u64,
    initial_violation: Option<f64>,
    progress: f64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(monitor: &'a StopMonitor, tolerance: f64, max_iterations: u64) -> Self {
        Self {
            monitor,
            tolerance,
            iterations: 0,
            max_iterations,
            initial_violation: None,
            progress: 0.0,
        }
    }

    /// SMO converges linearly, so progress is linear in the logarithm of the KKT violation.
    pub(super) fn record_violation(&mut self, violation: f64) {
        let initial = *self.initial_violation.get_or_insert(violation);
        let progress = (initial / violation).ln() / (initial / self.tolerance).ln();
        self.progress = self.progress.max(progress).min(1.0);
    }

    /// Checks the deadline and the observer.
    pub(super) fn poll_monitor(&self) -> Result<(), StopReason> {
        self.monitor.poll(self.progress)
    }

    /// Checks the iteration limit too.
    pub(super) fn check_limits(&self) -> Result<(), StopReason> {
        self.poll_monitor()?;
        if self.iterations < self.max_iterations { Ok(()) } else { Err(StopReason::IterationLimit) }
    }
}
