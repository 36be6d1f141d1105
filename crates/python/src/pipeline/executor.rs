//! Both ends of distributed execution. Requests and results travel as MessagePack bytes.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde::de::DeserializeOwned;
use widemargin::{Error, Executor, LeafRequest, LeafResult, TrialRequest, TrialResult};

use super::problem::Problem;
use crate::threads::{self, Caller};
use crate::{pickle, value_error};

/// Passes tasks to a Python callable, on the thread that started the fit.
///
/// The callable takes a kind and a list of requests, and returns a result for each: that of
/// [`Worker::run_trial`] if the kind is `"trial"`, and that of [`fit_leaf`] if it is `"leaf"`.
pub(super) struct JoblibExecutor<'a> {
    caller: &'a Caller,
    execute: Arc<Py<PyAny>>,
}

impl<'a> JoblibExecutor<'a> {
    pub(super) fn new(caller: &'a Caller, execute: Py<PyAny>) -> Self {
        Self { caller, execute: Arc::new(execute) }
    }

    fn run_tasks<Output: DeserializeOwned + Send + 'static>(
        &self,
        kind: &'static str,
        requests: &[impl Serialize],
    ) -> Result<Vec<Output>, Error> {
        let requests: PyResult<Vec<_>> = requests.iter().map(pickle::encode).collect();
        let execute = Arc::clone(&self.execute);
        let outputs = self.caller.call(move |py| {
            let results: Vec<PyBackedBytes> = execute.call1(py, (kind, requests?))?.extract(py)?;
            results.iter().map(|result| pickle::decode(result)).collect()
        });
        outputs.ok_or(Error::Cancelled)
    }
}

impl Executor for JoblibExecutor<'_> {
    fn run_trials(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error> {
        self.run_tasks("trial", requests)
    }

    fn fit_leaves(&mut self, requests: &[LeafRequest]) -> Result<Vec<LeafResult>, Error> {
        self.run_tasks("leaf", requests)
    }
}

/// Runs a search's trials in a worker process, and caches the data that they share.
#[pyclass(module = "widemargin._core")]
pub(crate) struct Worker(widemargin::Worker<'static>);

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python<'_>, problem: Problem) -> PyResult<Self> {
        let pipeline = problem.build_pipeline()?;
        let dataset = problem.build_dataset()?;
        threads::run(py, 1, |_| widemargin::Worker::new(&pipeline, dataset.into_owned())).map(Self)
    }

    fn run_trial(
        &mut self,
        py: Python<'_>,
        request: &[u8],
        thread_count: usize,
    ) -> PyResult<Vec<u8>> {
        let requests: [TrialRequest; 1] = [pickle::decode(request)?];
        let results = threads::run(py, thread_count, |_| self.0.run(&requests))?;
        pickle::encode(results.first().ok_or_else(|| value_error("the trial has no result"))?)
    }
}

/// Trains one leaf of a partitioned SVM. The request contains the leaf's rows.
#[pyfunction]
pub(crate) fn fit_leaf(py: Python<'_>, request: &[u8], thread_count: usize) -> PyResult<Vec<u8>> {
    let request: LeafRequest = pickle::decode(request)?;
    pickle::encode(&threads::run(py, thread_count, |_| request.run())?)
}
