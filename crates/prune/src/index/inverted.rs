//! An inverted index for very sparse rows. Each feature has a posting list of the points where it is
//! non-zero, so a query pays only for the features that it shares with them.

use std::ops::Range;

use rayon::prelude::*;
use widemargin_simd::{Level, PanelMask};

use super::candidates::{Neighbours, SearchBuffers};
use super::error_bound::{EXCLUDED, ErrorBound, RadiusFilter, compute_scale, is_exact_in_f32};
use super::query::{KnnQuery, NeighbourIndex};
use crate::bit_set::PANEL_WIDTH;
use crate::points::Points;

/// A point and its scaled value.
type Posting = (u32, f32);

#[derive(Debug)]
pub(super) struct InvertedIndex {
    level: Level,
    scale: f64,
    /// Whether every similarity is exact, so that ties, frequent in 0/1 rows, need no check.
    is_exact: bool,
    /// −½‖x‖² for each point, padded to whole panels.
    offsets: Vec<f32>,
    /// The features that occur, ascending. There may be billions that do not.
    features: Vec<u32>,
    /// One for each of `features`.
    posting_lists: Vec<Vec<Posting>>,
}

impl InvertedIndex {
    pub(super) fn new(points: &Points) -> Self {
        let list_entries = |point: usize| {
            let nonzeros = points.row(point).nonzeros();
            nonzeros.map(move |(feature, value)| (feature as u32, point as u32, value))
        };
        let mut entries: Vec<(u32, u32, f64)> = (0..points.len()).flat_map(list_entries).collect();
        entries.par_sort_unstable_by_key(|&(feature, point, _)| {
            u64::from(feature) << 32 | u64::from(point)
        });
        let scale =
            compute_scale(entries.iter().fold(0.0, |max, (_, _, value)| value.abs().max(max)));
        let build_list = |entries: &[(u32, u32, f64)]| {
            let postings = entries.iter().map(|&(_, point, value)| (point, (scale * value) as f32));
            (entries[0].0, postings.collect())
        };
        let (features, posting_lists) =
            entries.chunk_by(|left, right| left.0 == right.0).map(build_list).unzip();

        let compute_squared_norm = |point: usize| -> f64 {
            points.row(point).values().iter().map(|value| (scale * value).powi(2)).sum()
        };
        let squared_norms: Vec<f64> = (0..points.len()).map(compute_squared_norm).collect();
        let max_squared_norm = squared_norms.iter().copied().fold(0.0, f64::max) / scale / scale;
        let is_exact = is_exact_in_f32(max_squared_norm) && points.are_integers();
        let mut offsets: Vec<f32> = squared_norms.iter().map(|norm| (-0.5 * norm) as f32).collect();
        offsets.resize(points.panel_count() * PANEL_WIDTH, EXCLUDED);
        Self { level: Level::best(), scale, is_exact, offsets, features, posting_lists }
    }

    /// Each of a point's scaled values, with the posting list of its feature.
    fn iterate_posting_lists<'a>(
        &'a self,
        points: &'a Points,
        point: usize,
    ) -> impl Iterator<Item = (f32, &'a [Posting])> {
        points.row(point).nonzeros().map(|(feature, value)| {
            let index = self.features.partition_point(|&other| (other as usize) < feature);
            ((self.scale * value) as f32, &self.posting_lists[index][..])
        })
    }

    /// Writes the similarity of every point to `query`, and returns their error bound.
    fn compute_similarities(
        &self,
        points: &Points,
        query: usize,
        output: &mut Vec<f32>,
    ) -> ErrorBound {
        let query_offset = self.offsets[query];
        output.clear();
        output.extend(self.offsets.iter().map(|offset| offset + query_offset));
        for (query_value, postings) in self.iterate_posting_lists(points, query) {
            for &(point, value) in postings {
                output[point as usize] += query_value * value;
            }
        }
        if self.is_exact {
            return ErrorBound::ZERO;
        }
        ErrorBound::new(query_offset, points.row(query).values().len())
    }
}

impl NeighbourIndex for InvertedIndex {
    fn find_nearest(
        &self,
        points: &Points,
        queries: Range<usize>,
        parameters: KnnQuery,
        SearchBuffers { neighbours, candidates }: &mut SearchBuffers,
        visit: &mut dyn FnMut(usize, &Neighbours),
    ) -> bool {
        /// Amortises the dispatch, yet lets the threshold rise early.
        const PANELS_PER_TRIM: usize = 8;
        let mut similarities = Vec::new();
        for query in queries {
            let error_bound = self.compute_similarities(points, query, &mut similarities);
            candidates.reset(parameters.rank, std::iter::once(error_bound));
            for (group, panels) in similarities.as_chunks().0.chunks(PANELS_PER_TRIM).enumerate() {
                self.level.insert_panels(panels, group * PANELS_PER_TRIM, &mut candidates.lists[0]);
                candidates.trim_list(self.level, 0);
            }
            candidates.resolve_list(self.level, points, 0, query, neighbours);
            visit(query, neighbours);
        }
        true
    }

    fn find_within(
        &self,
        points: &Points,
        queries: Range<usize>,
        squared_radius: f64,
        sets: &mut [Vec<PanelMask>],
    ) -> usize {
        let mut filter = RadiusFilter::new(points, squared_radius);
        let mut similarities = Vec::new();
        let mut masks = vec![[0; 2]; points.panel_count()];
        for (query, set) in queries.zip(sets) {
            let error_bound = self.compute_similarities(points, query, &mut similarities);
            let thresholds =
                vec![error_bound.bracket_radius(squared_radius, self.scale); masks.len()];
            self.level.mask_rows_at_least(similarities.as_chunks().0, &thresholds, &mut masks);
            for (panel, &masks) in masks.iter().enumerate() {
                filter.append_panel(query, panel, masks, set);
            }
        }
        filter.exact_distance_count
    }

    fn estimate_cost(&self, points: &Points, point: usize, _: f64, _: usize, _: usize) -> f64 {
        /// The nanoseconds for each point, and for each posting of the query's features.
        const POINT_COST: f64 = 0.4;
        const POSTING_COST: f64 = 0.6;
        let lists = self.iterate_posting_lists(points, point);
        let posting_count: usize = lists.map(|(_, postings)| postings.len()).sum();
        POINT_COST * points.len() as f64 + POSTING_COST * posting_count as f64
    }
}
