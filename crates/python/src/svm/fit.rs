//! Maps scikit-learn's parameters to the settings of the five SVM formulations, and fits them.

use pyo3::prelude::*;
use widemargin::svm::kind::{Classification, Regression};
use widemargin::svm::{
    CalibrationFolds, GammaRule, Kernel, NuSvc, NuSvr, OneClass, Svc, Svm as Settings, Svr,
};

use super::model::{FittedModel, Svm};
use crate::arrays::{FloatArray, Matrix};
use crate::labels::Labels;
use crate::parameters::Parameters;
use crate::threads;

/// Applies the parameters that all formulations share.
fn apply_common_parameters<Task, Parameterization>(
    mut settings: Settings<Task, Parameterization>,
    parameters: &Parameters,
) -> PyResult<Settings<Task, Parameterization>> {
    let gamma = parameters.get_float("gamma").ok();
    if gamma.is_none() {
        settings = settings.gamma_rule(read_gamma_rule(parameters)?);
    }
    if parameters.get::<i64>("max_iter", "an integer")? != -1 {
        settings = settings.max_iterations(parameters.get("max_iter", "-1 or at least 0")?);
    }
    // Validated but unused: the solver always shrinks, which does not change the optimum.
    parameters.get_bool("shrinking")?;
    Ok(settings
        .kernel(read_kernel(parameters, gamma.unwrap_or_default())?)
        .tolerance(parameters.get_float("tol")?)
        .memory(parameters.get_size_in_bytes("cache_size")?))
}

fn read_gamma_rule(parameters: &Parameters) -> PyResult<GammaRule> {
    let rules = [("scale", GammaRule::Variance), ("auto", GammaRule::Features)];
    let rule = parameters.get_choice("gamma", &rules);
    rule.map_err(|_| parameters.build_error("gamma", "'scale', 'auto' or a number"))
}

fn read_kernel(parameters: &Parameters, gamma: f64) -> PyResult<Kernel> {
    // Python evaluates a callable kernel and passes the Gram matrix.
    if parameters.is_callable("kernel")? {
        return Ok(Kernel::Precomputed);
    }
    let coef0 = parameters.get_float("coef0")?;
    let degree = parameters.get_count("degree")?;
    let kernels = [
        ("linear", Kernel::Linear),
        ("poly", Kernel::Polynomial { gamma, coef0, degree }),
        ("rbf", Kernel::Rbf { gamma }),
        ("sigmoid", Kernel::Sigmoid { gamma, coef0 }),
        ("laplacian", Kernel::Laplacian { gamma }),
        ("exponential", Kernel::Exponential { gamma }),
        ("precomputed", Kernel::Precomputed),
    ];
    parameters.get_choice("kernel", &kernels)
}

/// Fits `SVC`, or `NuSVC` if `uses_nu`. A `calibration_seed` enables Platt scaling.
#[pyfunction]
pub(crate) fn fit_classifier(
    parameters: Parameters,
    uses_nu: bool,
    rows: Matrix,
    labels: Labels,
    calibration_seed: Option<u64>,
    thread_count: usize,
) -> PyResult<Svm> {
    if uses_nu {
        let settings = NuSvc::new().nu(parameters.get_float("nu")?);
        train_classifier(settings, &parameters, &rows, &labels, calibration_seed, thread_count)
    } else {
        let settings = Svc::new().c(parameters.get_float("C")?);
        train_classifier(settings, &parameters, &rows, &labels, calibration_seed, thread_count)
    }
}

fn train_classifier<Parameterization: Send>(
    settings: Settings<Classification, Parameterization>,
    parameters: &Parameters,
    rows: &Matrix,
    labels: &Labels,
    calibration_seed: Option<u64>,
    thread_count: usize,
) -> PyResult<Svm> {
    let mut settings =
        apply_common_parameters(settings, parameters)?.class_weights(labels.class_weights());
    if let Some(seed) = calibration_seed {
        settings = settings.probabilities(CalibrationFolds::Seeded(seed));
    }
    let rows = rows.as_rows()?;
    let class_indices = labels.class_indices()?;
    let sample_weights = labels.sample_weights()?;
    let model = threads::run(parameters.py(), thread_count, |observer| {
        settings.observer(observer).fit_weighted(&rows, class_indices, sample_weights)
    })?;
    Ok(Svm(FittedModel::Classifier(model)))
}

/// Fits `SVR`, or `NuSVR` if `uses_nu`.
#[pyfunction]
pub(crate) fn fit_regressor(
    parameters: Parameters,
    uses_nu: bool,
    rows: Matrix,
    targets: FloatArray,
    sample_weights: FloatArray,
    thread_count: usize,
) -> PyResult<Svm> {
    if uses_nu {
        let settings = NuSvr::new().nu(parameters.get_float("nu")?);
        train_regressor(settings, &parameters, &rows, &targets, &sample_weights, thread_count)
    } else {
        let settings = Svr::new().epsilon(parameters.get_float("epsilon")?);
        train_regressor(settings, &parameters, &rows, &targets, &sample_weights, thread_count)
    }
}

fn train_regressor<Parameterization: Send>(
    settings: Settings<Regression, Parameterization>,
    parameters: &Parameters,
    rows: &Matrix,
    targets: &FloatArray,
    sample_weights: &FloatArray,
    thread_count: usize,
) -> PyResult<Svm> {
    let settings = apply_common_parameters(settings, parameters)?.c(parameters.get_float("C")?);
    let rows = rows.as_rows()?;
    let targets = targets.as_slice()?;
    let sample_weights = sample_weights.as_slice()?;
    let model = threads::run(parameters.py(), thread_count, |observer| {
        settings.observer(observer).fit_weighted(&rows, targets, sample_weights)
    })?;
    Ok(Svm(FittedModel::Regressor(model)))
}

/// Fits `OneClassSVM`.
#[pyfunction]
pub(crate) fn fit_novelty_detector(
    parameters: Parameters,
    rows: Matrix,
    sample_weights: FloatArray,
    thread_count: usize,
) -> PyResult<Svm> {
    let settings = OneClass::new().nu(parameters.get_float("nu")?);
    let settings = apply_common_parameters(settings, &parameters)?;
    let rows = rows.as_rows()?;
    let sample_weights = sample_weights.as_slice()?;
    let model = threads::run(parameters.py(), thread_count, |observer| {
        settings.observer(observer).fit_weighted(&rows, sample_weights)
    })?;
    Ok(Svm(FittedModel::NoveltyDetector(model)))
}
