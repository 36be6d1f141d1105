//! The particle swarm, by ask and tell. The loop is in Python, where the objective is.

mod evaluations;
mod result;
mod settings;

use numpy::PyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::{Deserialize, Serialize};
use widemargin::pso::{self, Trial};

use self::evaluations::Evaluations;
use self::settings::Problem;
use crate::arrays::into_matrix;
use crate::parameters::Parameters;
use crate::{pickle, value_error};

#[pyclass(module = "widemargin._core")]
pub(crate) struct Swarm(Search);

#[derive(Serialize, Deserialize)]
enum Search {
    SingleObjective(Box<pso::Swarm>),
    Pareto(Box<pso::ParetoSwarm>),
}

fn convert_trial(trial: &Trial) -> (u64, Vec<f64>) {
    (trial.id, trial.point.clone())
}

#[pymethods]
impl Swarm {
    #[new]
    fn new(problem: Problem, options: Parameters, is_pareto: bool) -> PyResult<Self> {
        let settings = settings::create_settings(problem, &options)?;
        let search = if is_pareto {
            settings.start_pareto().map(Box::new).map(Search::Pareto)
        } else {
            settings.start().map(Box::new).map(Search::SingleObjective)
        };
        search.map(Self).map_err(value_error)
    }

    fn ask<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray2<f64>>>> {
        let batch = match &self.0 {
            Search::SingleObjective(swarm) => swarm.ask(),
            Search::Pareto(swarm) => swarm.ask(),
        };
        let Some(batch) = batch else { return Ok(None) };
        let values = batch.as_flat();
        into_matrix(py, values.to_vec(), [batch.len(), values.len() / batch.len()]).map(Some)
    }

    fn tell(&mut self, py: Python<'_>, evaluations: Evaluations) -> PyResult<()> {
        let rows = evaluations.read_rows();
        let outcome = py.detach(|| match &mut self.0 {
            Search::SingleObjective(swarm) => swarm.tell(&rows),
            Search::Pareto(swarm) => swarm.tell(&rows),
        });
        outcome.map_err(value_error)
    }

    fn ask_one(&mut self) -> Option<(u64, Vec<f64>)> {
        let trial = match &mut self.0 {
            Search::SingleObjective(swarm) => swarm.ask_one(),
            Search::Pareto(swarm) => swarm.ask_one(),
        };
        trial.as_ref().map(convert_trial)
    }

    fn tell_one(&mut self, trial_id: u64, evaluations: Evaluations) -> PyResult<()> {
        let row =
            evaluations.read_rows().pop().ok_or_else(|| value_error("no result was given"))?;
        let outcome = match &mut self.0 {
            Search::SingleObjective(swarm) => swarm.tell_one(trial_id, row),
            Search::Pareto(swarm) => swarm.tell_one(trial_id, row),
        };
        outcome.map_err(value_error)
    }

    fn list_pending_trials(&self) -> Vec<(u64, Vec<f64>)> {
        match &self.0 {
            Search::SingleObjective(swarm) => swarm.pending_trials().map(convert_trial).collect(),
            Search::Pareto(swarm) => swarm.pending_trials().map(convert_trial).collect(),
        }
    }

    /// Returns the fields of SciPy's `OptimizeResult`.
    fn get_result<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        match &self.0 {
            Search::SingleObjective(swarm) => result::describe_solution(py, swarm),
            Search::Pareto(swarm) => result::describe_front(py, swarm),
        }
    }

    #[staticmethod]
    fn restore(state: &[u8]) -> PyResult<Self> {
        pickle::decode(state).map(Self)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<pickle::Reduced<'py>> {
        pickle::reduce(py.get_type::<Self>(), &self.0)
    }
}
