//! The HTML report of a fit: one self-contained page without scripts. `maud` escapes all text.

mod anomalies;
mod bars;
mod chart;
mod curves;
mod notes;
mod residuals;
mod search;
mod tables;
mod tiles;

use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};
use widemargin::data::escape::escape_controls;

use crate::summary::{FitSummary, TestResult};

const STYLESHEET: &str = include_str!("style.css");
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub(crate) fn render_report(summary: &FitSummary, elapsed_seconds: f64) -> anyhow::Result<String> {
    let file_name = Path::new(&summary.source).file_name().and_then(|name| name.to_str());
    let title = escape_controls(file_name.unwrap_or(&summary.source));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                title { (title) " · widemargin" }
                style { (PreEscaped(STYLESHEET)) }
            }
            body { main {
                header { p { "widemargin " (env!("CARGO_PKG_VERSION")) } h1 { (title) } }
                (tiles::render_tiles(summary, elapsed_seconds))
                @for warning in &summary.warnings {
                    p.warning { "Warning: " (escape_controls(warning)) }
                }
                dl { @for (label, value) in summary.to_fields() {
                    dt { (label) } dd { (escape_controls(&value)) }
                } }
                section { @for figure in render_figures(summary)? { (figure) } }
                (notes::render_notes(&summary.notes))
            } }
        }
    };
    Ok(page.into_string() + "\n")
}

/// The figures in page order. Each renderer returns `None` if it has nothing to show.
fn render_figures(summary: &FitSummary) -> anyhow::Result<Vec<Markup>> {
    let model = &summary.model;
    let mut figures = summary.test.as_ref().map_or(Ok(Vec::new()), render_test_figures)?;
    figures.extend([
        anomalies::render_score_histogram(summary)?,
        anomalies::render_highest_scores(summary),
        bars::render_importances(summary),
        bars::render_column_weights(model),
        search::render_search_path(model.training())?,
        search::render_score_history(model.training())?,
        bars::render_kept_rows(model),
    ]);
    Ok(figures.into_iter().flatten().collect())
}

fn render_test_figures(test: &TestResult) -> anyhow::Result<Vec<Option<Markup>>> {
    let predictions = &test.predictions;
    let confusion = test.scores.get_confusion();
    let class_curves = predictions.compute_curves()?;
    Ok(vec![
        confusion.and_then(tables::render_confusion_matrix),
        confusion.map(tables::render_class_metrics),
        curves::render_roc_curves(&class_curves)?,
        curves::render_precision_recall_curves(&class_curves)?,
        tables::render_thresholds(predictions)?,
        curves::render_calibration_curve(&predictions.compute_calibration_curve())?,
        residuals::render_predicted_vs_actual(predictions)?,
        residuals::render_residuals(predictions)?,
    ])
}

fn render_figure(title: &str, caption: &str, body: Markup) -> Markup {
    html! { figure { h3 { (title) } (body) figcaption { (escape_controls(caption)) } } }
}
