//! The confusion matrix, the per-class metrics and the thresholds, as HTML tables.

use maud::{Markup, html};
use widemargin::data::escape::escape_controls;
use widemargin::data::table::quoted;
use widemargin::{Outputs, Predictions};

use super::render_figure;
use crate::summary::numbers::{format_fixed_percent, format_number};
use crate::summary::{LabelledConfusion, TextTable};

const MAX_MATRIX_CLASSES: usize = 30;
/// A table with more columns spans the full page width.
const MAX_HALF_WIDTH_COLUMNS: usize = 6;

pub(super) fn render_confusion_matrix(confusion: LabelledConfusion) -> Option<Markup> {
    let table = confusion.build_matrix_table(MAX_MATRIX_CLASSES)?;
    let body = render_table(&table, |true_class, predicted_class| {
        let weight = confusion.matrix.counts()[true_class][predicted_class];
        let colour = if true_class == predicted_class { "0,114,178" } else { "213,94,0" };
        let opacity = 0.1 + 0.3 * weight / confusion.matrix.support(true_class);
        (weight > 0.0).then(|| format!("background:rgba({colour},{opacity:.2})"))
    });
    let averaging = if confusion.repeat_count > 1 { ", averaged over the repeats" } else { "" };
    let caption = format!(
        "Test rows by true class (rows) and predicted class (columns){averaging}. \
         Misclassifications are orange."
    );
    Some(render_figure("Confusion matrix", &caption, body))
}

pub(super) fn render_class_metrics(confusion: LabelledConfusion) -> Markup {
    let body = render_table(&confusion.build_class_table(), |_, _| None);
    let caption = "Precision is TP / (TP + FP), recall is TP / (TP + FN), \
                   and F1 is their harmonic mean.";
    render_figure("Per-class metrics", caption, body)
}

pub(super) fn render_thresholds(predictions: &Predictions) -> anyhow::Result<Option<Markup>> {
    let thresholds = predictions.tabulate_thresholds()?;
    let (Outputs::Classes(classes), [_, _, ..]) = (predictions.outputs(), &thresholds[..]) else {
        return Ok(None);
    };
    let rows = thresholds.iter().map(|row| {
        let fractions = [row.precision, row.recall, row.f1, row.positive_fraction];
        let mut cells = vec![format_number(row.threshold)];
        cells.extend(fractions.map(|fraction| format_fixed_percent(fraction, 1)));
        cells
    });
    let table = TextTable::new(["Threshold", "Precision", "Recall", "F1", "Flagged"], rows);
    let quantity = if classes.probabilities.is_empty() { "score" } else { "probability" };
    let class = quoted(&classes.labels[classes.positive.unwrap_or(1) as usize]);
    let caption = format!(
        "The result on the test rows of predicting {class} from this {quantity} upward. \
         predict --threshold applies one."
    );
    Ok(Some(render_figure("Thresholds", &caption, render_table(&table, |_, _| None))))
}

/// `get_cell_style` takes the row and column indices of a cell, not counting the headers.
pub(super) fn render_table(
    table: &TextTable,
    get_cell_style: impl Fn(usize, usize) -> Option<String>,
) -> Markup {
    html! { div.scroll.wide[table.header.len() > MAX_HALF_WIDTH_COLUMNS] { table {
        thead { tr { @for name in &table.header { th { (escape_controls(name)) } } } }
        tbody { @for (row, cells) in table.rows.iter().enumerate() { tr {
            th { (escape_controls(&cells[0])) }
            @for (column, cell) in cells[1..].iter().enumerate() {
                td style=[get_cell_style(row, column)] { (cell) }
            }
        } } }
    } } }
}
