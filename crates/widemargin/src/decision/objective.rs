//! The metric of a fit, resolved from the settings and the data, and what the search minimizes for it.

use serde::{Deserialize, Serialize};
use widemargin_data::table::Targets;
use widemargin_data::{ClassWeights, Classes, DataError};

use super::classes::Samples;
use super::{ClassDecision, DecisionOptions, OutOfFold};
use crate::preprocess::TargetScaler;
use crate::scoring::{ClassPredictions, Outputs, Predictions};
use crate::{Error, Metric, TargetTransform};

/// If the minority of two classes has less of the weight than this, the default metric is its F1.
const RARE_CLASS_FRACTION: f64 = 0.1;

#[derive(Debug, Clone)]
pub(crate) struct Objective {
    pub(crate) metric: Metric,
    /// The class that F1, AUC and a threshold are about.
    pub(crate) positive: Option<u32>,
    pub(crate) has_probabilities: bool,
    pub(super) threshold: Option<f64>,
    pub(super) has_class_weights: bool,
    pub(super) is_class_present: Vec<bool>,
    /// The factors that the caller gave to some classes.
    class_costs: Option<Vec<f64>>,
    /// The weight of the rarest class, over that of all rows.
    pub(crate) minority_fraction: f64,
    /// A regression's standard deviation, and the bounds beyond which its targets are outliers.
    target_scale: f64,
    target_bounds: (f64, f64),
}

/// The quality of out-of-fold predictions, pooled over the folds so far.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct CumulativeScore {
    /// The value of the metric.
    pub(crate) score: f64,
    /// The metric as an error: 0 is perfect, and a model without skill has about 1 or less.
    pub(crate) error: f64,
    /// A smooth surrogate for the error.
    pub(crate) loss: f64,
}

impl CumulativeScore {
    /// What racing and the samplers minimize.
    pub(crate) fn cost(&self) -> f64 {
        (self.error + self.loss) / 2.0
    }
}

impl Objective {
    pub(crate) fn new(
        options: &DecisionOptions,
        class_weights: &ClassWeights,
        targets: &Targets,
        weights: &[f64],
    ) -> Result<Self, Error> {
        let base = Self {
            metric: options.metric.unwrap_or(Metric::R2),
            positive: None,
            has_probabilities: options.probabilities || options.metric == Some(Metric::LogLoss),
            threshold: options.threshold,
            has_class_weights: *class_weights != ClassWeights::Equal,
            is_class_present: Vec::new(),
            class_costs: None,
            minority_fraction: 1.0,
            target_scale: TargetScaler::fit(TargetTransform::Identity, targets, weights)?.scale,
            target_bounds: (f64::MIN, f64::MAX),
        };
        let (classes, indices) = match targets {
            Targets::Classes { classes, indices } => (classes, indices),
            Targets::Continuous(values) => {
                return Ok(Self {
                    target_bounds: TargetScaler::find_outlier_bounds(values),
                    ..base
                });
            }
        };
        let totals = classes.totals(indices, Some(weights));
        let min_total =
            totals.iter().copied().filter(|&total| total > 0.0).fold(f64::MAX, f64::min);
        let minority_fraction = min_total / totals.iter().sum::<f64>();
        let metric = options.metric.unwrap_or(match class_weights {
            ClassWeights::Balanced => Metric::BalancedAccuracy,
            _ if classes.len() == 2 && minority_fraction < RARE_CLASS_FRACTION => Metric::F1,
            _ => Metric::Accuracy,
        });
        let class_costs = match class_weights {
            ClassWeights::Given(_) => {
                Some(class_weights.factors(classes, indices, Some(weights))?)
            }
            _ => None,
        };
        Ok(Self {
            metric,
            positive: choose_positive_class(options, metric, classes, &totals)?,
            is_class_present: totals.iter().map(|&total| total > 0.0).collect(),
            class_costs,
            minority_fraction,
            ..base
        })
    }

    /// The label of the positive class.
    pub(crate) fn get_positive_label(&self, targets: &Targets) -> Option<String> {
        let Targets::Classes { classes, .. } = targets else { return None };
        self.positive.map(|class| classes.labels()[class as usize].clone())
    }

    /// Whether the threshold of two classes is tuned. Given class weights or a given threshold
    /// already say where the caller wants the boundary, and for accuracy the SVM's own is best.
    pub(super) fn tunes_threshold(&self) -> bool {
        self.is_class_present.len() == 2
            && !matches!(self.metric, Metric::Accuracy | Metric::LogLoss)
            && self.class_costs.is_none()
            && self.threshold.is_none()
    }

    /// Whether the decision rule is fitted to out-of-fold scores.
    pub(crate) fn needs_out_of_fold(&self) -> bool {
        self.has_probabilities || self.tunes_threshold() || self.metric.is_for_regression()
    }

    /// Whether balancing the classes' costs may improve the metric.
    pub(crate) fn favors_rare_classes(&self) -> bool {
        let class_count = self.is_class_present.iter().filter(|&&is_present| is_present).count();
        let is_imbalanced = self.minority_fraction * (class_count as f64) < 0.7;
        is_imbalanced
            && !self.has_class_weights
            && self.metric != Metric::Accuracy
            && class_count > 1
    }

