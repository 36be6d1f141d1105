//! The region that the linear constraints allow, and the projection of points onto it.

use nalgebra::DVector;

use super::axis::Axis;
use super::cube::Space;
use super::linear_constraint::LinearConstraint;
use super::unit::clamp;
use crate::error::{Error, check_setting};
use crate::quadratic_program::{self, Inequalities};

/// The limit on axes with a non-zero coefficient. A projection costs up to their count cubed.
const MAX_CONSTRAINED_AXES: usize = 1000;
/// A projection stays this far inside each inequality, as a fraction of its maximum magnitude, so
/// that the inequality holds in any order of summation.
const RELATIVE_MARGIN: f64 = 1e-13;
/// The violation to accept where there is no room for a margin, as a fraction of the same.
const RELATIVE_TOLERANCE: f64 = 1e-12;
/// The distance from an integer within which a relaxed coordinate is rounded without branching.
const INTEGRALITY_TOLERANCE: f64 = 1e-9;
/// The branch-and-bound nodes for the first feasible point, and for each axis in a later projection.
const INITIAL_NODE_LIMIT: usize = 20_000;
const NODE_LIMIT_PER_AXIS: usize = 20;

/// The intersection of the linear constraints with the bounds of the axes. It is not empty.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Polytope {
    pub(super) constraints: Vec<LinearConstraint>,
    /// The axes that are not fixed and have a non-zero coefficient, each with its index.
    constrained_axes: Vec<(usize, Axis)>,
    /// The maximum of Σ|aⱼ·xⱼ| for each constraint.
    magnitudes: Vec<f64>,
    /// The latest projection, which is the fallback when branch and bound reaches its node limit.
    feasible_point: Vec<f64>,
}

impl Polytope {
    /// Validates the constraints, and finds a feasible point.
    pub(crate) fn new(
        constraints: &[LinearConstraint],
        space: &Space,
        starting_points: &[Vec<f64>],
    ) -> Result<Self, Error> {
        let axes = &space.axes;
        for (index, constraint) in constraints.iter().enumerate() {
            constraint
                .validate(axes)
                .map_err(|problem| Error::LinearConstraint { index, problem })?;
        }
        let is_constrained =
            |index: usize| constraints.iter().any(|row| row.coefficients[index] != 0.0);
        let indices = space.axis_indices.iter().copied().filter(|&index| is_constrained(index));
        let constrained_axes: Vec<_> = indices.map(|index| (index, axes[index])).collect();
        let count = constrained_axes.len();
        let expected = format_args!("at most {MAX_CONSTRAINED_AXES}");
        let name = "the number of axes in linear constraints";
        check_setting(count <= MAX_CONSTRAINED_AXES, name, count, expected)?;

        let mut polytope = Self {
            constraints: constraints.to_vec(),
            constrained_axes,
            magnitudes: constraints.iter().map(|row| row.compute_max_magnitude(axes)).collect(),
            feasible_point: Vec::new(),
        };
        let centre: Vec<f64> = axes.iter().map(|axis| axis.decode(0.5)).collect();
        let given = starting_points.iter().find(|point| polytope.contains(point)).cloned();
        polytope.feasible_point = given
            .or_else(|| polytope.branch_and_bound(&centre, INITIAL_NODE_LIMIT))
            .ok_or(Error::InconsistentLinearConstraints)?;
        Ok(polytope)
    }

    /// Returns a·x for each constraint.
    pub(crate) fn evaluate(&self, point: &[f64]) -> Vec<f64> {
        self.constraints.iter().map(|constraint| constraint.evaluate(point)).collect()
    }

    pub(crate) fn contains(&self, point: &[f64]) -> bool {
        self.constraints.iter().all(|constraint| constraint.is_satisfied(point))
    }

    pub(crate) fn contains_with_margin(&self, point: &[f64]) -> bool {
        self.constraints.iter().all(|constraint| constraint.is_satisfied_with_margin(point))
    }

    /// Moves `point` to a nearby feasible point: the nearest, if no constrained axis is an integer.
    pub(crate) fn project(&mut self, point: &mut [f64]) {
        let node_limit = NODE_LIMIT_PER_AXIS * self.constrained_axes.len();
        if let Some(projection) = self.branch_and_bound(point, node_limit) {
            self.feasible_point = projection;
        }
        for &(index, _) in &self.constrained_axes {
            point[index] = self.feasible_point[index];
        }
    }

