//! A fitted linear classifier.

use widemargin_data::one_vs_rest::{count_scores, select_class};
use widemargin_data::{AsRows, Classes, Label};

use super::model::LinearModel;
use crate::SvmError;

/// The result of [`LinearSvc::fit`](super::LinearSvc::fit). Two classes share one score, which is
/// positive for the second. More classes have one score each, and the highest wins.
#[derive(Debug, Clone, PartialEq)]
pub struct LinearClassifier<L> {
    classes: Classes<L>,
    model: LinearModel,
}

impl<L: Label> LinearClassifier<L> {
    /// A classifier with the given scores.
    ///
    /// # Errors
    /// If there are fewer than two classes, or `model` has the wrong number of scores for them.
    pub fn new(classes: Classes<L>, model: LinearModel) -> Result<Self, SvmError> {
        let is_sorted = classes.labels().is_sorted_by(|left, right| left.order(right).is_lt());
        if classes.len() < 2 || !is_sorted {
            let cause = "a classifier needs at least two classes, distinct and sorted";
            return Err(SvmError::InvalidModel(cause.into()));
        }
        let expected = count_scores(classes.len());
        if model.biases().len() != expected {
            return Err(SvmError::InvalidModel(format!(
                "there are {} weight vectors, but {} classes need {expected}",
                model.biases().len(),
                classes.len()
            )));
        }
        Ok(Self { classes, model })
    }

    /// The class of each row.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<L>, SvmError> {
        Ok(self.classes.decode(&self.predict_indices(rows)?))
    }

    /// The class of each row, as an index into [`classes`](Self::classes). A tie goes to the
    /// earlier class.
    pub fn predict_indices(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<u32>, SvmError> {
        let scores = self.decision_function(rows)?;
        Ok(scores.chunks_exact(self.model.biases().len()).map(select_class).collect())
    }

    /// Every score of every row, in row-major order. A class that had no training rows always
    /// scores `f32::MIN`.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        self.model.decision_function(rows)
    }
}

impl<L> LinearClassifier<L> {
    /// The classes, sorted.
    pub fn classes(&self) -> &Classes<L> {
        &self.classes
    }

    /// The weights, the biases and the solver's reports.
    pub fn model(&self) -> &LinearModel {
        &self.model
    }
}
