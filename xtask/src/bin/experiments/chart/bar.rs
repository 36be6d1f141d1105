//! Grouped bar charts of percentages, with error bars.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{BLUE, GREY, LABEL_FONT, ORANGE, create_chart_builder, render_svg};
use crate::statistics::Statistics;

const COLOURS: [RGBColor; 3] = [GREY, ORANGE, BLUE];
/// In units of the distance between groups.
const BAR_SPACING: f64 = 0.27;
const BAR_HALF_WIDTH: f64 = 0.46 * BAR_SPACING;
/// Leaves room for a label above a bar of 100%.
const Y_AXIS_LIMIT: f64 = 108.0;

pub(crate) struct BarSeries {
    pub(crate) name: &'static str,
    /// One for each group.
    pub(crate) percentages: Vec<Statistics>,
}

pub(crate) fn draw_bar_chart(
    title: &str,
    group_names: &[&str],
    all_series: &[BarSeries; 3],
) -> Result<String> {
    let legend = Vec::from_iter(all_series.iter().map(|series| series.name).zip(COLOURS));
    render_svg((760, 400), &legend, |plot_area| {
        let x_range = -0.5..group_names.len() as f64 - 0.5;
        let mut chart = create_chart_builder(plot_area, title)
            .build_cartesian_2d(x_range, 0.0..Y_AXIS_LIMIT)?;
        let format_group = |x: &f64| group_names[x.round() as usize].into();
        let mut axes = chart.configure_mesh();
        axes.x_labels(group_names.len() + 1).x_label_formatter(&format_group);
        axes.y_labels(6).y_label_formatter(&f64::to_string);
        axes.disable_x_mesh().max_light_lines(0).label_style(LABEL_FONT).draw()?;

        let area = chart.plotting_area();
        let label_style = TextStyle::from(LABEL_FONT).pos(Pos::new(HPos::Center, VPos::Bottom));
        for (series_index, series) in all_series.iter().enumerate() {
            let offset = (series_index as f64 - 1.0) * BAR_SPACING;
            for (group_index, statistics) in series.percentages.iter().enumerate() {
                let Statistics { mean, standard_deviation } = *statistics;
                let x = group_index as f64 + offset;
                let corners = [(x - BAR_HALF_WIDTH, 0.0), (x + BAR_HALF_WIDTH, mean)];
                area.draw(&Rectangle::new(corners, COLOURS[series_index].filled()))?;
                let top = mean + standard_deviation;
                area.draw(&PathElement::new([(x, mean - standard_deviation), (x, top)], BLACK))?;
                area.draw(&Text::new(format!("{mean:.1}"), (x, top + 1.0), label_style.clone()))?;
            }
        }
        Ok(())
    })
}