    /// Returns the first feasible point of a depth-first branch and bound on the integer axes, which
    /// takes the nearer branch first.
    fn branch_and_bound(&self, point: &[f64], node_limit: usize) -> Option<Vec<f64>> {
        let root = self.constrained_axes.iter().map(|(_, axis)| (axis.low, axis.high));
        let mut stack = vec![Vec::from_iter(root)];
        for _ in 0..node_limit {
            let bounds = stack.pop()?;
            let relaxed = self.solve_relaxation(point, &bounds, RELATIVE_MARGIN);
            let Some(relaxed) = relaxed.or_else(|| self.solve_relaxation(point, &bounds, 0.0))
            else {
                continue;
            };
            let fractional = self.constrained_axes.iter().position(|&(index, axis)| {
                let distance = (relaxed[index] - relaxed[index].round()).abs();
                axis.is_discrete() && distance > INTEGRALITY_TOLERANCE
            });
            let Some(variable) = fractional else {
                let fixed_bounds = self.fix_integers(&relaxed, &bounds);
                if fixed_bounds != bounds {
                    stack.push(fixed_bounds);
                } else if self.is_within_tolerance(&relaxed) {
                    return Some(relaxed);
                }
                continue;
            };
            let value = relaxed[self.constrained_axes[variable].0];
            let mut children = [bounds.clone(), bounds];
            children[0][variable].1 = value.floor();
            children[1][variable].0 = value.ceil();
            if value.round() == value.floor() {
                children.reverse();
            }
            stack.extend(children);
        }
        None
    }

    /// Returns `bounds` with each integer axis fixed at its rounded value in `point`.
    fn fix_integers(&self, point: &[f64], bounds: &[(f64, f64)]) -> Vec<(f64, f64)> {
        let variables = self.constrained_axes.iter().zip(bounds);
        variables
            .map(|(&(index, axis), &bounds)| {
                let rounded = point[index].round();
                if axis.is_discrete() { (rounded, rounded) } else { bounds }
            })
            .collect()
    }

    fn is_within_tolerance(&self, point: &[f64]) -> bool {
        let mut rows = self.constraints.iter().zip(&self.magnitudes);
        rows.all(|(row, magnitude)| row.compute_violation(point) <= RELATIVE_TOLERANCE * magnitude)
    }

    /// Returns the Euclidean projection, with each axis scaled to unit width and integrality relaxed.
    fn solve_relaxation(
        &self,
        point: &[f64],
        bounds: &[(f64, f64)],
        relative_margin: f64,
    ) -> Option<Vec<f64>> {
        let axes = &self.constrained_axes;
        let mut inequalities = Inequalities::default();
        for (constraint, magnitude) in self.constraints.iter().zip(&self.magnitudes) {
            let normal = DVector::from_fn(axes.len(), |variable, _| {
                let (index, axis) = axes[variable];
                constraint.coefficients[index] * (axis.high - axis.low)
            });
            let (lower, upper) = constraint.bounds();
            let is_integral = axes
                .iter()
                .all(|&(index, axis)| axis.is_discrete() || constraint.coefficients[index] == 0.0);
            let margin = if is_integral { 0.0 } else { relative_margin * magnitude };
            let margin = margin.min((upper - lower) / 2.0);
            let value = constraint.evaluate(point);
            inequalities.push_row(normal, lower + margin - value, upper - margin - value);
        }
        for (&(index, axis), (low, high)) in axes.iter().zip(bounds) {
            let width = axis.high - axis.low;
            inequalities.push_bounds((low - point[index]) / width, (high - point[index]) / width);
        }

        let step = quadratic_program::find_shortest_step(axes.len(), &inequalities)?;
        let mut projection = point.to_vec();
        for ((&(index, axis), &(low, high)), step) in axes.iter().zip(bounds).zip(&step) {
            projection[index] = clamp(point[index] + step * (axis.high - axis.low), low, high);
        }
        Some(projection)
    }
}
