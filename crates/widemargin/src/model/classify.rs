//! A classifier's labels, scores and probabilities.

use widemargin_data::AsRows;

use super::Model;
use crate::Error;
use crate::decision::{Decision, DecisionRule};
use crate::estimator::Estimator;

/// All that a classifier says of some rows. Matrices are in row-major order, with a column for each
/// of the model's [`classes`](Model::classes).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassOutputs {
    /// Each row's class index.
    pub indices: Vec<u32>,
    /// See [`Model::class_scores`].
    pub scores: Vec<f64>,
    /// See [`Model::probabilities`]. It is empty if none were fitted.
    pub probabilities: Vec<f64>,
}

impl Model {
    /// Each row's class.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<&str>, Error> {
        let labels = self.get_class_decision()?.classes.labels();
        let indices = self.predict_indices(rows)?;
        Ok(indices.into_iter().map(|class| labels[class as usize].as_str()).collect())
    }

    /// Each row's class, by its index among the [`classes`](Self::classes).
    pub fn predict_indices(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<u32>, Error> {
        let (decision, rows) = (self.get_class_decision()?, rows.as_rows()?);
        // A vote needs precise decision values only for the few rows near a tie.
        if let ([member], DecisionRule::HighestScore | DecisionRule::LowestCost) =
            (self.members(), decision.rule)
            && let Estimator::KernelClassifier(svm) = &member.estimator
        {
            return Ok(svm.vote(&member.preprocessor.transform(&rows)?)?);
        }
        decision.predict(&self.compute_scores(&rows, decision.needs_pair_values())?)
    }

    /// The labels, scores and probabilities, for the cost of one of them.
    pub fn classify(&self, rows: &(impl AsRows + ?Sized)) -> Result<ClassOutputs, Error> {
        let decision = self.get_class_decision()?;
        let scores = self.compute_scores(&rows.as_rows()?, decision.needs_pair_values())?;
        let probabilities =
            self.has_probabilities().then(|| decision.compute_probabilities(&scores));
        Ok(ClassOutputs {
            indices: decision.predict(&scores)?,
            probabilities: probabilities.transpose()?.unwrap_or_default(),
            scores: scores.values,
        })
    }

    /// Whether [`probabilities`](Self::probabilities) were fitted.
    pub fn has_probabilities(&self) -> bool {
        self.get_class_decision().is_ok_and(|decision| decision.calibration.is_some())
    }

    /// Each row's probability of each class, in row-major order.
    pub fn probabilities(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, Error> {
        let decision = self.get_class_decision()?;
        decision.compute_probabilities(
            &self.compute_scores(&rows.as_rows()?, decision.needs_pair_values())?,
        )
    }

    /// Each row's score for each class, in row-major order. For a kernel SVM it is the decision
    /// value against the class's strongest opponent. The search's AUC is that of these scores.
    pub fn class_scores(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, Error> {
        self.get_class_decision()?;
        Ok(self.compute_scores(&rows.as_rows()?, false)?.values)
    }

    /// For two classes, one value for each row that is positive where the second is predicted.
    /// For more, the [`class_scores`](Self::class_scores). For any other model, its one output.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, Error> {
        let scores = self.compute_scores(&rows.as_rows()?, false)?.values;
        Ok(match self.get_class_decision() {
            Ok(decision) if decision.classes.len() == 2 => {
                let boundary = decision.get_boundary();
                scores.chunks(2).map(|row| row[1] - boundary).collect()
            }
            _ => scores,
        })
    }

    /// The threshold above which the positive one of two classes is predicted, if it was tuned or
    /// given: a probability if the model has probabilities, and otherwise a class score.
    pub fn threshold(&self) -> Option<f64> {
        self.get_class_decision().ok()?.get_threshold(self.positive_index())
    }

    /// The same model with another [`threshold`](Self::threshold).
    pub fn with_threshold(self, threshold: f64) -> Result<Self, Error> {
        let decision =
            self.get_class_decision().map_err(|_| self.build_inapplicable_error("a threshold"))?;
        let decision = decision.clone().with_threshold(self.positive_index(), threshold)?;
        Ok(Self { decision: Decision::Classification(decision), ..self })
    }

    /// The class that F1, AUC and the threshold are about: the one in the report, or else the
    /// second of two.
    pub fn positive_class(&self) -> Option<&str> {
        Some(&self.classes()?.labels()[self.positive_index()? as usize])
    }

    pub(super) fn positive_index(&self) -> Option<u32> {
        let classes = self.classes()?;
        let named = self.training.positive.as_ref().and_then(|label| classes.index_of(label));
        named.or((classes.len() == 2).then_some(1))
    }
}
