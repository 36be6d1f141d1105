//! Monotone piecewise linear maps of one feature: rank and robust scaling.

use rayon::prelude::*;

use super::Affine;
use crate::Row;

/// Segments of a rank map. Ranks are interpolated within them, so they are off by under 1%.
const RANK_SEGMENT_COUNT: f64 = 128.0;
/// Segments of a robust map. A learned metric gives each one its own slope.
const ROBUST_SEGMENT_COUNT: f64 = 32.0;
/// Robust scaling maps the interquartile range to about this length.
const INTERQUARTILE_LENGTH: f64 = 0.7;
/// Robust z-scores are clipped smoothly to within this bound.
const Z_SCORE_BOUND: f64 = 3.0;
/// The distance between the values of a two-valued feature.
const INDICATOR_LENGTH: f64 = 0.7;

/// The distinct values of a feature, ascending, each with its mid-rank: the weight of the rows
/// below it plus half of its own.
pub(super) struct Distribution {
    mid_ranks: Vec<(f64, f64)>,
    quartiles: [f64; 3],
}

impl Distribution {
    /// Fits a map to the distribution of each feature.
    pub(super) fn fit_each<'a>(
        rows: impl Iterator<Item = (Row<'a>, f64)>,
        feature_count: usize,
        fit_map: impl Fn(&Self) -> PiecewiseLinear + Sync,
    ) -> Vec<PiecewiseLinear> {
        let mut columns = vec![Vec::new(); feature_count];
        let mut total_weight = 0.0;
        for (row, weight) in rows {
            total_weight += weight;
            row.nonzeros().for_each(|(feature, value)| columns[feature].push((value, weight)));
        }
        columns.into_par_iter().map(|column| fit_map(&Self::new(column, total_weight))).collect()
    }

    /// `entries` are (value, weight). The rest of `total_weight` belongs to zeros.
    fn new(mut entries: Vec<(f64, f64)>, total_weight: f64) -> Self {
        let zero_weight = total_weight - entries.iter().map(|&(_, weight)| weight).sum::<f64>();
        if zero_weight > 0.0 {
            entries.push((0.0, zero_weight));
        }
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut distribution = Self { mid_ranks: Vec::new(), quartiles: [0.0; 3] };
        let mut weight_below = 0.0;
        for tied in entries.chunk_by(|a, b| a.0 == b.0) {
            let value = tied[0].0;
            let weight: f64 = tied.iter().map(|&(_, weight)| weight).sum();
            for (quartile, level) in distribution.quartiles.iter_mut().zip([0.25, 0.5, 0.75]) {
                if weight_below < level * total_weight {
                    *quartile = value;
                }
            }
            weight_below += weight;
            distribution.mid_ranks.push((value, weight_below - weight / 2.0));
        }
        distribution
    }

    /// The lowest and the highest value.
    fn range(&self) -> (f64, f64) {
        (self.mid_ranks[0].0, self.mid_ranks[self.mid_ranks.len() - 1].0)
    }

    /// Each value with its mid-rank, stretched to fill [0, 1].
    fn unit_ranks(&self) -> impl Iterator<Item = (f64, f64)> {
        let first = self.mid_ranks[0].1;
        let span = (self.mid_ranks[self.mid_ranks.len() - 1].1 - first).max(f64::MIN_POSITIVE);
        self.mid_ranks.iter().map(move |&(value, rank)| (value, (rank - first) / span))
    }
}

/// A non-decreasing map through `(input, output)` knots, constant beyond the first and the last.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct PiecewiseLinear {
    pub(crate) knots: Vec<(f64, f64)>,
}

impl PiecewiseLinear {
    pub(super) fn fit_rank(distribution: &Distribution) -> Self {
        Self::simplify(distribution.unit_ranks().collect(), RANK_SEGMENT_COUNT)
    }

    /// The mean of two maps: z / √(1 + (z/3)²) for z = (x − median) / IQR, which keeps the spacing
    /// of typical values, and the rank, which separates the values of a skewed feature.
    ///
    /// Term weights and one-hot features of sparse rows share a unit already, and keep their values.
    pub(super) fn fit_robust(distribution: &Distribution, is_sparse: bool) -> Self {
        let (minimum, maximum) = distribution.range();
        if minimum == maximum {
            return Self { knots: vec![(minimum, 0.0)] };
        }
        let is_indicator = distribution.mid_ranks.len() == 2;
        let [lower_quartile, median, upper_quartile] = distribution.quartiles;
        if is_sparse && minimum == 0.0 && upper_quartile == 0.0 && maximum < 1.0 {
            return Self { knots: vec![(0.0, 0.0), (1.0, 1.0)] };
        }
        if is_indicator {
            return Self { knots: vec![(minimum, 0.0), (maximum, INDICATOR_LENGTH)] };
        }
        let mut z_score = Affine::between(lower_quartile, upper_quartile);
        if z_score.is_constant() {
            z_score.half_span = Affine::between(minimum, maximum).half_span / 2.0;
        }
        z_score.origin = median;
        let blend = |(value, rank): (f64, f64)| {
            let z = z_score.apply(value);
            let clipped = z / (1.0 + (z / Z_SCORE_BOUND).powi(2)).sqrt();
            (value, INTERQUARTILE_LENGTH * (clipped + 2.0 * rank - 1.0) / 2.0)
        };
        Self::simplify(distribution.unit_ranks().map(blend).collect(), ROBUST_SEGMENT_COUNT)
    }

    /// Keeps the ends, and enough other points that no dropped point's segment rises by more than
    /// 1 / `segment_count` of the whole.
    fn simplify(points: Vec<(f64, f64)>, segment_count: f64) -> Self {
        let max_rise = (points[points.len() - 1].1 - points[0].1) / segment_count;
        let mut knots = vec![points[0]];
        for (index, &point) in points.iter().enumerate().skip(1) {
            let next_output = points.get(index + 1).map_or(f64::INFINITY, |next| next.1);
            if next_output - knots[knots.len() - 1].1 > max_rise {
                knots.push(point);
            }
        }
        Self { knots }
    }

    #[inline]
    pub(super) fn apply(&self, value: f64) -> f64 {
        let above = self.knots.partition_point(|knot| knot.0 <= value);
        match (above.checked_sub(1).map(|below| self.knots[below]), self.knots.get(above)) {
            (Some(low), Some(high)) => {
                low.1 + Affine::between(low.0, high.0).apply(value) * (high.1 - low.1)
            }
            (Some(end), None) | (None, Some(&end)) => end.1,
            (None, None) => 0.0,
        }
    }

    pub(super) fn is_constant(&self) -> bool {
        self.knots.len() < 2
    }

    /// Shifts the outputs so that 0 maps to 0.
    pub(super) fn remove_offset(&mut self) {
        let offset = self.apply(0.0);
        self.knots.iter_mut().for_each(|knot| knot.1 -= offset);
    }

    /// Multiplies each segment's rise by `get_factor` of the outputs at its ends.
    pub(super) fn warp(&mut self, get_factor: impl Fn(f64, f64) -> f64) {
        let mut previous_output = self.knots[0].1;
        let mut warped_output = 0.0;
        for knot in &mut self.knots {
            let rise = knot.1 - previous_output;
            if rise > 0.0 {
                warped_output += rise * get_factor(previous_output, knot.1).max(0.0);
            }
            previous_output = std::mem::replace(&mut knot.1, warped_output);
        }
    }

    pub(super) fn multiply(&mut self, factor: f64) {
        self.knots.iter_mut().for_each(|knot| knot.1 *= factor.max(0.0));
    }
}
