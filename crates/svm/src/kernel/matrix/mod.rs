//! Kernel values between queries and columns, computed or looked up.

mod row_store;

use std::ops::Range;

use widemargin_data::{Row, Rows, with_values};
use widemargin_simd::{KernelTransform, LANES, Level, Panels, Query, Real};

use super::block::{Block, QueryBatch};
use super::function::Kernel;
use super::gram::GramMatrix;
use super::layout::FeatureLayout;
use super::points::Points;
pub(crate) use row_store::RowStore;
use row_store::StoredColumns;

/// Columns per block where they are not packed.
pub(crate) const LOOKUP_BLOCK_WIDTH: usize = 1024;

/// The mapping from points to the caller's rows.
#[derive(Clone, Copy)]
pub(crate) enum RowSource<'a> {
    /// Point `p` is row `members[p]`.
    Members(&'a Rows<'a>, &'a [u32]),
    /// Point `p` is row `p`.
    All(&'a Rows<'a>),
    /// Point `p` is element `p`.
    Slice(&'a [Row<'a>]),
}

impl<'a> RowSource<'a> {
    fn get_row(self, point: u32) -> Row<'a> {
        match self {
            Self::Members(rows, members) => rows.row(members[point as usize] as usize),
            Self::All(rows) => rows.row(point as usize),
            Self::Slice(rows) => rows[point as usize],
        }
    }
}

/// Some columns of a [`KernelMatrix`], prepared for [`KernelMatrix::fill`].
#[derive(Debug, Clone)]
pub(crate) enum Columns<T: Real> {
    Packed(Block<T>),
    Cached(StoredColumns<T>),
    Listed {
        points: Vec<u32>,
        /// The ranges of consecutive points, if they are long enough to copy as slices.
        ranges: Option<Vec<Range<usize>>>,
    },
}

impl<T: Real> Columns<T> {
    /// The length of one query's values. The padding is the same for all variants, so that the
    /// solver's path does not depend on whether a Gram matrix is stored.
    pub(crate) fn stride(&self) -> usize {
        match self {
            Self::Packed(block) => block.stride(),
            Self::Listed { points, .. } | Self::Cached(StoredColumns { points, .. }) => {
                points.len().next_multiple_of(Panels::<T>::WIDTH)
            }
        }
    }
}

