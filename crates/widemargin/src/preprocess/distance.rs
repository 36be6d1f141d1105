//! The typical distance between rows, which gives γ a unit that suits any data.

use rand::RngExt;
use widemargin_data::{Rows, seeded_rng};

use super::Preprocessor;
use crate::{Error, KernelKind};

/// The pairs of rows whose distances are measured.
const PAIR_COUNT: usize = 101;

/// 1 / the median distance of `kernel` between preprocessed rows, or 1 if all are equal.
pub(crate) fn compute_gamma_unit(
    preprocessor: &Preprocessor,
    rows: &Rows,
    kernel: KernelKind,
    seed: u64,
) -> Result<f64, Error> {
    let mut distances = sample_distances(preprocessor, rows, kernel, seed)?;
    distances.sort_by(f64::total_cmp);
    Ok(distances.get(distances.len() / 2).map_or(1.0, |median| median.recip()))
}

/// Rescales a learned metric so that the mean distance of `kernel` is 1. One γ then means the same
/// in every fold. The median would jump when a few discrete features have most of the weight.
pub(crate) fn normalize_distances(
    preprocessor: Preprocessor,
    rows: &Rows,
    kernel: KernelKind,
    seed: u64,
) -> Result<Preprocessor, Error> {
    let distances = sample_distances(&preprocessor, rows, kernel, seed)?;
    let inverse_mean = distances.len() as f64 / distances.iter().sum::<f64>();
    let is_squared = !matches!(kernel, KernelKind::Laplacian | KernelKind::Exponential);
    let factor = if is_squared { inverse_mean.sqrt() } else { inverse_mean };
    Ok(if factor.is_normal() { preprocessor.multiply(factor) } else { preprocessor })
}

/// What γ multiplies in `kernel`, for seeded pairs of rows, without zeros. For a kernel of inner
/// products, the squared norm stands in.
fn sample_distances(
    preprocessor: &Preprocessor,
    rows: &Rows,
    kernel: KernelKind,
    seed: u64,
) -> Result<Vec<f64>, Error> {
    let mut rng = seeded_rng(seed);
    let indices: Vec<usize> =
        (0..2 * PAIR_COUNT).map(|_| rng.random_range(0..rows.len())).collect();
    let sample = preprocessor.transform(&rows.select(&indices))?;
    let measure_pair = |pair: usize| {
        let (first, second) = (sample.row(2 * pair), sample.row(2 * pair + 1));
        match kernel {
            KernelKind::Rbf => first.squared_distance(second),
            KernelKind::Laplacian => first.manhattan_distance(second),
            KernelKind::Exponential => first.squared_distance(second).sqrt(),
            _ => first.dot(first),
        }
    };
    Ok((0..PAIR_COUNT).map(measure_pair).filter(|distance| distance.is_normal()).collect())
}
