//! Predictions beside the true targets, and the value of each metric on them.

use std::ops::Range;

use rayon::prelude::*;
use widemargin_data::metrics::{Confusion, RegressionMetrics, ThresholdCurve};

use super::Metric;
use crate::Error;
use crate::dataset::gather;

/// Probabilities are held this far from 0, so that one row cannot make the log loss infinite.
const MIN_PROBABILITY: f64 = 1e-15;

/// A model's predictions for rows with known targets.
#[derive(Debug, Clone, PartialEq)]
pub struct Predictions {
    pub(crate) outputs: Outputs,
    pub(crate) weights: Vec<f64>,
    /// Each row's group or time block, if rows are not independent.
    pub(crate) units: Option<Vec<u32>>,
    /// How many times cross-validation predicted each row, or `None` for one model's predictions.
    pub(crate) repeat_count: Option<usize>,
}

/// The true and the predicted targets.
#[derive(Debug, Clone, PartialEq)]
pub enum Outputs {
    /// Of a classifier.
    Classes(ClassPredictions),
    /// Of a regression.
    Values {
        /// The true values.
        actual: Vec<f64>,
        /// The predicted values.
        predicted: Vec<f64>,
    },
}

/// True and predicted classes, as indices into `labels`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassPredictions {
    /// The model's classes, and then any that only these rows have.
    pub labels: Vec<String>,
    /// The class that F1, AUC and average precision are about.
    pub positive: Option<u32>,
    /// Each row's true class.
    pub actual: Vec<u32>,
    /// Each row's predicted class.
    pub predicted: Vec<u32>,
    /// Each row's score for each label, in row-major order. It is empty without scores.
    pub scores: Vec<f64>,
    /// Each row's probability of each label, in row-major order. It is empty without probabilities.
    pub probabilities: Vec<f64>,
}

impl Predictions {
    /// Unweighted class predictions without scores, such as those of a LIBSVM model.
    pub fn from_classes(
        labels: Vec<String>,
        actual: Vec<u32>,
        predicted: Vec<u32>,
    ) -> Result<Self, Error> {
        Confusion::new(labels.len(), &actual, &predicted, None)?;
        let weights = vec![1.0; actual.len()];
        let (scores, probabilities) = Default::default();
        let classes =
            ClassPredictions { labels, positive: None, actual, predicted, scores, probabilities };
        Ok(Self::new(Outputs::Classes(classes), weights))
    }

    /// Unweighted predictions of a regression.
    pub fn from_values(actual: Vec<f64>, predicted: Vec<f64>) -> Result<Self, Error> {
        RegressionMetrics::new(&actual, &predicted, None)?;
        let weights = vec![1.0; actual.len()];
        Ok(Self::new(Outputs::Values { actual, predicted }, weights))
    }

    pub(crate) fn new(outputs: Outputs, weights: Vec<f64>) -> Self {
        Self { outputs, weights, units: None, repeat_count: None }
    }

    /// The true and the predicted targets.
    pub fn outputs(&self) -> &Outputs {
        &self.outputs
    }

    /// The value of a metric. It fails if the metric is for another task, or needs scores or
    /// probabilities that these predictions lack.
    pub fn compute_score(&self, metric: Metric) -> Result<f64, Error> {
        let score = match &self.outputs {
            Outputs::Classes(classes) => classes.compute_score(metric, &self.weights)?,
            Outputs::Values { actual, predicted } => {
                let metrics = RegressionMetrics::new(actual, predicted, Some(&self.weights))?;
                match metric {
                    Metric::R2 => Some(metrics.r2),
                    Metric::Mae => Some(metrics.mae),
                    Metric::Rmse => Some(metrics.rmse),
                    _ => None,
                }
            }
        };
        score.ok_or(Error::Inapplicable { setting: "this metric", context: "these predictions" })
    }

    /// The predictions at `indices`.
    pub(crate) fn select(&self, indices: &[usize]) -> Self {
        let outputs = match &self.outputs {
            Outputs::Values { actual, predicted } => Outputs::Values {
                actual: gather(actual, indices),
                predicted: gather(predicted, indices),
            },
            Outputs::Classes(classes) => {
                let width = classes.labels.len();
                let gather_rows = |matrix: &[f64]| {
                    let rows = indices.iter().filter_map(|row| matrix.chunks(width).nth(*row));
                    rows.flatten().copied().collect()
                };
                Outputs::Classes(ClassPredictions {
                    labels: classes.labels.clone(),
                    positive: classes.positive,
                    actual: gather(&classes.actual, indices),
                    predicted: gather(&classes.predicted, indices),
                    scores: gather_rows(&classes.scores),
                    probabilities: gather_rows(&classes.probabilities),
                })
            }
        };
        Self::new(outputs, gather(&self.weights, indices))
    }

