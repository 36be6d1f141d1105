//! Descriptions of models, scores and data, for the terminal, the HTML report and JSON.

mod blocks;
mod confusion;
pub(crate) mod estimator;
mod fit;
pub(crate) mod libsvm;
pub(crate) mod model;
pub(crate) mod numbers;
mod scores;
mod split;
mod table;
mod text;
mod validation;

use serde_json::Value;

pub(crate) use blocks::{Block, SummaryFields, TextTable};
pub(crate) use confusion::LabelledConfusion;
pub(crate) use fit::{FitSummary, RunDetails, ScoredLine, collect_warnings};
pub(crate) use scores::Scores;
pub(crate) use split::SplitColumns;
pub(crate) use table::TableSummary;
pub(crate) use text::{MAX_LABEL_LENGTH, format_list, quote_for_shell, truncate_text};
pub(crate) use validation::TestResult;

/// The union of two JSON objects.
pub(crate) fn merge_objects(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
