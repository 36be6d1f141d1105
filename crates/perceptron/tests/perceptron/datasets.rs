//! Seeded data sets of small integers, on which the rule's arithmetic is exact.

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_perceptron::{Perceptron, PerceptronModel, Variant};

pub(crate) type Dataset = (Vec<Vec<f64>>, Vec<u32>);

/// Half of the values are zero. The class is the largest of the first `class_count` features, except
/// for the fraction `noise` of the rows.
pub(crate) fn generate_dataset(
    row_count: usize,
    feature_count: usize,
    class_count: usize,
    noise: f64,
    seed: u64,
) -> Dataset {
    let mut rng = seeded_rng(seed);
    let generate_example = |_| {
        let draw_value = |_| f64::from(rng.random_range(-9..=9) * rng.random_range(0..2));
        let mut row: Vec<f64> = (0..feature_count).map(draw_value).collect();
        let class =
            (0..class_count).max_by(|&left, &right| row[left].total_cmp(&row[right])).unwrap();
        row[class] += 1.0;
        let class = if rng.random_bool(noise) { rng.random_range(0..class_count) } else { class };
        (row, class as u32)
    };
    (0..row_count).map(generate_example).unzip()
}

/// The last weights, with the rows in input order.
pub(crate) fn build_textbook_perceptron() -> Perceptron {
    Perceptron::new().variant(Variant::Last).shuffle(false)
}

pub(crate) fn compute_accuracy(
    model: &PerceptronModel<u32>,
    rows: &[Vec<f64>],
    labels: &[u32],
) -> f64 {
    let predicted = model.predict(rows).unwrap();
    predicted.iter().zip(labels).filter(|(actual, expected)| actual == expected).count() as f64
        / labels.len() as f64
}
