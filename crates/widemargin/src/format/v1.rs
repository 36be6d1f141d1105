//! Format 1, and its migration. It had one scaler and one learner, which held the calibration and a
//! regression's scale.

use serde::Deserialize;
use widemargin_data::table::Schema;
use widemargin_data::{Classes, Scaler};
use widemargin_svm::{Classifier, Regressor};

use super::report::{HyperparametersRecord, ReportRecord};
use crate::decision::{Calibration, ClassDecision, Decision, DecisionRule};
use crate::estimator::Estimator;
use crate::model::Member;
use crate::preprocess::{Preprocessor, TargetScaler};
use crate::{Error, EstimatorKind, Family, KernelKind, Model, TrainingReport};

#[derive(Deserialize)]
pub(super) struct ModelFile {
    schema: Option<Schema>,
    scaler: Scaler,
    learner: Learner,
    training: Report,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Learner {
    Classifier(Classifier<String>),
    Regressor(Regressor),
    Perceptron(serde_json::Map<String, serde_json::Value>),
}

/// Format 2 added fields to the report, and replaced `chosen` by `members`.
#[derive(Deserialize)]
struct Report {
    chosen: Option<HyperparametersRecord>,
    #[serde(flatten)]
    shared: ReportRecord,
}

impl ModelFile {
    pub(super) fn migrate(self) -> Result<Model, Error> {
        let (estimator, decision) = match self.learner {
            Learner::Classifier(svm) => {
                let calibration = svm.calibration().cloned().map(Calibration::Pairwise);
                let rule = if calibration.is_some() {
                    DecisionRule::MostProbable
                } else {
                    DecisionRule::HighestScore
                };
                let decision = ClassDecision { classes: svm.classes().clone(), rule, calibration };
                (
                    Estimator::from_expansion(svm.machine().clone())?,
                    Decision::Classification(decision),
                )
            }
            Learner::Regressor(svm) => {
                (Estimator::KernelScorer(svm.machine().clone()), Decision::Regression(None))
            }
            Learner::Perceptron(fields) => migrate_perceptron(fields)?,
        };
        let kind = estimator.expansion().map_or(EstimatorKind::Perceptron, |expansion| {
            EstimatorKind::KernelSvm(KernelKind::from(expansion.kernel()))
        });
        let training = self.training.migrate(Family::new(kind, self.scaler.scaling()));
        let preprocessor = Preprocessor {
            input_count: self.scaler.features(),
            selected_features: None,
            scaler: self.scaler,
            projection: None,
        };
        let member = Member { preprocessor, estimator, target_scaler: TargetScaler::IDENTITY };
        Model::new(self.schema, vec![member], decision, training)
    }
}

/// Moves the labels to the decision, and leaves their indices with the perceptron.
fn migrate_perceptron(
    mut fields: serde_json::Map<String, serde_json::Value>,
) -> Result<(Estimator, Decision), Error> {
    let to_error = |error: serde_json::Error| Error::InvalidModel { cause: error.to_string() };
    let labels = fields.remove("classes").unwrap_or_default();
    let classes: Classes<String> = serde_json::from_value(labels).map_err(to_error)?;
    fields.insert("classes".into(), (0..classes.len()).collect());
    let perceptron = serde_json::from_value(fields.into()).map_err(to_error)?;
    let decision = ClassDecision { classes, rule: DecisionRule::HighestScore, calibration: None };
    Ok((Estimator::Perceptron(perceptron), Decision::Classification(decision)))
}

impl Report {
    /// Format 1 did not record each trial's estimator: it is that of `family`.
    fn migrate(self, family: Family) -> TrainingReport {
        let mut report = TrainingReport::from(self.shared);
        report.members = vec![self.chosen.map_or(family.into(), Into::into)];
        let candidates = report.trials.iter_mut().map(|trial| &mut trial.candidate);
        candidates
            .chain(&mut report.members)
            .for_each(|candidate| candidate.family.estimator = family.estimator);
        // It recorded the folds that the rows were split into, not those that ran.
        let is_chosen =
            |trial: &&crate::Trial| trial.complete && trial.candidate == report.members[0];
        if let Some(trial) = report.trials.iter().rfind(is_chosen) {
            (report.fold_count, report.cv_row_count) = (trial.fold_count, trial.row_count);
        }
        report
    }
}
