//! A least-squares quadratic surrogate of the swarm's best positions, whose minimum one particle
//! evaluates in each generation.

use nalgebra::{DMatrix, DVector};

use crate::covariance::decompose_symmetric;
use crate::quadratic_fit::{QuadraticFit, count_coefficients};

/// A fit costs O(d⁶), and above this it also needs more points than a swarm has in one basin.
const MAX_DIMENSIONS: usize = 6;
/// The longest step along an eigenvector of the Hessian, relative to the extent of the points.
const TRUST_RADIUS: f64 = 0.5;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct QuadraticSurrogate {
    /// The best positions so far with their costs, best first.
    samples: Vec<(DVector<f64>, f64)>,
}

impl QuadraticSurrogate {
    pub(super) fn insert(&mut self, position: &[f64], cost: f64) {
        if position.len() <= MAX_DIMENSIONS {
            let rank = self.samples.partition_point(|(_, other)| *other <= cost);
            self.samples.insert(rank, (DVector::from_column_slice(position), cost));
            // Enough samples to smooth a little noise, and few enough to stay local.
            self.samples.truncate(count_coefficients(position.len()) * 3 / 2);
        }
    }

    /// Returns the minimum of the quadratic, within the trust radius of the best sample.
    pub(super) fn find_minimum(&self) -> Option<DVector<f64>> {
        let (centre, _) = self.samples.first()?;
        let d = centre.len();
        let sample_count = self.samples.len();
        if sample_count <= count_coefficients(d) {
            return None;
        }
        let mut offsets =
            DMatrix::from_fn(sample_count, d, |i, j| self.samples[i].0[j] - centre[j]);
        let extents = DVector::from_fn(d, |j, _| offsets.column(j).amax().max(f64::EPSILON));
        offsets.column_iter_mut().zip(&extents).for_each(|(mut column, &extent)| column /= extent);
        let min_cost = self.samples[0].1;
        let cost_range = self.samples[sample_count - 1].1 - min_cost;
        let costs =
            DVector::from_fn(sample_count, |i, _| (self.samples[i].1 - min_cost) / cost_range);
        let fit = QuadraticFit::new(&offsets, &costs)?;

        let eigen = decompose_symmetric(fit.hessian)?;
        let slopes = eigen.eigenvectors.tr_mul(&fit.gradient);
        // The Newton step along each eigenvector, truncated to the trust radius.
        let steps = slopes.zip_map(&eigen.eigenvalues, |slope, curvature| {
            -slope / curvature.max(slope.abs() / TRUST_RADIUS).max(f64::MIN_POSITIVE)
        });
        Some(centre + (eigen.eigenvectors * steps).component_mul(&extents))
    }
}
