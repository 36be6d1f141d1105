//! The state of a search as the fields of SciPy's `OptimizeResult`.

use numpy::{PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use widemargin::pso::{Error, ParetoSolution, ParetoSwarm, Progress, Stop, Swarm};

/// Returns the fields of a search that has no solution, apart from `success` and `message`.
fn describe_progress<'py>(
    py: Python<'py>,
    progress: Progress,
    stop: Option<Stop>,
    error: Option<&Error>,
) -> PyResult<Bound<'py, PyDict>> {
    let message = match (error, stop) {
        (Some(error), _) => error.to_string(),
        (None, Some(stop)) => stop.to_string(),
        (None, None) => "the search has not stopped".into(),
    };
    let fields = PyDict::new(py);
    fields.set_item("success", error.is_none())?;
    fields.set_item("message", message)?;
    fields.set_item("nfev", progress.evaluations)?;
    fields.set_item("nit", progress.generations)?;
    for name in ["x", "fun", "inequalities", "equalities", "linear_constraints"] {
        fields.set_item(name, py.None())?;
    }
    Ok(fields)
}

pub(super) fn describe_solution<'py>(
    py: Python<'py>,
    swarm: &Swarm,
) -> PyResult<Bound<'py, PyDict>> {
    let solution = swarm.solution();
    let fields = describe_progress(py, swarm.progress(), swarm.stop(), solution.as_ref().err())?;
    fields.set_item("fun", swarm.progress().best_cost.unwrap_or(f64::INFINITY))?;
    let Ok(best) = solution else { return Ok(fields) };
    let set_vector = |name, values| fields.set_item(name, PyArray1::from_vec(py, values));
    set_vector("x", best.point)?;
    set_vector("inequalities", best.inequalities)?;
    set_vector("equalities", best.equalities)?;
    set_vector("linear_constraints", best.linear_constraints)?;
    Ok(fields)
}

pub(super) fn describe_front<'py>(
    py: Python<'py>,
    swarm: &ParetoSwarm,
) -> PyResult<Bound<'py, PyDict>> {
    let front = swarm.front();
    let fields = describe_progress(py, swarm.progress(), swarm.stop(), front.as_ref().err())?;
    let Ok(front) = front else { return Ok(fields) };
    let set_matrix = |name, get_row: fn(&ParetoSolution) -> &Vec<f64>| {
        let rows: Vec<_> = front.solutions.iter().map(get_row).cloned().collect();
        fields.set_item(name, PyArray2::from_vec2(py, &rows)?)
    };
    set_matrix("x", |solution| &solution.point)?;
    set_matrix("fun", |solution| &solution.objectives)?;
    set_matrix("inequalities", |solution| &solution.inequalities)?;
    set_matrix("equalities", |solution| &solution.equalities)?;
    set_matrix("linear_constraints", |solution| &solution.linear_constraints)?;
    Ok(fields)
}
