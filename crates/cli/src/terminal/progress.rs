//! The progress bar, and interruption of a fit.

use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, Once};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use widemargin::{Observer, Progress, Stage};

use super::Terminal;
use crate::signals::{self, DeferredInterrupt};

/// A job that finishes sooner shows no progress bar.
const INITIAL_DELAY: Duration = Duration::from_millis(150);
const REDRAW_INTERVAL: Duration = Duration::from_millis(80);
const BAR_LENGTH: u64 = 1000;
const TEMPLATE: &str = "{prefix:10} {bar:24} {percent:>3}%  {wide_msg}";
/// Below this fraction complete, the estimate of the remaining time is too noisy to show.
const MIN_FRACTION_FOR_ESTIMATE: f64 = 0.03;
/// A larger decrease in the fraction complete means that the stage restarted, as in the refit.
const MAX_PROGRESS_DECREASE: f64 = 0.5;

impl Terminal {
    /// Runs `job` with an observer that draws its progress. With `has_search`, the first Ctrl-C
    /// asks the job to stop instead of terminating the process.
    pub(crate) fn run_with_progress<T>(
        self,
        has_search: bool,
        job: impl FnOnce(Observer) -> T,
    ) -> io::Result<T> {
        signals::terminate_if_signalled();
        let is_visible = !self.is_quiet && io::stderr().is_terminal();
        let monitor = Arc::new(JobMonitor {
            terminal: self,
            display: is_visible.then(|| Mutex::new(ProgressDisplay::new())),
            interrupt: has_search.then(DeferredInterrupt::new),
            interrupt_notice: Once::new(),
        });
        // The reference is weak so that the deferral ends here even if `T` retains the observer.
        let weak_monitor = Arc::downgrade(&monitor);
        let result = job(Observer::new(move |progress| match weak_monitor.upgrade() {
            Some(monitor) => monitor.handle_progress(progress),
            None => ControlFlow::Continue(()),
        }));
        monitor.clear_display();
        Ok(result)
    }
}

struct JobMonitor {
    terminal: Terminal,
    display: Option<Mutex<ProgressDisplay>>,
    interrupt: Option<DeferredInterrupt>,
    interrupt_notice: Once,
}

impl JobMonitor {
    fn handle_progress(&self, progress: &Progress) -> ControlFlow<()> {
        let mut response = ControlFlow::Continue(());
        if self.interrupt.as_ref().is_some_and(DeferredInterrupt::is_received) {
            // One `Break` ends the fit with the best model so far. More would cancel it.
            self.interrupt_notice.call_once(|| {
                response = ControlFlow::Break(());
                self.clear_display();
                let notice = "finishing with the best model so far; press Ctrl-C again to quit";
                self.terminal.print_note(notice);
            });
        }
        // A worker thread skips the update instead of waiting for another to finish drawing.
        if let Some(Ok(mut display)) = self.display.as_ref().map(Mutex::try_lock) {
            display.update(progress);
        }
        response
    }

    fn clear_display(&self) {
        if let Some(Ok(mut display)) = self.display.as_ref().map(Mutex::lock)
            && let Some(bar) = display.bar.take()
        {
            bar.finish_and_clear();
        }
    }
}

struct ProgressDisplay {
    bar: Option<ProgressBar>,
    next_draw_time: Instant,
    stage: Option<Stage>,
    stage_start_time: Instant,
    fraction_complete: f64,
}

impl ProgressDisplay {
    fn new() -> Self {
        let now = Instant::now();
        Self {
            bar: None,
            next_draw_time: now + INITIAL_DELAY,
            stage: None,
            stage_start_time: now,
            fraction_complete: 0.0,
        }
    }

    fn update(&mut self, &Progress { stage, fraction_complete, best_score }: &Progress) {
        let now = Instant::now();
        let has_restarted = fraction_complete <= self.fraction_complete - MAX_PROGRESS_DECREASE;
        if self.stage != Some(stage) || has_restarted {
            self.stage_start_time = now;
        }
        self.stage = Some(stage);
        self.fraction_complete = fraction_complete;
        if now < self.next_draw_time {
            return;
        }
        self.next_draw_time = now + REDRAW_INTERVAL;

        let mut details = Vec::from_iter(best_score.map(|score| format!("best {score:.4}")));
        details.extend(format_remaining_time(now - self.stage_start_time, fraction_complete));
        let bar = self.bar.get_or_insert_with(create_bar);
        bar.update(|state| state.set_pos((fraction_complete * BAR_LENGTH as f64) as u64));
        bar.set_prefix(match stage {
            Stage::Prune => "Pruning",
            Stage::Search => "Searching",
            Stage::Validation => "Validating",
            _ => "Training",
        });
        bar.set_message(details.join(", "));
    }
}

fn create_bar() -> ProgressBar {
    let style = ProgressStyle::with_template(TEMPLATE).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(BAR_LENGTH).with_style(style)
}

fn format_remaining_time(elapsed: Duration, fraction_complete: f64) -> Option<String> {
    if fraction_complete < MIN_FRACTION_FOR_ESTIMATE {
        return None;
    }
    let seconds = elapsed.as_secs_f64() * (1.0 - fraction_complete) / fraction_complete;
    Some(match seconds.ceil().max(1.0) {
        seconds @ ..120.0 => format!("about {seconds} s left"),
        seconds => format!("about {:.0} min left", seconds / 60.0),
    })
}
