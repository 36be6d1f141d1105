//! The paper's three tables and its chart, for its own variant and for our default.

use anyhow::Result;

use crate::chart::bar::{BarSeries, draw_bar_chart};
use crate::method::{Method, Pruning, Tuning};
use crate::report::Report;
use crate::runner::ExperimentRunner;
use crate::series::{Run, Series};
use crate::table::Table;

/// What the paper's text claims for each data set.
const CLAIMED_REMOVED_PERCENT: &str = "10–35";
const CLAIMED_GAINS: [&str; 4] = ["+1", "a gain", "+11.5", "a gain"];

const BASELINE: Method = Method::PruneThenTune(Pruning::None, Tuning::LibsvmDefaults);
const PAPER_VARIANT: Method = Method::PruneThenTune(Pruning::Density, Tuning::ClassicSwarm);

/// One method's series on each data set.
struct MethodResults {
    name: &'static str,
    all_series: Vec<Series>,
}

impl MethodResults {
    fn format_cells(&self, format_cell: impl Fn(&Series) -> String) -> Vec<String> {
        self.all_series.iter().map(format_cell).collect()
    }
}

pub(crate) fn run_experiment(runner: &ExperimentRunner) -> Result<Report> {
    let run_method = |name, method| {
        runner.run_all_sets(method).map(|all_series| MethodResults { name, all_series })
    };
    let methods = [
        run_method("Before: LIBSVM's defaults", BASELINE)?,
        run_method("The paper's variant", PAPER_VARIANT)?,
        run_method("Our default", Method::Default)?,
    ];
    let [baseline, tuned @ ..] = &methods;
    let tables = [
        build_data_table(runner, baseline),
        build_pruning_table(runner, tuned),
        build_accuracy_table(runner, &methods),
    ];

    let bars = methods.each_ref().map(|method| BarSeries {
        name: method.name,
        percentages: method.all_series.iter().map(Series::accuracy_percent).collect(),
    });
    let group_names = Vec::from_iter(runner.data_set_names());
    let chart = draw_bar_chart("Test accuracy before and after, %", &group_names, &bars)?;
    let raw_results = Vec::from_iter(methods.iter().flat_map(|method| &method.all_series));
    let report = Report::new("paper", tables, &raw_results)?;
    Ok(report.with_chart("Test accuracy on the four data sets, before and after", chart))
}

fn build_data_table(runner: &ExperimentRunner, baseline: &MethodResults) -> Table {
    let headings = ["Rows", "Features", "Classes", "Training rows", "Test rows"];
    let mut table = Table::new("**Table 1.** The data.", "Data", headings);
    for (data_set, series) in runner.data_sets.iter().zip(&baseline.all_series) {
        let row_count = data_set.data.len();
        let feature_count = data_set.data.rows.features();
        let train_count = series.runs[0].row_count;
        let counts =
            [row_count, feature_count, data_set.class_count, train_count, row_count - train_count];
        table.add_row(&data_set.name, counts.map(|count| count.to_string()));
    }
    table
}

fn build_pruning_table(runner: &ExperimentRunner, methods: &[MethodResults]) -> Table {
    let caption = "**Table 2.** Training rows removed.";
    let mut table = Table::new(caption, "Method", runner.data_set_names());
    for method in methods {
        let counts = method.format_cells(|series| {
            format!("{:.0}", series.summarize_runs(|run| run.removed_row_count as f64))
        });
        table.add_row(format!("{}, rows", method.name), counts);
        let percentages = method
            .format_cells(|series| format!("{:.1}", series.summarize_runs(Run::removed_percent)));
        table.add_row(format!("{}, %", method.name), percentages);
    }
    let claims = runner.data_sets.iter().map(|_| CLAIMED_REMOVED_PERCENT.into());
    table.add_row("The paper's claim, %", claims);
    table
}

fn build_accuracy_table(runner: &ExperimentRunner, methods: &[MethodResults; 3]) -> Table {
    let mut table = Table::new("**Table 3.** Test accuracy, %.", "Method", runner.data_set_names());
    for method in methods {
        let cells = method.format_cells(|series| format!("{:.2}", series.accuracy_percent()));
        table.add_row(method.name, cells);
    }

    let [baseline, tuned @ ..] = methods;
    for method in tuned {
        let pairs = method.all_series.iter().zip(&baseline.all_series);
        let gains =
            pairs.map(|(series, baseline)| format!("{:+.2}", series.compute_gain(baseline)));
        table.add_row(format!("{}, gain", method.name), gains);
    }
    table.add_row("The paper's claim, gain", CLAIMED_GAINS.map(String::from));

    let format_split_counts = |index: usize| {
        methods.each_ref().map(|method| method.all_series[index].runs.len().to_string()).join(", ")
    };
    let split_counts = (0..runner.data_sets.len()).map(format_split_counts);
    table.add_row("Splits of the first three rows", split_counts);
    table
}
