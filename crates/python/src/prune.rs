//! Bindings for `DensityPruner`.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use widemargin::prune::{Method, Mode, Pruner};

use crate::arrays::Matrix;
use crate::labels::Labels;
use crate::parameters::Parameters;
use crate::threads;

/// Selects the rows to keep and returns `DensityPruner`'s fitted attributes.
#[pyfunction]
pub(crate) fn prune_rows<'py>(
    parameters: Parameters<'py>,
    rows: Matrix,
    labels: Labels,
    seed: u64,
    thread_count: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let modes = [("density", Mode::Density), ("boundary", Mode::Boundary)];
    let pruner = Pruner::new()
        .mode(parameters.get_choice("mode", &modes)?)
        .epsilon(parameters.get::<Option<f64>>("epsilon", "a number or None")?)
        .min_pts(parameters.get_count::<Option<usize>>("min_pts")?)
        .low_pts(parameters.get_count::<Option<usize>>("low_pts")?)
        .shuffle(parameters.get_bool("shuffle")?)
        .seed(seed);
    let py = parameters.py();
    let rows = rows.as_rows()?;
    let class_indices = labels.class_indices()?;
    let selection = threads::run(py, thread_count, |observer| {
        pruner.observer(observer).select(&rows, class_indices)
    })?;

    let density = match selection.method {
        Method::Density(density) => Some(density),
        Method::Boundary { .. } => None,
    };
    let kept_indices = selection.kept.iter().map(|&index| index as isize);
    let attributes = PyDict::new(py);
    attributes.set_item("sample_indices_", PyArray1::from_iter(py, kept_indices))?;
    attributes.set_item("pruning_rate_", selection.rate())?;
    attributes.set_item("epsilon_", density.map(|density| density.epsilon))?;
    attributes.set_item("min_pts_", density.map(|density| density.min_pts))?;
    attributes.set_item("low_pts_", density.map(|density| density.low_pts))?;
    Ok(attributes)
}