    /// Fits the decision rule to out-of-fold scores, as for the final model, and scores it on them.
    pub(crate) fn compute_score(&self, out_of_fold: &OutOfFold) -> Result<CumulativeScore, Error> {
        let OutOfFold { targets, weights, scores } = out_of_fold;
        match targets {
            Targets::Classes { classes, indices } => {
                self.score_classes(classes, Samples { indices, weights, scores })
            }
            Targets::Continuous(values) => self.score_values(values, &scores.values, weights),
        }
    }

    fn score_classes(
        &self,
        classes: &Classes<String>,
        samples: Samples,
    ) -> Result<CumulativeScore, Error> {
        let needs_probabilities =
            self.metric == Metric::LogLoss || (self.has_probabilities && self.threshold.is_some());
        let decision = ClassDecision::fit(classes, self, samples, false, needs_probabilities)?;
        let probabilities =
            needs_probabilities.then(|| decision.compute_probabilities(samples.scores));
        let outputs = Outputs::Classes(ClassPredictions {
            labels: classes.labels().to_vec(),
            positive: self.positive,
            actual: samples.indices.to_vec(),
            predicted: decision.predict(samples.scores)?,
            scores: samples.scores.values.clone(),
            probabilities: probabilities.transpose()?.unwrap_or_default(),
        });
        let mut predictions = Predictions::new(outputs, samples.weights.to_vec());
        let score = predictions.compute_score(self.metric)?;

        // The search ranks by the caller's costs, or it would pick a model that undoes them.
        if let Some(costs) = &self.class_costs {
            let row_costs =
                samples.indices.iter().map(|&class| costs[class as usize].max(f64::EPSILON));
            predictions
                .weights
                .iter_mut()
                .zip(row_costs)
                .for_each(|(weight, cost)| *weight *= cost);
        }
        let compute_error = |metric| predictions.compute_score(metric).map(|score| 1.0 - score);
        let error = match self.metric {
            Metric::LogLoss => {
                predictions.compute_score(self.metric)? / (classes.len() as f64).ln()
            }
            metric => compute_error(metric)?,
        };
        let loss = match self.metric {
            Metric::Accuracy => compute_ramp_loss(samples, &predictions.weights),
            Metric::Auc | Metric::AveragePrecision | Metric::LogLoss => error,
            _ if classes.len() > 2 => {
                let weights = ClassWeights::Balanced.row_weights(
                    classes,
                    samples.indices,
                    Some(samples.weights),
                )?;
                compute_ramp_loss(samples, &weights)
            }
            Metric::F1 => compute_error(Metric::AveragePrecision)?,
            _ => compute_error(Metric::Auc)?,
        };
        Ok(CumulativeScore { score, error, loss })
    }

    /// The error clips outlying targets, so that one of them cannot decide the search.
    fn score_values(
        &self,
        actual: &[f64],
        predicted: &[f64],
        weights: &[f64],
    ) -> Result<CumulativeScore, Error> {
        let compute = |actual: Vec<f64>, metric| {
            let outputs = Outputs::Values { actual, predicted: predicted.to_vec() };
            Predictions::new(outputs, weights.to_vec()).compute_score(metric)
        };
        let (low, high) = self.target_bounds;
        let clipped = actual.iter().map(|value| value.clamp(low, high)).collect();
        let norm =
            compute(clipped, if self.metric == Metric::Mae { Metric::Mae } else { Metric::Rmse })?;
        let error = (norm / self.target_scale).powi(2);
        Ok(CumulativeScore { score: compute(actual.to_vec(), self.metric)?, error, loss: error })
    }
}

/// The class that was named; else, of two, the minority where F1 or average precision asks for it,
/// or the second.
fn choose_positive_class(
    options: &DecisionOptions,
    metric: Metric,
    classes: &Classes<String>,
    totals: &[f64],
) -> Result<Option<u32>, Error> {
    if let Some(class) = &options.positive {
        let index = classes
            .index_of(class)
            .ok_or_else(|| DataError::UnknownClass { class: class.clone() })?;
        return Ok(Some(index));
    }
    if classes.len() != 2 {
        return Ok(None);
    }
    // Of labels such as 0 and 1, the greater is positive by convention.
    let are_numbers = classes.labels().iter().all(|label| label.parse::<f64>().is_ok());
    let is_about_minority = matches!(metric, Metric::F1 | Metric::AveragePrecision)
        && (options.metric.is_none() || !are_numbers);
    Ok(Some(u32::from(!(is_about_minority && totals[0] < totals[1]))))
}

/// The error rate with its step at a margin of 0 softened to a ramp from −½ to ½.
fn compute_ramp_loss(samples: Samples, weights: &[f64]) -> f64 {
    let class_count = samples.scores.values.len() / samples.indices.len();
    let rows = samples.scores.values.chunks(class_count).zip(samples.indices);
    let losses = rows.map(|(scores, &class)| (0.5 - compute_margin(scores, class)).clamp(0.0, 1.0));
    losses.zip(weights).map(|(loss, weight)| weight * loss).sum::<f64>()
        / weights.iter().sum::<f64>()
}

/// Half of the score of `class` minus the highest other score. For two classes it is y·f(x).
fn compute_margin(scores: &[f64], class: u32) -> f64 {
    let (before, from_class) = scores.split_at(class as usize);
    let best_other = before.iter().chain(&from_class[1..]).copied().fold(f64::MIN, f64::max);
    (from_class[0] - best_other) / 2.0
}
