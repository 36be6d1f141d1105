//! Maps the parameters of `SwarmSVC`, `SwarmSVR` and `AnomalyDetector` to a [`Pipeline`].

use pyo3::prelude::*;
use widemargin::{ClassWeights, Kernel, ParameterRange, Pipeline, PruningPolicy};

use super::options::{
    CLASSIFICATION_METRICS, EFFORTS, REGRESSION_METRICS, SCALINGS, SOLVERS, SPLITS,
};
use crate::parameters::Parameters;

/// `class_factors` is `None` for balanced class weights.
pub(super) fn read_classifier_settings(
    parameters: &Parameters,
    class_names: &[String],
    class_factors: Option<&[f64]>,
) -> PyResult<Pipeline> {
    let class_weights = match class_factors {
        None => ClassWeights::Balanced,
        Some(factors) if factors.iter().all(|&factor| factor == 1.0) => ClassWeights::Equal,
        Some(factors) => ClassWeights::given(class_names.iter().cloned().zip(factors.to_vec())),
    };
    let mut pipeline = read_search_settings(parameters)?
        .prune(read_pruning_policy(parameters)?)
        .class_weights(class_weights)
        .probabilities(parameters.get_bool("probability")?);
    pipeline = parameters.apply_if_set(
        pipeline,
        Pipeline::threshold,
        "threshold",
        Parameters::get_float,
    )?;
    pipeline =
        parameters.apply_if_set(pipeline, Pipeline::metric, "scoring", |parameters, name| {
            parameters.get_choice(name, &CLASSIFICATION_METRICS)
        })?;
    // scikit-learn's scorers and thresholds refer to the second class, however frequent it is.
    let follows_sklearn = !parameters.is_none("scoring")? || !parameters.is_none("threshold")?;
    match class_names {
        [_, positive] if follows_sklearn => Ok(pipeline.positive(positive.as_str())),
        _ => Ok(pipeline),
    }
}

pub(super) fn read_regressor_settings(parameters: &Parameters) -> PyResult<Pipeline> {
    let pipeline = read_search_settings(parameters)?;
    let pipeline = parameters.apply_if_set(pipeline, Pipeline::epsilon, "epsilon", read_range)?;
    parameters.apply_if_set(pipeline, Pipeline::metric, "scoring", |parameters, name| {
        parameters.get_choice(name, &REGRESSION_METRICS)
    })
}

pub(super) fn read_anomaly_settings(parameters: &Parameters) -> PyResult<Pipeline> {
    Ok(read_common_settings(parameters)?.contamination(parameters.get_float("contamination")?))
}

fn read_common_settings(parameters: &Parameters) -> PyResult<Pipeline> {
    let mut pipeline = Pipeline::new().seed(parameters.get_count("random_state")?);
    pipeline = parameters.apply_if_set(pipeline, Pipeline::kernel, "kernel", read_kernel)?;
    pipeline = parameters.apply_if_set(pipeline, Pipeline::gamma, "gamma", read_range)?;
    pipeline =
        parameters.apply_if_set(pipeline, Pipeline::scaling, "scaling", |parameters, name| {
            parameters.get_choice(name, &SCALINGS)
        })?;
    parameters.apply_if_set(pipeline, Pipeline::memory, "cache_size", Parameters::get_size_in_bytes)
}

fn read_search_settings(parameters: &Parameters) -> PyResult<Pipeline> {
    let mut pipeline = read_common_settings(parameters)?
        .effort(parameters.get_choice("effort", &EFFORTS)?)
        .solver(parameters.get_choice("solver", &SOLVERS)?)
        .split(parameters.get_choice("split", &SPLITS)?);
    pipeline = parameters.apply_if_set(pipeline, Pipeline::c, "C", read_range)?;
    pipeline = parameters.apply_if_set(pipeline, Pipeline::folds, "cv", Parameters::get_count)?;
    pipeline =
        parameters.apply_if_set(pipeline, Pipeline::trials, "n_iter", Parameters::get_count)?;
    pipeline = parameters.apply_if_set(
        pipeline,
        Pipeline::particles,
        "n_particles",
        Parameters::get_count,
    )?;
    parameters.apply_if_set(pipeline, Pipeline::time_limit, "max_time", Parameters::get_duration)
}

/// The search replaces the kernel's γ. `coef0` has the command's defaults.
fn read_kernel(parameters: &Parameters, name: &str) -> PyResult<Kernel> {
    let gamma = 1.0;
    let degree = parameters.get_count("degree")?;
    let coef0: Option<f64> = parameters.get("coef0", "a number or None")?;
    let kernels = [
        ("rbf", Kernel::Rbf { gamma }),
        ("laplacian", Kernel::Laplacian { gamma }),
        ("exponential", Kernel::Exponential { gamma }),
        ("linear", Kernel::Linear),
        ("poly", Kernel::Polynomial { gamma, coef0: coef0.unwrap_or(1.0), degree }),
        ("sigmoid", Kernel::Sigmoid { gamma, coef0: coef0.unwrap_or(0.0) }),
    ];
    parameters.get_choice(name, &kernels)
}

fn read_pruning_policy(parameters: &Parameters) -> PyResult<PruningPolicy> {
    match parameters.get_bool("prune") {
        Ok(true) => Ok(PruningPolicy::On),
        Ok(false) => Ok(PruningPolicy::Off),
        Err(_) => parameters
            .get_choice("prune", &[("auto", PruningPolicy::Auto)])
            .map_err(|_| parameters.build_error("prune", "'auto', True or False")),
    }
}

fn read_range(parameters: &Parameters, name: &str) -> PyResult<ParameterRange> {
    if let Ok(value) = parameters.get_float(name) {
        return Ok(value.into());
    }
    // In scikit-learn a list means discrete choices, so only a tuple is a range.
    let (low, high): (f64, f64) = parameters.get(name, "a number, a tuple (low, high) or None")?;
    Ok((low..=high).into())
}
