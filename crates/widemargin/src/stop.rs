//! Time limits and cancellation.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use widemargin_data::{Observer, Progress};

/// Why the search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SearchStop {
    /// It ran to completion.
    Finished,
    /// It reached its part of the time limit.
    TimeLimit,
    /// The observer stopped it.
    Interrupted,
}

/// The time by which some work must end, if there is one.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Deadline(Option<Instant>);

impl Deadline {
    pub(crate) fn after(duration: Option<Duration>) -> Self {
        Self(duration.and_then(|duration| Instant::now().checked_add(duration)))
    }

    pub(crate) fn remaining(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// The deadline of a step that may take `fraction` of the remaining time.
    pub(crate) fn take_fraction(self, fraction: f64) -> Self {
        Self::after(self.remaining().map(|remaining| remaining.mul_f64(fraction)))
    }

    /// This deadline, or `duration` from now if that is sooner.
    pub(crate) fn shorten_to(self, duration: Duration) -> Self {
        Self::after(Some(self.remaining().map_or(duration, |remaining| remaining.min(duration))))
    }
}

/// Tells running fits to stop once a deadline has passed or the caller's observer has asked to.
#[derive(Debug, Clone)]
pub(crate) struct StopSignal(Arc<SignalState>);

#[derive(Debug)]
struct SignalState {
    deadline: Deadline,
    caller: Observer,
    reason: OnceLock<SearchStop>,
    /// If set, it is reported to the caller instead of the progress of each fit.
    progress: Mutex<Option<Progress>>,
}

impl StopSignal {
    pub(crate) fn new(deadline: Deadline, caller: &Observer) -> Self {
        let (reason, progress) = Default::default();
        Self(Arc::new(SignalState { deadline, caller: caller.clone(), reason, progress }))
    }

    pub(crate) fn set_progress(&self, progress: Progress) {
        *self.0.progress.lock().unwrap_or_else(PoisonError::into_inner) = Some(progress);
    }

    pub(crate) fn reason(&self) -> SearchStop {
        self.0.reason.get().copied().unwrap_or(SearchStop::Finished)
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.0.reason.get().is_some()
    }

    /// The observer for the fits to poll.
    pub(crate) fn to_observer(&self) -> Observer {
        let state = self.0.clone();
        Observer::new(move |fit_progress| {
            let progress = *state.progress.lock().unwrap_or_else(PoisonError::into_inner);
            if state.reason.get().is_some() {
                return ControlFlow::Break(());
            }
            let reason = if state.deadline.remaining() == Some(Duration::ZERO) {
                SearchStop::TimeLimit
            } else if state.caller.report(&progress.unwrap_or(*fit_progress)).is_break() {
                SearchStop::Interrupted
            } else {
                return ControlFlow::Continue(());
            };
            state.reason.get_or_init(|| reason);
            ControlFlow::Break(())
        })
    }
}
