//! Top-k selection from a stream of values. A heap would branch on each value; here whole vectors
//! are filtered by a threshold, which the caller raises periodically.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::neighbours::mask_row_at_least;
use crate::panels::WIDTH;
use crate::real::{chunks, lanes, load, splat};
use crate::{LANES, Level};

/// The values that met a threshold, each with its column, in insertion order.
#[derive(Debug, Clone, Default)]
pub struct TopKBuffer {
    /// Longer than the list, so that whole vectors can be stored at its end.
    values: Vec<f32>,
    columns: Vec<u32>,
    len: usize,
    threshold: f32,
}

impl TopKBuffer {
    /// Empties the list, and sets its threshold.
    pub fn reset(&mut self, threshold: f32) {
        self.len = 0;
        self.threshold = threshold;
    }

    /// The smallest value that the list accepts.
    #[inline]
    pub fn threshold(&self) -> f32 {
        self.threshold
    }

    /// The values.
    #[inline]
    pub fn values(&self) -> &[f32] {
        &self.values[..self.len]
    }

    /// The column of each value.
    #[inline]
    pub fn columns(&self) -> &[u32] {
        &self.columns[..self.len]
    }

    #[inline(always)]
    fn reserve_panel(&mut self) {
        if self.values.len() < self.len + WIDTH {
            self.values.resize(2 * (self.len + WIDTH), 0.0);
            self.columns.resize(self.values.len(), 0);
        }
    }

    /// Fills the last vector with a value below every threshold, and returns the padded length.
    fn pad(&mut self) -> usize {
        self.reserve_panel();
        self.values[self.len..][..LANES].fill(f32::NEG_INFINITY);
        self.len.next_multiple_of(LANES)
    }

    #[inline(always)]
    fn push<S: Simd>(&mut self, values: S::f32s, columns: S::u32s) {
        let kept = values.simd_ge(self.threshold);
        let destination = self.len..self.len + S::f32s::LEN;
        values.compress(kept).store_slice(&mut self.values[destination.clone()]);
        columns.compress(kept).store_slice(&mut self.columns[destination]);
        self.len += kept.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    fn insert_panel<S: Simd>(&mut self, simd: S, values: &[f32; WIDTH], panel: usize) {
        if mask_row_at_least(simd, values, self.threshold) == 0 {
            return;
        }
        self.reserve_panel();
        let lane = S::u32s::from_fn(simd, |lane| lane as u32);
        for offset in (0..WIDTH).step_by(lanes::<f32, S>()) {
            self.push::<S>(load(simd, values, offset), lane + (panel * WIDTH + offset) as u32);
        }
    }
}

impl Level {
    /// Inserts into one list the values of consecutive panels, starting at `first_panel`.
    pub fn insert_panels(self, panels: &[[f32; WIDTH]], first_panel: usize, list: &mut TopKBuffer) {
        dispatch!(self.0, simd => insert_panels(simd, panels, first_panel, list));
    }

    /// Inserts each row of one panel's values into a list: the first row into the list at the lowest
    /// set bit of `list_mask`, and so on.
    pub fn insert_tile(
        self,
        rows: &[[f32; WIDTH]],
        panel: usize,
        list_mask: u64,
        lists: &mut [TopKBuffer],
    ) {
        dispatch!(self.0, simd => insert_tile(simd, rows, panel, list_mask, lists));
    }

    /// Raises a list's threshold, and drops the values below it.
    pub fn raise_threshold(self, list: &mut TopKBuffer, threshold: f32) {
        list.threshold = list.threshold.max(threshold);
        dispatch!(self.0, simd => drop_below_threshold(simd, list));
    }

