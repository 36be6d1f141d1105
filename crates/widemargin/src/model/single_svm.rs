//! A model as one scaler and one SVM of the `svm` crate, where it is that simple.

use widemargin_data::Scaler;
use widemargin_svm::{Classifier, KernelExpansion, PlattScaler, Regressor, TieBreaking};

use super::Model;
use crate::Error;
use crate::decision::{Calibration, ClassDecision, Decision};
use crate::estimator::Estimator;

/// An exact kernel SVM that takes scaled rows and gives a model's answers.
#[derive(Debug, Clone)]
pub enum SingleSvm {
    /// With the model's threshold in its bias.
    Classifier(Classifier<String>),
    /// In the target's own units.
    Regressor(Regressor),
}

impl Model {
    /// The model as a scaler and an SVM. If it is more than that, the inner error says what it has
    /// or is, such as "an ensemble".
    pub fn to_single_svm(&self) -> Result<Result<(&Scaler, SingleSvm), &'static str>, Error> {
        let [member] = self.members() else { return Ok(Err("an ensemble")) };
        let svm = match (&member.estimator, &self.decision) {
            _ if member.preprocessor.projection().is_some() => {
                return Ok(Err("a full learned metric"));
            }
            _ if member.preprocessor.selected_features().is_some() => {
                return Ok(Err("a selection of features"));
            }
            _ if member.target_scaler.log_unit.is_some() => return Ok(Err("a logarithmic target")),
            (Estimator::KernelClassifier(svm), Decision::Classification(decision)) => {
                if matches!(decision.calibration, Some(Calibration::Softmax { .. })) {
                    return Ok(Err("softmax probabilities"));
                }
                SingleSvm::Classifier(build_classifier(svm.machine(), decision)?)
            }
            (Estimator::KernelScorer(expansion), Decision::Regression(_)) => {
                let scaler = member.target_scaler;
                SingleSvm::Regressor(
                    Regressor::new(expansion.clone())?.rescaled(scaler.scale, scaler.center)?,
                )
            }
            (Estimator::Partitioned(_), _) => return Ok(Err("a partitioned SVM")),
            (Estimator::Perceptron(_), _) => return Ok(Err("a perceptron")),
            (_, Decision::Anomaly { .. }) => return Ok(Err("an anomaly detector")),
            _ => return Ok(Err("a linear SVM")),
        };
        Ok(Ok((member.preprocessor.scaler(), svm)))
    }

    /// For a single linear estimator, each decision function's weight for each preprocessed feature.
    pub fn linear_weights(&self) -> Option<Vec<Vec<f64>>> {
        let [member] = self.members() else { return None };
        let to_vectors = |rows: &widemargin_data::Rows| {
            rows.iter().map(|row| row.to_vec(rows.features())).collect()
        };
        match &member.estimator {
            Estimator::LinearClassifier(svm) => Some(to_vectors(svm.model().weights())),
            Estimator::LinearRegressor(model) => Some(to_vectors(model.weights())),
            Estimator::Perceptron(model) => {
                Some(model.lines().iter().map(|line| line.weights.clone()).collect())
            }
            estimator => estimator.expansion()?.linear_weights(),
        }
    }
}

/// Moves the threshold into the bias, and the sigmoid along with it.
fn build_classifier(
    expansion: &KernelExpansion,
    decision: &ClassDecision,
) -> Result<Classifier<String>, Error> {
    let boundary = decision.get_boundary();
    let shifted = KernelExpansion::new(
        expansion.kernel().clone(),
        expansion.support_vectors().clone(),
        expansion.class_sizes().to_vec(),
        expansion.coefficients().to_vec(),
        expansion.biases().iter().map(|bias| bias - boundary).collect(),
    )?;
    let mut calibration = match &decision.calibration {
        Some(Calibration::Pairwise(pairwise)) => Some(pairwise.clone()),
        _ => None,
    };
    for sigmoid in
        calibration.iter_mut().flat_map(|pairwise| pairwise.sigmoids.iter_mut().flatten())
    {
        *sigmoid =
            PlattScaler { intercept: sigmoid.intercept + sigmoid.slope * boundary, ..*sigmoid };
    }
    Ok(Classifier::new(decision.classes.clone(), shifted, TieBreaking::Margin, calibration)?)
}
