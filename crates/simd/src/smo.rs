//! The two passes of one SMO iteration with second-order working set selection (WSS2 of Fan, Chen
//! and Lin, 2005).
//!
//! The index sets I_up and I_low are additive masks, so that no loop branches: `up_offsets[t]` is
//! −∞ where variable t cannot increase, and `low_offsets[t]` is +∞ where it cannot decrease. All
//! arrays have the same length, a multiple of [`LANES`](crate::LANES).

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::real::{Bits, Real, Vector, chunks, lanes, load, splat};
use crate::tile::TILE_ROWS;

/// WSS2's index i: the variable in I_up with the largest gradient.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FirstIndex<T> {
    /// The variable's index.
    pub index: usize,
    /// Its `gradient + up_offsets`; −∞ if I_up is empty.
    pub gradient: T,
}

/// WSS2's index j: the variable to decrease while i increases.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SecondIndex<T> {
    /// The variable's index. It is meaningful only if `kkt_violation` is positive.
    pub index: usize,
    /// The gradient of i minus the smallest gradient in I_low, or 0 if that is negative.
    pub kkt_violation: T,
}

impl Level {
    /// Finds the j in I_low that maximises (gᵢ − gⱼ)² / max(Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ, `min_curvature`), where
    /// `row` is the kernel row of i.
    #[inline]
    pub fn select_second_index<T: Real>(
        self,
        first: FirstIndex<T>,
        row: &[T],
        diagonal: &[T],
        gradient: &[T],
        low_offsets: &[T],
        min_curvature: T,
    ) -> SecondIndex<T> {
        dispatch!(self.0, simd => select_second_index(simd, first, row, diagonal, gradient, low_offsets, min_curvature))
    }

    /// Subtracts step · (`row_i` − `row_j`) from `gradient`, and selects the next first index.
    #[inline]
    pub fn update_gradient<T: Real>(
        self,
        step: T,
        row_i: &[T],
        row_j: &[T],
        gradient: &mut [T],
        up_offsets: &[T],
    ) -> FirstIndex<T> {
        dispatch!(self.0, simd => update_gradient(simd, step, row_i, row_j, gradient, up_offsets))
    }

    /// Up to [`TILE_ROWS`] strong KKT violators, alternately from I_up and I_low, among the variables
    /// whose `exclusions` entry is zero rather than infinite. Each is the maximum of its SIMD lane.
    pub fn find_violators<T: Real>(
        self,
        gradient: &[T],
        up_offsets: &[T],
        low_offsets: &[T],
        exclusions: &[T],
    ) -> impl Iterator<Item = usize> {
        let violators = dispatch!(self.0, simd => find_violators(simd, gradient, up_offsets, low_offsets, exclusions));
        violators.into_iter().flatten()
    }
}

#[simd]
fn find_violators<S: Simd, T: Real>(
    simd: S,
    gradient: &[T],
    up_offsets: &[T],
    low_offsets: &[T],
    exclusions: &[T],
) -> [Option<usize>; TILE_ROWS] {
    let mut up = ArgMax::<S, T>::new(simd);
    let mut low = ArgMax::<S, T>::new(simd);
    let candidates = chunks(simd, gradient).zip(chunks(simd, exclusions));
    let offsets = chunks(simd, up_offsets).zip(chunks(simd, low_offsets));
    for ((gradient, exclusion), (up_offset, low_offset)) in candidates.zip(offsets) {
        let gradient = load(simd, gradient, 0);
        let exclusion = load(simd, exclusion, 0);
        up.push(gradient + load(simd, up_offset, 0) - exclusion);
        low.push(-gradient - load(simd, low_offset, 0) - exclusion);
    }
    let mut violators = [None; TILE_ROWS];
    for pair in violators.as_chunks_mut().0 {
        let (i, g_max) = up.pop();
        let (j, negated_g_min) = low.pop();
        // Only a violating pair is likely to be selected later.
        if (g_max + negated_g_min).to_f64() > 0.0 {
            *pair = [Some(i), Some(j)];
        }
    }
    violators
}

