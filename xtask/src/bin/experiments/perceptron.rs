//! The article's perceptron: the trace of one run, and then many samples of its data.

use anyhow::Result;
use rand::RngExt;
use serde::Serialize;
use serde_json::json;
use widemargin::Rows;
use widemargin::data::seeded_rng;
use widemargin::perceptron::{Epoch, Hyperplane, Perceptron, Variant};

use crate::chart::scatter::{Panel, PointSeries, Segment, draw_scatter_plots};
use crate::chart::{BLUE, ORANGE};
use crate::data_set::{LabelledRows, Split};
use crate::report::Report;
use crate::table::Table;

/// Coordinates are integers below this.
const COORDINATE_LIMIT: u32 = 300;
const TRUE_BOUNDARY: Boundary = Boundary { weights: [3.0, 5.0], bias: -1000.0 };
const TRAIN_POINT_COUNT: usize = 800;
const TEST_POINT_COUNT: usize = 200;
const MAX_EPOCHS: usize = 1000;
const SAMPLE_COUNT: u64 = 200;
/// The table shows these epochs and the last. The JSON file has all of them.
const REPORTED_EPOCHS: [usize; 7] = [1, 2, 3, 10, 30, 100, 300];

/// The decision boundary w·x + b = 0 in the plane.
#[derive(Clone, Copy, Serialize)]
struct Boundary {
    weights: [f64; 2],
    bias: f64,
}

impl From<&Hyperplane> for Boundary {
    fn from(line: &Hyperplane) -> Self {
        Self { weights: [line.weights[0], line.weights[1]], bias: line.bias }
    }
}

#[derive(Serialize)]
struct EpochRecord {
    number: usize,
    boundary: Boundary,
    mistake_count: usize,
}

#[derive(Serialize)]
struct SampleResults {
    converged_fraction: f64,
    sorted_accuracies: Vec<f64>,
}

pub(crate) fn run_experiment() -> Result<Report> {
    let Split { train, test } = generate_split(0)?;
    let mut trace = Vec::new();
    let record_epoch = |epoch: Epoch| {
        let boundary = Boundary::from(&epoch.line);
        trace.push(EpochRecord { number: epoch.number, boundary, mistake_count: epoch.mistakes });
    };
    let perceptron = create_perceptron(Variant::Last);
    let model = perceptron.fit_traced(&train.rows, &train.labels, None, record_epoch)?;
    let accuracy = test.compute_accuracy(&model.predict(&test.rows)?);
    let status = if model.converged() { "converged at" } else { "had not converged by" };
    let caption = format!(
        "**The first sample** {status} epoch {}, with a test accuracy of {accuracy:.3}. \
         The article's: epoch 484, and 1.0.",
        model.epochs()
    );
    let trace_table = build_trace_table(caption, &trace);

    let last = run_samples(Variant::Last)?;
    let auto = run_samples(Variant::Auto)?;
    let caption = format!("**{SAMPLE_COUNT} samples**, scored on their test points.");
    let headings = ["Converged, %", "Median accuracy", "Lowest accuracy"];
    let mut sample_table = Table::new(caption, "Weights returned", headings);
    sample_table.add_row("The last, as in the article", last.format_cells());
    sample_table.add_row("Our default", auto.format_cells());

    let raw_results =
        json!({ "trace": trace, "test_accuracy": accuracy, "last": last, "auto": auto });
    let report = Report::new("perceptron", [trace_table, sample_table], &raw_results)?;
    let chart = draw_boundaries(&train, Boundary::from(&model.lines()[0]))?;
    Ok(report.with_chart("The training points, the true boundary and the learned one", chart))
}

fn generate_split(seed: u64) -> Result<Split> {
    let mut rng = seeded_rng(seed);
    let Boundary { weights: [w1, w2], bias } = TRUE_BOUNDARY;
    let classify = |point: &[f64]| u32::from(w1 * point[0] + w2 * point[1] + bias > 0.0);
    let mut generate_points = |count: usize| -> Result<LabelledRows> {
        let coordinates = (0..2 * count).map(|_| f64::from(rng.random_range(0..COORDINATE_LIMIT)));
        let values = Vec::from_iter(coordinates);
        let labels = values.chunks(2).map(classify).collect();
        Ok(LabelledRows::new(Rows::dense(values, 2)?, labels))
    };
    Ok(Split {
        train: generate_points(TRAIN_POINT_COUNT)?,
        test: generate_points(TEST_POINT_COUNT)?,
    })
}

/// Uses the article's initial weights, learning rate and row order.
fn create_perceptron(variant: Variant) -> Perceptron {
    let perceptron = Perceptron::new().initial([1.0, 2.0], -1000.0).learning_rate(1.0);
    perceptron.shuffle(false).max_epochs(MAX_EPOCHS).variant(variant)
}

fn build_trace_table(caption: String, trace: &[EpochRecord]) -> Table {
    let mut table = Table::new(caption, "Epoch", ["w₁", "w₂", "b", "Mistakes"]);
    for epoch in trace {
        if REPORTED_EPOCHS.contains(&epoch.number) || epoch.number == trace.len() {
            let Boundary { weights: [w1, w2], bias } = epoch.boundary;
            let values = [w1, w2, bias, epoch.mistake_count as f64];
            table.add_row(epoch.number, values.map(|value| value.to_string()));
        }
    }
    table
}

fn run_samples(variant: Variant) -> Result<SampleResults> {
    let perceptron = create_perceptron(variant);
    let mut converged_count = 0;
    let mut accuracies = Vec::new();
    for seed in 0..SAMPLE_COUNT {
        let Split { train, test } = generate_split(seed)?;
        let model = perceptron.fit(&train.rows, &train.labels)?;
        converged_count += u32::from(model.converged());
        accuracies.push(test.compute_accuracy(&model.predict(&test.rows)?));
    }
    accuracies.sort_by(f64::total_cmp);
    let converged_fraction = f64::from(converged_count) / SAMPLE_COUNT as f64;
    Ok(SampleResults { converged_fraction, sorted_accuracies: accuracies })
}

impl SampleResults {
    fn format_cells(&self) -> [String; 3] {
        let accuracies = &self.sorted_accuracies;
        let middle = accuracies.len() / 2;
        let median = f64::midpoint(accuracies[middle - 1], accuracies[middle]);
        [
            format!("{:.1}", 100.0 * self.converged_fraction),
            format!("{median:.3}"),
            format!("{:.3}", accuracies[0]),
        ]
    }
}

fn draw_boundaries(train: &LabelledRows, learned: Boundary) -> Result<String> {
    let axis_limit = f64::from(COORDINATE_LIMIT);
    let create_segment = |name, Boundary { weights: [w1, w2], bias }, is_dashed| {
        let endpoints = [0.0, axis_limit].map(|x| (x, -(w1 * x + bias) / w2));
        Segment { name, endpoints, is_dashed }
    };
    let select_class = |name, colour, class| {
        PointSeries::new(name, colour, train, |row| train.labels[row] == class)
    };
    let panel = Panel {
        title: format!("The perceptron on {TRAIN_POINT_COUNT} training points"),
        point_series: vec![select_class("+1", BLUE, 1), select_class("−1", ORANGE, 0)],
        segments: vec![
            create_segment("Learned", learned, false),
            create_segment("3x + 5y = 1000", TRUE_BOUNDARY, true),
        ],
    };
    draw_scatter_plots(axis_limit, &[panel])
}
