//! The continuous coordinates of the search: log₂ of C, γ and ε, the last two relative to the data.

use std::ops::{Index, IndexMut};

use super::{ParameterRange, SearchOptions};
use crate::{EstimatorKind, Family, Hyperparameters, KernelKind};

/// Coordinates are rounded to this many steps per log₂ unit, so that near repeats cost nothing.
const MIN_STEPS_PER_UNIT: f64 = 2.0;
/// How far a default range may expand beyond each end, in log₂ units.
const MAX_EXPANSION: f64 = 8.0;
const EPSILON_RANGE: (f64, f64) = (-5.0, -1.0);
const STARTING_EPSILON: f64 = -3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Axis {
    C,
    Gamma,
    Epsilon,
}

pub(super) const AXES: [Axis; 3] = [Axis::C, Axis::Gamma, Axis::Epsilon];

/// A family, and a coordinate on each [`Axis`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Point {
    pub(super) family: Family,
    pub(super) coordinates: [f64; 3],
}

impl Point {
    pub(super) fn shift(mut self, axis: Axis, step: f64) -> Self {
        self[axis] += step;
        self
    }
}

impl Index<Axis> for Point {
    type Output = f64;

    fn index(&self, axis: Axis) -> &f64 {
        &self.coordinates[axis as usize]
    }
}

impl IndexMut<Axis> for Point {
    fn index_mut(&mut self, axis: Axis) -> &mut f64 {
        &mut self.coordinates[axis as usize]
    }
}

/// The bounds of one coordinate.
#[derive(Debug, Clone, Copy)]
pub(super) struct AxisRange {
    pub(super) low: f64,
    pub(super) high: f64,
    /// The value at coordinate 0, if the hyperparameter applies.
    unit: Option<f64>,
    /// The caller's bounds, which are absolute and never expand.
    given: Option<ParameterRange>,
}

impl AxisRange {
    fn new(given: Option<ParameterRange>, unit: Option<f64>, default: (f64, f64)) -> Self {
        let (low, high) = match (given, unit) {
            (Some(ParameterRange { low, high }), Some(_)) if low < high => {
                (low.log2(), high.log2())
            }
            (None, Some(_)) => default,
            _ => (0.0, 0.0),
        };
        Self { low, high, unit, given }
    }

    pub(super) fn is_free(self) -> bool {
        self.low < self.high
    }

    pub(super) fn is_given(self) -> bool {
        self.given.is_some()
    }

    pub(super) fn log_unit(self) -> f64 {
        self.unit.map_or(0.0, f64::log2)
    }

    fn get_value(self, coordinate: f64) -> Option<f64> {
        let scale = |unit| match self.given {
            Some(ParameterRange { low, high }) => coordinate.exp2().clamp(low, high),
            None => coordinate.exp2() * unit,
        };
        self.unit.map(scale)
    }

    fn round_to_grid(self, coordinate: f64) -> f64 {
        let expansion = if self.is_given() || !self.is_free() { 0.0 } else { MAX_EXPANSION };
        // A narrow range gets finer steps: at least eight in all.
        let narrow_steps = (16.0 / (self.high - self.low)).min(1024.0).log2().floor().exp2();
        let steps = MIN_STEPS_PER_UNIT.max(narrow_steps);
        ((coordinate * steps).round() / steps).clamp(self.low - expansion, self.high + expansion)
    }
}

/// Where a kind of estimator usually does best: the ranges of log₂C and log₂γ, and starting points.
struct Prior {
    c_range: (f64, f64),
    gamma_range: (f64, f64),
    starting_points: Vec<[f64; 2]>,
}

fn get_prior(estimator: EstimatorKind, is_regression: bool) -> Prior {
    match estimator {
        EstimatorKind::KernelSvm(KernelKind::Laplacian | KernelKind::Exponential) => Prior {
            c_range: (-1.0, 7.0),
            gamma_range: (-4.0, 2.5),
            starting_points: vec![[2.0, -0.5]],
        },
        EstimatorKind::KernelSvm(_) => Prior {
            c_range: if is_regression { (-2.0, 8.0) } else { (-1.0, 10.0) },
            gamma_range: (-6.0, 4.0),
            // A flexible model and a smooth one.
            starting_points: vec![[2.0, 0.0], [6.0, -3.0]],
        },
        EstimatorKind::LinearSvm | EstimatorKind::Perceptron => Prior {
            c_range: (-7.0, 3.0),
            gamma_range: (0.0, 0.0),
            starting_points: vec![[-1.0, 0.0]],
        },
    }
}

/// The search space of one family.
#[derive(Debug, Clone, Copy)]
pub(super) struct Space {
    pub(super) family: Family,
    pub(super) ranges: [AxisRange; 3],
}

impl Space {
    /// A unit is `None` if its hyperparameter does not apply.
    pub(super) fn new(
        family: Family,
        options: &SearchOptions,
        gamma_unit: Option<f64>,
        epsilon_unit: Option<f64>,
    ) -> Self {
        let prior = get_prior(family.estimator, epsilon_unit.is_some());
        let ranges = [
            AxisRange::new(options.c, Some(1.0), prior.c_range),
            AxisRange::new(options.gamma, gamma_unit, prior.gamma_range),
            AxisRange::new(options.epsilon, epsilon_unit, EPSILON_RANGE),
        ];
        Self { family, ranges }
    }

    pub(super) fn range(&self, axis: Axis) -> AxisRange {
        self.ranges[axis as usize]
    }

    pub(super) fn build_point(&self, get_coordinate: impl FnMut(Axis) -> f64) -> Point {
        Point { family: self.family, coordinates: AXES.map(get_coordinate) }
    }

    /// The nearest point of the grid that the bounds allow.
    pub(super) fn round_to_grid(&self, point: Point) -> Point {
        self.build_point(|axis| self.range(axis).round_to_grid(point[axis]))
    }

    pub(super) fn get_hyperparameters(&self, point: Point) -> Hyperparameters {
        let [c, gamma, epsilon] = AXES.map(|axis| self.range(axis).get_value(point[axis]));
        Hyperparameters { c: c.unwrap_or(1.0), gamma, epsilon, family: self.family }
    }

    /// Points that are often good. They set the thresholds for the first generation.
    pub(super) fn list_starting_points(&self) -> Vec<Point> {
        let to_point = |[log_c, log_gamma]: [f64; 2]| {
            self.build_point(|axis| {
                let range = self.range(axis);
                let coordinate = [log_c, log_gamma, STARTING_EPSILON][axis as usize];
                let shift = if range.is_given() { range.log_unit() } else { 0.0 };
                (coordinate + shift).clamp(range.low, range.high)
            })
        };
        let is_regression = self.range(Axis::Epsilon).unit.is_some();
        get_prior(self.family.estimator, is_regression)
            .starting_points
            .into_iter()
            .map(to_point)
            .collect()
    }
}
