//! The tile sums of all pairs of points. They are independent of γ, C, the fold and the class pair.

use rayon::prelude::*;
use widemargin_simd::{Aligned, LANES, Level, Real};

use super::block::{Block, QUERY_BATCH_SIZE, QueryBatch};
use super::layout::FeatureLayout;
use super::points::Points;

/// Rows per parallel task.
const BAND_HEIGHT: usize = 2 * QUERY_BATCH_SIZE;

/// Its entries are bit-identical to those that a tile computes on demand.
#[derive(Debug)]
pub(crate) struct GramMatrix<T> {
    bands: Vec<Aligned<T>>,
    stride: usize,
}

impl<T: Real> GramMatrix<T> {
    /// An upper bound on the bytes that `point_count` points need.
    pub(crate) fn estimate_bytes(point_count: usize) -> usize {
        point_count.saturating_mul(point_count + 64).saturating_mul(size_of::<T>())
    }

    /// Computes each band up to the block on its diagonal, and the rest by symmetry.
    pub(crate) fn new(layout: &FeatureLayout, points: &Points<T>, point_count: usize) -> Self {
        // A lookup in an inverted index has a fixed cost, so all columns share one index.
        let width = if layout.rare_count() > 0 {
            point_count.max(1)
        } else {
            Block::<T>::select_width(layout)
        };
        let indices = Vec::from_iter(0..point_count as u32);
        let blocks: Vec<_> =
            indices.par_chunks(width).map(|columns| Block::new(layout, points, columns)).collect();
        let stride = blocks.iter().map(Block::stride).sum();
        let count_computed_columns = |row: usize| {
            let band_end = (row / BAND_HEIGHT + 1) * BAND_HEIGHT;
            band_end.next_multiple_of(width).min(point_count)
        };
        let compute_band = |tile: &mut Aligned<T>, rows: &[u32]| {
            let level = Level::best();
            let mut band = Aligned::zeroed(rows.len() * stride);
            let first_columns = (0..count_computed_columns(rows[0] as usize)).step_by(width);
            for (block, first_column) in blocks.iter().zip(first_columns) {
                let outputs = band.chunks_mut(QUERY_BATCH_SIZE * stride);
                for (rows, output) in rows.chunks(QUERY_BATCH_SIZE).zip(outputs) {
                    let batch = QueryBatch::new(rows, |point| points.get_query(point));
                    if blocks.len() == 1 {
                        block.sum_pairs(level, points, &batch, output);
                        continue;
                    }
                    let tile = tile.get_scratch(rows.len() * block.stride());
                    block.sum_pairs(level, points, &batch, tile);
                    for (row, sums) in output.chunks_mut(stride).zip(tile.chunks(block.stride())) {
                        row[first_column..][..sums.len()].copy_from_slice(sums);
                    }
                }
            }
            band
        };
        let tasks = indices.par_chunks(BAND_HEIGHT).with_max_len(1);
        let mut bands: Vec<_> = tasks.map_init(Aligned::default, compute_band).collect();

        let rows = bands.iter_mut().flat_map(|band| band.chunks_mut(stride)).enumerate();
        let (lower, mut upper): (Vec<_>, Vec<_>) = rows
            .map(|(index, row)| row[..point_count].split_at_mut(count_computed_columns(index)))
            .unzip();
        let upper_bands = upper.par_chunks_mut(BAND_HEIGHT).enumerate();
        upper_bands.for_each(|(band, upper)| copy_transposed(&lower, band * BAND_HEIGHT, upper));
        Self { bands, stride }
    }

    pub(super) fn get_row(&self, point: u32) -> &[T] {
        let band = &self.bands[point as usize / BAND_HEIGHT];
        &band[point as usize % BAND_HEIGHT * self.stride..][..self.stride]
    }
}

/// Fills the `upper` parts of the rows from `first_row` on, from the matching columns of `lower`.
fn copy_transposed<T: Real>(lower: &[&mut [T]], first_row: usize, upper: &mut [&mut [T]]) {
    let first_column = lower[first_row].len();
    // Blocked, so that both sides use full cache lines.
    for (chunk, sources) in lower[first_column..].chunks(LANES).enumerate() {
        for (destination, row) in upper.iter_mut().zip(first_row..) {
            let entries = destination[chunk * LANES..].iter_mut();
            entries.zip(sources).for_each(|(entry, source)| *entry = source[row]);
        }
    }
}
