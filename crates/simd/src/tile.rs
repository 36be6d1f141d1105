//! The tile: a register-blocked sum over the features, for a few query rows and many packed columns.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::level::Level;
use crate::pairing::{Accumulator, Minimum, Pairing, Product, SquaredDifference};
use crate::panels::{Panels, WIDTH};
use crate::real::{Real, Vector, lanes, load, splat};

/// The number of dense queries that share each load from a panel.
pub const TILE_ROWS: usize = 6;

/// One row of a tile.
#[derive(Debug, Clone, Copy, Default)]
pub struct Query<'a, T> {
    pub(crate) features: Option<&'a [u32]>,
    pub(crate) values: &'a [T],
    pub(crate) offset: T,
    is_ternary: bool,
}

impl<'a, T: Real> Query<'a, T> {
    /// A row with every feature, and an `offset` that is added to each of its sums.
    pub fn dense(values: &'a [T], offset: T) -> Self {
        Self { features: None, values, offset, is_ternary: false }
    }

    /// A row with only the listed `features`. Its cost is proportional to their count.
    pub fn sparse(features: &'a [u32], values: &'a [T], offset: T) -> Self {
        let is_ternary = values.len() <= i8::MAX as usize
            && values.iter().all(|&value| value * value == T::from_f64(1.0));
        Self { features: Some(features), values, offset, is_ternary }
    }

    /// Whether it is sparse, with at most 127 values, all ±1, so that its sums fit `i8`.
    pub fn is_ternary(&self) -> bool {
        self.is_ternary
    }
}

impl Level {
    /// Writes x·z plus both offsets for each query x and column z, `panels.stride()` to a query.
    ///
    /// Each product is summed in feature order, so it does not depend on the other queries.
    pub fn products<T: Real>(self, queries: &[Query<T>], panels: &Panels<T>, output: &mut [T]) {
        self.sum_pairs(Pairing::Product, queries, panels, output);
    }

    /// As [`products`](Self::products), with any `pairing` in place of the product.
    pub fn sum_pairs<T: Real>(
        self,
        pairing: Pairing,
        queries: &[Query<T>],
        panels: &Panels<T>,
        output: &mut [T],
    ) {
        dispatch!(self.0, simd => match pairing {
            Pairing::Product => sum_pairs(simd, Product, queries, panels, output),
            Pairing::Minimum => sum_pairs(simd, Minimum::new(), queries, panels, output),
            Pairing::SquaredDifference => sum_pairs(simd, SquaredDifference, queries, panels, output),
        });
    }
}

#[simd]
fn sum_pairs<S: Simd, T: Real, A: Accumulator<S, T>>(
    simd: S,
    accumulator: A,
    queries: &[Query<T>],
    panels: &Panels<T>,
    output: &mut [T],
) {
    let stride = panels.stride();
    let all_dense = queries.iter().all(|query| query.features.is_none());
    let groups = if all_dense { queries.as_chunks::<TILE_ROWS>().0 } else { &[] };
    for (index, panel) in panels.iter().enumerate().filter(|_| !groups.is_empty()) {
        for (group_index, group) in groups.iter().enumerate() {
            let output = &mut output[group_index * TILE_ROWS * stride + index * WIDTH..];
            // The sums must fit the registers: 32 with AVX-512, else 16.
            if const { S::u8s::LEN == 64 } {
                compute_tile::<S, T, A, TILE_ROWS, 1, 4>(
                    simd,
                    accumulator,
                    group,
                    [panel],
                    output,
                    stride,
                );
            } else if A::USES_REGISTER {
                for (pair_index, pair) in group.as_chunks::<2>().0.iter().enumerate() {
                    let output = &mut output[2 * pair_index * stride..];
                    compute_tile::<S, T, A, 2, 1, 4>(
                        simd,
                        accumulator,
                        pair,
                        [panel],
                        output,
                        stride,
                    );
                }
            } else {
                compute_tile::<S, T, A, TILE_ROWS, 1, 2>(
                    simd,
                    accumulator,
                    group,
                    [panel],
                    output,
                    stride,
                );
            }
        }
    }
    // A single query needs eight independent sums to hide the latency of an addition.
    let remainder = &queries[groups.len() * TILE_ROWS..];
    let output = &mut output[groups.len() * TILE_ROWS * stride..];
    let mut panels = panels.iter().enumerate().filter(|_| !remainder.is_empty());
    while let Some((index, panel)) = panels.next() {
        let second = if const { 8 * lanes::<T, S>() > WIDTH } { panels.next() } else { None };
        for (row, query) in remainder.iter().enumerate() {
            let single = std::array::from_ref(query);
            let output = &mut output[row * stride + index * WIDTH..];
            if const { 8 * lanes::<T, S>() <= WIDTH } {
                compute_tile::<S, T, A, 1, 1, 8>(
                    simd,
                    accumulator,
                    single,
                    [panel],
                    output,
                    stride,
                );
            } else if let Some((_, second)) = second {
                compute_tile::<S, T, A, 1, 2, 4>(
                    simd,
                    accumulator,
                    single,
                    [panel, second],
                    output,
                    stride,
                );
            } else {
                compute_tile::<S, T, A, 1, 1, 4>(
                    simd,
                    accumulator,
                    single,
                    [panel],
                    output,
                    stride,
                );
            }
        }
    }
}

