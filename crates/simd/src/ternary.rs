//! Tiles for columns whose features are all −1, 0 or 1, such as one-hot encodings. Their inner
//! products are small integers, which are exact in `i8`, so a vector holds four times as many.

use std::hint::select_unpredictable;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::aligned::Aligned;
use crate::level::Level;
use crate::pairing::Pairing;
use crate::panels::Panels;
use crate::real::{LANES, Real};
use crate::tile::Query;

/// Columns per strip. About two hundred lines of this width fit the L1 cache.
const WIDTH: usize = 128;

/// One feature of a strip's columns.
#[derive(Debug, Clone, Copy)]
#[repr(align(64))]
struct Line([i8; WIDTH]);

/// Points with ternary features, packed like [`Panels`] but in bytes.
#[derive(Debug, Clone)]
pub struct TernaryPanels<T: Real> {
    /// Each strip has one line per feature and then the negated lines, so that a query only adds.
    lines: Vec<Line>,
    offsets: Aligned<T>,
    feature_count: usize,
}

impl<T: Real> TernaryPanels<T> {
    /// Allocates `column_count` points at the origin.
    pub fn zeroed(column_count: usize, feature_count: usize) -> Self {
        let lines = vec![Line([0; WIDTH]); column_count.div_ceil(WIDTH) * 2 * feature_count];
        let offsets = Aligned::zeroed(column_count.next_multiple_of(Panels::<T>::WIDTH));
        Self { lines, offsets, feature_count }
    }

    /// The length of one query's output: the columns and their padding.
    pub fn stride(&self) -> usize {
        self.offsets.len()
    }

    /// Sets the listed `features` of `column` to the signs of `values`, and its `offset`.
    #[inline]
    pub fn set_column(&mut self, column: usize, features: &[u32], values: &[T], offset: T) {
        let strip = &mut self.lines[column / WIDTH * 2 * self.feature_count..];
        let (original, negated) = strip.split_at_mut(self.feature_count);
        for (&feature, &value) in features.iter().zip(values) {
            let sign = if value < T::default() { -1 } else { 1 };
            original[feature as usize].0[column % WIDTH] = sign;
            negated[feature as usize].0[column % WIDTH] = -sign;
        }
        self.offsets[column] = offset;
    }
}

impl Level {
    /// As [`sum_pairs`](Self::sum_pairs), where `pairing` is the product, or the minimum of
    /// non-negative features. A query that is not [ternary](Query::is_ternary) is several times slower.
    pub fn sum_ternary_pairs<T: Real>(
        self,
        pairing: Pairing,
        queries: &[Query<T>],
        panels: &TernaryPanels<T>,
        output: &mut [T],
    ) {
        dispatch!(self.0, simd => sum_ternary_pairs(simd, pairing, queries, panels, output));
    }
}

#[simd]
fn sum_ternary_pairs<S: Simd, T: Real>(
    _: S,
    pairing: Pairing,
    queries: &[Query<T>],
    panels: &TernaryPanels<T>,
    output: &mut [T],
) {
    let height = 2 * panels.feature_count;
    for (strip, offsets) in panels.offsets.chunks(WIDTH).enumerate() {
        let lines = &panels.lines[strip * height..][..height];
        for (index, query) in queries.iter().enumerate() {
            let output = &mut output[index * panels.stride() + strip * WIDTH..][..offsets.len()];
            let ternary_features = query.features.filter(|_| query.is_ternary());
            let counts = ternary_features
                .map_or([0; WIDTH], |features| sum_lines(lines, features, query.values));
            // Chunks of a constant length compile to full vectors.
            let output_chunks = output.as_chunks_mut::<LANES>().0.iter_mut();
            let input_chunks =
                offsets.as_chunks::<LANES>().0.iter().zip(counts.as_chunks::<LANES>().0);
            for (output, (&offsets, counts)) in output_chunks.zip(input_chunks) {
                for lane in 0..LANES {
                    output[lane] = offsets[lane] + query.offset + T::from(counts[lane]);
                }
            }
            if ternary_features.is_none() {
                add_scaled_lines(pairing, &lines[..panels.feature_count], query, output);
            }
        }
    }
}

#[inline(always)]
fn sum_lines<T: Real>(lines: &[Line], features: &[u32], signs: &[T]) -> [i8; WIDTH] {
    let mut counts = [0_i8; WIDTH];
    for (&feature, &sign) in features.iter().zip(signs) {
        let first_line = select_unpredictable(sign < T::default(), lines.len() / 2, 0);
        let line = &lines[first_line + feature as usize];
        for (count, &sign) in counts.iter_mut().zip(&line.0) {
            *count = count.wrapping_add(sign);
        }
    }
    counts
}

#[inline(always)]
fn add_scaled_lines<T: Real>(pairing: Pairing, lines: &[Line], query: &Query<T>, output: &mut [T]) {
    let term_count = query.features.map_or(lines.len(), <[u32]>::len);
    for (index, &value) in query.values[..term_count].iter().enumerate() {
        let line = &lines[query.features.map_or(index, |features| features[index] as usize)];
        // For z ∈ {0, 1} and x ≥ 0, min(x, z) = min(x, 1) · z.
        let scale = pairing.compute_term(value, T::from_f64(1.0));
        output.iter_mut().zip(&line.0).for_each(|(sum, &sign)| *sum += scale * T::from(sign));
    }
}
