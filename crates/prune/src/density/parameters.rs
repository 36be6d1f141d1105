//! `min_pts`, `low_pts` and ε.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::dataset::IndexedDataset;
use crate::error::PruneError;
use crate::index::{KnnQuery, Neighbours, SearchBuffers};
use crate::settings::Settings;

/// `min_pts` in thousandths of the mean class size; Li and Hu recommend 5 to 8%.
const MIN_PTS_PER_MILLE: u64 = 65;

/// Smaller neighbourhoods estimate density poorly, and larger ones only cost time.
const SMALLEST_MIN_PTS: u64 = 4;
const LARGEST_MIN_PTS: u64 = 512;

/// The part of the reported progress that the search for ε takes.
pub(super) const EPSILON_PROGRESS: Range<f64> = 0.0..0.4;

/// The parameters of density pruning.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Parameters {
    /// The radius of a neighbourhood. If there are too few rows to have a `min_pts`-th neighbour,
    /// its default is the mean distance to the farthest row, and no row is removed.
    pub epsilon: f64,
    /// The size of a neighbourhood of uniform density, and the quota of a boundary row.
    pub min_pts: usize,
    /// The quota of an interior row.
    pub low_pts: usize,
}

impl Parameters {
    pub(crate) fn compute(
        dataset: &IndexedDataset,
        settings: &Settings,
    ) -> Result<Self, PruneError> {
        let min_pts = resolve_min_pts(dataset, settings);
        let low_pts = settings.resolve_low_pts(min_pts)?;
        let epsilon = match settings.epsilon {
            Some(epsilon) => epsilon,
            None => compute_mean_knn_distance(dataset, settings, min_pts)?,
        };
        Ok(Self { epsilon, min_pts, low_pts })
    }
}

pub(crate) fn resolve_min_pts(dataset: &IndexedDataset, settings: &Settings) -> usize {
    let class_count = dataset.class_sizes.iter().filter(|&&size| size > 0).count() as u64;
    let row_count = dataset.active_rows.len() as u64;
    let unclamped = (MIN_PTS_PER_MILLE * row_count).div_ceil(1000 * class_count);
    settings.min_pts.unwrap_or(unclamped.clamp(SMALLEST_MIN_PTS, LARGEST_MIN_PTS) as usize)
}

/// The largest number whose square root is at most ε. The product ε·ε can round to just below the
/// squared distance of a row that lies exactly at ε.
pub(crate) fn compute_squared_radius(epsilon: f64) -> f64 {
    let mut squared_radius = (epsilon * epsilon).min(f64::MAX);
    while squared_radius.sqrt() > epsilon {
        squared_radius = squared_radius.next_down();
    }
    while squared_radius.next_up().sqrt() <= epsilon {
        squared_radius = squared_radius.next_up();
    }
    squared_radius
}

/// The mean distance from a row to its `neighbour_count`-th nearest other row.
fn compute_mean_knn_distance(
    dataset: &IndexedDataset,
    settings: &Settings,
    neighbour_count: usize,
) -> Result<f64, PruneError> {
    let IndexedDataset { points, index, .. } = dataset;
    let query = KnnQuery::exact(points, neighbour_count);
    let search_panel = |buffers: &mut SearchBuffers, queries: Range<usize>| {
        let mut distances = Vec::with_capacity(queries.len());
        let mut store = |point, neighbours: &Neighbours| {
            distances.push(neighbours.compute_squared_radius(points, point).sqrt());
        };
        index.find_nearest(points, queries, query, buffers, &mut store);
        distances
    };
    let point_distances = dataset.map_panels(settings, EPSILON_PROGRESS, search_panel)?.concat();

    // Summing in row order makes the result independent of the order of the points.
    let row_points = dataset.map_rows_to_points();
    let distances = row_points.iter().flatten().map(|&point| point_distances[point as usize]);
    let row_count = points.row_count() as f64;
    let mean = distances.clone().sum::<f64>() / row_count;
    // The second pass makes the mean of equal distances exactly that distance, as on a grid.
    Ok(mean + distances.map(|distance| distance - mean).sum::<f64>() / row_count)
}
