//! Seeded data sets.

use rand::RngExt;
use widemargin_data::seeded_rng;

/// Rows and their labels.
pub(crate) type Dataset = (Vec<Vec<f64>>, Vec<u32>);

/// Distributions of the values, each of which stresses a different part of the search.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Distribution {
    /// Concentrated near zero, so that the density varies.
    Skewed,
    /// A few levels, which gives duplicates and ties. Thirds are not exact in binary.
    Levels(u32),
    /// Two clusters whose internal distances are lost in `f32`.
    DistantClusters,
    /// Mostly zero, and otherwise 1, 2 or 3 times this unit.
    Sparse(f64),
    /// Skewed, times a factor beyond the range of `f32`.
    Scaled(f64),
}

/// The second feature is constant. Classes are intervals of the first, with 1 label in 30 random.
pub(crate) fn generate_dataset(
    row_count: usize,
    feature_count: usize,
    class_count: u32,
    distribution: Distribution,
    seed: u64,
) -> Dataset {
    let mut rng = seeded_rng(seed);
    let generate_example = |row: usize| {
        let draws: Vec<f64> = (0..feature_count).map(|_| rng.random()).collect();
        let scale = rng.random::<f64>();
        let transform_draw = |(feature, &draw): (usize, &f64)| match distribution {
            Distribution::Sparse(unit) => f64::from(draw < 0.03) * (draw * 100.0).ceil() * unit,
            _ if feature == 1 => 0.5,
            Distribution::Skewed => draw * scale,
            Distribution::Levels(level_count) => (draw * f64::from(level_count)).floor() / 3.0,
            Distribution::DistantClusters => (row % 2) as f64 * 1e7 + draw * scale,
            Distribution::Scaled(factor) => factor * draw * scale,
        };
        let position = if rng.random_ratio(1, 30) { rng.random() } else { draws[0] * scale };
        let class = (position * f64::from(class_count)) as u32;
        (draws.iter().enumerate().map(transform_draw).collect(), class)
    };
    (0..row_count).map(generate_example).unzip()
}

/// Uniform in the unit cube, with the class boundary where the first feature is one half.
pub(crate) fn generate_split_cube(row_count: usize, feature_count: usize) -> Dataset {
    let mut rng = seeded_rng(0);
    let generate_example = |_| {
        let row: Vec<f64> = (0..feature_count).map(|_| rng.random()).collect();
        let class = u32::from(row[0] > 0.5);
        (row, class)
    };
    (0..row_count).map(generate_example).unzip()
}
