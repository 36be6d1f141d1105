//! Scatter plots of a regression's test predictions.

use std::ops::Range;

use maud::Markup;
use plotters::style::Color;
use widemargin::data::sample_evenly;
use widemargin::{Outputs, Predictions};

use super::chart::{
    Axis, MUTED_COLOUR, Mark, PRIMARY_COLOUR, Point, compute_axis_range, render_chart,
};
use super::render_figure;
use crate::summary::numbers::format_number;

/// Limits the file size.
const MAX_POINT_COUNT: usize = 1500;

pub(super) fn render_predicted_vs_actual(
    predictions: &Predictions,
) -> anyhow::Result<Option<Markup>> {
    let Some(points) = sample_points(predictions) else { return Ok(None) };
    let range = compute_range(points.iter().copied().flat_map(<[f64; 2]>::from));
    let diagonal = vec![(range.start, range.start), (range.end, range.end)];
    let axes = [("Actual", range.clone()), ("Predicted", range)];
    let chart = render_scatter_plot(axes, diagonal, &points)?;
    let caption = "Each point is a test row. The diagonal is zero residual.";
    Ok(Some(render_figure("Predicted vs. actual", caption, chart)))
}

pub(super) fn render_residuals(predictions: &Predictions) -> anyhow::Result<Option<Markup>> {
    let Some(mut points) = sample_points(predictions) else { return Ok(None) };
    for point in &mut points {
        let (actual, predicted) = *point;
        *point = (predicted, actual - predicted);
    }
    let x_range = compute_range(points.iter().map(|point| point.0));
    let y_range = compute_range(points.iter().flat_map(|point| [point.1, -point.1]));
    let zero_line = vec![(x_range.start, 0.0), (x_range.end, 0.0)];
    let axes = [("Predicted", x_range), ("Actual − predicted", y_range)];
    let chart = render_scatter_plot(axes, zero_line, &points)?;
    let caption = "A trend is bias. If the spread changes with the prediction, so does the \
                   coverage of predict --interval, which has one width.";
    Ok(Some(render_figure("Residuals", caption, chart)))
}

/// (Actual, predicted) for evenly spaced rows. Returns `None` for classification.
fn sample_points(predictions: &Predictions) -> Option<Vec<Point>> {
    let Outputs::Values { actual, predicted } = predictions.outputs() else { return None };
    let points = actual.iter().copied().zip(predicted.iter().copied());
    Some(sample_evenly(points, MAX_POINT_COUNT).collect())
}

fn compute_range(values: impl Iterator<Item = f64>) -> Range<f64> {
    compute_axis_range(values, f64::MIN_POSITIVE)
}

fn render_scatter_plot(
    axes: [(&str, Range<f64>); 2],
    reference_line: Vec<Point>,
    points: &[Point],
) -> anyhow::Result<Markup> {
    let mut marks = vec![Mark::Line(reference_line, MUTED_COLOUR)];
    marks.extend(points.iter().map(|&point| Mark::Dot(point, 6, PRIMARY_COLOUR.mix(0.35))));
    let format_tick = |value: &f64| format_number(*value);
    let [x_axis, y_axis] =
        axes.map(|(title, range)| Axis { title, range, format_tick: &format_tick });
    render_chart(x_axis, y_axis, marks)
}
