//! Seeded problems, and a fit that also checks its own saving.

use rand::RngExt;
use widemargin::data::seeded_rng;
use widemargin::{Dataset, Effort, Model, Pipeline};

pub(crate) struct Sample {
    pub(crate) rows: Vec<[f64; 3]>,
    pub(crate) labels: Vec<u32>,
    pub(crate) values: Vec<f64>,
}

impl Sample {
    /// Three features in very different units, the last of them noise. The value is 1000 + 50 r², for
    /// the radius r in the first two, with a little noise; class 1 is the outer half.
    pub(crate) fn generate_disc(count: usize, seed: u64) -> Self {
        let mut rng = seeded_rng(seed);
        let mut draw = |_| {
            let [x, y, z, noise]: [f64; 4] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
            ([x * 1e4, 7.0 + y / 100.0, z], 1000.0 + 50.0 * (x * x + y * y) + 3.0 * noise)
        };
        let (rows, values): (Vec<_>, Vec<f64>) = (0..count).map(&mut draw).unzip();
        Self { rows, labels: Vec::new(), values }.split_at(&[1032.0])
    }

    /// The same rows, in classes that end at these values.
    pub(crate) fn split_at(self, ends: &[f64]) -> Self {
        let class = |value: &f64| ends.partition_point(|end| end < value) as u32;
        Self { labels: self.values.iter().map(class).collect(), ..self }
    }

    pub(crate) fn to_classification(&self) -> Dataset<'_> {
        Dataset::classes(&self.rows, &self.labels).unwrap()
    }

    pub(crate) fn to_regression(&self) -> Dataset<'_> {
        Dataset::values(&self.rows, &self.values).unwrap()
    }
}

pub(crate) fn build_fast_pipeline() -> Pipeline {
    Pipeline::new().effort(Effort::Fast)
}

/// Rows of independent features, uniform from −1 to 1.
pub(crate) fn generate_rows(row_count: usize, feature_count: usize, seed: u64) -> Vec<Vec<f64>> {
    let mut rng = seeded_rng(seed);
    let mut generate_row = |_| (0..feature_count).map(|_| rng.random_range(-1.0..1.0)).collect();
    (0..row_count).map(&mut generate_row).collect()
}

/// Labels that are true with the probability that `get_probability` gives for their row.
pub(crate) fn draw_labels(
    rows: &[Vec<f64>],
    seed: u64,
    get_probability: impl Fn(&[f64]) -> f64,
) -> Vec<bool> {
    let mut rng = seeded_rng(!seed);
    rows.iter().map(|row| rng.random_bool(get_probability(row))).collect()
}

/// Rows of one feature.
pub(crate) fn build_column(values: impl IntoIterator<Item = f64>) -> Vec<[f64; 1]> {
    values.into_iter().map(|value| [value]).collect()
}

/// Fits a model, and checks that it loads again with the same decisions.
#[track_caller]
pub(crate) fn fit_checked(pipeline: &Pipeline, data: &Dataset) -> Model {
    let model = pipeline.fit_dataset(data).unwrap();
    let loaded = Model::from_json(&to_json(&model)).unwrap();
    let rows = data.rows().select(&[0, data.rows().len() - 1]);
    assert_eq!(loaded.decision_function(&rows).unwrap(), model.decision_function(&rows).unwrap());
    model
}

pub(crate) fn to_json(model: &Model) -> String {
    model.to_json().unwrap()
}

pub(crate) fn compute_score(model: &Model, data: &Dataset) -> f64 {
    model.evaluate(data).unwrap().score()
}

/// The message with which a fit is refused.
#[track_caller]
pub(crate) fn get_fit_error(pipeline: &Pipeline, data: &Dataset) -> String {
    pipeline.fit_dataset(data).map(drop).unwrap_err().to_string()
}
