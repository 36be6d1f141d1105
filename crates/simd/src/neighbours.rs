//! Primitives of neighbour search. They work a panel at a time, on the *similarity* −½‖x − z‖²,
//! which is what a tile computes.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::panels::WIDTH;
use crate::real::{lanes, load, splat};
use crate::{Level, Panels};

/// A subset of the columns of one panel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PanelMask {
    /// The index of the panel.
    pub panel: u32,
    /// A bit for each column.
    pub columns: u64,
}

impl Level {
    /// Writes the largest similarity between a point of the box `lower..=upper` and a point of each
    /// of many boxes, whose corners are the columns of `lower_corners` and `upper_corners`.
    pub fn compute_box_bounds(
        self,
        [lower, upper]: [&[f32]; 2],
        [lower_corners, upper_corners]: [&Panels<f32>; 2],
        output: &mut [f32],
    ) {
        dispatch!(self.0, simd => compute_box_bounds(simd, lower, upper, lower_corners, upper_corners, output));
    }

    /// A bit for each of a panel's values that is at least its own threshold.
    pub fn mask_at_least(self, values: &[f32; WIDTH], thresholds: &[f32; WIDTH]) -> u64 {
        dispatch!(self.0, simd => mask_at_least(simd, values, thresholds))
    }

    /// For each row of a panel's values, one mask for each of the row's two thresholds.
    pub fn mask_rows_at_least(
        self,
        rows: &[[f32; WIDTH]],
        thresholds: &[[f32; 2]],
        output: &mut [[u64; 2]],
    ) {
        dispatch!(self.0, simd => mask_rows_at_least(simd, rows, thresholds, output));
    }

    /// Decrements the count of each column in `masks`. No such count may be zero.
    pub fn decrement_counts(self, masks: &[PanelMask], counts: &mut [[u32; WIDTH]]) {
        dispatch!(self.0, simd => decrement_counts(simd, masks, counts));
    }
}

#[simd]
fn compute_box_bounds<S: Simd>(
    simd: S,
    lower: &[f32],
    upper: &[f32],
    lower_corners: &Panels<f32>,
    upper_corners: &Panels<f32>,
    output: &mut [f32],
) {
    let lanes = lanes::<f32, S>();
    let zero = splat(simd, 0.0_f32);
    let panels =
        lower_corners.iter().zip(upper_corners.iter()).zip(output.as_chunks_mut::<WIDTH>().0);
    for (((lower_corners, _), (upper_corners, _)), output) in panels {
        for strip in (0..WIDTH).step_by(4 * lanes) {
            let mut sums = [zero; 4];
            let features = lower_corners.iter().zip(upper_corners).zip(lower.iter().zip(upper));
            for ((lower_corners, upper_corners), (&lower, &upper)) in features {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    let index = strip + vector * lanes;
                    let above = load(simd, lower_corners, index) - upper;
                    let below = splat(simd, lower) - load(simd, upper_corners, index);
                    let distance = above.max(below).max(zero);
                    *sum = distance.mul_add(distance, *sum);
                }
            }
            for (sum, output) in sums.into_iter().zip(output[strip..].chunks_exact_mut(lanes)) {
                (sum * -0.5).store_slice(output);
            }
        }
    }
}

#[simd]
fn mask_at_least<S: Simd>(simd: S, values: &[f32; WIDTH], thresholds: &[f32; WIDTH]) -> u64 {
    let mut bits = 0;
    for index in (0..WIDTH).step_by(lanes::<f32, S>()) {
        bits |=
            load(simd, values, index).simd_ge(load(simd, thresholds, index)).to_bitmask() << index;
    }
    bits
}

#[simd]
fn mask_rows_at_least<S: Simd>(
    simd: S,
    rows: &[[f32; WIDTH]],
    thresholds: &[[f32; 2]],
    output: &mut [[u64; 2]],
) {
    for ((row, &[first, second]), output) in rows.iter().zip(thresholds).zip(output) {
        *output = [mask_row_at_least(simd, row, first), mask_row_at_least(simd, row, second)];
    }
}

#[inline(always)]
pub(crate) fn mask_row_at_least<S: Simd>(simd: S, values: &[f32; WIDTH], threshold: f32) -> u64 {
    let mut bits = 0;
    for index in (0..WIDTH).step_by(lanes::<f32, S>()) {
        bits |= load(simd, values, index).simd_ge(threshold).to_bitmask() << index;
    }
    bits
}

#[simd]
fn decrement_counts<S: Simd>(simd: S, masks: &[PanelMask], counts: &mut [[u32; WIDTH]]) {
    for mask in masks {
        let vectors = counts[mask.panel as usize].chunks_exact_mut(S::u32s::LEN);
        for (vector, counts) in vectors.enumerate() {
            let is_selected =
                S::mask32s::from_bitmask(simd, mask.columns >> (vector * S::u32s::LEN));
            let before = S::u32s::from_slice(simd, counts);
            is_selected.select(before - 1, before).store_slice(counts);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    #[test]
    fn box_bound_is_the_similarity_of_the_nearest_faces() {
        let corner =
            |index: usize, side: f32| [index as f32 - 30.0 + side, (index % 7) as f32 + side];
        let [lower_corners, upper_corners] = [0.0, 2.0].map(|side| {
            let corners: Vec<[f32; 2]> = (0..100).map(|index| corner(index, side)).collect();
            let mut panels = Panels::zeroed(100, 2);
            panels.set_dense(
                Level::best(),
                &corners.iter().map(|corner| &corner[..]).collect::<Vec<_>>(),
            );
            panels
        });
        // The box is 3..=4 on both axes, and the others have sides of 2.
        let distance = |lower: f32| (lower - 4.0).max(1.0 - lower).max(0.0);
        let expected = |index| {
            -0.5 * corner(index, 0.0).map(|lower| distance(lower).powi(2)).iter().sum::<f32>()
        };
        for level in Level::available() {
            let mut output = [0.0; 2 * WIDTH];
            level.compute_box_bounds(
                [&[3.0; 2], &[4.0; 2]],
                [&lower_corners, &upper_corners],
                &mut output,
            );
            assert_eq!(output[..100], from_fn::<_, 100, _>(expected));
        }
    }

    #[test]
    fn masks_have_a_bit_for_each_value_at_or_above_its_threshold() {
        let values: [f32; WIDTH] = from_fn(|index| (index * 5 % 9) as f32);
        let mask = |threshold: f32| {
            (0..WIDTH).map(|index| u64::from(values[index] >= threshold) << index).sum()
        };
        for level in Level::available() {
            let mut masks = [[0; 2]; 2];
            level.mask_rows_at_least(&[values; 2], &[[0.0, 3.0], [8.0, 9.0]], &mut masks);
            assert_eq!(masks, [[u64::MAX, mask(3.0)], [mask(8.0), 0]]);
            assert_eq!(level.mask_at_least(&values, &[4.0; WIDTH]), mask(4.0));
        }
    }

    #[test]
    fn only_masked_counts_are_decremented() {
        let columns = 0x8123_4567_89AB_CDEF;
        for level in Level::available() {
            let mut counts = [[5; WIDTH]; 2];
            level.decrement_counts(&[PanelMask { panel: 1, columns }], &mut counts);
            assert_eq!(counts, [[5; WIDTH], from_fn(|index| 5 - (columns >> index & 1) as u32)]);
        }
    }
}
