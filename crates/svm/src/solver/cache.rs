//! The kernel rows of a working set, computed on first use.

use rayon::prelude::*;
use widemargin_simd::{Aligned, Level, Real};

use super::schedule::get_max_size;
use crate::kernel::{Columns, KernelMatrix, KernelSource, QUERY_BATCH_SIZE};
use crate::threads::get_items_per_task;

const NOT_RESIDENT: u32 = u32::MAX;
/// The cache holds at least this many rows, whatever the memory limit.
const MIN_ROW_CAPACITY: usize = QUERY_BATCH_SIZE;
/// A buffer for a working set of this size is small enough for the allocator to reuse in the next fit.
const SMALL_BUFFER_SIZE: usize = 2560;

/// Memory that successive solvers reuse, because a page fault costs more than the values in the page.
#[derive(Debug, Default)]
pub(crate) struct CacheBuffer<T> {
    values: Aligned<T>,
    max_bytes: usize,
}

impl<T: Real> CacheBuffer<T> {
    /// Frees the memory if `max_bytes` is below the previous limit.
    pub(crate) fn set_limit(&mut self, max_bytes: usize) {
        if max_bytes < self.max_bytes {
            self.values = Aligned::default();
        }
        self.max_bytes = max_bytes;
    }

    pub(super) fn limit(&self) -> usize {
        self.max_bytes
    }

    /// Frees the memory, and returns an empty buffer of another type with the same limit.
    pub(super) fn convert<U: Real>(&mut self) -> CacheBuffer<U> {
        self.values = Aligned::default();
        CacheBuffer { values: Aligned::default(), max_bytes: self.max_bytes }
    }
}

/// When the buffer is full, rows are evicted in FIFO order and later recomputed to the same bits, so
/// the memory limit affects only speed.
pub(super) struct RowCache<'a, T: Real> {
    level: Level,
    matrix: KernelMatrix<'a, T>,
    cost: f64,
    points: Vec<u32>,
    columns: Columns<T>,
    stride: usize,
    values: &'a mut Aligned<T>,
    /// The slot of each variable's row.
    slots: Vec<u32>,
    /// The variable in each slot.
    owners: Vec<usize>,
    row_capacity: usize,
    next_victim: usize,
}

impl<'a, T: Real> RowCache<'a, T> {
    /// The cache for at most `max_row_count` rows of `points`, in a QP of `problem_size` variables.
    pub(super) fn new(
        source: &KernelSource<'a, T>,
        points: Vec<u32>,
        buffer: &'a mut CacheBuffer<T>,
        max_row_count: usize,
        problem_size: usize,
    ) -> Self {
        let columns = source.matrix.prepare_columns(&points);
        let stride = columns.stride();
        let max_length = buffer.max_bytes / size_of::<T>();
        let row_capacity = (max_length / stride).max(MIN_ROW_CAPACITY).min(max_row_count);
        // Reserving for all rounds at once avoids faulting in a new block whenever the working set grows.
        // Only the pages that are written take memory.
        let length = row_capacity * stride;
        let reserved_size = if length <= SMALL_BUFFER_SIZE.pow(2) {
            SMALL_BUFFER_SIZE
        } else {
            get_max_size::<T>()
        };
        let reserved_length = reserved_size.min(problem_size.next_multiple_of(64)).pow(2);
        buffer.values.reserve(reserved_length.min(max_length).max(length));
        Self {
            level: Level::best(),
            matrix: source.matrix,
            cost: source.cost,
            slots: vec![NOT_RESIDENT; points.len()],
            points,
            columns,
            stride,
            values: &mut buffer.values,
            owners: Vec::new(),
            row_capacity,
            next_victim: 0,
        }
    }

    /// The length of a row, with its padding.
    pub(super) fn stride(&self) -> usize {
        self.stride
    }

    /// Computes the rows of as many non-resident `variables` as fit without eviction.
    pub(super) fn prefetch_rows(&mut self, variables: &[usize]) {
        if matches!(self.matrix, KernelMatrix::Cached(_)) {
            let points = variables.iter().map(|&variable| self.points[variable]);
            self.matrix.prefetch_rows(&Vec::from_iter(points));
        }
        let first_slot = self.owners.len();
        let variables = &variables[..variables.len().min(self.row_capacity - first_slot)];
        for &variable in variables {
            self.slots[variable] = self.owners.len() as u32;
            self.owners.push(variable);
        }
        self.values.set_len(self.owners.len() * self.stride);

        let compute_batch = |(variables, output): (&[usize], &mut [T])| {
            let mut points = [0; QUERY_BATCH_SIZE];
            points
                .iter_mut()
                .zip(variables)
                .for_each(|(point, &variable)| *point = self.points[variable]);
            let batch = self.matrix.prepare_queries(&points[..variables.len()]);
            self.matrix.fill(self.level, &batch, &self.columns, output);
        };
        let output = &mut self.values[first_slot * self.stride..];
        if variables.len() <= QUERY_BATCH_SIZE {
            return compute_batch((variables, output));
        }
        let batch_length = QUERY_BATCH_SIZE * self.stride;
        let batches =
            variables.par_chunks(QUERY_BATCH_SIZE).zip(output.par_chunks_mut(batch_length));
        batches
            .with_min_len(get_items_per_task(self.cost * batch_length as f64))
            .for_each(compute_batch);
    }

    /// Makes a few prefetched `variables` resident at the same time.
    #[inline]
    pub(super) fn make_resident(&mut self, variables: &[usize]) {
        for &variable in variables {
            if self.slots[variable] == NOT_RESIDENT {
                self.replace_row(variable, variables);
            }
        }
    }

    #[cold]
    fn replace_row(&mut self, variable: usize, pinned: &[usize]) {
        while pinned.contains(&self.owners[self.next_victim]) {
            self.next_victim = (self.next_victim + 1) % self.owners.len();
        }
        let slot = self.next_victim;
        self.next_victim = (slot + 1) % self.owners.len();
        let victim = std::mem::replace(&mut self.owners[slot], variable);
        self.slots[victim] = NOT_RESIDENT;
        self.slots[variable] = slot as u32;
        let batch = self.matrix.prepare_queries(&self.points[variable..=variable]);
        self.matrix.fill(self.level, &batch, &self.columns, &mut self.values[slot * self.stride..]);
    }

    /// The row of a resident variable.
    #[inline]
    pub(super) fn get_row(&self, variable: usize) -> &[T] {
        &self.values[self.slots[variable] as usize * self.stride..][..self.stride]
    }
}
