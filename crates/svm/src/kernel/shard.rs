//! The conversion of rows to points, and the storage of consecutive points.

use widemargin_data::{Row, with_values};
use widemargin_simd::{Level, Pairing, Real};

use super::geometry::Geometry;
use super::layout::{FeatureLayout, Storage, get_slot_key};
use super::slots::FeatureSlots;
use super::summation::sum_terms;

/// Compressed sparse rows. Dense storage leaves `features` empty.
#[derive(Debug, Clone, Default)]
pub(super) struct Entries<T> {
    ends: Vec<usize>,
    features: Vec<u32>,
    pub(super) values: Vec<T>,
}

impl<T> Entries<T> {
    #[inline]
    pub(super) fn get(&self, index: usize) -> (&[u32], &[T]) {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        let range = start..self.ends[index];
        (&self.features[range.clone()], &self.values[range])
    }

    fn with_capacity(value_count: usize, feature_count: usize) -> Self {
        Self {
            ends: Vec::with_capacity(1),
            features: Vec::with_capacity(feature_count),
            values: Vec::with_capacity(value_count),
        }
    }

    fn clear(&mut self) {
        self.ends.clear();
        self.features.clear();
        self.values.clear();
    }
}

/// Consecutive points that one thread converts.
#[derive(Debug, Clone)]
pub(super) struct Shard<T> {
    /// The features that go into panels.
    pub(super) packed: Entries<T>,
    /// The features that go into the inverted index.
    pub(super) rare: Entries<T>,
    /// ‖x‖₂², or ‖x‖₁ for the L1 distance.
    pub(super) norms: Vec<f64>,
    /// The constant that each point adds to its tile sums.
    pub(super) offsets: Vec<T>,
}

/// One dense row during conversion.
#[derive(Debug, Clone)]
pub(super) struct RowBuffer<T> {
    input: Vec<f64>,
    centered: Vec<T>,
    features: Vec<u32>,
}

impl<T: Real> RowBuffer<T> {
    pub(super) fn new(layout: &FeatureLayout) -> Self {
        let length = layout.origin.len();
        Self {
            input: vec![0.0; length],
            centered: vec![T::default(); length],
            features: vec![0; length],
        }
    }
}

impl<T: Real> Shard<T> {
    /// An empty shard that can hold any one point without allocating.
    pub(super) fn new(layout: &FeatureLayout) -> Self {
        let listed_count = if layout.is_dense() { 0 } else { layout.packed_count };
        Self {
            packed: Entries::with_capacity(layout.packed_count, listed_count),
            rare: Entries::with_capacity(layout.rare_count(), layout.rare_count()),
            norms: Vec::with_capacity(1),
            offsets: Vec::with_capacity(1),
        }
    }

    pub(super) fn clear(&mut self) {
        self.packed.clear();
        self.rare.clear();
        self.norms.clear();
        self.offsets.clear();
    }

    pub(super) fn push(&mut self, layout: &FeatureLayout, row: Row, buffer: &mut RowBuffer<T>) {
        let (norm, offset) = match &layout.storage {
            Storage::Indexed { slots } => {
                let norm = self.push_indexed(layout, slots, row);
                (norm, -0.5 * norm)
            }
            Storage::Dense | Storage::Sparse => self.push_centered(layout, row, buffer),
        };
        self.norms.push(norm);
        self.offsets.push(T::from_f64(if layout.geometry.is_distance() { offset } else { 0.0 }));
        self.packed.ends.push(self.packed.values.len());
    }

    /// Returns the norm, which includes the features that have no slot.
    fn push_indexed(&mut self, layout: &FeatureLayout, slots: &FeatureSlots, row: Row) -> f64 {
        let geometry = layout.geometry;
        let mut norm = 0.0;
        row.nonzeros().for_each(|(feature, value)| {
            let slot = slots.get_slot(get_slot_key(geometry, feature, value));
            let value = if geometry == Geometry::Manhattan { value.abs() } else { value };
            let value: T = round_value(geometry, value);
            norm += compute_norm_term(geometry, value);
            let Some(slot) = slot else { return };
            let (entries, index) = match slot.checked_sub(layout.packed_count as u32) {
                Some(rare_index) => (&mut self.rare, rare_index),
                None => (&mut self.packed, slot),
            };
            entries.features.push(index);
            entries.values.push(value);
        });
        self.rare.ends.push(self.rare.values.len());
        norm
    }

    /// Returns the norm, and the offset for a distance.
    fn push_centered(
        &mut self,
        layout: &FeatureLayout,
        row: Row,
        buffer: &mut RowBuffer<T>,
    ) -> (f64, f64) {
        let RowBuffer { input, centered, features } = buffer;
        let geometry = layout.geometry;
        let level = Level::best();
        // A sparse query may have more features than the columns. They count in a distance.
        let (values, excess_norm) = match row {
            Row::Dense(values) if values.len() == layout.packed_count => (values, 0.0),
            _ => {
                let excess = row.entries().filter(|&(feature, _)| feature >= layout.packed_count);
                let terms =
                    excess.map(|(_, x)| compute_norm_term(geometry, round_value::<T>(geometry, x)));
                row.write_to(input);
                (input[..].into(), terms.sum())
            }
        };
        let limit = get_limit::<T>(geometry);
        let mut norm =
            with_values!(values, |row| level.center_row(row, &layout.origin, limit, centered));
        if geometry == Geometry::Manhattan {
            norm = sum_terms(centered, |x| x.to_f64().abs());
        }
        norm += excess_norm;
        let offset = match layout.pairing() {
            Pairing::SquaredDifference => excess_norm,
            Pairing::Minimum if layout.is_dense() => {
                -0.5 * (excess_norm + sum_terms(centered, T::to_f64))
            }
            Pairing::Minimum | Pairing::Product => -0.5 * norm,
        };
        // A value outside the columns' bounding box overlaps none of them, and counts only in the norm.
        for (value, orientation) in centered.iter_mut().zip(&layout.orientations) {
            *value = T::from_f64((value.to_f64() * orientation).max(0.0));
        }
        let mut stored_count = centered.len();
        if !layout.is_dense() {
            stored_count = level.compact_nonzeros(centered, features);
            self.packed.features.extend_from_slice(&features[..stored_count]);
        }
        self.packed.values.extend_from_slice(&centered[..stored_count]);
        (norm, offset)
    }
}

/// A magnitude at which a distance kernel has underflowed to zero, but a norm cannot overflow `T`.
fn get_limit<T: Real>(geometry: Geometry) -> f64 {
    match (geometry, size_of::<T>()) {
        (Geometry::InnerProduct, _) => f64::INFINITY,
        (Geometry::Manhattan, 4) => 1e30,
        (Geometry::Manhattan, _) => 1e280,
        (_, 4) => 1e15,
        _ => 1e140,
    }
}

#[inline]
fn round_value<T: Real>(geometry: Geometry, value: f64) -> T {
    let limit = get_limit::<T>(geometry);
    T::from_f64(value.clamp(-limit, limit))
}

#[inline]
fn compute_norm_term<T: Real>(geometry: Geometry, value: T) -> f64 {
    if geometry == Geometry::Manhattan { value.to_f64().abs() } else { value.to_f64().powi(2) }
}
