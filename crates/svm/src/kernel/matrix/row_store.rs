//! Kernel rows that are computed once for a whole QP, for kernels whose values cost far more to
//! compute than to read.

use std::sync::OnceLock;

use rayon::prelude::*;
use widemargin_simd::{Aligned, Level, Real};

use super::{Columns, KernelMatrix};
use crate::kernel::block::{QUERY_BATCH_SIZE, QueryBatch};

const ABSENT: u32 = u32::MAX;
/// The rows that meet each block of columns while it is in the L2 cache.
const ROWS_PER_PASS: usize = 8 * QUERY_BATCH_SIZE;

/// The first rows that the solver requests are kept, until the memory limit is reached. Stored values
/// are bit-identical to computed ones, so the limit affects only speed.
pub(crate) struct RowStore<'a, T: Real> {
    matrix: KernelMatrix<'a, T>,
    /// The position of each point among the QP's points, or `ABSENT`.
    positions: Vec<u32>,
    /// All of the QP's points, in order.
    blocks: Vec<Columns<T>>,
    rows: Vec<OnceLock<Box<[T]>>>,
    row_capacity: usize,
}

/// Some of a store's columns.
#[derive(Debug, Clone)]
pub(crate) struct StoredColumns<T: Real> {
    pub(super) points: Vec<u32>,
    positions: Vec<u32>,
    /// Prepared when the first row that is not stored is requested.
    computed: OnceLock<Box<Columns<T>>>,
}

impl<'a, T: Real> RowStore<'a, T> {
    /// A store for rows and columns among `points`, which is not empty.
    pub(crate) fn new(matrix: KernelMatrix<'a, T>, mut points: Vec<u32>, max_bytes: usize) -> Self {
        // ν-SVR has two variables for each point.
        points.sort_unstable();
        points.dedup();
        let point_limit = points.last().map_or(0, |&point| point as usize + 1);
        let mut positions = vec![ABSENT; point_limit];
        points.iter().zip(0..).for_each(|(&point, position)| positions[point as usize] = position);
        let chunks = points.par_chunks(matrix.select_block_width());
        Self {
            matrix,
            positions,
            blocks: chunks.map(|chunk| matrix.prepare_columns(chunk)).collect(),
            rows: vec![OnceLock::new(); points.len()],
            row_capacity: max_bytes / (points.len() * size_of::<T>()),
        }
    }

    fn get_slot(&self, point: u32) -> &OnceLock<Box<[T]>> {
        &self.rows[self.positions[point as usize] as usize]
    }

    /// Computes and keeps the rows of as many of `points` as there is room for.
    pub(super) fn store_rows(&self, points: &[u32]) {
        let stored_count = self.rows.iter().filter(|row| row.get().is_some()).count();
        let missing = points.iter().copied().filter(|&point| self.get_slot(point).get().is_none());
        let missing: Vec<u32> = missing.take(self.row_capacity - stored_count).collect();
        for points in missing.chunks(ROWS_PER_PASS) {
            for (&point, row) in points.iter().zip(self.compute_rows(points)) {
                self.get_slot(point).get_or_init(|| row);
            }
        }
    }

    /// Each task has one block of columns, so that all columns are read from memory only once.
    fn compute_rows(&self, points: &[u32]) -> Vec<Box<[T]>> {
        let allocate_row = |_| vec![T::default(); self.rows.len()].into_boxed_slice();
        let mut rows: Vec<Box<[T]>> = points.par_iter().map(allocate_row).collect();
        let mut outputs: Vec<Vec<&mut [T]>> = self.blocks.iter().map(|_| Vec::new()).collect();
        for row in &mut rows {
            let parts = row.chunks_mut(self.matrix.select_block_width());
            outputs.iter_mut().zip(parts).for_each(|(outputs, part)| outputs.push(part));
        }
        let batches = points.chunks(QUERY_BATCH_SIZE);
        let batches: Vec<_> = batches.map(|points| self.matrix.prepare_queries(points)).collect();
        let fill_block =
            |tile: &mut Aligned<T>, (columns, mut outputs): (&Columns<T>, Vec<&mut [T]>)| {
                let tile = tile.get_scratch(QUERY_BATCH_SIZE * columns.stride());
                for (batch, outputs) in batches.iter().zip(outputs.chunks_mut(QUERY_BATCH_SIZE)) {
                    self.matrix.fill(Level::best(), batch, columns, tile);
                    for (output, values) in outputs.iter_mut().zip(tile.chunks(columns.stride())) {
                        output.copy_from_slice(&values[..output.len()]);
                    }
                }
            };
        self.blocks.par_iter().zip(outputs).for_each_init(Aligned::default, fill_block);
        rows
    }

    pub(super) fn prepare_columns(&self, points: &[u32]) -> StoredColumns<T> {
        let positions = points.iter().map(|&point| self.positions[point as usize]).collect();
        StoredColumns { points: points.to_vec(), positions, computed: OnceLock::new() }
    }

    /// As [`KernelMatrix::fill`], where `output` has exactly one row for each query.
    pub(super) fn fill(
        &self,
        level: Level,
        batch: &QueryBatch<T>,
        columns: &StoredColumns<T>,
        output: &mut [T],
    ) {
        let stride = output.len() / batch.points.len().max(1);
        let is_missing = |point: &u32| self.get_slot(*point).get().is_none();
        let missing: Vec<u32> = batch.points.iter().copied().filter(is_missing).collect();
        if !missing.is_empty() {
            let prepare = || self.matrix.prepare_columns(&columns.points).into();
            let computed = columns.computed.get_or_init(prepare);
            self.matrix.fill(level, &self.matrix.prepare_queries(&missing), computed, output);
        }
        // The computed rows are at the front, so they move to their indices from the last one back.
        let mut computed_count = missing.len();
        for (index, &point) in batch.points.iter().enumerate().rev() {
            let Some(row) = self.get_slot(point).get() else {
                computed_count -= 1;
                let start = computed_count * stride;
                output.copy_within(start..start + stride, index * stride);
                continue;
            };
            let output_row = &mut output[index * stride..][..stride];
            let (values, padding) = output_row.split_at_mut(columns.points.len());
            for (value, &position) in values.iter_mut().zip(&columns.positions) {
                *value = row[position as usize];
            }
            padding.fill(T::default());
        }
    }
}
