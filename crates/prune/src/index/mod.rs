//! Neighbour search. Each index screens with fast approximate distances whose error it can bound,
//! and decides the remaining cases by [`Points::squared_distance`], so all give the same answers.

mod candidates;
mod cell;
mod error_bound;
mod inverted;
mod kd_tree;
mod query;
mod scan;

use serde::{Deserialize, Serialize};
use widemargin_data::Rows;

use crate::error::PruneError;
use crate::points::Points;
pub(crate) use candidates::{Neighbours, SearchBuffers};
pub use kd_tree::MAX_TREE_FEATURES;
pub(crate) use query::{KnnQuery, NeighbourIndex};

/// The scan is faster even in two dimensions. The exception is a single feature with about this many
/// distinct values, where neighbours are too close for `f32` to screen them.
const MIN_TREE_POINTS: usize = 400_000;

/// From this fraction of non-zero values, a dense scan is faster than an inverted index.
const MIN_SCAN_DENSITY: f64 = 0.05;

/// The neighbour search algorithm. The choice affects only the running time, except that boundary
/// mode's dense scan of large data is approximate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Search {
    /// Whichever is faster for the shape of the data.
    #[default]
    Auto,
    /// A kd-tree, for up to [`MAX_TREE_FEATURES`] features.
    Tree,
    /// A SIMD scan that skips distant cells, or for very sparse rows, an inverted index.
    Scan,
}

pub(crate) fn choose_layout(rows: Rows) -> Rows {
    let is_narrow = rows.features() <= MAX_TREE_FEATURES;
    if rows.is_sparse() && (is_narrow || rows.density() >= MIN_SCAN_DENSITY) {
        rows.to_dense().into_owned()
    } else {
        rows
    }
}

/// Also returns the algorithm that `search` resolved to.
pub(crate) fn build_index(
    points: &Points,
    search: Search,
) -> Result<(Box<dyn NeighbourIndex>, Search), PruneError> {
    let is_tree_faster = points.rows.features() == 1 && points.len() >= MIN_TREE_POINTS;
    Ok(if search == Search::Tree || (search == Search::Auto && is_tree_faster) {
        (Box::new(kd_tree::KdTree::new(points)?), Search::Tree)
    } else if points.rows.is_sparse() {
        (Box::new(inverted::InvertedIndex::new(points)), Search::Scan)
    } else {
        (Box::new(scan::ScanIndex::new(points)), Search::Scan)
    })
}
