//! All decision functions of a model, in blocks of support vectors. Each kernel value is computed once
//! for all class pairs.

use std::ops::Range;

use rayon::prelude::*;
use widemargin_simd::{Aligned, LANES, Level, Real};

use crate::kernel::{Columns, KernelMatrix, QUERY_BATCH_SIZE, order_for_cancellation};
use crate::pairs::{class_pairs, count_coefficient_rows};
use crate::threads::get_items_per_task;

/// Up to this many query batches meet a block of support vectors while it is in the L2 cache.
const MAX_GROUP_SIZE: usize = 4;
/// That matters if all blocks exceed the cache, as they do above this many cycles per row.
const MIN_GROUPED_ROW_CYCLES: f64 = 20_000.0;

/// Maps one row's decision values to `width` outputs.
#[derive(Clone, Copy)]
pub(crate) struct Reducer<'a> {
    pub(crate) width: usize,
    pub(crate) reduce: &'a (dyn Fn(&[f64], &mut [f64]) + Sync),
}

impl Reducer<'static> {
    pub(super) fn identity(width: usize) -> Self {
        Self { width, reduce: &|decisions, output| output.copy_from_slice(decisions) }
    }
}

/// Support vectors, sorted by class, with coefficients in the layout of a
/// [`KernelExpansion`](crate::KernelExpansion).
#[derive(Debug, Clone)]
pub(crate) struct Coefficients {
    pub(crate) points: Vec<u32>,
    pub(crate) class_sizes: Vec<usize>,
    pub(crate) values: Vec<f64>,
}

/// The support vectors of one class within one block.
#[derive(Debug, Clone)]
struct Segment<T: Real> {
    class: usize,
    /// Its columns, extended to full vectors.
    columns: Range<usize>,
    /// One row per other class, with zeros in the extension.
    coefficients: Aligned<T>,
}

/// Buffers that grow on first use and are then reused.
#[derive(Debug, Default)]
pub(crate) struct Workspace<T> {
    kernel_values: Aligned<T>,
    sums: Vec<f64>,
    decisions: Vec<f64>,
}

#[derive(Debug, Clone)]
pub(crate) struct BlockedExpansion<T: Real> {
    blocks: Vec<(Columns<T>, Vec<Segment<T>>)>,
    /// Two classes count as one here, since all their terms go into one sum.
    class_count: usize,
    biases: Vec<f64>,
    support_count: usize,
}

impl<T: Real> BlockedExpansion<T> {
    pub(crate) fn new(
        matrix: KernelMatrix<T>,
        block_width: usize,
        coefficients: &Coefficients,
        biases: &[f64],
    ) -> Self {
        let reordered;
        let coefficients = if coefficients.class_sizes.len() > 2 {
            coefficients
        } else {
            // Each SIMD lane has its own partial sum.
            let order = order_for_cancellation(&coefficients.values, LANES).into_iter();
            let (points, values) =
                order.map(|index| (coefficients.points[index], coefficients.values[index])).unzip();
            reordered =
                Coefficients { points, class_sizes: vec![coefficients.points.len()], values };
            &reordered
        };
        let build_block = |(block, points): (usize, &[u32])| {
            let start = block * block_width;
            (
                matrix.prepare_columns(points),
                build_segments(coefficients, start..start + points.len()),
            )
        };
        let blocks_per_task = (matrix.get_columns_per_task() / block_width).max(1);
        let chunks = coefficients.points.par_chunks(block_width).enumerate();
        Self {
            blocks: chunks.with_min_len(blocks_per_task).map(build_block).collect(),
            class_count: coefficients.class_sizes.len(),
            biases: biases.to_vec(),
            support_count: coefficients.points.len(),
        }
    }

