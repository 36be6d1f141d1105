//! The file types of the training report. A field with a default is new in format 2.

use serde::{Deserialize, Serialize};
use widemargin_data::Scaling;

use crate::{
    EstimatorKind, Family, Hyperparameters, KernelKind, Metric, MetricLearning, PruningDecision,
    SearchStop, Solver, SplitKind, TargetTransform, TrainingReport, Trial, Warning,
};

#[derive(Serialize, Deserialize)]
pub(super) struct ReportRecord {
    seed: u64,
    metric: Metric,
    positive: Option<String>,
    #[serde(default)]
    members: Vec<HyperparametersRecord>,
    #[serde(default)]
    partitioned: bool,
    #[serde(default)]
    feature_weights: Vec<f64>,
    cv_score: Option<f64>,
    #[serde(default)]
    split: Option<SplitKind>,
    folds: usize,
    #[serde(default)]
    cv_rows: usize,
    trials: Vec<TrialRecord>,
    search_stop: SearchStop,
    pruning: PruningDecision,
    rows: usize,
    rows_pruned: usize,
    class_rows: Vec<(usize, usize)>,
    warnings: Vec<Warning>,
}

#[derive(Serialize, Deserialize)]
struct TrialRecord {
    candidate: HyperparametersRecord,
    score: f64,
    folds: usize,
    complete: bool,
    rows: usize,
    pruned: bool,
    generation: usize,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HyperparametersRecord {
    #[serde(default)]
    learner: LearnerRecord,
    #[serde(default)]
    kernel: Option<KernelKind>,
    c: f64,
    gamma: Option<f64>,
    epsilon: Option<f64>,
    scaling: Scaling,
    /// The exponent of the mutual information, or 0.
    relevance: f64,
    #[serde(default)]
    diagonal_metric_rounds: u8,
    #[serde(default)]
    full_metric_rounds: u8,
    #[serde(default)]
    log_target: bool,
    #[serde(default)]
    class_balance: f64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum LearnerRecord {
    #[default]
    Svm,
    Linear,
    Perceptron,
}

impl From<&TrainingReport> for ReportRecord {
    fn from(report: &TrainingReport) -> Self {
        Self {
            seed: report.seed,
            metric: report.metric,
            positive: report.positive.clone(),
            members: report.members.iter().map(|&member| member.into()).collect(),
            partitioned: report.solver == Solver::Partitioned,
            feature_weights: report.feature_weights.clone(),
            cv_score: report.cv_score.filter(|score| score.is_finite()),
            split: report.split,
            folds: report.fold_count,
            cv_rows: report.cv_row_count,
            trials: report.trials.iter().map(TrialRecord::from).collect(),
            search_stop: report.search_stop,
            pruning: report.pruning,
            rows: report.row_count,
            rows_pruned: report.pruned_row_count,
            class_rows: report.class_row_counts.clone(),
            warnings: report.warnings.clone(),
        }
    }
}

impl From<ReportRecord> for TrainingReport {
    fn from(record: ReportRecord) -> Self {
        Self {
            seed: record.seed,
            metric: record.metric,
            positive: record.positive,
            members: record.members.into_iter().map(Into::into).collect(),
            solver: if record.partitioned { Solver::Partitioned } else { Solver::Exact },
            feature_weights: record.feature_weights,
            cv_score: record.cv_score,
            split: record.split,
            fold_count: record.folds,
            cv_row_count: record.cv_rows,
            trials: record.trials.into_iter().map(Into::into).collect(),
            search_stop: record.search_stop,
            pruning: record.pruning,
            row_count: record.rows,
            pruned_row_count: record.rows_pruned,
            class_row_counts: record.class_rows,
            warnings: record.warnings,
        }
    }
}

impl From<&Trial> for TrialRecord {
    fn from(trial: &Trial) -> Self {
        Self {
            candidate: trial.candidate.into(),
            // JSON has neither NaN nor infinities.
            score: if trial.score.is_nan() {
                f64::MIN
            } else {
                trial.score.clamp(f64::MIN, f64::MAX)
            },
            folds: trial.fold_count,
            complete: trial.complete,
            rows: trial.row_count,
            pruned: trial.pruned,
            generation: trial.generation,
        }
    }
}

impl From<TrialRecord> for Trial {
    fn from(record: TrialRecord) -> Self {
        Self {
            candidate: record.candidate.into(),
            score: record.score,
            fold_count: record.folds,
            complete: record.complete,
            row_count: record.rows,
            pruned: record.pruned,
            generation: record.generation,
            seconds: 0.0,
            elapsed: 0.0,
        }
    }
}

/// A trial serializes as it does in the model file, without its timings.
impl Serialize for Trial {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        TrialRecord::from(self).serialize(serializer)
    }
}

impl From<Hyperparameters> for HyperparametersRecord {
    fn from(Hyperparameters { c, gamma, epsilon, family }: Hyperparameters) -> Self {
        let (relevance, diagonal_metric_rounds, full_metric_rounds) = match family.metric_learning {
            MetricLearning::None => (0.0, 0, 0),
            MetricLearning::MutualInformation { exponent } => (exponent, 0, 0),
            MetricLearning::Diagonal { round_count } => (0.0, round_count, 0),
            MetricLearning::Full { round_count } => (0.0, 0, round_count),
        };
        Self {
            learner: match family.estimator {
                EstimatorKind::KernelSvm(_) => LearnerRecord::Svm,
                EstimatorKind::LinearSvm => LearnerRecord::Linear,
                EstimatorKind::Perceptron => LearnerRecord::Perceptron,
            },
            kernel: family.kernel(),
            c,
            gamma,
            epsilon,
            scaling: family.scaling,
            relevance,
            diagonal_metric_rounds,
            full_metric_rounds,
            log_target: family.target_transform == TargetTransform::Log,
            class_balance: family.class_balance,
        }
    }
}

impl From<HyperparametersRecord> for Hyperparameters {
    fn from(record: HyperparametersRecord) -> Self {
        let family = Family {
            estimator: match record.learner {
                LearnerRecord::Svm => {
                    EstimatorKind::KernelSvm(record.kernel.unwrap_or(KernelKind::Rbf))
                }
                LearnerRecord::Linear => EstimatorKind::LinearSvm,
                LearnerRecord::Perceptron => EstimatorKind::Perceptron,
            },
            scaling: record.scaling,
            metric_learning: match (record.diagonal_metric_rounds, record.full_metric_rounds) {
                (round_count @ 1.., _) => MetricLearning::Diagonal { round_count },
                (_, round_count @ 1..) => MetricLearning::Full { round_count },
                _ if record.relevance > 0.0 => {
                    MetricLearning::MutualInformation { exponent: record.relevance }
                }
                _ => MetricLearning::None,
            },
            target_transform: if record.log_target {
                TargetTransform::Log
            } else {
                TargetTransform::Identity
            },
            class_balance: record.class_balance,
        };
        Self { c: record.c, gamma: record.gamma, epsilon: record.epsilon, family }
    }
}

/// Hyperparameters serialize as they do in the model file.
impl Serialize for Hyperparameters {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        HyperparametersRecord::from(*self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hyperparameters {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        HyperparametersRecord::deserialize(deserializer).map(Into::into)
    }
}
