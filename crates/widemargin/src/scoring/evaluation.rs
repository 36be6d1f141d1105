//! All of the scores of some predictions.

use widemargin_data::metrics::{Confusion, RegressionMetrics};

use super::{ClassPredictions, Metric, Outputs, Predictions};
use crate::Error;

/// How well a model predicts rows with known targets.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The metric of [`score`](Self::score), `interval` and `baseline`.
    pub metric: Metric,
    score: f64,
    /// The score's 95% confidence interval, if it varies between independent units.
    pub interval: Option<(f64, f64)>,
    /// The score of the best prediction that ignores the features.
    pub baseline: f64,
    /// The number of distinct rows.
    pub row_count: usize,
    /// The other metrics.
    pub details: TaskMetrics,
}

/// The metrics of one task.
#[derive(Debug, Clone, PartialEq)]
pub enum TaskMetrics {
    /// Of a classifier.
    Classification(ClassificationMetrics),
    /// Of a regression.
    Regression(RegressionMetrics),
}

/// The metrics of a classifier. Those that need scores or probabilities are `None` without them.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassificationMetrics {
    /// The model's classes, and then any that only these rows have.
    pub labels: Vec<String>,
    /// The class that F1, AUC and average precision are about.
    pub positive: Option<String>,
    /// The confusion matrix, indexed like `labels`.
    pub confusion: Confusion,
    /// The accuracy's 95% confidence interval.
    pub accuracy_interval: Option<(f64, f64)>,
    /// See [`Metric::Auc`].
    pub auc: Option<f64>,
    /// See [`Metric::AveragePrecision`].
    pub average_precision: Option<f64>,
    /// See [`Metric::LogLoss`].
    pub log_loss: Option<f64>,
    /// The mean squared error of the probabilities: of the second class of two, or summed over more.
    pub brier_score: Option<f64>,
}

impl Evaluation {
    /// The value of the [`metric`](Self::metric).
    pub fn score(&self) -> f64 {
        self.score
    }
}

impl Predictions {
    /// Computes every metric that applies, with a confidence interval and a baseline for `metric`.
    pub fn evaluate(&self, metric: Metric) -> Result<Evaluation, Error> {
        let score = self.compute_score(metric)?;
        let interval = self.compute_interval(metric, score)?;
        let (details, baseline) = match &self.outputs {
            Outputs::Classes(classes) => {
                let metrics = self.compute_class_metrics(classes)?;
                let baseline = compute_class_baseline(metric, classes, &metrics.confusion);
                (TaskMetrics::Classification(metrics), baseline)
            }
            Outputs::Values { actual, predicted } => {
                let metrics = RegressionMetrics::new(actual, predicted, Some(&self.weights))?;
                let baseline = compute_value_baseline(metric, actual, &self.weights)?;
                (TaskMetrics::Regression(metrics), baseline)
            }
        };
        let row_count = self.weights.len() / self.repeat_count.unwrap_or(1);
        Ok(Evaluation { metric, score, interval, baseline, row_count, details })
    }

    fn compute_class_metrics(
        &self,
        classes: &ClassPredictions,
    ) -> Result<ClassificationMetrics, Error> {
        let confusion = classes.build_confusion(&self.weights)?;
        let compute = |metric| classes.compute_score(metric, &self.weights);
        let has_two_classes = classes.actual.iter().any(|&class| class != classes.actual[0]);
        Ok(ClassificationMetrics {
            labels: classes.labels.clone(),
            positive: classes.positive.map(|class| classes.labels[class as usize].clone()),
            accuracy_interval: self.compute_interval(Metric::Accuracy, confusion.accuracy())?,
            confusion,
            auc: compute(Metric::Auc)?.filter(|_| has_two_classes),
            average_precision: compute(Metric::AveragePrecision)?.filter(|_| has_two_classes),
            log_loss: compute(Metric::LogLoss)?,
            brier_score: classes.compute_brier_score(&self.weights),
        })
    }
}

/// The best score of one class, or one vector of probabilities, for every row.
fn compute_class_baseline(
    metric: Metric,
    classes: &ClassPredictions,
    confusion: &Confusion,
) -> f64 {
    let total_weight = confusion.total();
    let get_prevalence = |class| confusion.support(class) / total_weight;
    let prevalences = (0..classes.labels.len()).map(get_prevalence).filter(|&value| value > 0.0);
    let class_count = prevalences.clone().count() as f64;
    let get_constant_f1 = |prevalence: f64| 2.0 * prevalence / (1.0 + prevalence);
    match (metric, classes.positive.map(|class| get_prevalence(class as usize))) {
        (Metric::F1, Some(prevalence)) => get_constant_f1(prevalence),
        (Metric::F1, None) => get_constant_f1(confusion.majority_baseline()) / class_count,
        (Metric::AveragePrecision, Some(prevalence)) => prevalence,
        (Metric::BalancedAccuracy | Metric::AveragePrecision, _) => class_count.recip(),
        (Metric::Mcc, _) => 0.0,
        (Metric::Auc, _) => 0.5,
        (Metric::LogLoss, _) => prevalences.map(|value| -value * value.ln()).sum(),
        _ => confusion.majority_baseline(),
    }
}

/// The score of the mean or, for the absolute error, of the median.
fn compute_value_baseline(metric: Metric, actual: &[f64], weights: &[f64]) -> Result<f64, Error> {
    let total_weight: f64 = weights.iter().sum();
    let score_constant = |constant: f64| {
        RegressionMetrics::new(actual, &vec![constant; actual.len()], Some(weights))
    };
    let mut entries: Vec<(f64, f64)> =
        actual.iter().copied().zip(weights.iter().copied()).collect();
    Ok(match metric {
        Metric::Rmse => {
            let mean = entries.iter().map(|(value, weight)| value * (weight / total_weight)).sum();
            score_constant(mean)?.rmse
        }
        Metric::Mae => {
            entries.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut cumulative_weight = 0.0;
            let median = entries.iter().find(|(_, weight)| {
                cumulative_weight += weight;
                cumulative_weight >= total_weight / 2.0
            });
            score_constant(median.map_or(0.0, |entry| entry.0))?.mae
        }
        _ => 0.0,
    })
}
