//! How a model was trained.

use std::fmt;

use serde::{Deserialize, Serialize};
use widemargin_data::table::quoted;
use widemargin_svm::StopReason;

use crate::{
    EstimatorKind, Hyperparameters, Metric, PruningDecision, SearchStop, Solver, SplitKind, Trial,
};

/// A warning lists at most this many classes.
const MAX_LISTED_CLASS_COUNT: usize = 8;

/// The record of a fit. It is saved with the model, apart from its timings.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TrainingReport {
    /// The seed.
    pub seed: u64,
    /// What the search optimized, and what [`Model::evaluate`](crate::Model::evaluate) scores.
    pub metric: Metric,
    /// The class that F1, AUC and the threshold are about, if there is one.
    pub positive: Option<String>,
    /// The hyperparameters of each of the model's members, best first.
    pub members: Vec<Hyperparameters>,
    /// How the kernel SVMs were trained: [`Solver::Exact`] or [`Solver::Partitioned`].
    pub solver: Solver,
    /// With a learned metric, each input feature's share of the first member's distances.
    pub feature_weights: Vec<f64>,
    /// The cross-validation score, if any trial finished. It was the best of many, so it is a
    /// little optimistic.
    pub cv_score: Option<f64>,
    /// How the rows were split into folds.
    pub split: Option<SplitKind>,
    /// The number of folds that `cv_score` ran.
    pub fold_count: usize,
    /// The size of the sample that those folds split.
    pub cv_row_count: usize,
    /// Every trial, in order.
    pub trials: Vec<Trial>,
    /// Why the search ended.
    pub search_stop: SearchStop,
    /// What was done about pruning.
    pub pruning: PruningDecision,
    /// The number of rows of positive weight that the final fit was given.
    pub row_count: usize,
    /// The number of those that were pruned.
    pub pruned_row_count: usize,
    /// For each class, its number of rows before and after pruning.
    pub class_row_counts: Vec<(usize, usize)>,
    /// What the user should know.
    pub warnings: Vec<Warning>,
}

impl TrainingReport {
    /// The report of a fit with no search.
    pub(crate) fn new(members: Vec<Hyperparameters>) -> Self {
        Self {
            seed: 0,
            metric: Metric::Accuracy,
            positive: None,
            members,
            solver: Solver::Exact,
            feature_weights: Vec::new(),
            cv_score: None,
            split: None,
            fold_count: 0,
            cv_row_count: 0,
            trials: Vec::new(),
            search_stop: SearchStop::Finished,
            pruning: PruningDecision::Off,
            row_count: 0,
            pruned_row_count: 0,
            class_row_counts: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn is_subsampled(&self) -> bool {
        self.warnings.iter().any(|warning| matches!(warning, Warning::Subsampled { .. }))
    }

    /// The hyperparameters of the first member, unless it is a perceptron, which has none.
    pub fn best_parameters(&self) -> Option<Hyperparameters> {
        self.members
            .first()
            .copied()
            .filter(|best| best.family.estimator != EstimatorKind::Perceptron)
    }
}

/// Something that makes a model or its score less reliable. `Display` gives one line, and the
/// serialized form is part of the model file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "warning")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Warning {
    /// These `classes` have fewer rows than `fold_count`.
    #[serde(rename = "rare_classes")]
    RareClasses {
        classes: Vec<String>,
        #[serde(rename = "folds")]
        fold_count: usize,
    },
    /// The final fit stopped for this reason, before it reached its tolerance.
    #[serde(rename = "not_converged")]
    NotConverged { stop: StopReason },
    /// To end in time, the final fit used a sample of the `available_count` rows.
    #[serde(rename = "subsampled")]
    Subsampled { available_count: usize },
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RareClasses { classes, fold_count } => {
                let names: Vec<String> = classes
                    .iter()
                    .take(MAX_LISTED_CLASS_COUNT)
                    .map(|class| quoted(class))
                    .collect();
                write!(
                    formatter,
                    "the score says little of a class with fewer rows than the {fold_count} folds: "
                )?;
                formatter.write_str(&names.join(", "))?;
                match classes.len() - names.len() {
                    0 => Ok(()),
                    omitted_count => write!(formatter, " and {omitted_count} more"),
                }
            }
            Self::NotConverged { stop } => write!(formatter, "the final fit {stop}"),
            Self::Subsampled { available_count } => {
                write!(
                    formatter,
                    "to end in time, the model was trained on a sample of the {available_count} rows"
                )
            }
        }
    }
}
