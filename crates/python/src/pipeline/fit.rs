//! The entry points that fit a pipeline.

use pyo3::prelude::*;
use widemargin::Error;
use widemargin::data::table::Schema;

use super::columns::FittedSchema;
use super::executor::JoblibExecutor;
use super::model::Model;
use super::problem::Problem;
use super::settings::read_anomaly_settings;
use crate::arrays::Matrix;
use crate::parameters::Parameters;
use crate::threads;

/// Runs the search and the final fit. `schema` describes the data frame that the rows encode. If
/// `execute` is given, it runs the trials and the leaves; see [`JoblibExecutor`].
#[pyfunction]
pub(crate) fn fit_pipeline(
    py: Python<'_>,
    problem: Problem,
    schema: Option<PyRef<FittedSchema>>,
    execute: Option<Py<PyAny>>,
    thread_count: usize,
) -> PyResult<Model> {
    let pipeline = problem.build_pipeline()?;
    let dataset = problem.build_dataset()?;
    let schema = schema.map(|schema| schema.0.clone());
    threads::run_with_caller(py, thread_count, |observer, caller| {
        let pipeline = pipeline.observer(observer);
        let model = match execute {
            Some(execute) => pipeline.fit_on(&dataset, &mut JoblibExecutor::new(caller, execute)),
            None => pipeline.fit_dataset(&dataset),
        };
        attach_schema(model?, schema)
    })
}

#[pyfunction]
pub(crate) fn fit_anomaly_detector(
    parameters: Parameters,
    rows: Matrix,
    schema: Option<PyRef<FittedSchema>>,
    thread_count: usize,
) -> PyResult<Model> {
    let pipeline = read_anomaly_settings(&parameters)?;
    let rows = rows.as_rows()?;
    let schema = schema.map(|schema| schema.0.clone());
    threads::run(parameters.py(), thread_count, |observer| {
        attach_schema(pipeline.observer(observer).fit_anomaly(&rows)?, schema)
    })
}

fn attach_schema(model: widemargin::Model, schema: Option<Schema>) -> Result<Model, Error> {
    match schema {
        Some(schema) => model.with_schema(schema).map(Model),
        None => Ok(Model(model)),
    }
}
