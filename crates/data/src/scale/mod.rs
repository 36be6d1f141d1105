//! Feature scaling, so that no feature dominates a distance by its unit alone.

mod affine;
mod piecewise;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{DataError, Row, Rows, check_weights};
pub(crate) use affine::Affine;
use piecewise::Distribution;
pub(crate) use piecewise::PiecewiseLinear;

/// Scaled rows are sparse if they have at least this many features and at most this density.
/// Otherwise the dense layout takes at most three times the memory, or a few bytes a row.
const MIN_SPARSE_FEATURE_COUNT: usize = 32;
const MAX_SPARSE_DENSITY: f64 = 0.25;
/// Robust scaling of dense rows is fitted to about this many evenly spaced rows.
const MAX_ROBUST_ROW_COUNT: usize = 50_000;
/// Values per parallel task: enough to amortise waking a thread.
const TASK_VALUE_COUNT: usize = 1 << 16;

/// How features are scaled. A constant feature becomes 0, except with `UnitNorm` and `None`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scaling {
    /// The training rows' minimum becomes 0 and their maximum 1. New rows are not clipped.
    #[default]
    #[serde(rename = "min_max")]
    MinMax,
    /// Mean 0 and standard deviation 1.
    #[serde(rename = "standard")]
    Standard,
    /// A value becomes its rank among the training values, from 0 to 1: a quantile transform.
    #[serde(rename = "rank")]
    Rank,
    /// The mean of the rank and of a smoothly clipped (x − median) / IQR. Neither outliers nor
    /// skew compress the other values.
    #[serde(rename = "robust")]
    Robust,
    /// Each row is divided by its Euclidean norm, as suits term counts and embeddings.
    #[serde(rename = "unit_norm")]
    UnitNorm,
    /// Values are unchanged.
    #[serde(rename = "none")]
    None,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum FeatureMaps {
    Affine(Vec<Affine>),
    PiecewiseLinear(Vec<PiecewiseLinear>),
}

/// A fitted [`Scaling`]: a monotone map for each feature.
///
/// Rows that are mostly zeros stay sparse: their features are scaled but not shifted, which leaves
/// the distances between rows the same.
#[derive(Debug, Clone, PartialEq)]
pub struct Scaler {
    pub(crate) scaling: Scaling,
    pub(crate) is_sparse: bool,
    pub(crate) maps: FeatureMaps,
}

impl Scaler {
    /// The bound of an affine map's output, which keeps squared distances finite.
    pub const MAX_ABS_VALUE: f64 = affine::MAX_ABS_VALUE;

    /// Fits the maps to rows. A weight of 2 is a repeated row, and 0 is no row.
    pub fn fit(scaling: Scaling, rows: &Rows, weights: Option<&[f64]>) -> Result<Self, DataError> {
        if rows.is_empty() {
            return Err(DataError::NoRows);
        }
        check_weights(weights, rows.len())?;
        let weighted_rows = (0..rows.len())
            .map(|index| (rows.row(index), weights.map_or(1.0, |weights| weights[index])))
            .filter(|&(_, weight)| weight > 0.0);
        let feature_count = rows.features();
        let is_sparse =
            feature_count >= MIN_SPARSE_FEATURE_COUNT && rows.density() <= MAX_SPARSE_DENSITY;
        let maps = match scaling {
            Scaling::MinMax => {
                FeatureMaps::Affine(Affine::fit_min_max(weighted_rows, feature_count))
            }
            Scaling::Standard => {
                FeatureMaps::Affine(Affine::fit_standard(weighted_rows, feature_count))
            }
            Scaling::Rank => {
                let fit_map = PiecewiseLinear::fit_rank;
                let maps = Distribution::fit_each(weighted_rows, feature_count, fit_map);
                FeatureMaps::PiecewiseLinear(maps)
            }
            Scaling::Robust => {
                let stride = weighted_rows.clone().count().div_ceil(MAX_ROBUST_ROW_COUNT);
                let sample = weighted_rows.step_by(if is_sparse { 1 } else { stride });
                let fit_map =
                    |values: &Distribution| PiecewiseLinear::fit_robust(values, is_sparse);
                FeatureMaps::PiecewiseLinear(Distribution::fit_each(sample, feature_count, fit_map))
            }
            Scaling::UnitNorm | Scaling::None => {
                FeatureMaps::Affine(vec![Affine::IDENTITY; feature_count])
            }
        };
        Ok(Self { scaling, is_sparse, maps }.preserve_sparsity())
    }

    /// Gives each constant feature of an affine scaling the unit max(|value|, 1), where it would
    /// otherwise map to 0. A later row that deviates in it is then distant.
    pub fn with_constant_features(mut self) -> Self {
        if let FeatureMaps::Affine(maps) = &mut self.maps {
            for map in maps.iter_mut().filter(|map| map.is_constant()) {
                map.half_span = 0.5 * map.origin.abs().max(1.0);
            }
        }
        self.preserve_sparsity()
    }

    /// Multiplies each feature's scaled value by a non-negative weight.
    pub fn weighted(mut self, weights: &[f64]) -> Self {
        match &mut self.maps {
            FeatureMaps::Affine(maps) => {
                maps.iter_mut().zip(weights).for_each(|(map, &weight)| map.multiply(weight));
            }
            FeatureMaps::PiecewiseLinear(maps) => {
                maps.iter_mut().zip(weights).for_each(|(map, &weight)| map.multiply(weight));
            }
        }
        self
    }

