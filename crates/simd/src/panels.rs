//! Points packed feature by feature, as the column operand of a tile.

use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use crate::aligned::Aligned;
use crate::level::Level;
use crate::real::{LANES, Real, lanes, load, splat};

/// Columns in a panel: four AVX-512 vectors of `f32`.
pub(crate) const WIDTH: usize = 64;

/// Points packed as the columns of a tile, so that one vector holds one feature of many points.
///
/// A panel has a line of 64 values for each feature, then a line of offsets that are added to
/// each product. With offsets of −½‖z‖² here and −½‖x‖² in the query, a tile gives −½‖x − z‖².
#[derive(Debug, Clone)]
pub struct Panels<T: Real> {
    values: Aligned<T>,
    feature_count: usize,
    column_count: usize,
}

impl<T: Real> Panels<T> {
    /// Columns in a panel.
    pub const WIDTH: usize = WIDTH;

    /// Allocates `column_count` points at the origin.
    pub fn zeroed(column_count: usize, feature_count: usize) -> Self {
        let values = Aligned::zeroed(column_count.next_multiple_of(WIDTH) * (feature_count + 1));
        Self { values, feature_count, column_count }
    }

    /// The number of points.
    pub fn columns(&self) -> usize {
        self.column_count
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.feature_count
    }

    /// The length of one query's products: the columns, padded to full panels.
    pub fn stride(&self) -> usize {
        self.column_count.next_multiple_of(WIDTH)
    }

    /// Sets every column from its dense features. A slice may extend beyond them, which is
    /// faster when the feature count is below the lane count.
    pub fn set_dense(&mut self, level: Level, points: &[&[T]]) {
        let feature_count = self.feature_count;
        let panels = self.values.as_chunks_mut::<WIDTH>().0.chunks_exact_mut(feature_count + 1);
        for (panel, points) in panels.zip(points.chunks(WIDTH)) {
            dispatch!(level.0, simd => transpose(simd, points, &mut panel[..feature_count]));
        }
    }

    /// Sets the listed features of one column.
    #[inline]
    pub fn set_sparse(&mut self, column: usize, features: &[u32], values: &[T]) {
        let lines = self.get_panel_mut(column);
        for (&feature, &value) in features.iter().zip(values) {
            lines[feature as usize][column % WIDTH] = value;
        }
    }

    /// Sets the constant that is added to each sum of `column`.
    #[inline]
    pub fn set_offset(&mut self, column: usize, offset: T) {
        let feature_count = self.feature_count;
        self.get_panel_mut(column)[feature_count][column % WIDTH] = offset;
    }

    #[inline]
    fn get_panel_mut(&mut self, column: usize) -> &mut [[T; WIDTH]] {
        let height = self.feature_count + 1;
        &mut self.values.as_chunks_mut().0[column / WIDTH * height..][..height]
    }

    /// Each panel's feature lines and offset line.
    #[inline(always)]
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&[[T; WIDTH]], &[T; WIDTH])> {
        let panels = self.values.as_chunks::<WIDTH>().0.chunks_exact(self.feature_count + 1);
        panels.map(|panel| (&panel[..self.feature_count], &panel[self.feature_count]))
    }
}

/// Transposes up to one panel of points into its lines, in blocks of lanes × lanes where possible.
#[simd]
fn transpose<S: Simd, T: Real>(simd: S, points: &[&[T]], lines: &mut [[T; WIDTH]]) {
    let lanes = lanes::<T, S>();
    let last_start = lines.len().saturating_sub(lanes);
    for (strip, points) in points.chunks(lanes).enumerate() {
        if points.len() < lanes || points.iter().any(|point| point.len() < lanes) {
            for (lane, point) in (strip * lanes..WIDTH).zip(points) {
                lines.iter_mut().zip(*point).for_each(|(line, &value)| line[lane] = value);
            }
            continue;
        }
        // The last block overlaps the previous one.
        for first in (0..lines.len()).step_by(lanes).map(|first| first.min(last_start)) {
            let mut block = [splat(simd, T::default()); LANES];
            for lane in 0..lanes {
                block[lane] = load(simd, points[lane], first);
            }
            // Each perfect shuffle moves one bit of the row index into the lane index.
            for _ in 0..lanes.ilog2() {
                let previous = block;
                for row in 0..lanes / 2 {
                    (block[2 * row], block[2 * row + 1]) =
                        previous[row].interleave(previous[row + lanes / 2]);
                }
            }
            for (row, vector) in block[..lanes].iter().enumerate() {
                if let Some(line) = lines.get_mut(first + row) {
                    vector.store_slice(&mut line[strip * lanes..][..lanes]);
                }
            }
        }
    }
}
