//! The settings of a search, from the arguments of the Python classes.

use pyo3::prelude::*;
use widemargin::pso::{Axis, Pso};

use crate::parameters::Parameters;

/// The attributes that Python has already converted to plain lists.
#[derive(FromPyObject)]
pub(super) struct Problem {
    /// The scale and the bounds of each axis.
    axes: Vec<(String, f64, f64)>,
    starting_points: Vec<Vec<f64>>,
    /// The coefficients and the bounds of each linear constraint.
    linear_constraints: Vec<(Vec<f64>, f64, f64)>,
    seed: u64,
}

pub(super) fn create_settings(problem: Problem, options: &Parameters) -> PyResult<Pso> {
    let axes = problem.axes.into_iter().map(|(scale, low, high)| match scale.as_str() {
        "log" => Axis::log(low..=high),
        "integer" => Axis::integer(low as i64..=high as i64),
        "categorical" => Axis::categorical((high + 1.0) as usize),
        _ => Axis::linear(low..=high),
    });
    let mut pso = Pso::new(axes).starting_points(problem.starting_points).seed(problem.seed);
    for (coefficients, lower, upper) in problem.linear_constraints {
        pso = pso.linear_constraint(coefficients, lower..=upper);
    }
    pso = options.apply_if_set(
        pso,
        Pso::max_evaluations,
        "max_evaluations",
        Parameters::get_count,
    )?;
    pso = options.apply_if_set(
        pso,
        Pso::max_generations,
        "max_generations",
        Parameters::get_count,
    )?;
    pso = options.apply_if_set(pso, Pso::max_time, "max_time", Parameters::get_duration)?;
    pso = options.apply_if_set(pso, Pso::target, "target", Parameters::get_float)?;
    pso = options.apply_if_set(pso, Pso::particles, "particles", Parameters::get_count)?;
    pso = options.apply_if_set(pso, Pso::refine, "refine", Parameters::get_bool)?;
    pso = options.apply_if_set(pso, Pso::archive_size, "archive_size", Parameters::get_count)?;
    options.apply_if_set(pso, Pso::equality_tolerance, "equality_tolerance", Parameters::get_float)
}
