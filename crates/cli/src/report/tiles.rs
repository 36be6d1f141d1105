//! The headline numbers.

use maud::{Markup, html};

use crate::summary::FitSummary;
use crate::summary::model::get_anomaly_threshold;
use crate::summary::numbers::{
    format_number, format_percent, format_quantity, format_score, format_seconds,
};

pub(super) fn render_tiles(summary: &FitSummary, elapsed_seconds: f64) -> Markup {
    let training = summary.model.training();
    let metric = training.metric;
    let mut tiles = Vec::new();
    let mut add_score = |label, score, caption: &str| {
        tiles.push(render_tile(label, &format_score(metric, score), &format!("{metric}{caption}")));
    };
    if let Some(test) = &summary.test {
        let evaluation = &test.scores.evaluation;
        let interval = test.scores.describe_interval().map_or_default(|text| format!(", {text}"));
        add_score(test.get_label(), evaluation.score(), &interval);
        if let Some(score) = summary.linear_score {
            add_score("Linear model", score, " of a linear SVM");
        }
        let method = test.scores.describe_baseline_method();
        add_score("Baseline", evaluation.baseline, &format!(" by {method}"));
    } else if let Some(cv_score) = training.cv_score {
        add_score("Cross-validation", cv_score, ", optimistically biased by the search");
    }
    if let Some(threshold) = get_anomaly_threshold(&summary.model) {
        let row_count = summary.anomaly_scores.len();
        let anomaly_count =
            summary.anomaly_scores.iter().filter(|row| row.score > threshold).count();
        let fraction = format_percent(anomaly_count as f64 / row_count.max(1) as f64);
        let caption = format!("{anomaly_count} of {}", format_quantity(row_count, "training row"));
        tiles.push(render_tile("Anomalies", &fraction, &caption));
        tiles.push(render_tile("Threshold", &format_number(threshold), "of the anomaly score"));
    }
    let elapsed = format_seconds(elapsed_seconds);
    tiles.push(render_tile("Time", &elapsed, "wall-clock, including parsing"));
    html! { div.tiles { @for tile in tiles { (tile) } } }
}

fn render_tile(label: &str, value: &str, caption: &str) -> Markup {
    html! { div { span { (label) } strong { (value) } small { (caption) } } }
}
