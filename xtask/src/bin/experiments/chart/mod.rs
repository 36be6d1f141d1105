//! SVG charts, and the style and legend that they share.

pub(crate) mod bar;
pub(crate) mod scatter;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

// These remain distinct under the common forms of colour blindness.
pub(crate) const BLUE: RGBColor = RGBColor(0, 114, 178);
pub(crate) const ORANGE: RGBColor = RGBColor(230, 159, 0);
pub(crate) const GREY: RGBColor = RGBColor(190, 190, 190);

const TITLE_FONT: (&str, i32) = ("sans-serif", 21);
const LABEL_FONT: (&str, i32) = ("sans-serif", 16);
const LEGEND_HEIGHT: u32 = 34;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Renders a plot of `width` × `height` pixels above its legend.
fn render_svg(
    (width, height): (u32, u32),
    legend: &[(&str, RGBColor)],
    draw_plot: impl FnOnce(&Area) -> Result<()>,
) -> Result<String> {
    let mut svg = String::new();
    {
        let size = (width, height + LEGEND_HEIGHT);
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        let (plot_area, legend_area) = root.split_vertically(height);
        draw_plot(&plot_area)?;
        draw_legend(&legend_area, legend)?;
        root.present()?;
    }
    Ok(svg)
}

fn draw_legend(area: &Area, entries: &[(&str, RGBColor)]) -> Result<()> {
    let style = TextStyle::from(LABEL_FONT).pos(Pos::new(HPos::Left, VPos::Center));
    let mut left = 55;
    for (name, colour) in entries {
        area.draw(&Rectangle::new([(left, 6), (left + 12, 18)], colour.filled()))?;
        area.draw_text(name, &style, (left + 18, 12))?;
        left += 45 + 7 * name.chars().count() as i32;
    }
    Ok(())
}

fn create_chart_builder<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    builder.caption(title, TITLE_FONT).margin(14).x_label_area_size(25).y_label_area_size(40);
    builder
}
