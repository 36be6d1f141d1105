//! Tests the paper's claim that its ranges of `min_pts` and `low_pts` prune best.

use anyhow::Result;

use crate::method::{Method, Pruning, Tuning};
use crate::report::Report;
use crate::runner::{ExperimentRunner, UNPRUNED};
use crate::series::{Run, Series};
use crate::table::Table;

/// Fractions of the mean class size.
const MIN_PTS_FRACTIONS: [f64; 6] = [0.01, 0.025, 0.05, DEFAULT_MIN_PTS_FRACTION, 0.08, 0.15];
const DEFAULT_MIN_PTS_FRACTION: f64 = 0.065;
/// Fractions of `min_pts`.
const LOW_PTS_FRACTIONS: [f64; 5] = [0.25, 0.5, 0.7, 0.8, 1.0];
const DEFAULT_LOW_PTS_FRACTION: f64 = 0.75;

/// Varies each parameter with the other at its default.
pub(crate) fn run_experiment(runner: &ExperimentRunner) -> Result<Report> {
    let caption = format!(
        "**Rows removed, and points of test accuracy gained** over all rows at the same C and γ. \
         Means of {}.",
        runner.describe_splits()
    );
    let mut table = Table::new(caption, "min_pts, low_pts", runner.data_set_names());
    let unpruned = runner.run_all_sets(UNPRUNED)?;
    let mut results = unpruned.clone();

    let min_pts_sweep = MIN_PTS_FRACTIONS.map(|min_pts| (min_pts, DEFAULT_LOW_PTS_FRACTION));
    let low_pts_sweep = LOW_PTS_FRACTIONS.map(|low_pts| (DEFAULT_MIN_PTS_FRACTION, low_pts));
    for (min_pts, low_pts) in min_pts_sweep.into_iter().chain(low_pts_sweep) {
        let pruning = Pruning::CustomDensity { min_pts, low_pts };
        let pruned = runner.run_all_sets(Method::PruneThenTune(pruning, Tuning::ReuseUnpruned))?;
        let name = format!("{:.1}%, {low_pts:.2}", 100.0 * min_pts);
        table.add_row(name, pruned.iter().zip(&unpruned).map(format_cell));
        results.extend(pruned);
    }
    Report::new("sweep", [table], &results)
}

fn format_cell((pruned, unpruned): (&Series, &Series)) -> String {
    let removed_percent = pruned.summarize_runs(Run::removed_percent).mean;
    let gain = pruned.compute_gain(unpruned).mean;
    format!("{removed_percent:.0}%, {gain:+.2}")
}
