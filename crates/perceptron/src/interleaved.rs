//! The weights of several hyperplanes in SIMD lanes, so that one pass over a row scores them all.

use std::borrow::Borrow;

use rayon::prelude::*;
use widemargin_data::{Row, with_values};
use widemargin_simd::{Aligned, Level};

use crate::hyperplane::Hyperplane;

pub(crate) const LANE_COUNT: usize = Level::INTERLEAVED_LANES;

/// With fewer hyperplanes, most lanes are wasted.
pub(crate) const MIN_USED_LANES: usize = 3;

/// With more features, the weights do not stay in the L2 cache.
const MAX_FEATURE_COUNT: usize = 4096;

/// The rows in a parallel task.
const BATCH_LENGTH: usize = 1024;

/// Scores are summed in another order than by [`Hyperplane::dot`], so this choice must not depend on
/// the thread count.
pub(crate) fn should_interleave(hyperplane_count: usize, feature_count: usize) -> bool {
    hyperplane_count >= MIN_USED_LANES && feature_count <= MAX_FEATURE_COUNT
}

/// For each feature, its weight in up to [`LANE_COUNT`] hyperplanes.
pub(crate) struct InterleavedWeights {
    weights: Aligned<f64>,
    level: Level,
}

impl InterleavedWeights {
    pub(crate) fn new(hyperplanes: &[impl Borrow<Hyperplane>]) -> Self {
        let feature_count = hyperplanes[0].borrow().weights.len();
        let mut weights = Aligned::zeroed(feature_count * LANE_COUNT);
        let (features, _) = weights.as_chunks_mut::<LANE_COUNT>();
        for (lane, hyperplane) in hyperplanes.iter().enumerate() {
            for (lanes, &weight) in features.iter_mut().zip(&hyperplane.borrow().weights) {
                lanes[lane] = weight;
            }
        }
        Self { weights, level: Level::best() }
    }

    /// w·x for each lane.
    #[inline]
    pub(crate) fn dot(&self, row: Row) -> [f64; LANE_COUNT] {
        let (weights, _) = self.weights.as_chunks();
        with_values!(row.values(), |values| match row {
            Row::Dense(_) => self.level.interleaved_dot(values, weights),
            Row::Sparse { indices, .. } => {
                self.level.sparse_interleaved_dot(indices, values, weights)
            }
        })
    }

    /// Copies into `lane` the weights of the features that `row` stores.
    pub(crate) fn update_lane(&mut self, lane: usize, hyperplane: &Hyperplane, row: Row) {
        let (weights, _) = self.weights.as_chunks_mut::<LANE_COUNT>();
        match row {
            Row::Dense(_) => {
                let pairs = weights.iter_mut().zip(&hyperplane.weights);
                pairs.for_each(|(lanes, &weight)| lanes[lane] = weight);
            }
            Row::Sparse { indices, .. } => {
                let features = indices.iter().map(|&index| index as usize);
                features.for_each(|feature| weights[feature][lane] = hyperplane.weights[feature]);
            }
        }
    }
}

/// Each hyperplane's score of each row, in row-major order.
pub(crate) fn compute_interleaved_scores<'a>(
    hyperplanes: &[impl Borrow<Hyperplane> + Sync],
    row_count: usize,
    get_row: impl Fn(usize) -> Row<'a> + Sync,
) -> Vec<f64> {
    let blocks: Vec<_> = hyperplanes.chunks(LANE_COUNT).map(InterleavedWeights::new).collect();
    let score_row = |(row, scores): (usize, &mut [f64])| {
        let products = blocks.iter().flat_map(|block| block.dot(get_row(row)));
        for ((score, product), hyperplane) in scores.iter_mut().zip(products).zip(hyperplanes) {
            *score = product + hyperplane.borrow().bias;
        }
    };
    let mut scores = vec![0.0; row_count * hyperplanes.len()];
    scores
        .par_chunks_mut(hyperplanes.len())
        .with_min_len(BATCH_LENGTH)
        .enumerate()
        .for_each(score_row);
    scores
}
