//! From scores to answers: the decision rule, probabilities and prediction intervals, all fitted to
//! out-of-fold scores.

mod calibration;
mod classes;
mod conformal;
mod objective;
mod threshold;

use serde::Serialize;
use widemargin_data::table::Targets;

use crate::dataset::gather_targets;
use crate::estimator::Scores;
use crate::{Error, Metric};
pub use calibration::Calibration;
pub use classes::{ClassDecision, DecisionRule};
pub use conformal::ResidualQuantiles;
pub(crate) use objective::{CumulativeScore, Objective};

/// How a model turns its estimators' scores into answers.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Decision {
    /// One score for each class gives a label, and perhaps probabilities.
    Classification(ClassDecision),
    /// The score is the predicted value. The residuals, if they were measured, give intervals.
    Regression(Option<ResidualQuantiles>),
    /// The score is an anomaly score, and a row above this threshold is an anomaly.
    Anomaly {
        /// The highest anomaly score of a normal row.
        threshold: f64,
    },
}

/// The caller's settings for the metric and the decision rule.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct DecisionOptions {
    pub(crate) metric: Option<Metric>,
    pub(crate) positive: Option<String>,
    /// Without a threshold, probabilities do not change the search.
    #[serde(skip)]
    pub(crate) probabilities: bool,
    pub(crate) threshold: Option<f64>,
}

/// Validation rows, scored by estimators that were not trained on them.
#[derive(Debug, Clone)]
pub(crate) struct OutOfFold {
    pub(crate) targets: Targets,
    pub(crate) weights: Vec<f64>,
    pub(crate) scores: Scores,
}

impl OutOfFold {
    /// No rows, with the classes of `targets`.
    pub(crate) fn empty(targets: &Targets) -> Self {
        Self {
            targets: gather_targets(targets, &[]),
            weights: Vec::new(),
            scores: Scores::default(),
        }
    }
}

impl Decision {
    /// `is_balanced` says whether the estimators were trained with unequal class costs.
    pub(crate) fn fit(
        objective: &Objective,
        out_of_fold: &OutOfFold,
        is_balanced: bool,
    ) -> Result<Self, Error> {
        let OutOfFold { targets, weights, scores } = out_of_fold;
        Ok(match targets {
            Targets::Classes { classes, indices } => {
                let samples = classes::Samples { indices, weights, scores };
                let with_probabilities = objective.has_probabilities;
                Self::Classification(ClassDecision::fit(
                    classes,
                    objective,
                    samples,
                    is_balanced,
                    with_probabilities,
                )?)
            }
            Targets::Continuous(values) => {
                Self::Regression(ResidualQuantiles::fit(values, &scores.values, weights))
            }
        })
    }
}