    /// Gives each linear segment of each map its own weight: `get_weight(feature, low, high)` for
    /// the scaled values from `low` to `high`. An affine map is one segment from −∞ to ∞.
    pub fn warped(mut self, get_weight: impl Fn(usize, f64, f64) -> f64) -> Self {
        match &mut self.maps {
            FeatureMaps::Affine(maps) => {
                for (feature, map) in maps.iter_mut().enumerate() {
                    map.multiply(get_weight(feature, f64::NEG_INFINITY, f64::INFINITY));
                }
            }
            FeatureMaps::PiecewiseLinear(maps) => {
                for (feature, map) in maps.iter_mut().enumerate() {
                    map.warp(|low, high| get_weight(feature, low, high));
                }
            }
        }
        self.preserve_sparsity()
    }

    /// Takes the map of each feature from feature `get_source(feature)` of an `earlier` scaler of
    /// the same kind. A feature that is new, or was constant then, keeps its own map.
    pub fn with_maps_from(
        mut self,
        earlier: &Self,
        get_source: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        fn copy_maps<Map: Clone>(
            maps: &mut [Map],
            earlier: &[Map],
            get_source: impl Fn(usize) -> Option<usize>,
            is_constant: impl Fn(&Map) -> bool,
        ) {
            for (feature, map) in maps.iter_mut().enumerate() {
                let source = get_source(feature).and_then(|index| earlier.get(index));
                if let Some(source) = source.filter(|source| !is_constant(source)) {
                    map.clone_from(source);
                }
            }
        }
        match (&mut self.maps, &earlier.maps) {
            (FeatureMaps::Affine(maps), FeatureMaps::Affine(earlier)) => {
                copy_maps(maps, earlier, get_source, Affine::is_constant);
            }
            (FeatureMaps::PiecewiseLinear(maps), FeatureMaps::PiecewiseLinear(earlier)) => {
                copy_maps(maps, earlier, get_source, PiecewiseLinear::is_constant);
            }
            _ => {}
        }
        self.preserve_sparsity()
    }

    /// The kind of scaling.
    pub fn scaling(&self) -> Scaling {
        self.scaling
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        match &self.maps {
            FeatureMaps::Affine(maps) => maps.len(),
            FeatureMaps::PiecewiseLinear(maps) => maps.len(),
        }
    }

    /// Whether [`transform`](Self::transform) returns sparse rows.
    pub fn is_sparse(&self) -> bool {
        self.is_sparse
    }

    /// The scaled value of one feature, before any division by the row's norm. An unknown feature
    /// gives 0.
    #[inline]
    pub fn apply(&self, feature: usize, value: f64) -> f64 {
        let scaled = match &self.maps {
            FeatureMaps::Affine(maps) => maps.get(feature).map(|map| map.apply(value)),
            FeatureMaps::PiecewiseLinear(maps) => maps.get(feature).map(|map| map.apply(value)),
        };
        scaled.unwrap_or(0.0)
    }

    /// Each feature's `(origin, factor)`, if the scaled value is `(value − origin) · factor`.
    pub fn affine_parameters(&self) -> Option<Vec<(f64, f64)>> {
        match &self.maps {
            FeatureMaps::Affine(maps) if self.scaling != Scaling::UnitNorm => {
                Some(maps.iter().map(|map| (map.origin, map.factor())).collect())
            }
            _ => None,
        }
    }

    /// Each feature's `(value, scaled value)` knots, if the maps are piecewise linear. A map is
    /// constant beyond its first and last knot.
    pub fn knots(&self) -> Option<Vec<&[(f64, f64)]>> {
        let FeatureMaps::PiecewiseLinear(maps) = &self.maps else { return None };
        Some(maps.iter().map(|map| map.knots.as_slice()).collect())
    }

    /// Returns the scaled rows.
    pub fn transform(&self, rows: &Rows) -> Result<Rows<'static>, DataError> {
        let feature_count = self.features();
        rows.check_features(feature_count)?;
        let scaled = if self.is_sparse {
            let scale_entry = |(feature, value)| (feature, self.apply(feature, value));
            let scaled_rows = rows.iter().map(|row| row.nonzeros().map(scale_entry));
            Rows::collect_sparse(scaled_rows, feature_count)
        } else {
            let mut values = vec![0.0; rows.len() * feature_count];
            values
                .par_chunks_exact_mut(feature_count)
                .with_min_len(TASK_VALUE_COUNT / feature_count + 1)
                .enumerate()
                .for_each(|(index, output)| self.write_scaled_row(rows.row(index), output));
            Rows::trusted_dense(values, feature_count)
        };
        Ok(if self.scaling == Scaling::UnitNorm { scaled.normalize_rows() } else { scaled })
    }

    fn write_scaled_row(&self, row: Row, output: &mut [f64]) {
        row.write_to(output);
        match &self.maps {
            FeatureMaps::Affine(maps) => {
                output.iter_mut().zip(maps).for_each(|(value, map)| *value = map.apply(*value));
            }
            FeatureMaps::PiecewiseLinear(maps) => {
                output.iter_mut().zip(maps).for_each(|(value, map)| *value = map.apply(*value));
            }
        }
    }

    /// Makes every map of a sparse scaler send 0 to 0.
    fn preserve_sparsity(mut self) -> Self {
        match &mut self.maps {
            _ if !self.is_sparse => {}
            FeatureMaps::Affine(maps) => maps.iter_mut().for_each(|map| map.origin = 0.0),
            FeatureMaps::PiecewiseLinear(maps) => {
                maps.iter_mut().for_each(PiecewiseLinear::remove_offset);
            }
        }
        self
    }
}
