//! A model's training report as Python dicts, with scikit-learn's names and signs.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use widemargin::parts::Decision;
use widemargin::{
    EstimatorKind, Hyperparameters, KernelKind, Metric, MetricLearning, Model, TargetTransform,
    Trial,
};

use super::options::{CLASSIFICATION_METRICS, REGRESSION_METRICS, SCALINGS, SOLVERS, find_name};

pub(super) fn export_report<'py>(py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyDict>> {
    let training = model.training();
    let metric = training.metric;
    let (task, threshold) = match model.decision() {
        Decision::Anomaly { threshold } => ("anomaly", Some(*threshold)),
        _ if model.classes().is_some() => ("classification", model.threshold()),
        _ => ("regression", None),
    };
    let scoring = find_name(&CLASSIFICATION_METRICS, &metric)
        .or_else(|| find_name(&REGRESSION_METRICS, &metric));
    let class_sizes = match model.members() {
        [member] => member.estimator.expansion().map(|expansion| expansion.class_sizes()),
        _ => None,
    };
    let members = training.members.iter().map(|member| export_hyperparameters(py, member));
    let trials = training.trials.iter().map(|trial| export_trial(py, trial, metric));
    let warnings: Vec<String> = training.warnings.iter().map(ToString::to_string).collect();

    let report = PyDict::new(py);
    report.set_item("task", task)?;
    report.set_item("classes", model.classes().map(|classes| classes.labels()))?;
    report.set_item("positive_class", model.positive_class())?;
    report.set_item("threshold", threshold)?;
    report.set_item("has_probabilities", model.has_probabilities())?;
    report.set_item("seed", training.seed)?;
    report.set_item("scoring", scoring)?;
    report.set_item("score", orient_score(training.cv_score.unwrap_or(f64::NAN), metric))?;
    report.set_item("solver", find_name(&SOLVERS, &training.solver))?;
    report.set_item("members", members.collect::<PyResult<Vec<_>>>()?)?;
    report.set_item("column_weights", model.column_weights())?;
    report.set_item("fold_count", training.fold_count)?;
    report.set_item("pruned_row_count", training.pruned_row_count)?;
    report.set_item("support_vector_counts", class_sizes)?;
    report.set_item("trials", trials.collect::<PyResult<Vec<_>>>()?)?;
    report.set_item("warnings", warnings)?;
    Ok(report)
}

/// scikit-learn negates losses, so that a higher score is always better.
fn orient_score(score: f64, metric: Metric) -> f64 {
    if metric.is_loss() { -score } else { score }
}

fn get_kernel_name(estimator: EstimatorKind) -> String {
    match estimator {
        EstimatorKind::KernelSvm(KernelKind::Polynomial) => "poly".into(),
        EstimatorKind::KernelSvm(kernel) => kernel.to_string().to_lowercase(),
        _ => "linear".into(),
    }
}

fn export_hyperparameters<'py>(
    py: Python<'py>,
    hyperparameters: &Hyperparameters,
) -> PyResult<Bound<'py, PyDict>> {
    let family = hyperparameters.family;
    let (metric_learning, relevance) = match family.metric_learning {
        MetricLearning::Diagonal { .. } => ("diagonal", 0.0),
        MetricLearning::Full { .. } => ("full", 0.0),
        MetricLearning::MutualInformation { exponent } => ("mutual_information", exponent),
        _ => ("none", 0.0),
    };
    let parameters = PyDict::new(py);
    parameters.set_item("C", hyperparameters.c)?;
    if let Some(gamma) = hyperparameters.gamma {
        parameters.set_item("gamma", gamma)?;
    }
    if let Some(epsilon) = hyperparameters.epsilon {
        parameters.set_item("epsilon", epsilon)?;
        parameters.set_item("log_target", family.target_transform == TargetTransform::Log)?;
    }
    if family.class_balance != 0.0 {
        parameters.set_item("class_balance", family.class_balance)?;
    }
    parameters.set_item("kernel", get_kernel_name(family.estimator))?;
    parameters.set_item("scaling", find_name(&SCALINGS, &family.scaling))?;
    parameters.set_item("metric_learning", metric_learning)?;
    parameters.set_item("relevance", relevance)?;
    Ok(parameters)
}

fn export_trial<'py>(
    py: Python<'py>,
    trial: &Trial,
    metric: Metric,
) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("params", export_hyperparameters(py, &trial.candidate)?)?;
    fields.set_item("mean_test_score", orient_score(trial.score, metric))?;
    fields.set_item("n_folds", trial.fold_count)?;
    fields.set_item("complete", trial.complete)?;
    fields.set_item("n_resources", trial.row_count)?;
    fields.set_item("pruned", trial.pruned)?;
    fields.set_item("iter", trial.generation)?;
    Ok(fields)
}
