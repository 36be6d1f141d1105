//! ROC, precision-recall and calibration curves.

use maud::{Markup, html};
use widemargin::{CalibrationBin, ClassCurves};

use super::chart::{
    Axis, MUTED_COLOUR, Mark, PALETTE, PRIMARY_COLOUR, Point, render_chart, render_legend,
};
use super::render_figure;
use crate::summary::truncate_text;

/// Consecutive points of a curve that are closer than this are indistinguishable.
const MIN_POINT_DISTANCE: f64 = 0.002;
const DIAGONAL: [Point; 2] = [(0.0, 0.0), (1.0, 1.0)];

/// One class's curve, and the area under it.
struct Curve<'a> {
    class: &'a str,
    points: &'a [Point],
    area: f64,
}

/// The text of a figure of [`Curve`]s.
struct CurveLabels {
    name: &'static str,
    area_name: &'static str,
    axis_titles: [&'static str; 2],
    caption: &'static str,
}

pub(super) fn render_roc_curves(classes: &[ClassCurves]) -> anyhow::Result<Option<Markup>> {
    let curves = classes.iter().map(|ClassCurves { class, roc, auc, .. }| Curve {
        class,
        points: roc,
        area: *auc,
    });
    let labels = CurveLabels {
        name: "ROC curve",
        area_name: "AUC",
        axis_titles: ["False positive rate", "True positive rate"],
        caption: "One-vs-rest on the test rows. The diagonal is a random classifier.",
    };
    render_curves(curves.collect(), &labels, DIAGONAL.into())
}

pub(super) fn render_precision_recall_curves(
    classes: &[ClassCurves],
) -> anyhow::Result<Option<Markup>> {
    let curves = classes.iter().map(|curves| Curve {
        class: &curves.class,
        points: &curves.precision_recall,
        area: curves.average_precision,
    });
    let labels = CurveLabels {
        name: "Precision-recall curve",
        area_name: "AP",
        axis_titles: ["Recall", "Precision"],
        caption: "One-vs-rest on the test rows. AP is the average precision.",
    };
    render_curves(curves.collect(), &labels, Vec::new())
}

pub(super) fn render_calibration_curve(bins: &[CalibrationBin]) -> anyhow::Result<Option<Markup>> {
    if bins.is_empty() {
        return Ok(None);
    }
    let max_weight = bins.iter().map(|bin| bin.weight).fold(0.0, f64::max);
    let path: Vec<Point> = bins.iter().map(|bin| (bin.predicted, bin.observed)).collect();
    let mut marks = vec![Mark::Line(DIAGONAL.into(), MUTED_COLOUR)];
    for (&point, bin) in path.iter().zip(bins) {
        let radius = 6.0 + 14.0 * (bin.weight / max_weight).sqrt();
        marks.push(Mark::Dot(point, radius as u32, PRIMARY_COLOUR.into()));
    }
    marks.push(Mark::Line(path, PRIMARY_COLOUR));
    let chart = render_unit_chart(["Predicted probability", "Observed frequency"], marks)?;
    let caption = "The diagonal is perfect calibration. A larger marker is a bin with more rows.";
    Ok(Some(render_figure("Calibration curve", caption, chart)))
}

fn render_curves(
    mut curves: Vec<Curve>,
    labels: &CurveLabels,
    reference_line: Vec<Point>,
) -> anyhow::Result<Option<Markup>> {
    let CurveLabels { name, area_name, axis_titles, caption } = *labels;
    if curves.is_empty() {
        return Ok(None);
    }
    let mut title = name.to_owned();
    if curves.len() > PALETTE.len() {
        title = format!("{name}s of the {} classes with the lowest {area_name}", PALETTE.len());
        curves.sort_by(|left, right| left.area.total_cmp(&right.area));
    }
    let mut lines = vec![Mark::Line(reference_line, MUTED_COLOUR)];
    let mut legend = Vec::new();
    for (Curve { class, points, area }, colour) in curves.into_iter().zip(PALETTE) {
        lines.push(Mark::Line(downsample_curve(points), colour));
        legend.push((colour, format!("{}: {area_name} {area:.4}", truncate_text(class, 24))));
    }
    let chart = render_unit_chart(axis_titles, lines)?;
    Ok(Some(render_figure(&title, caption, html! { (chart) (render_legend(legend)) })))
}

/// A chart of the unit square, with percentage ticks.
fn render_unit_chart(axis_titles: [&str; 2], marks: Vec<Mark>) -> anyhow::Result<Markup> {
    let format_tick = |fraction: &f64| format!("{:.0}%", 100.0 * fraction.abs());
    let [x_axis, y_axis] =
        axis_titles.map(|title| Axis { title, range: -0.02..1.02, format_tick: &format_tick });
    render_chart(x_axis, y_axis, marks)
}

fn downsample_curve(points: &[Point]) -> Vec<Point> {
    let mut kept = points.to_vec();
    kept.dedup_by(|next, last| (next.0 - last.0).hypot(next.1 - last.1) < MIN_POINT_DISTANCE);
    kept.extend(points.last());
    kept
}
