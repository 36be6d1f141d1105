//! The test score of a fit, and where its rows came from.

use serde_json::{Value, json};
use widemargin::{Dataset, Predictions, TableFit, ValidationMethod};

use super::numbers::{format_quantity, format_score};
use super::{Scores, SummaryFields, merge_objects};

enum TestSource {
    Holdout { is_refitted: bool },
    File,
    NestedCrossValidation { fold_count: usize, repeat_scores: Vec<f64> },
}

/// Predictions for rows that the search never saw, and their scores.
pub(crate) struct TestResult {
    source: TestSource,
    pub(crate) predictions: Predictions,
    pub(crate) scores: Scores,
}

impl TestResult {
    /// Scores `test_data` or else the fit's validation rows. Returns `None` if there are neither.
    pub(crate) fn compute(
        fit: &TableFit,
        test_data: Option<&Dataset>,
    ) -> Result<Option<Self>, widemargin::Error> {
        let training = fit.model.training();
        let mut repeat_count = 1;
        let (source, predictions) = match (test_data, &fit.validation) {
            (Some(data), _) => (TestSource::File, fit.model.predict_dataset(data)?),
            (None, Some(validation)) => {
                let source = match validation.method.clone() {
                    ValidationMethod::Holdout => {
                        let scored = fit.holdout.as_ref().map(|holdout| holdout.model.training());
                        let is_refitted = scored.is_some_and(|scored| scored != training);
                        TestSource::Holdout { is_refitted }
                    }
                    ValidationMethod::NestedCrossValidation { fold_count, repeat_scores } => {
                        repeat_count = repeat_scores.len();
                        TestSource::NestedCrossValidation { fold_count, repeat_scores }
                    }
                };
                (source, validation.predictions.clone())
            }
            (None, None) => return Ok(None),
        };
        let scores = Scores { evaluation: predictions.evaluate(training.metric)?, repeat_count };
        Ok(Some(Self { source, predictions, scores }))
    }

    pub(crate) fn get_label(&self) -> &'static str {
        match self.source {
            TestSource::Holdout { .. } => "Holdout score",
            TestSource::File => "Test score",
            TestSource::NestedCrossValidation { .. } => "Nested CV score",
        }
    }

    /// The scores, with the folds and the spread of nested cross-validation under the first.
    pub(super) fn to_fields(&self) -> SummaryFields {
        let mut fields = self.scores.to_fields(self.get_label());
        if let TestSource::NestedCrossValidation { fold_count, repeat_scores } = &self.source {
            let mut text =
                format!("{}, each with its own search", format_quantity(*fold_count, "fold"));
            if repeat_scores.len() > 1 {
                let [low, high] = [f64::min, f64::max].map(|select| {
                    let extreme = repeat_scores.iter().copied().fold(repeat_scores[0], select);
                    format_score(self.scores.evaluation.metric, extreme)
                });
                let repeats = format_quantity(repeat_scores.len(), "repeat");
                text += &format!("; {repeats} scored from {low} to {high}");
            }
            fields.insert(1, ("", text));
        }
        fields
    }

    /// What became of the holdout rows, for a final model of `row_count` rows.
    pub(super) fn describe_refit(&self, row_count: usize) -> Option<String> {
        let TestSource::Holdout { is_refitted } = self.source else { return None };
        let rows = format_quantity(row_count, "row");
        Some(if is_refitted {
            format!("on all {rows} after scoring, with the same hyperparameters")
        } else {
            format!("skipped to end in time; the model is the scored one, trained on {rows}")
        })
    }

    pub(super) fn to_json(&self) -> Value {
        let source = match &self.source {
            TestSource::Holdout { is_refitted } => {
                json!({ "source": "holdout", "refitted": is_refitted })
            }
            TestSource::File => json!({ "source": "file" }),
            TestSource::NestedCrossValidation { fold_count, repeat_scores } => json!({
                "source": "nested_cross_validation",
                "folds": fold_count,
                "repeats": repeat_scores.len(),
                "repeat_scores": repeat_scores,
            }),
        };
        merge_objects(self.scores.to_json(), source)
    }
}
