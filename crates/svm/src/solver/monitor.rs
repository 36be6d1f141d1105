//! The deadline and the observer, shared by all QPs of one fit.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use widemargin_data::{Observer, Stage};

use crate::report::StopReason;

pub(crate) struct StopMonitor<'a> {
    observer: &'a Observer,
    deadline: Option<Instant>,
    problem_count: usize,
    finished_count: AtomicUsize,
    stop_reason: OnceLock<StopReason>,
}

impl<'a> StopMonitor<'a> {
    pub(crate) fn new(
        observer: &'a Observer,
        time_limit: Option<Duration>,
        problem_count: usize,
    ) -> Self {
        let deadline = time_limit.and_then(|limit| Instant::now().checked_add(limit));
        Self {
            observer,
            deadline,
            problem_count,
            finished_count: 0.into(),
            stop_reason: OnceLock::new(),
        }
    }

    /// Reports the `progress` of the current QP, from 0 to 1. After one error, every call returns it.
    pub(super) fn poll(&self, progress: f64) -> Result<(), StopReason> {
        if self.stop_reason.get().is_none() {
            let fraction =
                (self.finished_count.load(Relaxed) as f64 + progress) / self.problem_count as f64;
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                self.stop_reason.get_or_init(|| StopReason::TimeLimit);
            } else if self.observer.should_stop(Stage::Train, fraction.min(1.0)) {
                self.stop_reason.get_or_init(|| StopReason::Cancelled);
            }
        }
        self.stop_reason().map_or(Ok(()), Err)
    }

    /// The error of the first [`poll`](Self::poll) that failed.
    pub(crate) fn stop_reason(&self) -> Option<StopReason> {
        self.stop_reason.get().copied()
    }

    pub(super) fn finish_problem(&self) {
        self.finished_count.fetch_add(1, Relaxed);
    }
}
