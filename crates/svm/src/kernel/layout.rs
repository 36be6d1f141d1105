//! The origin and storage in which a set of rows is cheapest to compute with.

use rayon::prelude::*;
use widemargin_data::{Row, Rows};
use widemargin_simd::Pairing;

use super::geometry::Geometry;
use super::slots::FeatureSlots;

/// Rows that are sampled to select the origin and the storage.
const SAMPLE_SIZE: usize = 31;
/// Below this density, skipping zeros is faster than sharing loads between rows.
const MAX_SPARSE_DENSITY: f64 = 0.5;
/// The loop over a list of variable length costs as much as this many extra values.
const SPARSE_OVERHEAD: usize = 5;
/// Below this density and above this feature count, panels of all features would be mostly zeros.
const MAX_INDEXED_DENSITY: f64 = 0.06;
const MIN_INDEXED_FEATURES: usize = 128;
/// A feature that occurs in at most one of this many rows is cheaper in an inverted index.
const ROWS_PER_RARE_FEATURE: usize = 24;
/// The medians of fewer features take less time than waking a second thread.
const MIN_PARALLEL_FEATURES: usize = 512;

/// How a point's features are stored.
#[derive(Debug, Clone)]
pub(super) enum Storage {
    /// All features.
    Dense,
    /// The non-zero features.
    Sparse,
    /// The non-zero features, renumbered from their [keys](get_slot_key) by `slots`: first the
    /// frequent ones, which are packed, then the rare ones, which go into an inverted index.
    Indexed { slots: FeatureSlots },
}

/// A function of the rows' values alone, so that dense and sparse input give identical results.
#[derive(Debug, Clone)]
pub(crate) struct FeatureLayout {
    pub(crate) geometry: Geometry,
    pub(super) storage: Storage,
    /// Subtracted from each row; empty for indexed storage.
    pub(super) origin: Vec<f64>,
    /// For sparse L1 points, the ±1 that makes each feature non-negative; otherwise empty.
    pub(super) orientations: Vec<f64>,
    /// The number of features in panels.
    pub(super) packed_count: usize,
}

impl FeatureLayout {
    /// Selects the layout for the rows listed in `members`.
    pub(crate) fn new(rows: &Rows, members: &[u32], geometry: Geometry) -> Self {
        let feature_count = rows.features();
        let sample = sample_rows(rows, members);
        let cell_count = sample.len() as f64 * feature_count as f64;
        let nonzero_count: usize = sample.iter().map(|row| row.nonzeros().count()).sum();
        let is_mostly_zero = nonzero_count as f64 <= MAX_INDEXED_DENSITY * cell_count;
        if feature_count >= MIN_INDEXED_FEATURES && is_mostly_zero {
            return Self::build_indexed(rows, members, geometry);
        }
        // Distances are invariant under translation. The median keeps norms small, which limits
        // cancellation, and maps a feature's majority value to a zero that can be skipped.
        let origin = if geometry.is_distance() {
            find_sample_medians(rows, members)
        } else {
            vec![0.0; feature_count]
        };
        let is_sparse = |origin: &[f64]| {
            let count_stored = |row: &Row| {
                let values = row.to_vec(feature_count);
                values.iter().zip(origin).filter(|(value, origin)| value != origin).count()
            };
            let cost: usize = sample.iter().map(|row| count_stored(row) + SPARSE_OVERHEAD).sum();
            (cost as f64) < MAX_SPARSE_DENSITY * cell_count
        };
        let orientations = Vec::new();
        let dense = Self {
            geometry,
            storage: Storage::Dense,
            origin,
            orientations,
            packed_count: feature_count,
        };
        // Skipping zeros needs ‖x‖² + ‖z‖² − 2x·z, whose square root is inaccurate near zero.
        if geometry == Geometry::Euclidean || !is_sparse(&dense.origin) {
            return dense;
        }
        if geometry != Geometry::Manhattan {
            return Self { storage: Storage::Sparse, ..dense };
        }
        // min(x, z) can skip x = 0 only if z ≥ 0.
        let (origin, orientations) = find_bounding_box_corner(rows, members, &dense.origin);
        if is_sparse(&origin) {
            Self { storage: Storage::Sparse, origin, orientations, ..dense }
        } else {
            dense
        }
    }

