//! Horizontal bar charts, in HTML.

use std::cmp::Reverse;

use maud::{Markup, html};
use widemargin::Model;
use widemargin::data::escape::escape_controls;

use super::render_figure;
use crate::summary::numbers::{format_count, format_fixed_percent, format_score_difference};
use crate::summary::{FitSummary, truncate_text};

const MAX_BAR_COUNT: usize = 15;

/// All positions are fractions of the available width.
#[derive(Default)]
struct Bar<'a> {
    label: &'a str,
    value: String,
    length: f64,
    /// The length of a lighter bar behind this one.
    background_length: f64,
    /// The half-width of the error bar.
    deviation: f64,
}

pub(super) fn render_importances(summary: &FitSummary) -> Option<Markup> {
    let importances = summary.importances.as_ref()?;
    let importances = &importances[..importances.len().min(MAX_BAR_COUNT)];
    importances.first().filter(|most_important| most_important.loss > 0.0)?;
    let metric = summary.model.training().metric;
    let scale = importances.iter().map(|entry| entry.loss + entry.deviation).fold(0.0, f64::max);
    let bars = importances.iter().map(|entry| {
        let [loss, deviation] =
            [entry.loss, entry.deviation].map(|value| format_score_difference(metric, value));
        Bar {
            label: &entry.column,
            value: format!("{loss} ± {deviation}"),
            length: entry.loss / scale,
            deviation: entry.deviation / scale,
            ..Bar::default()
        }
    });
    let caption = format!(
        "How much the {metric} on the test rows worsens when a column is permuted, \
         ± one standard deviation over the permutations."
    );
    Some(render_figure("Permutation importance", &caption, render_bars(bars)))
}

pub(super) fn render_column_weights(model: &Model) -> Option<Markup> {
    let weights = model.column_weights();
    let max_weight = weights.first().filter(|heaviest| heaviest.1 > 0.0)?.1;
    let bars = weights.iter().take(MAX_BAR_COUNT).map(|(column, weight)| Bar {
        label: column,
        value: format_fixed_percent(*weight, 1),
        length: weight / max_weight,
        ..Bar::default()
    });
    let caption = "Each column's share of the distances in the learned metric.";
    Some(render_figure("Learned column weights", caption, render_bars(bars)))
}

pub(super) fn render_kept_rows(model: &Model) -> Option<Markup> {
    let training = Some(model.training()).filter(|training| training.pruned_row_count > 0)?;
    let mut classes: Vec<_> =
        model.classes()?.labels().iter().zip(&training.class_row_counts).collect();
    let mut title = "Rows kept per class".to_owned();
    if classes.len() > MAX_BAR_COUNT {
        title = format!("Rows kept in the {MAX_BAR_COUNT} largest classes");
        classes.sort_by_key(|&(_, &(total, _))| Reverse(total));
        classes.truncate(MAX_BAR_COUNT);
    }
    let max_total = classes.iter().map(|&(_, &(total, _))| total).max()?.max(1) as f64;
    let bars = classes.iter().map(|&(label, &(total, kept))| Bar {
        label,
        value: format!("{} of {}", format_count(kept), format_count(total)),
        length: kept as f64 / max_total,
        background_length: total as f64 / max_total,
        ..Bar::default()
    });
    let caption = "The light part of each bar was pruned before training.";
    Some(render_figure(&title, caption, render_bars(bars)))
}

fn render_bars<'a>(bars: impl Iterator<Item = Bar<'a>>) -> Markup {
    let format_span = |start: f64, end: f64| {
        let [start, end] = [start, end].map(|fraction| 100.0 * fraction.max(0.0));
        format!("left:{start:.1}%;width:{:.1}%", end - start)
    };
    html! { div.bars { @for Bar { label, value, length, background_length, deviation } in bars {
        span title=(escape_controls(&truncate_text(label, 200))) {
            (escape_controls(&truncate_text(label, 40)))
        }
        span.track {
            i.background style=(format_span(0.0, background_length)) {}
            i style=(format_span(0.0, length)) {}
            i.deviation style=(format_span(length - deviation, length + deviation)) {}
        }
        span.value { (value) }
    } } }
}
