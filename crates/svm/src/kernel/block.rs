//! Points packed as the columns of tiles: frequent features in panels, rare ones in an inverted index.

use widemargin_simd::{Level, Pairing, Panels, Query, Real, TILE_ROWS, TernaryPanels};

use super::layout::FeatureLayout;
use super::points::Points;

/// Queries per call of the tile: enough to amortise the call, and few enough to sum in `f32`.
pub(crate) const QUERY_BATCH_SIZE: usize = 4 * TILE_ROWS;

/// Up to [`QUERY_BATCH_SIZE`] points, looked up once for all blocks.
pub(crate) struct QueryBatch<'a, T> {
    pub(super) points: &'a [u32],
    queries: [Query<'a, T>; QUERY_BATCH_SIZE],
}

impl<'a, T: Real> QueryBatch<'a, T> {
    #[inline]
    pub(super) fn new(points: &'a [u32], get_query: impl Fn(u32) -> Query<'a, T>) -> Self {
        let mut queries = [Query::default(); QUERY_BATCH_SIZE];
        queries.iter_mut().zip(points).for_each(|(query, &point)| *query = get_query(point));
        Self { points, queries }
    }
}

/// The frequent features of a block.
#[derive(Debug, Clone)]
enum PackedFeatures<T: Real> {
    Float(Panels<T>),
    Ternary(TernaryPanels<T>),
}

impl<T: Real> PackedFeatures<T> {
    fn new(layout: &FeatureLayout, points: &Points<T>, columns: &[u32]) -> Self {
        if points.is_ternary {
            let mut panels = TernaryPanels::zeroed(columns.len(), layout.packed_count);
            for (column, &point) in columns.iter().enumerate() {
                let (features, values) = points.get_packed_entries(point);
                panels.set_column(column, features, values, points.get_offset(point));
            }
            return Self::Ternary(panels);
        }
        let mut panels = Panels::zeroed(columns.len(), layout.packed_count);
        if layout.is_dense() {
            let rows: Vec<_> =
                columns.iter().map(|&point| points.get_dense_values(point)).collect();
            panels.set_dense(Level::best(), &rows);
        } else {
            for (column, &point) in columns.iter().enumerate() {
                let (features, values) = points.get_packed_entries(point);
                panels.set_sparse(column, features, values);
            }
        }
        for (column, &point) in columns.iter().enumerate() {
            panels.set_offset(column, points.get_offset(point));
        }
        Self::Float(panels)
    }
}

/// Rare feature `f` has the (column, value) pairs `postings[starts[f]..starts[f + 1]]`.
#[derive(Debug, Clone)]
struct InvertedIndex<T> {
    starts: Vec<u32>,
    postings: Vec<(u32, T)>,
}

impl<T: Real> InvertedIndex<T> {
    /// A counting sort of the columns' rare entries by feature.
    fn new(feature_count: usize, points: &Points<T>, columns: &[u32]) -> Self {
        let mut starts = vec![0; feature_count + 1];
        for &point in columns {
            points.get_rare_entries(point).for_each(|(feature, _)| starts[feature] += 1);
        }
        let mut posting_count = 0;
        for end in &mut starts {
            posting_count += *end;
            *end = posting_count;
        }
        let mut postings = vec![(0, T::default()); posting_count as usize];
        for (column, &point) in columns.iter().enumerate().rev() {
            for (feature, value) in points.get_rare_entries(point) {
                starts[feature] -= 1;
                postings[starts[feature] as usize] = (column as u32, value);
            }
        }
        Self { starts, postings }
    }

    #[inline]
    fn add_terms(&self, pairing: Pairing, query: impl Iterator<Item = (usize, T)>, sums: &mut [T]) {
        for (feature, x) in query {
            let range = self.starts[feature] as usize..self.starts[feature + 1] as usize;
            for &(column, z) in &self.postings[range] {
                sums[column as usize] += pairing.compute_term(x, z);
            }
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Block<T: Real> {
    packed: PackedFeatures<T>,
    index: Option<InvertedIndex<T>>,
}

impl<T: Real> Block<T> {
    /// The number of columns per block when many queries visit each block in turn.
    pub(super) fn select_width(layout: &FeatureLayout) -> usize {
        /// Every block has an index of all rare features, so there must be few blocks.
        const INDEXED_WIDTH: usize = 4096;
        /// Otherwise, a block and its output should stay in the L1 cache.
        const L1_CACHE_BYTES: usize = 32 << 10;
        if layout.rare_count() > 0 {
            return INDEXED_WIDTH;
        }
        let column_bytes = (layout.packed_count + QUERY_BATCH_SIZE) * size_of::<T>();
        let panel_count = L1_CACHE_BYTES / column_bytes / Panels::<T>::WIDTH;
        panel_count.max(2).next_multiple_of(2) * Panels::<T>::WIDTH
    }

    pub(super) fn new(layout: &FeatureLayout, points: &Points<T>, columns: &[u32]) -> Self {
        let rare_count = layout.rare_count();
        Self {
            packed: PackedFeatures::new(layout, points, columns),
            index: (rare_count > 0).then(|| InvertedIndex::new(rare_count, points, columns)),
        }
    }

    pub(super) fn stride(&self) -> usize {
        match &self.packed {
            PackedFeatures::Float(panels) => panels.stride(),
            PackedFeatures::Ternary(panels) => panels.stride(),
        }
    }

    /// Writes the tile sums of each query with the columns, `stride` values per query.
    pub(super) fn sum_pairs(
        &self,
        level: Level,
        points: &Points<T>,
        batch: &QueryBatch<T>,
        output: &mut [T],
    ) {
        let queries = &batch.queries[..batch.points.len()];
        match &self.packed {
            PackedFeatures::Float(panels) => {
                level.sum_pairs(points.pairing, queries, panels, output)
            }
            PackedFeatures::Ternary(panels) => {
                level.sum_ternary_pairs(points.pairing, queries, panels, output)
            }
        }
        let Some(index) = &self.index else { return };
        for (&point, sums) in batch.points.iter().zip(output.chunks_mut(self.stride())) {
            index.add_terms(points.pairing, points.get_rare_entries(point), sums);
        }
    }
}
