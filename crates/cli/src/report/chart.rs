//! Line and scatter plots as SVG. The SVG is not escaped, so it must contain no user text.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;
use widemargin::data::escape::escape_controls;

/// Distinguishable under the common colour vision deficiencies.
pub(super) const PALETTE: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(40, 40, 40),
];
pub(super) const PRIMARY_COLOUR: RGBColor = PALETTE[0];
pub(super) const ACCENT_COLOUR: RGBColor = PALETTE[1];
pub(super) const MUTED_COLOUR: RGBColor = RGBColor(176, 184, 194);
const GRID_COLOUR: RGBColor = RGBColor(233, 236, 240);
const TEXT_COLOUR: RGBColor = RGBColor(86, 96, 110);

/// About twice the displayed size, since `plotters` rounds coordinates to integers.
const CANVAS_SIZE: (u32, u32) = (1000, 700);

pub(super) type Point = (f64, f64);

pub(super) enum Mark {
    Line(Vec<Point>, RGBColor),
    /// A filled circle: centre, radius and colour.
    Dot(Point, u32, RGBAColor),
    /// An unfilled circle: centre, radius and colour.
    Ring(Point, u32, RGBColor),
    /// A filled rectangle: opposite corners and colour.
    Rectangle([Point; 2], RGBColor),
}

pub(super) struct Axis<'a> {
    pub(super) title: &'a str,
    pub(super) range: Range<f64>,
    pub(super) format_tick: &'a dyn Fn(&f64) -> String,
}

/// The range of `values` with 5% padding at each end, and at least `min_width` wide.
pub(super) fn compute_axis_range(values: impl Iterator<Item = f64>, min_width: f64) -> Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let width = high - low;
    let padding = (0.05 * width).max((min_width - width) / 2.0).max(1e-9 * high.abs());
    low - padding..high + padding
}

pub(super) fn render_chart(x_axis: Axis, y_axis: Axis, marks: Vec<Mark>) -> anyhow::Result<Markup> {
    let description = format!("{} against {}", y_axis.title, x_axis.title);
    // `plotters` cannot compute ticks for a range whose width overflows.
    let is_drawable = |axis: &Axis| (axis.range.end - axis.range.start).is_normal();
    let mut svg = String::new();
    if is_drawable(&x_axis) && is_drawable(&y_axis) {
        draw_svg(&mut svg, x_axis, y_axis, marks)?;
    }
    Ok(html! { div.chart role="img" aria-label=(description) { (PreEscaped(svg)) } })
}

fn draw_svg(svg: &mut String, x_axis: Axis, y_axis: Axis, marks: Vec<Mark>) -> anyhow::Result<()> {
    let canvas = SVGBackend::with_string(svg, CANVAS_SIZE).into_drawing_area();
    let mut chart = ChartBuilder::on(&canvas)
        .margin_top(20)
        .margin_left(10)
        .margin_bottom(10)
        .margin_right(44)
        .x_label_area_size(90)
        .y_label_area_size(150)
        .build_cartesian_2d(x_axis.range, y_axis.range)?;
    chart
        .configure_mesh()
        .x_labels(8)
        .y_labels(8)
        .max_light_lines(0)
        .bold_line_style(GRID_COLOUR.stroke_width(2))
        .axis_style(MUTED_COLOUR.stroke_width(2))
        .label_style(("sans-serif", 32, &TEXT_COLOUR))
        .x_desc(x_axis.title)
        .y_desc(y_axis.title)
        .x_label_formatter(x_axis.format_tick)
        .y_label_formatter(y_axis.format_tick)
        .draw()?;
    let plot = chart.plotting_area();
    for mark in marks {
        match mark {
            Mark::Line(path, colour) => plot.draw(&PathElement::new(path, colour.stroke_width(4))),
            Mark::Dot(centre, radius, colour) => {
                plot.draw(&Circle::new(centre, radius, colour.filled()))
            }
            Mark::Ring(centre, radius, colour) => {
                plot.draw(&Circle::new(centre, radius, colour.stroke_width(4)))
            }
            Mark::Rectangle(corners, colour) => {
                plot.draw(&Rectangle::new(corners, colour.filled()))
            }
        }?;
    }
    Ok(canvas.present()?)
}

pub(super) fn render_legend(entries: impl IntoIterator<Item = (RGBColor, String)>) -> Markup {
    html! { p.legend { @for (RGBColor(red, green, blue), label) in entries {
        span {
            i style={ "background:rgb(" (red) "," (green) "," (blue) ")" } {}
            (escape_controls(&label))
        }
    } } }
}
