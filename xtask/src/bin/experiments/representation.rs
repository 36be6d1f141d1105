//! What the scaling, the kernel and the learned metric each contribute to the default model.

use anyhow::Result;

use crate::method::{Method, Representation};
use crate::report::Report;
use crate::runner::ExperimentRunner;
use crate::table::Table;

const METHODS: [(&str, Method); 7] = [
    ("Fast: min-max, RBF", Method::Restricted(Representation::Fast)),
    ("Robust scaling, RBF", Method::Restricted(Representation::RobustRbf)),
    ("Min-max, Laplacian", Method::Restricted(Representation::MinMaxLaplacian)),
    ("Robust scaling, Laplacian", Method::Restricted(Representation::RobustLaplacian)),
    ("The same, with a metric", Method::Restricted(Representation::LaplacianWithMetric)),
    ("Standard: the search chooses", Method::Default),
    ("Thorough: an ensemble", Method::Restricted(Representation::Thorough)),
];

pub(crate) fn run_experiment(runner: &ExperimentRunner) -> Result<Report> {
    let caption = format!(
        "**Test accuracy**, %, over {}; the default has all of them.",
        runner.describe_splits()
    );
    let mut table = Table::new(&caption, "Method", runner.data_set_names());
    let mut results = Vec::new();
    for (name, method) in METHODS {
        let all_series = runner.run_all_sets(method)?;
        table.add_row(
            name,
            all_series.iter().map(|series| format!("{:.2}", series.accuracy_percent())),
        );
        results.extend(all_series);
    }
    Report::new("representation", [table], &results)
}
