//! A training set's kernel matrix with its cost and error model, and matrix-vector products with it.

use rayon::prelude::*;
use widemargin_simd::{Aligned, Level, Real};

use super::block::QUERY_BATCH_SIZE;
use super::matrix::{Columns, KernelMatrix};
use super::summation::order_for_cancellation;
use crate::threads::get_items_per_task;

/// Packing a column costs about as much as computing this many of its values.
const PACKING_COST: usize = 50;
/// The largest error bound at which held-out decision values are computed in `f32`.
const MAX_SCORING_ERROR: f64 = 0.1;

/// A kernel matrix in one precision.
///
/// The other fields steer the solver and fix the order of sums. They do not depend on whether the
/// memory budget allowed `matrix` to be stored, and so neither does any result.
#[derive(Clone, Copy)]
pub(crate) struct KernelSource<'a, T: Real> {
    pub(crate) matrix: KernelMatrix<'a, T>,
    pub(crate) diagonal: &'a (dyn Fn(u32) -> f64 + Sync),
    /// The approximate cycles per value.
    pub(crate) cost: f64,
    /// The error bound of a weighted sum of values, per unit of the weights' L2 norm.
    pub(crate) unit_error: f64,
    /// The number of support vectors per block in scoring.
    pub(crate) block_width: usize,
    /// See [`KernelMatrix::repacks_cheaply`].
    pub(crate) repacks_cheaply: bool,
}

impl<'a, T: Real> KernelSource<'a, T> {
    pub(crate) fn new(
        matrix: KernelMatrix<'a, T>,
        diagonal: &'a (dyn Fn(u32) -> f64 + Sync),
        cost: f64,
        unit_error: f64,
    ) -> Self {
        let block_width = matrix.select_block_width();
        Self {
            matrix,
            diagonal,
            cost,
            unit_error,
            block_width,
            repacks_cheaply: matrix.repacks_cheaply(),
        }
    }

    /// Whether skipping `skipped_count` of `column_count` columns in `row_count` rows saves more than
    /// it costs to pack the other columns again.
    pub(crate) fn should_repack(
        &self,
        row_count: usize,
        skipped_count: usize,
        column_count: usize,
    ) -> bool {
        self.repacks_cheaply
            && row_count * skipped_count > PACKING_COST * (column_count - skipped_count)
    }
}

/// The kernel matrix in both precisions. The `f64` one is built on demand.
#[derive(Clone, Copy)]
pub(crate) struct KernelSources<'a> {
    pub(crate) single: Option<KernelSource<'a, f32>>,
    pub(crate) get_double: &'a (dyn Fn() -> KernelSource<'a, f64> + Sync),
}

impl<'a> KernelSources<'a> {
    /// The `f32` source, if it is accurate enough to score held-out rows with coefficients of L2 norm
    /// `coefficient_norm`.
    pub(crate) fn get_single_for_scoring(
        &self,
        coefficient_norm: f64,
    ) -> Option<KernelSource<'a, f32>> {
        self.single.filter(|source| source.unit_error * coefficient_norm < MAX_SCORING_ERROR)
    }
}

/// Computes Σ weight · K(point, ·) at fixed columns, in blocks that threads process independently.
pub(crate) struct WeightedRowSum<'a, T: Real> {
    source: KernelSource<'a, T>,
    blocks: Vec<Columns<T>>,
    block_width: usize,
}

impl<'a, T: Real> WeightedRowSum<'a, T> {
    pub(crate) fn new(source: KernelSource<'a, T>, columns: &[u32]) -> Self {
        let block_width = source.matrix.select_block_width();
        let blocks_per_task = get_items_per_task(source.cost * (block_width * PACKING_COST) as f64);
        let chunks = columns.par_chunks(block_width).with_min_len(blocks_per_task);
        let blocks = chunks.map(|chunk| source.matrix.prepare_columns(chunk)).collect();
        Self { source, blocks, block_width }
    }

    /// Adds the sum over the (point, weight) `terms` to each column's total.
    pub(crate) fn add_terms(&self, terms: &[(u32, f64)], totals: &mut [f64]) {
        let level = Level::best();
        let matrix = self.source.matrix;
        let weights: Vec<f64> = terms.iter().map(|&(_, weight)| weight).collect();
        let ordered = order_for_cancellation(&weights, 1).into_iter().map(|index| terms[index]);
        let (points, weights): (Vec<u32>, Vec<f64>) = ordered.unzip();
        matrix.prefetch_rows(&points);
        let batches: Vec<_> =
            points.chunks(QUERY_BATCH_SIZE).map(|points| matrix.prepare_queries(points)).collect();

        let add_block = |(tile, sums): &mut (Aligned<T>, Aligned<f64>),
                         (columns, totals): (&Columns<T>, &mut [f64])| {
            let stride = columns.stride();
            let tile = tile.get_scratch(QUERY_BATCH_SIZE * stride);
            let sums = sums.get_scratch(stride);
            sums.fill(0.0);
            for (batch, weights) in batches.iter().zip(weights.chunks(QUERY_BATCH_SIZE)) {
                matrix.fill(level, batch, columns, tile);
                let mut rows = [(T::default(), &[][..]); QUERY_BATCH_SIZE];
                for ((row, &weight), values) in
                    rows.iter_mut().zip(weights).zip(tile.chunks_exact(stride))
                {
                    *row = (T::from_f64(weight), values);
                }
                level.add_rows(&rows[..weights.len()], sums);
            }
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += *sum);
        };
        let block_cycles = self.source.cost * (self.block_width * terms.len().max(1)) as f64;
        let blocks = self.blocks.par_iter().zip(totals.par_chunks_mut(self.block_width));
        blocks
            .with_min_len(get_items_per_task(block_cycles))
            .for_each_init(Default::default, add_block);
    }
}
