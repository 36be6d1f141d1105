//! The rows that each mode of pruning removes from two overlapping Gaussians.

use std::f64::consts::TAU;

use anyhow::Result;
use rand::RngExt;
use widemargin::data::{Scaler, seeded_rng};
use widemargin::prune::{Mode, Pruner};
use widemargin::{Rows, Scaling};

use crate::chart::scatter::{Panel, PointSeries, draw_scatter_plots};
use crate::chart::{BLUE, GREY, ORANGE};
use crate::data_set::LabelledRows;
use crate::report::Report;
use crate::table::Table;

const POINT_COUNT: u32 = 1200;
/// The distance between the means along each axis, in standard deviations.
const MEAN_OFFSET: f64 = 3.0;

pub(crate) fn run_experiment() -> Result<Report> {
    let data = generate_gaussians()?;
    let caption = format!("**Two Gaussians** of {} points each.", POINT_COUNT / 2);
    let mut table = Table::new(caption, "Mode", ["Kept", "Removed", "Removed, %"]);
    let mut panels = Vec::new();
    let mut selections = Vec::new();
    for (name, mode) in [("Density pruning", Mode::Density), ("Boundary mode", Mode::Boundary)] {
        let selection = Pruner::new().mode(mode).select(&data.rows, &data.labels)?;
        let cells = [
            selection.kept.len().to_string(),
            selection.removed_row_count().to_string(),
            format!("{:.1}", 100.0 * selection.rate()),
        ];
        table.add_row(name, cells);
        panels.push(build_panel(name, &data, &selection.kept));
        selections.push(selection);
    }
    let chart = draw_scatter_plots(1.0, &panels)?;
    let report = Report::new("picture", [table], &selections)?;
    Ok(report.with_chart("The points that density pruning and boundary mode keep", chart))
}

fn generate_gaussians() -> Result<LabelledRows> {
    let mut rng = seeded_rng(0);
    let labels = Vec::from_iter((0..POINT_COUNT).map(|row| row % 2));
    // The Box-Muller transform.
    let sample_point = |&class: &u32| {
        let radius = (-2.0 * (1.0 - rng.random::<f64>()).ln()).sqrt();
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        [cos, sin].map(|direction| radius * direction + MEAN_OFFSET * f64::from(class))
    };
    let unscaled = Rows::dense(Vec::from_iter(labels.iter().flat_map(sample_point)), 2)?;
    let rows = Scaler::fit(Scaling::MinMax, &unscaled, None)?.transform(&unscaled)?;
    Ok(LabelledRows::new(rows, labels))
}

/// `kept_rows` is ascending.
fn build_panel(title: &str, data: &LabelledRows, kept_rows: &[usize]) -> Panel {
    let is_kept = |row| kept_rows.binary_search(&row).is_ok();
    let select_kept = |name, colour, class| {
        PointSeries::new(name, colour, data, |row| is_kept(row) && data.labels[row] == class)
    };
    let point_series = vec![
        PointSeries::new("Removed", GREY, data, |row| !is_kept(row)),
        select_kept("Kept, class A", BLUE, 0),
        select_kept("Kept, class B", ORANGE, 1),
    ];
    Panel { title: title.into(), point_series, segments: Vec::new() }
}
