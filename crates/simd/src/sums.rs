//! Weighted sums of kernel values. Short chunks are summed in the values' own type and then added to
//! `f64` totals, so the rounding error does not grow with the length.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::real::{LANES, Real, lanes, load, splat};
use crate::tile::TILE_ROWS;

impl Level {
    /// Adds Σ weight · row to `totals`, whose length is a multiple of [`LANES`].
    pub fn add_rows<T: Real>(self, rows: &[(T, &[T])], totals: &mut [f64]) {
        dispatch!(self.0, simd => add_rows(simd, rows, totals));
    }

    /// Adds the inner product of each of `rows` with each row of `weights` to a total: that of row i
    /// and weights j is `totals[i * stride + j]`. All have the same length, a multiple of [`LANES`].
    pub fn add_products<T: Real>(
        self,
        rows: &[&[T]],
        weights: &[T],
        totals: &mut [f64],
        stride: usize,
    ) {
        dispatch!(self.0, simd => add_products(simd, rows, weights, totals, stride));
    }
}

#[simd]
fn add_rows<S: Simd, T: Real>(simd: S, rows: &[(T, &[T])], totals: &mut [f64]) {
    let (unrolled, tail) = totals.as_chunks_mut::<{ 4 * LANES }>();
    for (index, totals) in unrolled.iter_mut().enumerate() {
        for (strip, totals) in totals.chunks_exact_mut(4 * lanes::<T, S>()).enumerate() {
            add_strip::<S, T, 4>(simd, rows, index * 4 * LANES + strip * totals.len(), totals);
        }
    }
    for (strip, totals) in tail.chunks_exact_mut(lanes::<T, S>()).enumerate() {
        add_strip::<S, T, 1>(simd, rows, unrolled.len() * 4 * LANES + strip * totals.len(), totals);
    }
}

#[inline(always)]
fn add_strip<S: Simd, T: Real, const VECTORS: usize>(
    simd: S,
    rows: &[(T, &[T])],
    start: usize,
    totals: &mut [f64],
) {
    let lanes = lanes::<T, S>();
    let mut sums = [splat(simd, T::default()); VECTORS];
    for &(weight, row) in rows {
        let weight = splat(simd, weight);
        let row = &row[start..][..VECTORS * lanes];
        for (vector, sum) in sums.iter_mut().enumerate() {
            *sum = weight.mul_add(load(simd, row, vector * lanes), *sum);
        }
    }
    for (sum, totals) in sums.into_iter().zip(totals.chunks_exact_mut(lanes)) {
        T::add_to_f64(simd, sum, totals);
    }
}

#[simd]
fn add_products<S: Simd, T: Real>(
    simd: S,
    rows: &[&[T]],
    weights: &[T],
    totals: &mut [f64],
    stride: usize,
) {
    let (groups, remainder) = rows.as_chunks::<TILE_ROWS>();
    for (index, group) in groups.iter().enumerate() {
        add_group(simd, group, weights, &mut totals[index * TILE_ROWS * stride..], stride);
    }
    for (index, row) in (groups.len() * TILE_ROWS..).zip(remainder) {
        add_group(simd, &[row], weights, &mut totals[index * stride..], stride);
    }
}

/// The rows share each load of the weights, and their sums are independent dependency chains.
#[inline(always)]
fn add_group<S: Simd, T: Real, const ROWS: usize>(
    simd: S,
    rows: &[&[T]; ROWS],
    weights: &[T],
    totals: &mut [f64],
    stride: usize,
) {
    const CHUNK_LENGTH: usize = 16 * LANES;
    let lanes = lanes::<T, S>();
    let length = rows[0].len();
    for start in (0..length).step_by(CHUNK_LENGTH) {
        let range = start..length.min(start + CHUNK_LENGTH);
        let mut chunks = *rows;
        chunks.iter_mut().for_each(|chunk| *chunk = &chunk[range.clone()]);
        for (output, weights) in weights.chunks(length).enumerate() {
            let weights = &weights[range.clone()];
            let mut sums = [splat(simd, T::default()); ROWS];
            for index in 0..range.len() / lanes {
                let weight = load(simd, weights, index * lanes);
                for (sum, chunk) in sums.iter_mut().zip(chunks) {
                    *sum = load(simd, chunk, index * lanes).mul_add(weight, *sum);
                }
            }
            for (row, sum) in sums.into_iter().enumerate() {
                totals[row * stride + output] += sum.reduce_sum().to_f64();
            }
        }
    }
}