    /// Time and memory are proportional to the non-zeros, whatever the feature count.
    fn build_indexed(rows: &Rows, members: &[u32], geometry: Geometry) -> Self {
        let member_rows = members.iter().map(|&row| rows.row(row as usize));
        let entries = member_rows.flat_map(Row::nonzeros);
        let keys = entries.map(|(feature, value)| get_slot_key(geometry, feature, value));
        let key_limit = get_slot_key(geometry, rows.features(), 0.0);
        let max_rare_frequency = members.len() / ROWS_PER_RARE_FEATURE;
        let slots = FeatureSlots::new(keys, rows.values().len(), key_limit, max_rare_frequency);
        let packed_count = slots.frequent_count;
        let storage = Storage::Indexed { slots };
        Self { geometry, storage, origin: Vec::new(), orientations: Vec::new(), packed_count }
    }

    /// The term that tiles sum over the features.
    pub(crate) fn pairing(&self) -> Pairing {
        match (self.geometry, &self.storage) {
            (Geometry::Manhattan, _) => Pairing::Minimum,
            (Geometry::Euclidean, Storage::Dense) => Pairing::SquaredDifference,
            _ => Pairing::Product,
        }
    }

    pub(super) fn is_dense(&self) -> bool {
        matches!(self.storage, Storage::Dense)
    }

    pub(crate) fn is_indexed(&self) -> bool {
        matches!(self.storage, Storage::Indexed { .. })
    }

    /// The number of features in the inverted index.
    pub(crate) fn rare_count(&self) -> usize {
        match &self.storage {
            Storage::Indexed { slots } => slots.rare_count,
            Storage::Dense | Storage::Sparse => 0,
        }
    }
}

/// For the L1 distance, a feature's positive and negative parts are separate non-negative features.
#[inline]
pub(super) fn get_slot_key(geometry: Geometry, feature: usize, value: f64) -> usize {
    if geometry == Geometry::Manhattan { 2 * feature + usize::from(value < 0.0) } else { feature }
}

/// An evenly spaced sample of `members`.
fn sample_rows<'a>(rows: &'a Rows, members: &[u32]) -> Vec<Row<'a>> {
    let size = members.len().min(SAMPLE_SIZE);
    (0..size).map(|index| rows.row(members[index * members.len() / size] as usize)).collect()
}

/// The median of each feature over a sample of `members`.
pub(crate) fn find_sample_medians(rows: &Rows, members: &[u32]) -> Vec<f64> {
    let sample = sample_rows(rows, members);
    let mut columns = vec![[0.0; SAMPLE_SIZE]; rows.features()];
    for (index, row) in sample.iter().enumerate() {
        row.entries().for_each(|(feature, value)| columns[feature][index] = value);
    }
    let find_median = |column: &mut [f64; SAMPLE_SIZE]| {
        let values = &mut column[..sample.len().max(1)];
        *values.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1
    };
    if rows.features() < MIN_PARALLEL_FEATURES {
        columns.iter_mut().map(find_median).collect()
    } else {
        columns.par_iter_mut().map(find_median).collect()
    }
}

/// The corner of the members' bounding box that equals the most `medians`, and for each feature
/// the direction (±1) from that corner into the box.
fn find_bounding_box_corner(rows: &Rows, members: &[u32], medians: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let mut minima = medians.to_vec();
    let mut maxima = medians.to_vec();
    let mut values = vec![0.0; medians.len()];
    for &row in members {
        rows.row(row as usize).write_to(&mut values);
        for ((minimum, maximum), &value) in minima.iter_mut().zip(&mut maxima).zip(&values) {
            *minimum = value.min(*minimum);
            *maximum = value.max(*maximum);
        }
    }
    let select_end = |((minimum, maximum), &median): ((f64, f64), &f64)| {
        if median == maximum { (maximum, -1.0) } else { (minimum, 1.0) }
    };
    minima.into_iter().zip(maxima).zip(medians).map(select_end).unzip()
}