/// A panel's feature lines and its line of offsets.
type Panel<'a, T> = (&'a [[T; WIDTH]], &'a [T; WIDTH]);

/// `ROWS` queries against `PANELS` adjacent panels, `VECTORS` vectors of each at a time. Only a
/// single query may be sparse.
#[inline(always)]
fn compute_tile<
    S: Simd,
    T: Real,
    A: Accumulator<S, T>,
    const ROWS: usize,
    const PANELS: usize,
    const VECTORS: usize,
>(
    simd: S,
    accumulator: A,
    queries: &[Query<T>; ROWS],
    mut panels: [Panel<T>; PANELS],
    output: &mut [T],
    stride: usize,
) {
    let lanes = lanes::<T, S>();
    let feature_count = panels[0].0.len();
    // Equal lengths let the compiler drop the bounds checks.
    panels.iter_mut().for_each(|panel| panel.0 = &panel.0[..feature_count]);
    let mut rows: [&[T]; ROWS] = [&[]; ROWS];
    let sparse_features = queries[0].features.filter(|_| ROWS == 1);
    for (row, query) in rows.iter_mut().zip(queries).filter(|_| sparse_features.is_none()) {
        *row = &query.values[..feature_count];
    }
    let mut output_rows: [&mut [T]; ROWS] = std::array::from_fn(|_| &mut [][..]);
    let mut unassigned = output;
    for output in &mut output_rows {
        let (row, later_rows) = unassigned.split_at_mut(stride.min(unassigned.len()));
        *output = &mut row[..PANELS * WIDTH];
        unassigned = later_rows;
    }
    for strip in 0..WIDTH / (VECTORS * lanes) {
        let start = strip * VECTORS * lanes;
        let mut sums = [[[splat(simd, T::default()); VECTORS]; PANELS]; ROWS];
        for (sums, query) in sums.iter_mut().zip(queries) {
            for (sums, (_, offsets)) in sums.iter_mut().zip(panels) {
                for (vector, sum) in sums.iter_mut().enumerate() {
                    *sum = load(simd, offsets, start + vector * lanes) + query.offset;
                }
            }
        }
        if let Some(features) = sparse_features {
            for (&feature, &value) in features.iter().zip(queries[0].values) {
                add_feature::<S, T, A, PANELS, VECTORS>(
                    simd,
                    accumulator,
                    &mut sums[0],
                    value,
                    &panels,
                    feature as usize,
                    start,
                );
            }
        } else {
            for feature in 0..feature_count {
                for (sums, row) in sums.iter_mut().zip(rows) {
                    add_feature::<S, T, A, PANELS, VECTORS>(
                        simd,
                        accumulator,
                        sums,
                        row[feature],
                        &panels,
                        feature,
                        start,
                    );
                }
            }
        }
        for (output, sums) in output_rows.iter_mut().zip(&sums) {
            for (panel, sums) in sums.iter().enumerate() {
                for (vector, sum) in sums.iter().enumerate() {
                    sum.store_slice(&mut output[panel * WIDTH + start + vector * lanes..][..lanes]);
                }
            }
        }
    }
}

#[inline(always)]
fn add_feature<
    S: Simd,
    T: Real,
    A: Accumulator<S, T>,
    const PANELS: usize,
    const VECTORS: usize,
>(
    simd: S,
    accumulator: A,
    sums: &mut [[Vector<T, S>; VECTORS]; PANELS],
    value: T,
    panels: &[Panel<T>; PANELS],
    feature: usize,
    start: usize,
) {
    let value = splat(simd, value);
    for (sums, (lines, _)) in sums.iter_mut().zip(panels) {
        for (vector, sum) in sums.iter_mut().enumerate() {
            let column = load(simd, &lines[feature], start + vector * lanes::<T, S>());
            *sum = accumulator.add_term(*sum, value, column);
        }
    }
}