/// K(query, column) for any two points.
#[derive(Clone, Copy)]
pub(crate) enum KernelMatrix<'a, T: Real> {
    /// Computed by the tile. The columns may have been packed from other points of the same layout.
    Tiled { layout: &'a FeatureLayout, points: &'a Points<T>, transform: KernelTransform },
    /// Looked up, then transformed.
    Stored { gram: &'a GramMatrix<T>, transform: KernelTransform },
    /// Another matrix, with the rows that were [prefetched](Self::prefetch_rows) looked up.
    Cached(&'a RowStore<'a, T>),
    /// Entry `column_indices[column]` of the query's row.
    Precomputed { queries: RowSource<'a>, column_indices: &'a [u32] },
    /// One scalar evaluation per pair.
    Direct { queries: RowSource<'a>, columns: RowSource<'a>, kernel: &'a Kernel },
}

impl<'a, T: Real> KernelMatrix<'a, T> {
    /// The number of columns to prepare together when many queries follow.
    pub(crate) fn select_block_width(&self) -> usize {
        match self {
            Self::Tiled { layout, .. } => Block::<T>::select_width(layout),
            _ => LOOKUP_BLOCK_WIDTH,
        }
    }

    /// The smallest number of columns whose preparation is worth a parallel task.
    pub(crate) fn get_columns_per_task(&self) -> usize {
        const VALUES_PER_TASK: usize = 1 << 16;
        let feature_count =
            if let Self::Tiled { layout, .. } = self { layout.packed_count } else { 0 };
        VALUES_PER_TASK / (feature_count + 64)
    }

    /// Whether an arbitrary subset of columns is as fast to prepare and fill as a contiguous one.
    pub(crate) fn repacks_cheaply(&self) -> bool {
        match self {
            Self::Tiled { layout, .. } => layout.rare_count() == 0,
            Self::Direct { .. } | Self::Cached(_) => true,
            Self::Stored { .. } | Self::Precomputed { .. } => false,
        }
    }

    pub(crate) fn prepare_columns(&self, columns: &[u32]) -> Columns<T> {
        match self {
            Self::Tiled { layout, points, .. } => {
                return Columns::Packed(Block::new(layout, points, columns));
            }
            Self::Cached(store) => return Columns::Cached(store.prepare_columns(columns)),
            _ => {}
        }
        let runs = columns.chunk_by(|&point, &next| point + 1 == next);
        let has_long_runs = runs.clone().count() * LANES <= columns.len();
        let ranges = runs.map(|run| run[0] as usize..run[0] as usize + run.len());
        Columns::Listed {
            points: columns.to_vec(),
            ranges: has_long_runs.then(|| ranges.collect()),
        }
    }

    /// Announces that the rows of `points` are about to be filled, perhaps not for the last time.
    pub(crate) fn prefetch_rows(&self, points: &[u32]) {
        if let Self::Cached(store) = self {
            store.store_rows(points);
        }
    }

    #[inline]
    pub(crate) fn prepare_queries(self, queries: &'a [u32]) -> QueryBatch<'a, T> {
        match self {
            Self::Tiled { points, .. } => QueryBatch::new(queries, |point| points.get_query(point)),
            _ => QueryBatch::new(queries, |_| Query::default()),
        }
    }

    /// Writes each query's kernel values, `columns.stride()` per query. The padding is finite.
    pub(crate) fn fill(
        &self,
        level: Level,
        batch: &QueryBatch<T>,
        columns: &Columns<T>,
        output: &mut [T],
    ) {
        let output = &mut output[..batch.points.len() * columns.stride()];
        match (self, columns) {
            (Self::Tiled { points, .. }, Columns::Packed(block)) => {
                block.sum_pairs(level, points, batch, output);
            }
            (Self::Cached(store), Columns::Cached(columns)) => {
                store.fill(level, batch, columns, output);
            }
            (_, Columns::Listed { points, ranges }) => {
                let output_rows = output.chunks_exact_mut(columns.stride());
                for (&query, output_row) in batch.points.iter().zip(output_rows) {
                    let (values, padding) = output_row.split_at_mut(points.len());
                    self.look_up_row(query, points, ranges.as_deref(), values);
                    padding.fill(T::default());
                }
            }
            _ => unreachable!("the columns were prepared by another matrix"),
        }
        if let Self::Tiled { transform, .. } | Self::Stored { transform, .. } = *self {
            level.apply_transform(transform, output);
        }
    }

    fn look_up_row(
        &self,
        query: u32,
        points: &[u32],
        ranges: Option<&[Range<usize>]>,
        output: &mut [T],
    ) {
        let entries = output.iter_mut().zip(points);
        match (*self, ranges) {
            (Self::Stored { gram, .. }, Some(ranges)) => {
                let mut start = 0;
                for range in ranges {
                    output[start..][..range.len()]
                        .copy_from_slice(&gram.get_row(query)[range.clone()]);
                    start += range.len();
                }
            }
            (Self::Stored { gram, .. }, None) => {
                let row = gram.get_row(query);
                entries.for_each(|(value, &point)| *value = row[point as usize]);
            }
            (Self::Precomputed { queries, column_indices }, _) => {
                let row = queries.get_row(query);
                let entries =
                    entries.map(|(value, &point)| (value, column_indices[point as usize] as usize));
                match row {
                    Row::Dense(row) => with_values!(row, |row| {
                        entries.for_each(|(value, index)| *value = T::from_f64(row[index].to_f64()))
                    }),
                    _ => entries.for_each(|(value, index)| *value = T::from_f64(row.get(index))),
                }
            }
            (Self::Direct { queries, columns, kernel }, _) => {
                let row = queries.get_row(query);
                for (value, &point) in entries {
                    *value = T::from_f64(kernel.value(row, columns.get_row(point)));
                }
            }
            (Self::Tiled { .. } | Self::Cached(_), _) => unreachable!("its columns are not listed"),
        }
    }
}
