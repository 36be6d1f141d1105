//! The matrix Σ cᵢxᵢxᵢᵀ over the free rows, stored explicitly and updated as they change.

use nalgebra::DMatrix;
use rayon::prelude::*;
use widemargin_data::Row;

use crate::linear::solver::design_matrix::DesignMatrix;
use crate::linear::solver::problem::Problem;

/// The rows in one matrix product.
const BLOCK_LENGTH: usize = 128;
/// The multiply-adds in a parallel task, which outweigh the cost of scheduling it.
const MIN_CHUNK_WORK: f64 = 200_000.0;
const MAX_CHUNK_COUNT: usize = 8;

/// The work of adding `row_count` rows, in multiply-adds of a pass over the rows.
pub(super) fn estimate_update_work(matrix: &DesignMatrix, row_count: usize) -> f64 {
    let row_length = matrix.value_count() as f64 / matrix.row_count() as f64;
    // A sparse update fills one triangle, and a dense one is a matrix product.
    let efficiency = if matrix.is_sparse() { 2.0 } else { 4.0 };
    row_count as f64 * row_length * row_length / efficiency
}

pub(super) struct Hessian {
    /// Only the lower triangle is valid.
    sum: DMatrix<f64>,
    is_included: Vec<bool>,
}

impl Hessian {
    pub(super) fn new(matrix: &DesignMatrix) -> Self {
        let sum = DMatrix::zeros(matrix.column_count(), matrix.column_count());
        Self { sum, is_included: vec![false; matrix.row_count()] }
    }

    /// Adds and removes rows until exactly those marked in `is_free` are included.
    pub(super) fn update(&mut self, problem: &Problem, is_free: &[bool]) {
        let rows = 0..is_free.len();
        let mut changed: Vec<usize> =
            rows.clone().filter(|&row| is_free[row] != self.is_included[row]).collect();
        // Rebuilding is then cheaper, and it discards the accumulated rounding error.
        if changed.len() >= is_free.iter().filter(|&&is_free| is_free).count() {
            self.sum.fill(0.0);
            changed = rows.filter(|&row| is_free[row]).collect();
        }
        self.is_included.copy_from_slice(is_free);

        let get_factor = |row: usize| {
            if is_free[row] { problem.losses[row].cost } else { -problem.losses[row].cost }
        };
        let min_work = MIN_CHUNK_WORK.max(4.0 * self.sum.len() as f64);
        let chunk_count = (estimate_update_work(problem.matrix, changed.len()) / min_work) as usize;
        let chunk_length = changed.len().div_ceil(chunk_count.clamp(1, MAX_CHUNK_COUNT)).max(1);
        let sum_chunk = |rows: &[usize]| sum_outer_products(problem.matrix, rows, &get_factor);
        for term in changed.par_chunks(chunk_length).map(sum_chunk).collect::<Vec<_>>() {
            self.sum += term;
        }
    }

    /// The full symmetric matrix, multiplied by `factor`.
    pub(super) fn to_scaled_matrix(&self, factor: f64) -> DMatrix<f64> {
        let mut scaled = &self.sum * factor;
        scaled.fill_upper_triangle_with_lower_triangle();
        scaled
    }
}

fn sum_outer_products(
    matrix: &DesignMatrix,
    rows: &[usize],
    get_factor: &impl Fn(usize) -> f64,
) -> DMatrix<f64> {
    let size = matrix.column_count();
    let mut sum = DMatrix::zeros(size, size);
    if matrix.is_sparse() {
        rows.iter().for_each(|&row| add_sparse_row(matrix, row, get_factor(row), &mut sum));
        return sum;
    }
    let mut block = DMatrix::zeros(size, BLOCK_LENGTH.min(rows.len()));
    let mut scaled_transpose = block.transpose();
    for rows in rows.chunks(BLOCK_LENGTH) {
        for (&row, column) in rows.iter().zip(block.as_mut_slice().chunks_exact_mut(size)) {
            matrix.row(row).write_to(&mut column[..size - 1]);
            column[size - 1] = matrix.constant_feature();
        }
        let stride = scaled_transpose.nrows();
        for (offset, &row) in rows.iter().enumerate() {
            let factor = get_factor(row);
            let targets = scaled_transpose.as_mut_slice()[offset..].iter_mut().step_by(stride);
            let values = &block.as_slice()[offset * size..][..size];
            targets.zip(values).for_each(|(target, value)| *target = factor * value);
        }
        sum.gemm(1.0, &block.columns(0, rows.len()), &scaled_transpose.rows(0, rows.len()), 1.0);
    }
    sum
}

fn add_sparse_row(matrix: &DesignMatrix, row: usize, factor: f64, sum: &mut DMatrix<f64>) {
    let Row::Sparse { indices, values } = matrix.row(row) else { return };
    let values = &*values.to_f64();
    let size = matrix.column_count();
    let constant = matrix.constant_feature();
    let entries = sum.as_mut_slice();
    for (position, (&index, value)) in indices.iter().zip(values).enumerate() {
        let column = &mut entries[index as usize * size..][..size];
        let scale = factor * value;
        matrix.level().sparse_add_scaled(scale, &indices[position..], &values[position..], column);
        column[size - 1] += scale * constant;
    }
    entries[size * size - 1] += factor * constant * constant;
}