    /// The `rank`-th highest value of a list, counting from 1, or the lowest if there are fewer.
    /// Given a range of ranks, it returns the value of any one, which is faster.
    ///
    /// With `multiplicities`, each value counts that many times. They must extend [`LANES`] beyond
    /// the end of the list.
    pub fn select_by_rank(
        self,
        list: &mut TopKBuffer,
        ranks: RangeInclusive<u32>,
        multiplicities: Option<&[u32]>,
    ) -> f32 {
        let padded = list.pad();
        dispatch!(self.0, simd => select_by_rank(simd, &list.values[..padded], ranks, multiplicities))
    }
}

#[simd]
fn insert_panels<S: Simd>(
    simd: S,
    panels: &[[f32; WIDTH]],
    first_panel: usize,
    list: &mut TopKBuffer,
) {
    for (panel, values) in (first_panel..).zip(panels) {
        list.insert_panel(simd, values, panel);
    }
}

#[simd]
fn insert_tile<S: Simd>(
    simd: S,
    rows: &[[f32; WIDTH]],
    panel: usize,
    mut list_mask: u64,
    lists: &mut [TopKBuffer],
) {
    for values in rows {
        lists[list_mask.trailing_zeros() as usize].insert_panel(simd, values, panel);
        list_mask &= list_mask - 1;
    }
}

#[simd]
fn drop_below_threshold<S: Simd>(simd: S, list: &mut TopKBuffer) {
    let padded = list.pad();
    list.len = 0;
    for offset in (0..padded).step_by(S::u32s::LEN) {
        let columns = S::u32s::from_slice(simd, &list.columns[offset..offset + S::u32s::LEN]);
        list.push::<S>(load(simd, &list.values, offset), columns);
    }
}

/// Bisection on the range of the values. Periodically the bounds are tightened to values that occur,
/// so that they meet even where ties leave no pivot with the requested count.
#[simd]
fn select_by_rank<S: Simd>(
    simd: S,
    values: &[f32],
    ranks: RangeInclusive<u32>,
    multiplicities: Option<&[u32]>,
) -> f32 {
    /// Tightening the bounds costs about as much as three counts.
    const COUNTS_PER_TIGHTENING: usize = 6;
    let mut lower = f32::MIN;
    let mut upper = f32::MAX;
    loop {
        (lower, upper) = find_extremes_within(simd, values, lower, upper);
        for _ in 0..COUNTS_PER_TIGHTENING {
            if lower >= upper {
                return upper;
            }
            let pivot = (0.5 * lower + 0.5 * upper).max(lower.next_up());
            let count = count_at_least(simd, values, multiplicities, pivot);
            if ranks.contains(&count) {
                return find_extremes_within(simd, values, pivot, f32::MAX).0;
            }
            let is_too_many = count > *ranks.end();
            lower = select_unpredictable(is_too_many, pivot, lower);
            upper = select_unpredictable(is_too_many, upper, pivot.next_down());
        }
    }
}

/// The minimum of the values from `lower` up, and the maximum of those up to `upper`.
#[inline(always)]
fn find_extremes_within<S: Simd>(simd: S, values: &[f32], lower: f32, upper: f32) -> (f32, f32) {
    let mut minimum = splat(simd, f32::MAX);
    let mut maximum = splat(simd, f32::MIN);
    for values in chunks(simd, values) {
        let values = load(simd, values, 0);
        minimum = minimum.min(values.simd_ge(lower).select(values, splat(simd, f32::MAX)));
        maximum = maximum.max(values.simd_le(upper).select(values, splat(simd, f32::MIN)));
    }
    (minimum.reduce_min(), maximum.reduce_max())
}

#[inline(always)]
fn count_at_least<S: Simd>(
    simd: S,
    values: &[f32],
    multiplicities: Option<&[u32]>,
    pivot: f32,
) -> u32 {
    let Some(multiplicities) = multiplicities else {
        let mut count = 0;
        for values in chunks(simd, values) {
            count += load(simd, values, 0).simd_ge(pivot).to_bitmask().count_ones();
        }
        return count;
    };
    let zero = S::u32s::splat(simd, 0);
    let mut counts = zero;
    for (values, multiplicities) in
        chunks(simd, values).zip(multiplicities.chunks_exact(S::u32s::LEN))
    {
        counts += load(simd, values, 0)
            .simd_ge(pivot)
            .select(S::u32s::from_slice(simd, multiplicities), zero);
    }
    counts.reduce_sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values have ties.
    fn generate_value(column: usize) -> f32 {
        -((column * 37 % 101) as f32).powi(2)
    }

    fn build_list(level: Level, threshold: f32) -> TopKBuffer {
        let values: Vec<f32> = (0..3 * WIDTH).map(generate_value).collect();
        let mut lists = [TopKBuffer::default(), TopKBuffer::default()];
        lists[1].reset(threshold);
        level.insert_panels(&values.as_chunks().0[..2], 0, &mut lists[1]);
        level.insert_tile(&values.as_chunks().0[2..], 2, 0b10, &mut lists);
        lists[1].clone()
    }

    #[test]
    fn list_keeps_values_above_its_threshold_in_order() {
        for level in Level::available() {
            let mut list = build_list(level, -6400.0);
            level.raise_threshold(&mut list, -900.0);
            let expected = (0..3 * WIDTH).filter(|&column| generate_value(column) >= -900.0);
            assert!(list.columns().iter().map(|&column| column as usize).eq(expected.clone()));
            assert!(list.values().iter().copied().eq(expected.map(generate_value)));
        }
    }

    #[test]
    fn selection_by_rank_agrees_with_sorting() {
        let multiplicities: Vec<u32> = (0..4 * WIDTH as u32).map(|index| 1 + index % 3).collect();
        for level in Level::available() {
            let mut list = build_list(level, -6400.0);
            for multiplicities in [None, Some(&multiplicities[..])] {
                let repeat = |(index, &value)| {
                    vec![value; multiplicities.map_or(1, |all| all[index]) as usize]
                };
                let mut sorted: Vec<f32> = (0..).zip(list.values()).flat_map(repeat).collect();
                sorted.sort_by(|a, b| b.total_cmp(a));
                sorted.push(sorted[sorted.len() - 1]);
                for (rank, &expected) in (1..).zip(&sorted) {
                    assert_eq!(
                        level.select_by_rank(&mut list, rank..=rank, multiplicities),
                        expected
                    );
                    let approximate =
                        level.select_by_rank(&mut list, rank..=rank + 9, multiplicities);
                    assert!(
                        sorted[rank as usize - 1..]
                            .iter()
                            .take(10)
                            .any(|&value| value == approximate)
                    );
                }
            }
        }
    }
}
