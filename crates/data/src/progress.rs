//! Progress reports and cancellation.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// The part of the job that is running.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Removing redundant rows.
    Prune,
    /// Searching the hyperparameters.
    Search,
    /// Training a model.
    Train,
    /// Scoring the whole pipeline by nested cross-validation.
    Validation,
}

/// The progress of a stage.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress {
    /// The stage.
    pub stage: Stage,
    /// An estimate of how much of it is complete, from 0 to 1.
    pub fraction_complete: f64,
    /// The best score so far, in a search.
    pub best_score: Option<f64>,
}

type Callback = dyn Fn(&Progress) -> ControlFlow<()> + Send + Sync;

/// Receives progress reports many times a second, from any thread, and may stop the work.
///
/// Stopped work still gives its result so far where there is one, and says that it was stopped.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<Callback>>);

impl Observer {
    /// An observer that stops the work by returning [`ControlFlow::Break`].
    pub fn new(callback: impl Fn(&Progress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(callback)))
    }

    /// Reports progress, and returns whether to stop.
    pub fn report(&self, progress: &Progress) -> ControlFlow<()> {
        self.0.as_ref().map_or(ControlFlow::Continue(()), |callback| callback(progress))
    }

    /// Reports the completed fraction of a stage, and returns whether to stop.
    pub fn should_stop(&self, stage: Stage, fraction_complete: f64) -> bool {
        self.report(&Progress { stage, fraction_complete, best_score: None }).is_break()
    }
}

impl fmt::Debug for Observer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if self.0.is_some() { "Observer(..)" } else { "Observer(none)" })
    }
}
