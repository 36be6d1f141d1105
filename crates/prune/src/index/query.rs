//! The queries that every index answers.

use std::fmt::Debug;
use std::ops::Range;

use widemargin_simd::PanelMask;

use super::candidates::{Neighbours, SearchBuffers};
use crate::points::Points;

/// The parameters of a k-nearest-neighbour search.
#[derive(Debug, Clone, Copy)]
pub(crate) struct KnnQuery {
    /// The number of rows to find, including the query's own. There are at least that many.
    pub(crate) rank: u32,
    /// The index may stop after about this many panels, with an approximate result.
    pub(crate) max_panels: usize,
}

impl KnnQuery {
    /// For a point's `neighbour_count` nearest other rows, or all of them if there are fewer.
    pub(crate) fn exact(points: &Points, neighbour_count: usize) -> Self {
        let rank = neighbour_count.min(points.row_count() - 1) as u32 + 1;
        Self { rank, max_panels: points.panel_count() }
    }
}

/// Every range of `queries` lies within one panel.
pub(crate) trait NeighbourIndex: Debug + Send + Sync {
    /// Calls `visit` with each query and its neighbours, in order. Returns whether they are exact.
    fn find_nearest(
        &self,
        points: &Points,
        queries: Range<usize>,
        parameters: KnnQuery,
        buffers: &mut SearchBuffers,
        visit: &mut dyn FnMut(usize, &Neighbours),
    ) -> bool;

    /// Panels that contain the `rank` nearest rows of every query, if they are cheap to find.
    fn find_enclosing_panels(&self, _queries: &Range<usize>, _rank: u32) -> Option<Vec<usize>> {
        None
    }

    /// Appends to each query's set the points within `squared_radius` of it. Returns the number of
    /// exact distances that this needed.
    fn find_within(
        &self,
        points: &Points,
        queries: Range<usize>,
        squared_radius: f64,
        sets: &mut [Vec<PanelMask>],
    ) -> usize;

    /// The approximate nanoseconds of screening, on one core with AVX-512, for a search around
    /// `point` that finds `found_count` points within `squared_radius`.
    fn estimate_cost(
        &self,
        points: &Points,
        point: usize,
        squared_radius: f64,
        found_count: usize,
        max_panels: usize,
    ) -> f64;
}
