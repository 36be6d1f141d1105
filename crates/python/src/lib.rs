//! `widemargin._core`, the extension module of the Python package.
//!
//! It converts NumPy arrays to rows and estimator parameters to builder settings, and runs the
//! other crates with the GIL released. The Python modules implement scikit-learn's estimator API.

#![cfg(feature = "bindings")]

mod arrays;
mod labels;
mod linear_svm;
mod parameters;
mod perceptron;
mod pickle;
mod pipeline;
mod prune;
mod svm;
mod swarm;
mod threads;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The crates return errors only for invalid data and parameters, which map to `ValueError`.
fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pymodule(gil_used = true)]
mod _core {
    #[pymodule_export]
    use crate::{
        labels::compute_balanced_weights,
        linear_svm::{fit_linear_classifier, fit_linear_regressor},
        perceptron::{compute_linear_scores, fit_perceptron, predict_linear_classes},
        pipeline::{Model, Worker, fit_anomaly_detector, fit_leaf, fit_pipeline},
        prune::prune_rows,
        svm::fit::{fit_classifier, fit_novelty_detector, fit_regressor},
        svm::model::Svm,
        swarm::Swarm,
    };

    #[pymodule_export]
    const PARTICLES: usize = widemargin::Pipeline::PARTICLES;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
