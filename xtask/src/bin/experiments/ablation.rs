//! What pruning and the swarm each contribute, which the paper does not separate, and whether
//! boundary mode reduces the time.

use anyhow::Result;

use crate::method::{Method, Pruning, TRIAL_BUDGET, Tuning};
use crate::report::Report;
use crate::runner::ExperimentRunner;
use crate::series::Series;
use crate::table::Table;

/// A method's name and steps.
type Variant = (&'static str, Pruning, Tuning);

const CONTRIBUTIONS: [Variant; 7] = [
    ("LIBSVM's defaults", Pruning::None, Tuning::LibsvmDefaults),
    ("Pruning only", Pruning::Density, Tuning::LibsvmDefaults),
    ("Swarm only", Pruning::None, Tuning::Swarm),
    ("Pruning and swarm", Pruning::Density, Tuning::Swarm),
    ("Subsample and swarm", Pruning::Random, Tuning::Swarm),
    ("Grid only", Pruning::None, Tuning::Grid),
    ("Random search only", Pruning::None, Tuning::Random),
];

/// The two steps that boundary mode could shorten, each after its baseline.
const PRUNING_USES: [Variant; 6] = [
    ("Final fit: all rows", Pruning::None, Tuning::ReuseUnpruned),
    ("Final fit: boundary", Pruning::Boundary { is_weighted: false }, Tuning::ReuseUnpruned),
    (
        "Final fit: weighted boundary",
        Pruning::Boundary { is_weighted: true },
        Tuning::ReuseUnpruned,
    ),
    ("Search: all rows", Pruning::None, Tuning::Swarm),
    ("Search: boundary", Pruning::Boundary { is_weighted: false }, Tuning::Swarm),
    ("Search: weighted boundary", Pruning::Boundary { is_weighted: true }, Tuning::Swarm),
];

pub(crate) fn run_experiment(runner: &ExperimentRunner) -> Result<Report> {
    compare_variants(runner, "ablation", &CONTRIBUTIONS)
}

pub(crate) fn compare_pruning_uses(runner: &ExperimentRunner) -> Result<Report> {
    compare_variants(runner, "boundary", &PRUNING_USES)
}

fn compare_variants(
    runner: &ExperimentRunner,
    report_name: &'static str,
    variants: &[Variant],
) -> Result<Report> {
    let mut results = Vec::new();
    for &(_, pruning, tuning) in variants {
        results.push(runner.run_all_sets(Method::PruneThenTune(pruning, tuning))?);
    }
    let build_table = |caption: &str, format_cell: fn(&Series) -> String| {
        let mut table = Table::new(caption, "Method", runner.data_set_names());
        for ((name, ..), all_series) in variants.iter().zip(&results) {
            table.add_row(name, all_series.iter().map(format_cell));
        }
        table
    };

    let accuracy_caption = format!(
        "**Test accuracy**, %, over {}. Each search has a budget of {TRIAL_BUDGET} trials.",
        runner.describe_splits()
    );
    let time_caption = "**Milliseconds** to scale, prune, search, train and predict.";
    let tables = [
        build_table(&accuracy_caption, |series| format!("{:.2}", series.accuracy_percent())),
        build_table("**Support vectors.**", |series| {
            format!("{:.0}", series.summarize_runs(|run| run.support_vector_count as f64))
        }),
        build_table(time_caption, |series| {
            format!("{:.1}", series.summarize_runs(|run| 1e3 * run.seconds).mean)
        }),
    ];
    Report::new(report_name, tables, &results.concat())
}
