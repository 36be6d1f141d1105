//! The estimators whose model is a weight vector.

use widemargin_data::Rows;
use widemargin_data::table::Targets;
use widemargin_perceptron::Perceptron;
use widemargin_svm::StopReason;
use widemargin_svm::linear::{LinearModel, LinearSvc, LinearSvr};

use super::{Estimator, FitLimits, Tolerance};
use crate::Error;

/// The relative duality gaps of a trial and of a final fit.
const LOOSE_TOLERANCE: f64 = 0.05;
const FINAL_TOLERANCE: f64 = 1e-3;
/// The seconds of one core for one stored value in one iteration.
const VALUE_SECONDS: f64 = 4e-9;

/// Returns the estimator, its stop reason and its counted work.
pub(super) fn fit_svm(
    (rows, targets, weights): (&Rows, &Targets, &[f64]),
    (c, epsilon): (f64, f64),
    seed: u64,
    limits: &FitLimits,
) -> Result<(Estimator, StopReason, f64), Error> {
    let tolerance =
        if limits.tolerance == Tolerance::Loose { LOOSE_TOLERANCE } else { FINAL_TOLERANCE };
    let observer = limits.observer.clone();
    let summarize = |model: &LinearModel| {
        let iteration_count: u64 = model.reports().iter().map(|report| report.iterations).sum();
        (model.stop_reason(), iteration_count as f64 * rows.values().len() as f64 * VALUE_SECONDS)
    };
    let ((stop, work), estimator) = match targets {
        Targets::Classes { indices, .. } => {
            let svc = LinearSvc::new().c(c).tolerance(tolerance).seed(seed).observer(observer);
            let classifier = svc.fit_weighted(rows, indices, weights)?;
            (summarize(classifier.model()), Estimator::LinearClassifier(classifier))
        }
        Targets::Continuous(values) => {
            let svr = LinearSvr::new().c(c).tolerance(tolerance).seed(seed).observer(observer);
            let model = svr.epsilon(epsilon).fit_weighted(rows, values, weights)?.model().clone();
            (summarize(&model), Estimator::LinearRegressor(model))
        }
    };
    if stop == StopReason::Cancelled { Err(Error::Cancelled) } else { Ok((estimator, stop, work)) }
}

pub(super) fn fit_perceptron(
    (rows, targets, weights): (&Rows, &Targets, &[f64]),
    perceptron: &Perceptron,
    seed: u64,
    limits: &FitLimits,
) -> Result<Estimator, Error> {
    let Targets::Classes { indices, .. } = targets else {
        return Err(Error::Inapplicable { setting: "the perceptron", context: "regression" });
    };
    let perceptron = perceptron.clone().seed(seed).observer(limits.observer.clone());
    let model = perceptron.fit_weighted(rows, indices, weights)?;
    match model.stop() {
        widemargin_perceptron::StopReason::Cancelled => Err(Error::Cancelled),
        _ => Ok(Estimator::Perceptron(model)),
    }
}
