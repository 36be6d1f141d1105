//! Inner products and updates between one row and a dense weight vector. Every level gives the same
//! bits, and a feature beyond the end of the weights is ignored.

use fearless_simd::{dispatch, f64x8, prelude::*};
use fearless_simd_macros::simd;

use crate::{Level, Real};

/// Below this length, dispatch costs more than wider vectors save.
const MIN_DISPATCH_LENGTH: usize = 32;

impl Level {
    /// The number of weight vectors in the interleaved layout, where `weights[j][k]` is the weight
    /// of feature j in vector k.
    pub const INTERLEAVED_LANES: usize = 8;

    /// Calls `function` with this level's instructions enabled, so that the compiler can vectorize
    /// its loops. The closure, and whatever it calls in those loops, must be `#[inline(always)]`.
    #[inline]
    pub fn vectorize<R>(self, function: impl FnOnce() -> R) -> R {
        dispatch!(self.0, simd => simd.vectorize(function))
    }

    /// Starts loading the first 2 KB of `values` into the cache, beyond which the hardware follows
    /// by itself. It does nothing except on x86-64.
    #[inline(always)]
    pub fn prefetch<T>(self, values: &[T]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = self.0.as_sse2() {
            prefetch_bytes(sse2, values.as_ptr().cast(), size_of_val(values));
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = values;
    }

    /// weights ← weights + factor · values (BLAS's axpy).
    #[inline]
    pub fn add_scaled<T: Real>(self, factor: f64, values: &[T], weights: &mut [f64]) {
        if values.len() < MIN_DISPATCH_LENGTH {
            add_scaled(factor, values, weights);
        } else {
            self.add_scaled_long(factor, values, weights);
        }
    }

    fn add_scaled_long<T: Real>(self, factor: f64, values: &[T], weights: &mut [f64]) {
        dispatch!(self.0, _simd => add_scaled(factor, values, weights));
    }

    /// The inner product of a sparse row with `weights`.
    #[inline(always)]
    pub fn sparse_dot<T: Real>(self, indices: &[u32], values: &[T], weights: &[f64]) -> f64 {
        let accumulate = |sum: f64, index: u32, value: T| match weights.get(index as usize) {
            Some(weight) => sum + weight * value.to_f64(),
            None => {
                std::hint::cold_path();
                sum
            }
        };
        // Four accumulators hide the latency of the additions.
        let (index_chunks, index_tail) = indices.as_chunks::<4>();
        let (value_chunks, value_tail) = values.as_chunks::<4>();
        let mut sums = [0.0; 4];
        for (indices, values) in index_chunks.iter().zip(value_chunks) {
            for lane in 0..4 {
                sums[lane] = accumulate(sums[lane], indices[lane], values[lane]);
            }
        }
        let sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
        let tail = index_tail.iter().zip(value_tail);
        tail.fold(sum, |sum, (&index, &value)| accumulate(sum, index, value))
    }

    /// The inner product of a dense row with each of several interleaved weight vectors.
    pub fn interleaved_dot<T: Real>(self, values: &[T], weights: &[[f64; 8]]) -> [f64; 8] {
        let length = values.len().min(weights.len());
        dispatch!(self.0, simd => interleaved_dot(simd, &values[..length], &weights[..length]))
    }

    /// The inner product of a sparse row with each of several interleaved weight vectors.
    pub fn sparse_interleaved_dot<T: Real>(
        self,
        indices: &[u32],
        values: &[T],
        weights: &[[f64; 8]],
    ) -> [f64; 8] {
        dispatch!(self.0, simd => sparse_interleaved_dot(simd, indices, values, weights))
    }

    /// weights ← weights + factor · row, for a sparse row.
    #[inline(always)]
    pub fn sparse_add_scaled<T: Real>(
        self,
        factor: f64,
        indices: &[u32],
        values: &[T],
        weights: &mut [f64],
    ) {
        for (&index, value) in indices.iter().zip(values) {
            if let Some(weight) = weights.get_mut(index as usize) {
                *weight += factor * value.to_f64();
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch_bytes(_sse2: Sse2, start: *const i8, length: usize) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        const LINE_BYTES: usize = 64;
        const LINES_PER_BLOCK: usize = 4;
        const MAX_BYTES: usize = 2048;
        // Whole blocks need fewer branches. Their surplus addresses repeat the last line.
        let padded_length = (length + LINE_BYTES - 1).min(MAX_BYTES);
        let mut offset = 0;
        while offset < padded_length {
            for line in 0..LINES_PER_BLOCK {
                let address = start.wrapping_add((offset + line * LINE_BYTES).min(length));
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
            offset += LINES_PER_BLOCK * LINE_BYTES;
        }
    }
);

#[inline(always)]
fn add_scaled<T: Real>(factor: f64, values: &[T], weights: &mut [f64]) {
    for (weight, value) in weights.iter_mut().zip(values) {
        *weight += factor * value.to_f64();
    }
}

#[simd]
fn interleaved_dot<S: Simd, T: Real>(simd: S, values: &[T], weights: &[[f64; 8]]) -> [f64; 8] {
    let (value_chunks, value_tail) = values.as_chunks::<4>();
    let (weight_chunks, weight_tail) = weights.as_chunks::<4>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (values, weights) in value_chunks.iter().zip(weight_chunks) {
        for index in 0..4 {
            sums[index] += f64x8::from_slice(simd, &weights[index]) * values[index].to_f64();
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (&value, weights) in value_tail.iter().zip(weight_tail) {
        sum += f64x8::from_slice(simd, weights) * value.to_f64();
    }
    sum.to_array()
}

#[simd]
fn sparse_interleaved_dot<S: Simd, T: Real>(
    simd: S,
    indices: &[u32],
    values: &[T],
    weights: &[[f64; 8]],
) -> [f64; 8] {
    let (index_chunks, index_tail) = indices.as_chunks::<4>();
    let (value_chunks, value_tail) = values.as_chunks::<4>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for (indices, values) in index_chunks.iter().zip(value_chunks) {
        for position in 0..4 {
            if let Some(weights) = weights.get(indices[position] as usize) {
                sums[position] += f64x8::from_slice(simd, weights) * values[position].to_f64();
            }
        }
    }
    let mut sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    for (&index, &value) in index_tail.iter().zip(value_tail) {
        if let Some(weights) = weights.get(index as usize) {
            sum += f64x8::from_slice(simd, weights) * value.to_f64();
        }
    }
    sum.to_array()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn add_scaled_matches_scalar_arithmetic_at_every_level() {
        let values: Vec<f64> = (0..70).map(|index| f64::from(index).sin()).collect();
        for level in Level::available() {
            for length in 0..=values.len() {
                let mut weights = vec![1.0; length];
                level.add_scaled(0.3, &values[..length], &mut weights);
                let expected = values[..length].iter().map(|value| 1.0 + 0.3 * value);
                assert!(weights.into_iter().eq(expected));
            }
        }
    }

    #[test]
    fn each_interleaved_lane_equals_a_separate_inner_product() {
        let indices: Vec<u32> = (0..11).collect();
        let values: Vec<f64> = indices.iter().map(|&index| f64::from(index).sin()).collect();
        let weights: Vec<[f64; 8]> = (0..11)
            .map(|feature| std::array::from_fn(|lane| ((feature * 8 + lane) as f64).cos()))
            .collect();
        for level in Level::available() {
            let expected: [f64; 8] = std::array::from_fn(|lane| {
                let vector: Vec<f64> = weights.iter().map(|lanes| lanes[lane]).collect();
                level.sparse_dot(&indices, &values, &vector)
            });
            assert_eq!(level.interleaved_dot(&values, &weights), expected);
            assert_eq!(level.sparse_interleaved_dot(&indices, &values, &weights), expected);
        }
    }

    #[test]
    fn sparse_primitives_ignore_features_beyond_the_weights() {
        let indices = [0, 1, 3, 4, 5, 9];
        let values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let mut weights = [1.0, 10.0, 7.0, 100.0, 1000.0, 10_000.0];
        assert_eq!(Level::best().sparse_dot(&indices, &values, &weights), 54_321.0);
        Level::best().sparse_add_scaled(2.0, &indices, &values, &mut weights);
        assert_eq!(weights, [3.0, 14.0, 7.0, 106.0, 1008.0, 10_010.0]);
    }
}
