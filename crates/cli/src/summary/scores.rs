//! A model's metrics on test data.

use serde_json::{Value, json};
use widemargin::data::table::quoted;
use widemargin::{ClassificationMetrics, Evaluation, Metric, TaskMetrics};

use super::numbers::{format_named_score, format_quantity, format_score};
use super::{Block, LabelledConfusion, SummaryFields, merge_objects};

/// With more classes, the confusion matrix is wider than a terminal.
const MAX_MATRIX_CLASSES: usize = 12;

pub(crate) struct Scores {
    pub(crate) evaluation: Evaluation,
    /// How many times each row was predicted.
    pub(super) repeat_count: usize,
}

impl From<Evaluation> for Scores {
    fn from(evaluation: Evaluation) -> Self {
        Self { evaluation, repeat_count: 1 }
    }
}

impl Scores {
    /// Returns `None` for regression.
    pub(crate) fn get_confusion(&self) -> Option<LabelledConfusion<'_>> {
        let ClassificationMetrics { labels, confusion, .. } = self.get_class_metrics()?;
        Some(LabelledConfusion { labels, matrix: confusion, repeat_count: self.repeat_count })
    }

    /// The output of `evaluate`.
    pub(crate) fn to_blocks(&self) -> Vec<Block> {
        let mut blocks = vec![Block::Fields(self.to_fields("Score"))];
        blocks.extend(self.build_tables());
        blocks
    }

    /// The main score under `label`, then the other metrics and the baseline.
    pub(super) fn to_fields(&self, label: &'static str) -> SummaryFields {
        let Evaluation { metric, baseline, .. } = self.evaluation;
        let mut fields = vec![(label, self.describe_main_score())];
        let other_scores = self.list_other_scores();
        if !other_scores.is_empty() {
            fields.push(("Other metrics", other_scores.join(", ")));
        }
        let baseline = format_named_score(metric, baseline);
        fields.push(("Baseline", format!("{baseline} by {}", self.describe_baseline_method())));
        fields
    }

    /// The confusion matrix and the per-class metrics.
    pub(super) fn build_tables(&self) -> Vec<Block> {
        let Some(confusion) = self.get_confusion() else { return Vec::new() };
        let matrix = confusion.build_matrix_table(MAX_MATRIX_CLASSES);
        matrix.into_iter().chain([confusion.build_class_table()]).map(Block::Table).collect()
    }

    pub(crate) fn to_json(&self) -> Value {
        let evaluation = &self.evaluation;
        let main_score = json!({
            "rows": evaluation.row_count,
            "metric": evaluation.metric,
            "score": evaluation.score(),
            "score_interval": evaluation.interval,
            "score_baseline": evaluation.baseline,
        });
        let details = match &evaluation.details {
            TaskMetrics::Regression(metrics) => json!(metrics),
            TaskMetrics::Classification(metrics) => json!({
                "accuracy": metrics.confusion.accuracy(),
                "accuracy_interval": metrics.accuracy_interval,
                "baseline": metrics.confusion.majority_baseline(),
                "balanced_accuracy": metrics.confusion.balanced_accuracy(),
                "macro_f1": metrics.confusion.macro_f1(),
                "mcc": metrics.confusion.mcc(),
                "auc": metrics.auc,
                "average_precision": metrics.average_precision,
                "log_loss": metrics.log_loss,
                "brier_score": metrics.brier_score,
                "positive": metrics.positive,
                "labels": metrics.labels,
                "confusion": self.get_confusion().map(LabelledConfusion::compute_mean_counts),
                "per_class": self.get_confusion().map(LabelledConfusion::build_per_class_json),
            }),
        };
        merge_objects(main_score, details)
    }

    /// `95% CI 91.2% to 97.0%`, if there is an interval.
    pub(crate) fn describe_interval(&self) -> Option<String> {
        let bounds: [f64; 2] = self.evaluation.interval?.into();
        let [low, high] = bounds.map(|bound| format_score(self.evaluation.metric, bound));
        Some(format!("95% CI {low} to {high}"))
    }

    /// The best prediction that ignores the features.
    pub(crate) fn describe_baseline_method(&self) -> &'static str {
        match (self.evaluation.metric, self.get_positive_class()) {
            (Metric::R2 | Metric::Rmse, _) => "predicting the mean",
            (Metric::Mae, _) => "predicting the median",
            (Metric::LogLoss, _) => "predicting the class frequencies",
            (Metric::Auc | Metric::AveragePrecision, _) => "ranking at random",
            (Metric::F1, Some(_)) => "always predicting the positive class",
            _ => "predicting the majority class",
        }
    }

    fn get_class_metrics(&self) -> Option<&ClassificationMetrics> {
        match &self.evaluation.details {
            TaskMetrics::Classification(metrics) => Some(metrics),
            TaskMetrics::Regression(_) => None,
        }
    }

    fn get_positive_class(&self) -> Option<&str> {
        self.get_class_metrics()?.positive.as_deref()
    }

    fn describe_main_score(&self) -> String {
        let Evaluation { metric, row_count, .. } = self.evaluation;
        let score = format_named_score(metric, self.evaluation.score());
        let class = self.get_positive_class().filter(|_| metric.has_positive_class());
        let class = class.map_or_default(|class| format!(" for {}", quoted(class)));
        let interval = self.describe_interval().map_or_default(|text| format!(" ({text})"));
        format!("{score}{class} on {}{interval}", format_quantity(row_count, "row"))
    }

    fn list_other_scores(&self) -> Vec<String> {
        let scores = match &self.evaluation.details {
            TaskMetrics::Classification(metrics) => vec![
                (Metric::Accuracy, Some(metrics.confusion.accuracy())),
                (Metric::Auc, metrics.auc),
                (Metric::AveragePrecision, metrics.average_precision),
                (Metric::LogLoss, metrics.log_loss),
            ],
            TaskMetrics::Regression(metrics) => vec![
                (Metric::R2, Some(metrics.r2)),
                (Metric::Rmse, Some(metrics.rmse)),
                (Metric::Mae, Some(metrics.mae)),
            ],
        };
        let other_scores =
            scores.into_iter().filter(|&(metric, _)| metric != self.evaluation.metric);
        let mut texts: Vec<String> = other_scores
            .filter_map(|(metric, score)| Some(format_named_score(metric, score?)))
            .collect();
        let brier_score = self.get_class_metrics().and_then(|metrics| metrics.brier_score);
        texts.extend(brier_score.map(|score| format!("Brier score {score:.4}")));
        texts
    }
}
