//! The builder of all settings, and the order of the stages.

mod anomaly;
mod check;
mod final_fit;
mod fit;
mod holdout;
mod memory;
mod nested;
mod refit;
mod table;
mod worker;

use std::time::Duration;

use serde::Serialize;
use widemargin_data::{ClassWeights, Label, Observer, Scaling};
use widemargin_perceptron::Perceptron;
use widemargin_prune::Pruner;
use widemargin_svm::Kernel;

use crate::decision::DecisionOptions;
use crate::preprocess::MetricBudget;
use crate::search::{DEFAULT_PARTICLE_COUNT, SearchOptions};
use crate::training::TrainingOptions;
use crate::{
    Effort, EstimatorKind, KernelKind, Metric, ParameterRange, PruningPolicy, Solver, SplitPolicy,
    Strategy,
};
pub use holdout::{Holdout, TableFit, Validation, ValidationMethod};
pub use table::LabelledTable;

/// Scales, searches, prunes and trains. The defaults suit most data.
///
/// ```
/// use widemargin::{Effort, Metric, Pipeline};
///
/// let rows: Vec<[f64; 1]> = (0..100).map(|i| [f64::from(i)]).collect();
/// let labels: Vec<bool> = rows.iter().map(|[x]| *x >= 80.0).collect();
/// let pipeline = Pipeline::new().effort(Effort::Fast).metric(Metric::F1).c(1.0..=100.0);
/// assert_eq!(pipeline.fit(&rows, &labels)?.predict(&[[10.0], [95.0]])?, ["false", "true"]);
/// # Ok::<(), widemargin::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Pipeline {
    search: SearchOptions,
    training: TrainingOptions,
    decision: DecisionOptions,
    validation: ValidationOptions,
    limits: LimitOptions,
    contamination: Option<f64>,
}

#[derive(Debug, Clone, Default, Serialize)]
struct ValidationOptions {
    split: SplitPolicy,
    fold_count: Option<usize>,
    /// Nested cross-validation follows the search, and does not change it.
    #[serde(skip)]
    repeat_count: Option<usize>,
}

/// The settings that change no trial's result.
#[derive(Debug, Clone, Default)]
struct LimitOptions {
    memory: Option<usize>,
    time_limit: Option<Duration>,
    observer: Observer,
    #[cfg(feature = "io")]
    checkpoint: Option<std::path::PathBuf>,
}

