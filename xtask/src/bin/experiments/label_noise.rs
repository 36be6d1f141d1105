//! Tests the paper's claim that pruning removes label noise.

use anyhow::Result;

use crate::method::{Method, Pruning, Tuning};
use crate::report::Report;
use crate::runner::{ExperimentRunner, UNPRUNED};
use crate::series::Run;
use crate::table::Table;

const FLIPPED_FRACTION: f64 = 0.1;
/// Every mislabelled row becomes a support vector, which makes a search on more rows slow.
const MAX_ROW_COUNT: usize = 2000;
const PRUNED: Method = Method::PruneThenTune(Pruning::Density, Tuning::ReuseUnpruned);

pub(crate) fn run_experiment(runner: &ExperimentRunner) -> Result<Report> {
    let mut unpruned = Vec::new();
    let mut pruned = Vec::new();
    for data_set in &runner.data_sets {
        let sample = data_set.subsample_rows(MAX_ROW_COUNT)?;
        unpruned.push(runner.run_series(&sample, UNPRUNED, FLIPPED_FRACTION)?);
        pruned.push(runner.run_series(&sample, PRUNED, FLIPPED_FRACTION)?);
    }

    let caption = format!(
        "**With {:.0}% of the training labels flipped**, over {} splits. \
         A sample is a stratified {MAX_ROW_COUNT} rows.",
        100.0 * FLIPPED_FRACTION,
        unpruned[0].runs.len()
    );
    let names = unpruned.iter().map(|series| series.data_set_name.as_str());
    let mut table = Table::new(caption, "Quantity, %", names);
    let mut add_removal_row = |name, percent: fn(&Run) -> f64| {
        let cells = pruned.iter().map(|series| format!("{:.1}", series.summarize_runs(percent)));
        table.add_row(name, cells);
    };
    add_removal_row("Flipped rows removed", Run::removed_flipped_percent);
    add_removal_row("Other rows removed", Run::removed_unflipped_percent);
    for (name, all_series) in
        [("Test accuracy, all rows", &unpruned), ("Test accuracy, pruned", &pruned)]
    {
        let cells = all_series.iter().map(|series| format!("{:.2}", series.accuracy_percent()));
        table.add_row(name, cells);
    }
    let gains =
        pruned.iter().zip(&unpruned).map(|(series, baseline)| series.compute_gain(baseline));
    table.add_row("Gain from pruning", gains.map(|gain| format!("{gain:+.2}")));
    Report::new("noise", [table], &[unpruned, pruned].concat())
}
