//! The mapping between the caller's points and positions in the unit cube.

use super::axis::{Axis, Scale};
use crate::error::Error;

/// Validated axes.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Space {
    pub(super) axes: Vec<Axis>,
    /// Whether every axis is linear and not fixed, so that decoding needs no branch.
    is_all_linear: bool,
    /// The index of the axis of each dimension.
    pub(super) axis_indices: Vec<usize>,
    /// The real-valued dimensions.
    pub(crate) continuous: Vec<usize>,
    /// The integer dimensions, each with the distance between consecutive integers.
    pub(crate) integer: Vec<(usize, f64)>,
    /// The categorical dimensions.
    pub(crate) categorical: Vec<usize>,
}

impl Space {
    pub(crate) fn new(axes: &[Axis]) -> Result<Self, Error> {
        let mut space = Self {
            axes: axes.to_vec(),
            is_all_linear: axes.iter().all(|axis| axis.scale == Scale::Linear && !axis.is_fixed()),
            axis_indices: Vec::new(),
            continuous: Vec::new(),
            integer: Vec::new(),
            categorical: Vec::new(),
        };
        for (index, axis) in axes.iter().enumerate() {
            axis.validate().map_err(|problem| Error::Axis { index, problem })?;
            if axis.is_fixed() {
                continue;
            }
            let dimension = space.axis_indices.len();
            space.axis_indices.push(index);
            match axis.scale {
                Scale::Linear | Scale::Log => space.continuous.push(dimension),
                Scale::Integer => space.integer.push((dimension, 1.0 / axis.value_count())),
                Scale::Categorical => space.categorical.push(dimension),
            }
        }
        Ok(space)
    }

    /// The length of a point.
    pub(crate) fn axis_count(&self) -> usize {
        self.axes.len()
    }

    /// The length of a position.
    pub(crate) fn dimension_count(&self) -> usize {
        self.axis_indices.len()
    }

    pub(crate) fn has_discrete_dimension(&self) -> bool {
        self.continuous.len() < self.dimension_count()
    }

    /// Appends the point at `position` to `points`.
    pub(crate) fn decode(&self, position: &[f64], points: &mut Vec<f64>) {
        if self.is_all_linear {
            let coordinates = self.axes.iter().zip(position);
            points.extend(coordinates.map(|(axis, &unit)| axis.decode_linear(unit)));
            return;
        }
        let start = points.len();
        points.extend(self.axes.iter().map(|axis| axis.low));
        for (&index, &unit) in self.axis_indices.iter().zip(position) {
            points[start + index] = self.axes[index].decode(unit);
        }
    }

    /// Whether two positions decode to the same point.
    pub(crate) fn is_same_point(&self, left: &[f64], right: &[f64]) -> bool {
        let mut coordinates = self.axis_indices.iter().zip(left.iter().zip(right));
        coordinates.all(|(&index, (&left, &right))| {
            left == right || self.axes[index].decode(left) == self.axes[index].decode(right)
        })
    }

    /// Returns the position of a valid `point`.
    pub(crate) fn encode(&self, point: &[f64]) -> Vec<f64> {
        self.axis_indices.iter().map(|&index| self.axes[index].encode(point[index])).collect()
    }

    pub(crate) fn encode_all(&self, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
        points.iter().map(|point| self.encode(point)).collect()
    }

    /// Returns the reason that `point` is not in the space, if there is one.
    pub(crate) fn validate_point(&self, point: &[f64]) -> Result<(), String> {
        if point.len() != self.axes.len() {
            return Err(format!("it has {} coordinates, not {}", point.len(), self.axes.len()));
        }
        for (index, (axis, value)) in self.axes.iter().zip(point).enumerate() {
            let Axis { low, high, .. } = axis;
            if !(low..=high).contains(&value) {
                return Err(format!("coordinate {index} is {value}, outside {low}..={high}"));
            }
            if axis.is_discrete() && value.fract() != 0.0 {
                return Err(format!("coordinate {index} is {value}, not an integer"));
            }
        }
        Ok(())
    }
}