impl Pipeline {
    /// The default of [`particles`](Self::particles).
    pub const PARTICLES: usize = DEFAULT_PARTICLE_COUNT;

    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Seeds the folds, the samples, the swarm and the pruner; 0 by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.training.seed = seed;
        self
    }

    /// How much is searched; [`Effort::Standard`] by default.
    pub fn effort(mut self, effort: Effort) -> Self {
        self.search.effort = effort;
        self.training.metric_budget = MetricBudget::new(effort);
        self
    }

    /// Fixes C, or bounds its search. The default range expands if the best point is on its edge.
    pub fn c(mut self, c: impl Into<ParameterRange>) -> Self {
        self.search.c = Some(c.into());
        self
    }

    /// Fixes γ, or bounds its search. It is for the RBF kernel on min-max scaled features, unless
    /// the kernel or the scaling is given too, and no metric is learned.
    pub fn gamma(mut self, gamma: impl Into<ParameterRange>) -> Self {
        self.search.gamma = Some(gamma.into());
        self
    }

    /// Fixes a regression's ε, in the target's units, or bounds its search.
    pub fn epsilon(mut self, epsilon: impl Into<ParameterRange>) -> Self {
        self.search.epsilon = Some(epsilon.into());
        self
    }

    /// Fixes the kind of kernel. Its own γ is replaced: see [`gamma`](Self::gamma).
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.search.estimator = Some(EstimatorKind::KernelSvm(KernelKind::from(&kernel)));
        self.training.kernel = Some(kernel);
        self
    }

    /// Trains a linear SVM, whose time is linear in the rows, in place of a kernel SVM.
    pub fn linear_svm(mut self) -> Self {
        self.search.estimator = Some(EstimatorKind::LinearSvm);
        self
    }

    /// Trains this perceptron in place of an SVM, with no search. The pipeline sets its seed and
    /// observer.
    pub fn perceptron(mut self, perceptron: Perceptron) -> Self {
        self.search.estimator = Some(EstimatorKind::Perceptron);
        self.training.perceptron = Some(perceptron);
        self
    }

    /// Fixes the scaling. By default it is min-max for a fast search or a given γ, and otherwise
    /// the search chooses it.
    pub fn scaling(mut self, scaling: Scaling) -> Self {
        self.search.scaling = Some(scaling);
        self
    }

    /// Whether a standard or thorough search may learn a distance metric; `true` by default.
    pub fn metric_learning(mut self, is_allowed: bool) -> Self {
        self.search.skips_metric_learning = !is_allowed;
        self
    }

    /// How kernel SVMs are trained; [`Solver::Auto`] by default.
    pub fn solver(mut self, solver: Solver) -> Self {
        self.training.solver = solver;
        self
    }

    /// Whether to prune; [`PruningPolicy::Auto`] by default.
    pub fn prune(mut self, policy: PruningPolicy) -> Self {
        self.training.pruning.policy = policy;
        self
    }

    /// How to prune. The pipeline sets its seed and observer.
    pub fn pruner(mut self, pruner: Pruner) -> Self {
        self.training.pruning.pruner = Some(pruner);
        self
    }

    /// The sampler of C, γ and ε; [`Strategy::Swarm`] by default.
    pub fn strategy(mut self, strategy: Strategy) -> Self {
        self.search.strategy = strategy;
        self
    }

    /// The number of candidates in a generation, which run in parallel; 6 by default.
    pub fn particles(mut self, particle_count: usize) -> Self {
        self.search.particle_count = Some(particle_count);
        self
    }

    /// The number of candidates that the sampler proposes for a family: by default three
    /// generations, or two in a standard search. A few more may follow, beyond an
    /// edge of the range and on more rows.
    pub fn trials(mut self, trial_count: usize) -> Self {
        self.search.trial_count = Some(trial_count);
        self
    }

    /// Scores every candidate on all rows and all folds, to the final tolerance. By default, poor
    /// and very slow ones stop early, and large data is explored on a sample.
    pub fn exhaustive(mut self, is_exhaustive: bool) -> Self {
        self.search.is_exhaustive = is_exhaustive;
        self
    }

    /// The number of cross-validation folds. The default is 5, or 3 in a standard
    /// search of a thousand rows or more, and never more than the rows or groups.
    pub fn folds(mut self, fold_count: usize) -> Self {
        self.validation.fold_count = Some(fold_count);
        self
    }

    /// How rows are split into folds and a holdout; [`SplitPolicy::Auto`] by default.
    pub fn split(mut self, policy: SplitPolicy) -> Self {
        self.validation.split = policy;
        self
    }

    /// Makes [`fit_table`](Self::fit_table) score by nested cross-validation, repeated this many
    /// times, in place of a holdout. By default only small tables are, with 3 repeats.
    pub fn repeats(mut self, repeat_count: usize) -> Self {
        self.validation.repeat_count = Some(repeat_count);
        self
    }

    /// What the search optimizes. The default is R² for a regression, balanced accuracy with
    /// balanced class weights, the minority's F1 if it is under 10% of two classes, and otherwise
    /// accuracy.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.decision.metric = Some(metric);
        self
    }

    /// The class that F1, AUC, average precision and the threshold are about. Of two it is by
    /// default the second, or for F1 and average precision the minority, unless the metric was
    /// given and both labels are numbers. With more classes, the metrics are means over all.
    pub fn positive(mut self, label: impl Label) -> Self {
        self.decision.positive = Some(label.to_string());
        self
    }

    /// Predicts the positive one of two classes above this probability or, without probabilities,
    /// this score. By default the threshold is tuned for any metric but accuracy and log loss.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.decision.threshold = Some(threshold);
        self
    }

    /// The cost of an error in each class. Costs move the decision boundary, not the probabilities.
    pub fn class_weights(mut self, class_weights: ClassWeights) -> Self {
        self.training.class_weights = class_weights;
        self
    }

    /// Whether the model also gives probabilities, fitted to out-of-fold scores. They change no label.
    pub fn probabilities(mut self, has_probabilities: bool) -> Self {
        self.decision.probabilities = has_probabilities;
        self
    }

    /// The fraction of the training rows that an anomaly detector flags; 0.05 by default.
    pub fn contamination(mut self, fraction: f64) -> Self {
        self.contamination = Some(fraction);
        self
    }

    /// The bytes that the fit may use beyond the rows. It changes the speed, never the result, and a
    /// fit that needs more is refused. The default follows the process's cgroup or the machine.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.limits.memory = Some(bytes);
        self
    }

    /// Bounds the whole fit. The search gets half of the time, and the best model so far is then
    /// trained on as many rows as the rest allows.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.limits.time_limit = Some(limit);
        self
    }

    /// Receives progress reports. If it asks once to stop, the fit quickly ends with the best model
    /// so far. If it keeps asking, the fit is [`Cancelled`](crate::Error::Cancelled).
    pub fn observer(mut self, observer: Observer) -> Self {
        self.limits.observer = observer;
        self
    }

    /// Saves the search to this file after each generation, and resumes from it if it exists.
    #[cfg(feature = "io")]
    pub fn checkpoint(mut self, path: impl Into<std::path::PathBuf>) -> Self {
        self.limits.checkpoint = Some(path.into());
        self
    }
}
