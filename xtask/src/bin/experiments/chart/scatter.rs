//! Scatter plots, with optional line segments.

use anyhow::Result;
use plotters::prelude::*;

use super::{Area, LABEL_FONT, create_chart_builder, render_svg};
use crate::data_set::LabelledRows;

const PANEL_SIZE: u32 = 480;
const DASHED_COLOUR: RGBColor = RGBColor(204, 51, 17);

pub(crate) struct PointSeries {
    name: &'static str,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
}

impl PointSeries {
    /// Takes the first two features of each row whose index satisfies `is_selected`.
    pub(crate) fn new(
        name: &'static str,
        colour: RGBColor,
        data: &LabelledRows,
        is_selected: impl Fn(usize) -> bool,
    ) -> Self {
        let indices = (0..data.len()).filter(|&index| is_selected(index));
        let rows = indices.map(|index| data.rows.row(index));
        Self { name, colour, points: rows.map(|row| (row.get(0), row.get(1))).collect() }
    }
}

pub(crate) struct Segment {
    pub(crate) name: &'static str,
    pub(crate) endpoints: [(f64, f64); 2],
    pub(crate) is_dashed: bool,
}

impl Segment {
    fn colour(&self) -> RGBColor {
        if self.is_dashed { DASHED_COLOUR } else { BLACK }
    }
}

pub(crate) struct Panel {
    pub(crate) title: String,
    pub(crate) point_series: Vec<PointSeries>,
    pub(crate) segments: Vec<Segment>,
}

/// Draws `panels` side by side, each over [0, `axis_limit`]², with the first one's legend.
pub(crate) fn draw_scatter_plots(axis_limit: f64, panels: &[Panel]) -> Result<String> {
    let point_entries = panels[0].point_series.iter().map(|series| (series.name, series.colour));
    let segment_entries = panels[0].segments.iter().map(|segment| (segment.name, segment.colour()));
    let legend = Vec::from_iter(point_entries.chain(segment_entries));
    let size = (PANEL_SIZE * panels.len() as u32, PANEL_SIZE);
    render_svg(size, &legend, |plot_area| {
        let areas = plot_area.split_evenly((1, panels.len()));
        areas.iter().zip(panels).try_for_each(|(area, panel)| draw_panel(area, panel, axis_limit))
    })
}

fn draw_panel(area: &Area, panel: &Panel, axis_limit: f64) -> Result<()> {
    let mut chart = create_chart_builder(area, &panel.title)
        .build_cartesian_2d(0.0..axis_limit, 0.0..axis_limit)?;
    // Rounding to f32 prints 0.6 rather than 0.6000000000000001.
    let format_tick = |value: &f64| (*value as f32).to_string();
    let mut axes = chart.configure_mesh();
    axes.x_label_formatter(&format_tick).y_label_formatter(&format_tick);
    axes.disable_mesh().x_labels(7).y_labels(7).label_style(LABEL_FONT).draw()?;

    for PointSeries { colour, points, .. } in &panel.point_series {
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 2, colour.filled())))?;
    }
    for segment in &panel.segments {
        let style = segment.colour().stroke_width(2);
        if segment.is_dashed {
            chart.draw_series(DashedLineSeries::new(segment.endpoints, 7, 7, style))?;
        } else {
            chart.draw_series(LineSeries::new(segment.endpoints, style))?;
        }
    }
    Ok(())
}