    /// Appends the predictions of another model with the same classes.
    pub(crate) fn append(&mut self, other: Self) {
        self.weights.extend(other.weights);
        match (&mut self.outputs, other.outputs) {
            (Outputs::Classes(classes), Outputs::Classes(other)) => {
                classes.actual.extend(other.actual);
                classes.predicted.extend(other.predicted);
                classes.scores.extend(other.scores);
                classes.probabilities.extend(other.probabilities);
            }
            (
                Outputs::Values { actual, predicted },
                Outputs::Values { actual: other_actual, predicted: other_predicted },
            ) => {
                actual.extend(other_actual);
                predicted.extend(other_predicted);
            }
            _ => {}
        }
    }
}

impl ClassPredictions {
    pub(super) fn compute_score(
        &self,
        metric: Metric,
        weights: &[f64],
    ) -> Result<Option<f64>, Error> {
        let confusion = || self.build_confusion(weights);
        Ok(match (metric, self.positive) {
            (Metric::Accuracy, _) => Some(confusion()?.accuracy()),
            (Metric::BalancedAccuracy, _) => Some(confusion()?.balanced_accuracy()),
            (Metric::Mcc, _) => Some(confusion()?.mcc()),
            (Metric::F1, Some(class)) => Some(confusion()?.f1(class as usize)),
            (Metric::F1, None) => Some(confusion()?.macro_f1()),
            (Metric::Auc, _) => self.average_curves(weights, ThresholdCurve::auc, 0.5)?,
            (Metric::AveragePrecision, _) => {
                self.average_curves(weights, ThresholdCurve::average_precision, 0.0)?
            }
            (Metric::LogLoss, _) => self.average_probabilities(weights, |probabilities, actual| {
                -probabilities[actual].max(MIN_PROBABILITY).ln()
            }),
            (Metric::R2 | Metric::Mae | Metric::Rmse, _) => None,
        })
    }

    /// The mean squared error of the probabilities: of the second class of two, or summed over more.
    pub(crate) fn compute_brier_score(&self, weights: &[f64]) -> Option<f64> {
        let first_class = usize::from(self.labels.len() == 2);
        self.average_probabilities(weights, |probabilities, actual| {
            let get_error = |class: usize| probabilities[class] - f64::from(class == actual);
            (first_class..probabilities.len()).map(|class| get_error(class).powi(2)).sum()
        })
    }

    pub(super) fn build_confusion(&self, weights: &[f64]) -> Result<Confusion, Error> {
        Ok(Confusion::new(self.labels.len(), &self.actual, &self.predicted, Some(weights))?)
    }

    /// The positive class or, without one, all classes.
    pub(super) fn reported_classes(&self) -> Range<usize> {
        self.positive.map_or(0..self.labels.len(), |class| class as usize..class as usize + 1)
    }

    /// The curve of one class against the rest, by a row-major matrix of scores.
    pub(super) fn build_curve(
        &self,
        class: usize,
        matrix: &[f64],
        weights: &[f64],
    ) -> Result<ThresholdCurve, Error> {
        let labels: Vec<bool> =
            self.actual.iter().map(|&actual| actual as usize == class).collect();
        let scores: Vec<f64> = matrix.chunks(self.labels.len()).map(|row| row[class]).collect();
        Ok(ThresholdCurve::new(&labels, &scores, Some(weights))?)
    }

    /// The mean area of the reported classes' curves, or `default` if none has both kinds of rows.
    fn average_curves(
        &self,
        weights: &[f64],
        get_area: fn(&ThresholdCurve) -> Option<f64>,
        default: f64,
    ) -> Result<Option<f64>, Error> {
        if self.scores.is_empty() {
            return Ok(None);
        }
        let compute_area = |class| Ok(get_area(&self.build_curve(class, &self.scores, weights)?));
        let areas = self.reported_classes().into_par_iter().map(compute_area);
        let areas: Vec<Option<f64>> = areas.collect::<Result<_, Error>>()?;
        let areas: Vec<f64> = areas.into_iter().flatten().collect();
        let mean_area = areas.iter().sum::<f64>() / areas.len() as f64;
        Ok(Some(if areas.is_empty() { default } else { mean_area }))
    }

    /// The weighted mean of `get_loss(probabilities, true class)`.
    fn average_probabilities(
        &self,
        weights: &[f64],
        get_loss: impl Fn(&[f64], usize) -> f64,
    ) -> Option<f64> {
        let rows = self.probabilities.chunks(self.labels.len()).zip(&self.actual);
        let losses = rows.map(|(probabilities, &actual)| get_loss(probabilities, actual as usize));
        let total_loss: f64 = losses.zip(weights).map(|(loss, weight)| loss * weight).sum();
        (!self.probabilities.is_empty()).then(|| total_loss / weights.iter().sum::<f64>())
    }
}
