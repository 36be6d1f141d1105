//! An anomaly detector's scores for its training rows.

use maud::{Markup, html};

use super::chart::{
    ACCENT_COLOUR, Axis, Mark, PRIMARY_COLOUR, compute_axis_range, render_chart, render_legend,
};
use super::render_figure;
use super::tables::render_table;
use crate::summary::model::get_anomaly_threshold;
use crate::summary::numbers::format_number;
use crate::summary::{FitSummary, TextTable};

const BIN_COUNT: usize = 40;
const MAX_LISTED_ROW_COUNT: usize = 10;

pub(super) fn render_score_histogram(summary: &FitSummary) -> anyhow::Result<Option<Markup>> {
    let Some(threshold) = get_anomaly_threshold(&summary.model) else { return Ok(None) };
    let scores = summary.anomaly_scores.iter().map(|row| row.score);
    let range = compute_axis_range(scores.clone().chain([threshold]), 0.01);
    // Bins are aligned with the threshold, so that each has one colour. Bin 0 ends at it.
    let bin_width = (range.end - range.start) / BIN_COUNT as f64;
    let mut bins: Vec<f64> = scores.map(|score| ((score - threshold) / bin_width).ceil()).collect();
    bins.sort_by(f64::total_cmp);

    let mut marks = Vec::new();
    let mut max_height = 1.0_f64;
    for rows in bins.chunk_by(|left, right| left == right) {
        let (end, height) = (threshold + rows[0] * bin_width, rows.len() as f64);
        let colour = if rows[0] > 0.0 { ACCENT_COLOUR } else { PRIMARY_COLOUR };
        marks.push(Mark::Rectangle([(end - 0.9 * bin_width, 0.0), (end, height)], colour));
        max_height = max_height.max(height);
    }
    let format_tick = |value: &f64| format_number(*value);
    let x_axis = Axis { title: "Anomaly score", range, format_tick: &format_tick };
    let y_axis = Axis { title: "Rows", range: 0.0..1.05 * max_height, format_tick: &format_tick };
    let legend =
        render_legend([(PRIMARY_COLOUR, "normal".into()), (ACCENT_COLOUR, "anomaly".into())]);
    let body = html! { (render_chart(x_axis, y_axis, marks)?) (legend) };
    let caption = "The scores of the training rows. --contamination sets the threshold.";
    Ok(Some(render_figure("Anomaly scores", caption, body)))
}

pub(super) fn render_highest_scores(summary: &FitSummary) -> Option<Markup> {
    let threshold = get_anomaly_threshold(&summary.model)?;
    let mut anomalies = summary.anomaly_scores.clone();
    anomalies.retain(|row| row.score > threshold);
    anomalies.sort_by(|left, right| right.score.total_cmp(&left.score));
    anomalies.first()?;
    let rows = anomalies.iter().map(|row| vec![row.line.to_string(), format_number(row.score)]);
    let table = TextTable::new(["Line", "Anomaly score"], rows.take(MAX_LISTED_ROW_COUNT));
    let caption = "Line numbers in the training file.";
    Some(render_figure("Highest anomaly scores", caption, render_table(&table, |_, _| None)))
}
