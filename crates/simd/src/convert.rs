//! Conversion of rows to the operands of a tile.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::real::{Real, lanes, load, splat};

impl Level {
    /// Writes `row − origin`, clamped to ±`limit` and rounded to `T`, and returns the squared L2
    /// norm of the output.
    pub fn center_row<Input: Real, T: Real>(
        self,
        row: &[Input],
        origin: &[f64],
        limit: f64,
        output: &mut [T],
    ) -> f64 {
        dispatch!(self.0, simd => center_row(simd, row, origin, limit, output))
    }

    /// Moves the non-zero values to the front, writes their original indices to `indices`, and
    /// returns their count.
    pub fn compact_nonzeros<T: Real>(self, values: &mut [T], indices: &mut [u32]) -> usize {
        dispatch!(self.0, simd => compact_nonzeros(simd, values, indices))
    }
}

#[simd]
fn center_row<S: Simd, Input: Real, T: Real>(
    _: S,
    row: &[Input],
    origin: &[f64],
    limit: f64,
    output: &mut [T],
) -> f64 {
    let convert = |x: Input, origin: f64, output: &mut T, square_sum: &mut f64| {
        // Comparisons vectorise, unlike `f64::clamp`.
        let x = x.to_f64() - origin;
        let x = if x > limit { limit } else { x };
        *output = T::from_f64(if x < -limit { -limit } else { x });
        *square_sum += output.to_f64() * output.to_f64();
    };
    let (row_chunks, row_tail) = row.as_chunks::<8>();
    let (origin_chunks, origin_tail) = origin.as_chunks::<8>();
    let (output_chunks, output_tail) = output.as_chunks_mut::<8>();
    // Eight independent sums compile to one vector.
    let mut square_sums = [0.0; 8];
    for ((&row, &origin), output) in row_chunks.iter().zip(origin_chunks).zip(output_chunks) {
        let mut converted = [T::default(); 8];
        for lane in 0..8 {
            convert(row[lane], origin[lane], &mut converted[lane], &mut square_sums[lane]);
        }
        *output = converted;
    }
    let mut tail_sum = 0.0;
    for ((&x, &origin), output) in row_tail.iter().zip(origin_tail).zip(output_tail) {
        convert(x, origin, output, &mut tail_sum);
    }
    square_sums.iter().sum::<f64>() + tail_sum
}

#[simd]
fn compact_nonzeros<S: Simd, T: Real>(simd: S, values: &mut [T], indices: &mut [u32]) -> usize {
    let lanes = lanes::<T, S>();
    let mut count = 0;
    for start in (0..values.len()).step_by(64) {
        let chunk = &values[start..values.len().min(start + 64)];
        let vectorized_length = chunk.len() / lanes * lanes;
        let mut mask = 0_u64;
        for offset in (0..vectorized_length).step_by(lanes) {
            let is_nonzero = load(simd, chunk, offset).simd_ne(splat(simd, T::default()));
            mask |= is_nonzero.to_bitmask() << offset;
        }
        for (offset, &value) in chunk.iter().enumerate().skip(vectorized_length) {
            mask |= u64::from(value != T::default()) << offset;
        }
        while mask != 0 {
            let index = start + mask.trailing_zeros() as usize;
            values[count] = values[index];
            indices[count] = index as u32;
            count += 1;
            mask &= mask - 1;
        }
    }
    count
}
