//! The cross-validation of one candidate: its request, its result and its public record.

use serde::{Deserialize, Serialize};

use crate::decision::CumulativeScore;
use crate::preprocess::PruningMethod;
use crate::{Hyperparameters, Solver};

/// A candidate to cross-validate. Its [`TrialResult`] depends on nothing else but the data and the
/// pipeline's settings, so it can be sent to another machine.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TrialRequest {
    pub(crate) hyperparameters: Hyperparameters,
    pub(crate) solver: Solver,
    pub(crate) pruning: Option<PruningMethod>,
    pub(crate) sample_size: usize,
    /// How many of the sample's folds are scored.
    pub(crate) fold_count: usize,
    /// The trial stops after a fold that leaves its cumulative cost above that fold's threshold.
    pub(crate) early_stopping_thresholds: Vec<f64>,
    /// Without a limit on SMO, fits reach the final tolerance.
    pub(crate) max_iterations_per_row: Option<f64>,
    /// Whether many trials will use the same preprocessed rows, so that storing distances pays.
    pub(crate) is_shared: bool,
}

/// The outcome of a [`TrialRequest`].
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TrialResult {
    /// The pooled score after each fold that was run.
    pub(super) cumulative_scores: Vec<CumulativeScore>,
    pub(super) status: TrialStatus,
    /// The seconds of one core, estimated from counts. Unlike `seconds`, this is reproducible.
    pub(super) work: f64,
    pub(super) seconds: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum TrialStatus {
    #[default]
    Complete,
    /// It fell behind the reference trial.
    StoppedEarly,
    ReachedIterationLimit,
    /// It was cancelled, and says nothing.
    Interrupted,
}

/// One candidate's cross-validation.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// The hyperparameters that were tried.
    pub candidate: Hyperparameters,
    /// The metric's value, pooled over the folds that were run.
    pub score: f64,
    /// The number of folds that were run.
    pub fold_count: usize,
    /// Whether it ran all the folds that it was given. Only such a trial can be selected.
    pub complete: bool,
    /// The size of the sample. Only trials on equally many rows are comparable.
    pub row_count: usize,
    /// Whether each fold's training rows were pruned.
    pub pruned: bool,
    /// The generation, from 0. A generation's trials run in parallel.
    pub generation: usize,
    /// The time that its folds took. Timings are not saved with a model.
    pub seconds: f64,
    /// The time from the start of the search to the end of its generation.
    pub elapsed: f64,
}
