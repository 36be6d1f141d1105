//! The dimensions that a local search moves in.

use nalgebra::DVector;

use super::axis::Scale;
use super::cube::Space;
use super::polytope::Polytope;

/// An axis-aligned slice of the unit cube.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Subspace {
    /// A position whose coordinates are used outside `dimensions`.
    origin: Vec<f64>,
    dimensions: Vec<usize>,
}

/// A linear constraint on a step p from some position: lower ≤ normal·p ≤ upper.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct StepConstraint {
    pub(crate) normal: DVector<f64>,
    pub(crate) lower: f64,
    pub(crate) upper: f64,
}

impl Subspace {
    pub(crate) fn new(origin: Vec<f64>, dimensions: Vec<usize>) -> Self {
        Self { origin, dimensions }
    }

    /// Converts concatenated positions of the subspace to positions of the cube.
    pub(crate) fn embed(&self, coordinates: Vec<f64>) -> Vec<f64> {
        if self.dimensions.iter().copied().eq(0..self.origin.len()) {
            return coordinates;
        }
        let mut positions = Vec::new();
        for part in coordinates.chunks(self.dimensions.len()) {
            let start = positions.len();
            positions.extend(&self.origin);
            for (&dimension, &coordinate) in self.dimensions.iter().zip(part) {
                positions[start + dimension] = coordinate;
            }
        }
        positions
    }

    /// Returns the subspace's coordinates of one `position` of the cube.
    pub(crate) fn extract(&self, position: &[f64]) -> DVector<f64> {
        DVector::from_fn(self.dimensions.len(), |index, _| position[self.dimensions[index]])
    }

    /// Returns the linear constraints that depend on this real-valued subspace, in terms of a step
    /// from `coordinates`. On a logarithmic axis they are linearised.
    pub(crate) fn linearize_constraints(
        &self,
        coordinates: &DVector<f64>,
        polytope: &Polytope,
        space: &Space,
    ) -> Vec<StepConstraint> {
        let mut point = Vec::new();
        space.decode(&self.embed(coordinates.as_slice().to_vec()), &mut point);
        let rows = polytope.constraints.iter().map(|constraint| {
            let normal = DVector::from_fn(self.dimensions.len(), |variable, _| {
                let index = space.axis_indices[self.dimensions[variable]];
                let axis = space.axes[index];
                let coefficient = constraint.coefficients[index];
                match axis.scale {
                    Scale::Log => coefficient * point[index] * (axis.high.ln() - axis.low.ln()),
                    _ => coefficient * axis.high - coefficient * axis.low,
                }
            });
            let (lower, upper) = constraint.bounds();
            // The point is feasible, so a zero step is too; any difference is rounding error.
            let value = constraint.evaluate(&point).max(lower).min(upper);
            StepConstraint { normal, lower: lower - value, upper: upper - value }
        });
        rows.filter(|row| row.normal.amax() > 0.0).collect()
    }
}
