//! Rows converted to a layout and to the precision of the tiles.

use rayon::prelude::*;
use widemargin_data::{Row, Rows};
use widemargin_simd::{Pairing, Query, Real};

use super::layout::FeatureLayout;
use super::precision::NormStatistics;
use super::shard::{RowBuffer, Shard};

const POINTS_PER_SHARD: usize = 256;
/// Converting fewer values takes less time than waking a second thread.
const MIN_PARALLEL_VALUES: usize = 1 << 16;

/// Points, indexed in the order in which they were added.
#[derive(Debug, Clone)]
pub(crate) struct Points<T> {
    shards: Vec<Shard<T>>,
    /// The feature count, if the storage is dense.
    dense_width: Option<usize>,
    pub(super) pairing: Pairing,
    /// Whether every point has few packed features, all ±1.
    pub(super) is_ternary: bool,
    buffer: RowBuffer<T>,
}

impl<T: Real> Points<T> {
    /// No points, and the capacity to [`refill`](Self::refill) with one without allocating.
    pub(crate) fn empty(layout: &FeatureLayout) -> Self {
        Self {
            shards: vec![Shard::new(layout)],
            dense_width: layout.is_dense().then_some(layout.packed_count),
            pairing: layout.pairing(),
            is_ternary: false,
            buffer: RowBuffer::new(layout),
        }
    }

    /// Converts the rows listed in `members`. `parallel` must be false under a lock, because a rayon
    /// thread that waits runs other tasks.
    pub(crate) fn new(
        layout: &FeatureLayout,
        rows: &Rows,
        members: &[u32],
        parallel: bool,
    ) -> Self {
        let convert_shard = |scratch: &mut Self, members: &[u32]| {
            scratch.refill(layout, members.iter().map(|&row| rows.row(row as usize)));
            // A clone has no spare capacity.
            scratch.shards[0].clone()
        };
        let mut points = Self::empty(layout);
        points.shards = if parallel && rows.values().len() > MIN_PARALLEL_VALUES {
            let chunks = members.par_chunks(POINTS_PER_SHARD);
            chunks.map_init(|| Self::empty(layout), convert_shard).collect()
        } else {
            members
                .chunks(POINTS_PER_SHARD)
                .map(|chunk| convert_shard(&mut points, chunk))
                .collect()
        };
        points.is_ternary =
            (0..members.len() as u32).all(|point| points.get_query(point).is_ternary());
        points
    }

    /// Replaces the points by at most one shard of `rows`.
    pub(crate) fn refill<'r>(
        &mut self,
        layout: &FeatureLayout,
        rows: impl Iterator<Item = Row<'r>>,
    ) {
        let shard = &mut self.shards[0];
        shard.clear();
        rows.for_each(|row| shard.push(layout, row, &mut self.buffer));
    }

    /// The same points, packed as floats even if they are ternary.
    pub(crate) fn without_ternary_packing(self) -> Self {
        Self { is_ternary: false, ..self }
    }

    #[inline]
    fn locate(&self, point: u32) -> (&Shard<T>, usize) {
        (&self.shards[point as usize / POINTS_PER_SHARD], point as usize % POINTS_PER_SHARD)
    }

    /// The packed features and their values, unless the storage is dense.
    #[inline]
    pub(super) fn get_packed_entries(&self, point: u32) -> (&[u32], &[T]) {
        let (shard, index) = self.locate(point);
        shard.packed.get(index)
    }

    /// A dense point's values, followed by those of the rest of its shard.
    #[inline]
    pub(super) fn get_dense_values(&self, point: u32) -> &[T] {
        let (shard, index) = self.locate(point);
        &shard.packed.values[index * self.dense_width.unwrap_or(0)..]
    }

    /// The (feature, value) pairs that go into the inverted index.
    #[inline]
    pub(super) fn get_rare_entries(&self, point: u32) -> impl Iterator<Item = (usize, T)> {
        let (shard, index) = self.locate(point);
        let (features, values) = shard.rare.get(index);
        features.iter().zip(values).map(|(&feature, &value)| (feature as usize, value))
    }

    /// The constant that the point adds to each of its tile sums.
    #[inline]
    pub(super) fn get_offset(&self, point: u32) -> T {
        let (shard, index) = self.locate(point);
        shard.offsets[index]
    }

    #[inline]
    pub(super) fn get_query(&self, point: u32) -> Query<'_, T> {
        if self.dense_width.is_some() {
            return Query::dense(self.get_dense_values(point), self.get_offset(point));
        }
        let (features, values) = self.get_packed_entries(point);
        Query::sparse(features, values, self.get_offset(point))
    }

    pub(crate) fn compute_statistics(&self) -> NormStatistics {
        let norms = self.shards.iter().flat_map(|shard| &shard.norms);
        let count_values = |shard: &Shard<T>| shard.packed.values.len() + shard.rare.values.len();
        let value_count: usize = self.shards.iter().map(count_values).sum();
        let point_count: usize = self.shards.iter().map(|shard| shard.norms.len()).sum();
        NormStatistics {
            pairing: self.pairing,
            max_norm: norms.copied().fold(0.0, f64::max),
            mean_term_count: value_count as f64 / point_count.max(1) as f64,
        }
    }
}