#[simd]
fn select_second_index<S: Simd, T: Real>(
    simd: S,
    first: FirstIndex<T>,
    row: &[T],
    diagonal: &[T],
    gradient: &[T],
    low_offsets: &[T],
    min_curvature: T,
) -> SecondIndex<T> {
    let zero = splat(simd, T::default());
    let minus_two = splat(simd, T::from_f64(-2.0));
    let g_i = splat(simd, first.gradient);
    let k_ii = splat(simd, diagonal[first.index]);
    // The gain may be approximate, so its low bits carry the index. Gains are non-negative, so their
    // bit patterns have the same order as their values.
    let index_mask = row.len().next_power_of_two() - 1;
    let mut indices = lane_indices::<S, T>(simd);
    let mut best = zero.to_bits();
    let mut violation = zero;
    let kernel_chunks = chunks(simd, row).zip(chunks(simd, diagonal));
    let gradient_chunks = chunks(simd, gradient).zip(chunks(simd, low_offsets));
    for ((k_ij, k_jj), (g_j, low_offset)) in kernel_chunks.zip(gradient_chunks) {
        let difference = (g_i - (load(simd, g_j, 0) + load(simd, low_offset, 0))).max(zero);
        let curvature = load(simd, k_ij, 0).mul_add(minus_two, load(simd, k_jj, 0) + k_ii);
        let reciprocal = curvature.max(splat(simd, min_curvature)).approximate_recip();
        violation = violation.max(difference);
        let gain = (difference * reciprocal * difference).to_bits();
        best = best.max(gain & T::index_to_bits(!index_mask) | indices);
        indices += T::index_to_bits(lanes::<T, S>());
    }
    let index = T::bits_to_index(best.reduce_max()) & index_mask;
    SecondIndex { index, kkt_violation: violation.reduce_max() }
}

#[simd]
fn update_gradient<S: Simd, T: Real>(
    simd: S,
    step: T,
    row_i: &[T],
    row_j: &[T],
    gradient: &mut [T],
    up_offsets: &[T],
) -> FirstIndex<T> {
    let step = splat(simd, step);
    let mut best = ArgMax::<S, T>::new(simd);
    let row_chunks = chunks(simd, row_i).zip(chunks(simd, row_j));
    let gradient_chunks = gradient.chunks_exact_mut(lanes::<T, S>()).zip(chunks(simd, up_offsets));
    for ((row_i, row_j), (gradient, up_offset)) in row_chunks.zip(gradient_chunks) {
        let difference = load(simd, row_j, 0) - load(simd, row_i, 0);
        let updated = step.mul_add(difference, load(simd, gradient, 0));
        updated.store_slice(gradient);
        best.push(updated + load(simd, up_offset, 0));
    }
    let (index, gradient) = best.pop();
    FirstIndex { index, gradient }
}

/// 0, 1, 2, …
#[inline(always)]
fn lane_indices<S: Simd, T: Real>(simd: S) -> Bits<T, S> {
    SimdBase::from_fn(simd, T::index_to_bits)
}

/// A running maximum in each lane, with its index.
struct ArgMax<S: Simd, T: Real> {
    values: Vector<T, S>,
    /// Integers in the bits of a float vector, so that the mask of `values` can select them.
    indices: Vector<T, S>,
    next_indices: Bits<T, S>,
}

impl<S: Simd, T: Real> ArgMax<S, T> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let indices = lane_indices::<S, T>(simd);
        let values = splat(simd, T::from_f64(f64::NEG_INFINITY));
        Self { values, indices: SimdFloat::from_bits(indices), next_indices: indices }
    }

    #[inline(always)]
    fn push(&mut self, values: Vector<T, S>) {
        let indices: Vector<T, S> = SimdFloat::from_bits(self.next_indices);
        self.indices = values.simd_gt(self.values).select(indices, self.indices);
        self.values = self.values.max(values);
        self.next_indices += T::index_to_bits(lanes::<T, S>());
    }

    /// Returns the overall maximum with its index, and clears its lane.
    #[inline(always)]
    fn pop(&mut self) -> (usize, T) {
        let maximum = self.values.reduce_max();
        let mask = self.values.simd_eq(maximum).to_bitmask();
        let lane = mask.trailing_zeros() as usize % lanes::<T, S>();
        self.values[lane] = T::from_f64(f64::NEG_INFINITY);
        (T::bits_to_index(self.indices.to_bits()[lane]), maximum)
    }
}