    /// The rows per batch and the batches per task, if a kernel value takes `cost` cycles.
    pub(crate) fn plan_batches(&self, cost: f64, row_count: usize) -> (usize, usize) {
        /// With many classes, a batch's sums must still fit the cache.
        const MAX_SUMS_PER_BATCH: usize = 1 << 17;
        let row_cycles = cost * (self.support_count + 64) as f64 + self.sums_per_row() as f64;
        // Each thread keeps several tasks, so that they end at about the same time.
        let spare_size = row_count / (4 * rayon::current_num_threads() * QUERY_BATCH_SIZE);
        let group_size = if row_cycles < MIN_GROUPED_ROW_CYCLES { 1 } else { spare_size };
        let max_batch_size = group_size.clamp(1, MAX_GROUP_SIZE) * QUERY_BATCH_SIZE;
        let batch_size = (MAX_SUMS_PER_BATCH / self.sums_per_row()).clamp(1, max_batch_size);
        (batch_size, get_items_per_task(row_cycles * batch_size as f64))
    }

    fn sums_per_row(&self) -> usize {
        self.class_count * count_coefficient_rows(self.class_count)
    }

    /// Evaluates one batch of `queries`.
    pub(crate) fn evaluate(
        &self,
        matrix: KernelMatrix<T>,
        queries: &[u32],
        workspace: &mut Workspace<T>,
        reducer: Reducer,
        output: &mut [f64],
    ) {
        let level = Level::best();
        let sums_per_class = count_coefficient_rows(self.class_count);
        let sums_per_row = self.sums_per_row();
        let Workspace { kernel_values, sums, decisions } = workspace;
        sums.clear();
        sums.resize(queries.len() * sums_per_row, 0.0);
        let mut batches: [_; MAX_GROUP_SIZE] = std::array::from_fn(|_| None);
        for (batch, queries) in batches.iter_mut().zip(queries.chunks(QUERY_BATCH_SIZE)) {
            *batch = Some((matrix.prepare_queries(queries), queries.len()));
        }
        for (columns, segments) in &self.blocks {
            let stride = columns.stride();
            let batch_sums = sums.chunks_mut(QUERY_BATCH_SIZE * sums_per_row);
            for ((batch, query_count), sums) in batches.iter().flatten().zip(batch_sums) {
                let kernel_values = kernel_values.get_scratch(query_count * stride);
                matrix.fill(level, batch, columns, kernel_values);
                for segment in segments {
                    let mut rows = [&[][..]; QUERY_BATCH_SIZE];
                    let rows = &mut rows[..*query_count];
                    for (query, row) in rows.iter_mut().enumerate() {
                        *row = &kernel_values[query * stride..][segment.columns.clone()];
                    }
                    let class_sums = &mut sums[segment.class * sums_per_class..];
                    level.add_products(rows, &segment.coefficients, class_sums, sums_per_row);
                }
            }
        }
        let output_rows = output.chunks_exact_mut(reducer.width.max(1));
        for (sums, output_row) in sums.chunks_exact(sums_per_row).zip(output_rows) {
            decisions.clone_from(&self.biases);
            if self.class_count == 1 {
                decisions[0] += sums[0];
            }
            class_pairs(self.class_count).enumerate().for_each(|(pair, (first, second))| {
                decisions[pair] += sums[first * sums_per_class + second - 1]
                    + sums[second * sums_per_class + first];
            });
            (reducer.reduce)(decisions, output_row);
        }
    }
}

/// Splits the support vectors in the range `block` by class.
fn build_segments<T: Real>(coefficients: &Coefficients, block: Range<usize>) -> Vec<Segment<T>> {
    let row_count = count_coefficient_rows(coefficients.class_sizes.len());
    let mut segments = Vec::new();
    let mut class_end = 0;
    for (class, size) in coefficients.class_sizes.iter().enumerate() {
        class_end += size;
        let members = (class_end - size).max(block.start)..class_end.min(block.end);
        if members.is_empty() {
            continue;
        }
        let first_column = members.start - block.start;
        let columns =
            first_column / LANES * LANES..(members.end - block.start).next_multiple_of(LANES);
        let mut padded = Aligned::zeroed(columns.len() * row_count);
        let rows = coefficients.values.chunks(coefficients.points.len());
        for (padded_row, row) in padded.chunks_mut(columns.len()).zip(rows) {
            let entries = padded_row[first_column - columns.start..].iter_mut();
            entries
                .zip(&row[members.clone()])
                .for_each(|(entry, &value)| *entry = T::from_f64(value));
        }
        segments.push(Segment { class, columns, coefficients: padded });
    }
    segments
}
