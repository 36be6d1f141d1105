//! The confusion matrix and the per-class metrics.

use std::iter::once;

use serde_json::{Value, json};
use widemargin::data::metrics::Confusion;

use super::numbers::{format_fixed_percent, format_weight};
use super::{MAX_LABEL_LENGTH, TextTable, truncate_text};

/// With more classes, only those with the lowest recall are listed.
const MAX_LISTED_CLASSES: usize = 30;
/// The total length of the labels in the matrix's header, in characters.
const HEADER_LENGTH: usize = 72;
const MIN_HEADER_LABEL_LENGTH: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct LabelledConfusion<'a> {
    pub(crate) labels: &'a [String],
    pub(crate) matrix: &'a Confusion,
    /// How many times `matrix` counts each row. Tables and JSON show the mean over the repeats.
    pub(crate) repeat_count: usize,
}

impl LabelledConfusion<'_> {
    /// Returns `None` if there are more than `max_class_count` classes.
    pub(crate) fn build_matrix_table(self, max_class_count: usize) -> Option<TextTable> {
        if self.labels.len() > max_class_count {
            return None;
        }
        let max_length = (HEADER_LENGTH / self.labels.len()).max(MIN_HEADER_LABEL_LENGTH);
        let column_labels = self.labels.iter().map(|label| truncate_text(label, max_length));
        let rows = self.labels.iter().zip(self.compute_mean_counts()).map(|(label, weights)| {
            let cells = weights.into_iter().map(format_weight);
            once(truncate_text(label, MAX_LABEL_LENGTH)).chain(cells).collect()
        });
        Some(TextTable::new(once("True \\ predicted".into()).chain(column_labels), rows))
    }

    pub(crate) fn build_class_table(self) -> TextTable {
        let Self { labels, matrix, .. } = self;
        let mut classes: Vec<usize> = (0..labels.len()).collect();
        let mut title = "Class".to_owned();
        if labels.len() > MAX_LISTED_CLASSES {
            classes.retain(|&class| matrix.support(class) > 0.0);
            classes.sort_by(|&left, &right| matrix.recall(left).total_cmp(&matrix.recall(right)));
            classes.truncate(MAX_LISTED_CLASSES);
            title = format!("Lowest recall: {} of {} classes", classes.len(), labels.len());
        }
        let rows = classes.into_iter().map(|class| self.build_class_row(class));
        TextTable::new([&title, "Support", "Precision", "Recall", "F1"], rows)
    }

    pub(super) fn compute_mean_counts(self) -> Vec<Vec<f64>> {
        let average = |weight: &f64| weight / self.repeat_count as f64;
        self.matrix.counts().iter().map(|weights| weights.iter().map(average).collect()).collect()
    }

    fn get_mean_support(self, class: usize) -> f64 {
        self.matrix.support(class) / self.repeat_count as f64
    }

    fn build_class_row(self, class: usize) -> Vec<String> {
        let Self { labels, matrix, .. } = self;
        let has_support = matrix.support(class) > 0.0;
        let is_predicted = matrix.counts().iter().any(|weights| weights[class] > 0.0);
        let format_if_defined = |is_defined, fraction| {
            if is_defined { format_fixed_percent(fraction, 1) } else { "-".into() }
        };
        vec![
            truncate_text(&labels[class], MAX_LABEL_LENGTH),
            format_weight(self.get_mean_support(class)),
            format_if_defined(is_predicted, matrix.precision(class)),
            format_if_defined(has_support, matrix.recall(class)),
            format_if_defined(has_support || is_predicted, matrix.f1(class)),
        ]
    }

    pub(super) fn build_per_class_json(self) -> Value {
        let objects = self.labels.iter().enumerate().map(|(class, label)| {
            json!({
                "label": label,
                "rows": self.get_mean_support(class),
                "precision": self.matrix.precision(class),
                "recall": self.matrix.recall(class),
                "f1": self.matrix.f1(class),
            })
        });
        objects.collect()
    }
}
