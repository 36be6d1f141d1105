//! The rounding error of a similarity, −½‖x − z‖², that was computed in `f32`.

use widemargin_simd::PanelMask;

use crate::bit_set::{iterate_points, mask_point};
use crate::points::Points;

/// Below every true similarity of scaled rows, and above [`EXCLUDED`].
pub(super) const MIN_SIMILARITY: f32 = -1e30;

/// The similarity of padding, and of anything else that must pass no threshold.
pub(super) const EXCLUDED: f32 = f32::MIN;

/// The power of two that scales values of up to `max_abs_value` into ±1, where `f32` can square them.
pub(super) fn compute_scale(max_abs_value: f64) -> f64 {
    // Smaller rows stay small: their distances underflow in f64, and screening must agree with that.
    let exponent = max_abs_value.max(1e-120).log2().ceil();
    0.5_f64.powi(exponent as i32)
}

/// The similarity of scaled rows whose squared distance before scaling is given.
pub(super) fn to_similarity(squared_distance: f64, scale: f64) -> f32 {
    (-0.5 * squared_distance * scale * scale) as f32
}

/// Whether `f32` computes every similarity of integer rows exactly. Each partial sum is a multiple
/// of ½, and at most twice the largest squared norm.
pub(super) fn is_exact_in_f32(max_squared_norm: f64) -> bool {
    2.0 * max_squared_norm * f64::from(f32::EPSILON) < 1.0
}

/// A bound on the error of one query's similarities.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ErrorBound {
    absolute: f32,
    relative: f32,
}

impl ErrorBound {
    pub(super) const ZERO: Self = Self { absolute: 0.0, relative: 0.0 };

    /// For a query x whose `offset` is −½‖x‖², and inner products of `term_count` terms.
    ///
    /// With the rounding of the inputs and offsets, there are under `term_count + 8` errors, each at
    /// most ¼·EPSILON·(‖x‖ + ‖z‖)². As ‖z‖ ≤ ‖x‖ + ‖x − z‖, that square is at most 16·|offset| +
    /// 4·|similarity|. The bound is raised by a quarter to cover its own rounding.
    pub(super) fn new(offset: f32, term_count: usize) -> Self {
        const UNDERFLOW_ERROR: f32 = 1e-30;
        let relative = 1.25 * f32::EPSILON * (term_count + 8) as f32;
        // The bound is of first order, so it is invalid for several hundred thousand terms.
        let absolute = if relative < 0.05 {
            4.0 * relative * offset.abs() + UNDERFLOW_ERROR
        } else {
            -MIN_SIMILARITY
        };
        Self { absolute, relative }
    }

    /// The thresholds at which a computed similarity is possibly, and certainly, at least the true
    /// value `similarity`.
    pub(super) fn bracket_exact(self, similarity: f32) -> [f32; 2] {
        let similarity = similarity.max(MIN_SIMILARITY);
        let error = self.absolute + self.relative * similarity.abs();
        [(similarity - error).max(MIN_SIMILARITY), similarity + error]
    }

    /// The same, when `similarity` was computed too.
    pub(super) fn bracket_computed(self, similarity: f32) -> [f32; 2] {
        let doubled = Self { absolute: 2.0 * self.absolute, relative: 2.0 * self.relative };
        doubled.bracket_exact(similarity)
    }

    /// The thresholds of a radius search. If the similarities are exact, none is left undecided.
    pub(super) fn bracket_radius(self, squared_radius: f64, scale: f64) -> [f32; 2] {
        if self == Self::ZERO {
            // Squared distances are then integers.
            return [to_similarity(squared_radius.floor(), scale).max(MIN_SIMILARITY); 2];
        }
        self.bracket_exact(to_similarity(squared_radius, scale))
    }
}

/// Decides the points that screening could not, for one radius search.
pub(super) struct RadiusFilter<'a> {
    points: &'a Points<'a>,
    squared_radius: f64,
    pub(super) exact_distance_count: usize,
}

impl<'a> RadiusFilter<'a> {
    pub(super) fn new(points: &'a Points, squared_radius: f64) -> Self {
        Self { points, squared_radius, exact_distance_count: 0 }
    }

    pub(super) fn is_within(&mut self, query: usize, point: usize) -> bool {
        self.exact_distance_count += 1;
        self.points.squared_distance(query, point) <= self.squared_radius
    }

    /// Appends to `set` a panel's certain columns, and those possible ones that are within the radius.
    #[inline]
    pub(super) fn append_panel(
        &mut self,
        query: usize,
        panel: usize,
        [possible, certain]: [u64; 2],
        set: &mut Vec<PanelMask>,
    ) {
        let mut mask = PanelMask { panel: panel as u32, columns: certain };
        for point in iterate_points(PanelMask { columns: possible & !certain, ..mask }) {
            if self.is_within(query, point) {
                mask.columns |= mask_point(point).columns;
            }
        }
        if mask.columns != 0 {
            set.push(mask);
        }
    }
}
