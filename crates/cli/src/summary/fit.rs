//! The result of `fit`: the single source of the terminal summary, `--json` and the report.

use std::path::Path;

use serde_json::{Value, json};
use widemargin::data::table::Note;
use widemargin::{Importance, Metric, Model, SearchStop};

use super::numbers::{format_named_score, format_score_difference, format_seconds};
use super::split::SplitSummary;
use super::{
    Block, MAX_LABEL_LENGTH, SummaryFields, TestResult, TextTable, merge_objects, model,
    quote_for_shell, truncate_text,
};

const MAX_LISTED_IMPORTANCES: usize = 15;

pub(crate) struct FitSummary {
    /// The name of the training file.
    pub(crate) source: String,
    pub(crate) model: Model,
    pub(crate) notes: Vec<Note>,
    pub(crate) warnings: Vec<String>,
    pub(crate) split: Option<SplitSummary>,
    pub(crate) is_metric_given: bool,
    pub(crate) test: Option<TestResult>,
    pub(crate) importances: Option<Vec<Importance>>,
    /// The test score of a linear SVM, for the report.
    pub(crate) linear_score: Option<f64>,
    /// A detector's scores for its training rows, for the report.
    pub(crate) anomaly_scores: Vec<ScoredLine>,
}

/// The score of the row on a line of the training file.
#[derive(Clone, Copy)]
pub(crate) struct ScoredLine {
    pub(crate) line: u64,
    pub(crate) score: f64,
}

/// The duration and the output files of the command.
pub(crate) struct RunDetails<'a> {
    pub(crate) elapsed_seconds: f64,
    pub(crate) model_path: Option<&'a Path>,
    pub(crate) report_path: Option<&'a Path>,
}

impl FitSummary {
    /// The summary of a model without scores.
    pub(crate) fn new(source: String, model: Model, notes: Vec<Note>) -> Self {
        Self {
            source,
            model,
            notes,
            warnings: Vec::new(),
            split: None,
            is_metric_given: false,
            test: None,
            importances: None,
            linear_score: None,
            anomaly_scores: Vec::new(),
        }
    }

    pub(crate) fn to_blocks(&self, run: &RunDetails) -> Vec<Block> {
        let mut blocks = vec![Block::Fields(self.build_training_fields())];
        if let Some(test) = &self.test {
            blocks.push(Block::Fields(self.build_score_fields(test)));
            blocks.extend(test.scores.build_tables());
        }
        blocks.extend(self.build_importance_table());
        let mut footer = SummaryFields::from_iter(self.describe_refit());
        footer.extend(run.to_fields());
        blocks.push(Block::Fields(footer));
        blocks
    }

    /// The fields of [`Self::to_blocks`], without tables and [`RunDetails`].
    pub(crate) fn to_fields(&self) -> SummaryFields {
        let mut fields = self.build_training_fields();
        fields.extend(self.test.iter().flat_map(|test| self.build_score_fields(test)));
        fields.extend(self.describe_refit());
        fields
    }

    pub(crate) fn to_json(&self, run: &RunDetails) -> Value {
        let test = self.test.as_ref();
        let importances = self.importances.as_ref().map(|importances| {
            let to_json = |Importance { column, loss, deviation, .. }: &Importance| {
                json!({ "column": column, "loss": loss, "deviation": deviation })
            };
            Vec::from_iter(importances.iter().map(to_json))
        });
        let fit = json!({
            "metric_reason": self.describe_metric_reason(),
            "split_column": null,
            "split_column_detected": null,
            "split_reason": null,
            "test_score": test.map(|test| test.scores.evaluation.score()),
            "test": test.map(TestResult::to_json),
            "linear_score": self.linear_score,
            "importances": importances,
            "notes": self.notes,
            "warnings": self.warnings,
            "model": run.model_path.map(Path::to_string_lossy),
            "seconds": run.elapsed_seconds,
        });
        let split = self.split.as_ref().map_or_default(SplitSummary::to_json);
        merge_objects(merge_objects(model::build_json(&self.model), fit), split)
    }

    fn build_training_fields(&self) -> SummaryFields {
        let mut fields = model::build_fields(&self.model);
        fields.extend(self.split.as_ref().map(|split| ("Split", split.describe())));
        if let Some(reason) = self.describe_metric_reason() {
            fields.push(("Metric", format!("{}: {reason}", self.model.training().metric)));
        }
        fields
    }

    fn build_score_fields(&self, test: &TestResult) -> SummaryFields {
        let mut fields = test.to_fields();
        if let Some(score) = self.linear_score {
            let score = format_named_score(self.model.training().metric, score);
            fields.push(("Linear model", format!("{score} by a linear SVM on the same rows")));
        }
        fields
    }

    fn describe_metric_reason(&self) -> Option<&'static str> {
        if model::is_detector(&self.model) {
            return None;
        }
        Some(match self.model.training().metric {
            _ if self.is_metric_given => "--metric was given",
            Metric::F1 => "the default when one of two classes is under 10% of the rows",
            Metric::BalancedAccuracy => "the default with --class-weight balanced",
            _ => "the default",
        })
    }

    fn describe_refit(&self) -> Option<(&'static str, String)> {
        Some(("Refit", self.test.as_ref()?.describe_refit(self.model.training().row_count)?))
    }

    fn build_importance_table(&self) -> Vec<Block> {
        let Some(importances) = &self.importances else { return Vec::new() };
        let metric = self.model.training().metric;
        let rows = importances.iter().map(|importance| {
            vec![
                truncate_text(&importance.column, MAX_LABEL_LENGTH),
                format_score_difference(metric, importance.loss),
                format_score_difference(metric, importance.deviation),
            ]
        });
        let change = if metric.is_loss() { "Increase" } else { "Decrease" };
        let header =
            ["Permuted column".to_owned(), format!("{change} in {metric}"), "Std. dev.".into()];
        TextTable::new(header, rows).truncate_rows(MAX_LISTED_IMPORTANCES)
    }
}

impl RunDetails<'_> {
    fn to_fields(&self) -> SummaryFields {
        let mut fields = vec![("Time", format_seconds(self.elapsed_seconds))];
        fields.extend(self.report_path.map(|path| ("Report", path.display().to_string())));
        fields.extend(self.model_path.map(|path| ("Saved", path.display().to_string())));
        let next_step = match self.model_path {
            Some(path) => format!("widemargin predict {} NEW_DATA", quote_for_shell(path)),
            None => "add --model FILE to save the model for `predict`".into(),
        };
        fields.push(("Next", next_step));
        fields
    }
}

pub(crate) fn collect_warnings(model: &Model) -> Vec<String> {
    let training = model.training();
    let mut warnings: Vec<_> = training.warnings.iter().map(ToString::to_string).collect();
    let stop_reason = match training.search_stop {
        SearchStop::Finished => None,
        SearchStop::TimeLimit => Some("reached its time limit"),
        SearchStop::Interrupted => Some("was interrupted"),
    };
    if let Some(stop_reason) = stop_reason {
        warnings.push(format!("the search {stop_reason}, so this is the best model so far"));
    }
    warnings
}
