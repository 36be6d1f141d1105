//! Bindings for `LinearSVC` and `LinearSVR`. Python owns the fitted `coef_` and `intercept_`.

use numpy::PyArray1;
use pyo3::prelude::*;
use widemargin::svm::StopReason;
use widemargin::svm::linear::{
    ClassificationLoss, LinearModel, LinearSvc, LinearSvr, Penalty, RegressionLoss,
};

use crate::arrays::{FloatArray, Matrix, OutputMatrix, into_matrix};
use crate::labels::Labels;
use crate::parameters::Parameters;
use crate::threads;

/// Converted to a dict.
#[derive(IntoPyObject)]
pub(crate) struct LinearFit<'py> {
    coefficients: OutputMatrix<'py>,
    intercepts: Bound<'py, PyArray1<f64>>,
    /// The maximum over the one-vs-rest problems.
    iteration_count: u64,
    is_converged: bool,
}

impl<'py> LinearFit<'py> {
    fn new(py: Python<'py>, model: &LinearModel) -> PyResult<Self> {
        let weights = model.weights().to_dense();
        let shape = [weights.len(), model.feature_count()];
        let iteration_counts = model.reports().iter().map(|report| report.iterations);
        Ok(Self {
            coefficients: into_matrix(py, weights.values().to_vec(), shape)?,
            intercepts: PyArray1::from_slice(py, model.biases()),
            iteration_count: iteration_counts.max().unwrap_or(0),
            is_converged: model.stop_reason() == StopReason::Converged,
        })
    }
}

/// Applies the parameters that `LinearSvc` and `LinearSvr` share, through setters of the same names.
macro_rules! apply_common_parameters {
    ($settings:expr, $parameters:ident) => {{
        validate_dual(&$parameters)?;
        let settings = $settings
            .c($parameters.get_float("C")?)
            .tolerance($parameters.get_float("tol")?)
            .max_iterations($parameters.get_count("max_iter")?);
        match $parameters.get_bool("fit_intercept")? {
            true => settings.intercept_scaling($parameters.get_float("intercept_scaling")?),
            false => settings.fit_intercept(false),
        }
    }};
}

/// `dual` is otherwise unused: the solver selects its algorithm from the shape of the data.
fn validate_dual(parameters: &Parameters) -> PyResult<()> {
    if parameters.get_bool("dual").is_ok() || parameters.get_choice("dual", &[("auto", ())]).is_ok()
    {
        return Ok(());
    }
    Err(parameters.build_error("dual", "'auto', True or False"))
}

#[pyfunction]
pub(crate) fn fit_linear_classifier<'py>(
    parameters: Parameters<'py>,
    rows: Matrix,
    labels: Labels,
    seed: u64,
    thread_count: usize,
) -> PyResult<LinearFit<'py>> {
    let losses =
        [("hinge", ClassificationLoss::Hinge), ("squared_hinge", ClassificationLoss::SquaredHinge)];
    let penalties = [("l1", Penalty::L1), ("l2", Penalty::L2)];
    parameters.get_choice("multi_class", &[("ovr", ())])?;
    let settings = apply_common_parameters!(LinearSvc::new(), parameters)
        .loss(parameters.get_choice("loss", &losses)?)
        .penalty(parameters.get_choice("penalty", &penalties)?)
        .class_weights(labels.class_weights())
        .unweighted_rest(true)
        .seed(seed);
    let rows = rows.as_rows()?;
    let class_indices = labels.class_indices()?;
    let sample_weights = labels.sample_weights()?;
    let classifier = threads::run(parameters.py(), thread_count, |observer| {
        settings.observer(observer).fit_weighted(&rows, class_indices, sample_weights)
    })?;
    LinearFit::new(parameters.py(), classifier.model())
}

#[pyfunction]
pub(crate) fn fit_linear_regressor<'py>(
    parameters: Parameters<'py>,
    rows: Matrix,
    targets: FloatArray,
    sample_weights: FloatArray,
    seed: u64,
    thread_count: usize,
) -> PyResult<LinearFit<'py>> {
    let losses = [
        ("epsilon_insensitive", RegressionLoss::EpsilonInsensitive),
        ("squared_epsilon_insensitive", RegressionLoss::SquaredEpsilonInsensitive),
    ];
    let settings = apply_common_parameters!(LinearSvr::new(), parameters)
        .loss(parameters.get_choice("loss", &losses)?)
        .epsilon(parameters.get_float("epsilon")?)
        .seed(seed);
    let rows = rows.as_rows()?;
    let targets = targets.as_slice()?;
    let sample_weights = sample_weights.as_slice()?;
    let regressor = threads::run(parameters.py(), thread_count, |observer| {
        settings.observer(observer).fit_weighted(&rows, targets, sample_weights)
    })?;
    LinearFit::new(parameters.py(), regressor.model())
}
