//! A fitted perceptron.

use serde::{Deserialize, Serialize};
use widemargin_data::one_vs_rest::select_class;
use widemargin_data::{AsRows, Classes, Label};

use crate::error::PerceptronError;
use crate::hyperplane::{Hyperplane, compute_scores, validate_hyperplanes};

/// Why training ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// Every hyperplane completed an epoch without a mistake.
    Converged,
    /// Early stopping ended the hyperplanes that had not converged.
    Plateau,
    /// The epoch limit was reached.
    EpochLimit,
    /// The observer cancelled training.
    Cancelled,
}

/// A linear classifier: one hyperplane for two classes, and otherwise one for each class.
///
/// ```
/// use widemargin_perceptron::{Hyperplane, PerceptronModel};
///
/// let hyperplane = Hyperplane { weights: vec![2.0, -1.0], bias: 0.5 };
/// let model = PerceptronModel::from_hyperplanes(&["no", "yes"], vec![hyperplane])?;
/// assert_eq!(model.decision_function(&[[3.0, 4.0]])?, [2.5]);
/// assert_eq!(model.predict(&[[3.0, 4.0]])?, ["yes"]);
/// # Ok::<(), widemargin_perceptron::PerceptronError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct PerceptronModel<L> {
    pub(crate) classes: Classes<L>,
    pub(crate) hyperplanes: Vec<Hyperplane>,
    pub(crate) epoch_count: usize,
    pub(crate) stop_reason: StopReason,
}

impl<L: Label> PerceptronModel<L> {
    /// A model of given hyperplanes, for `classes` in sorted order. Its epoch count is zero.
    pub fn from_hyperplanes(
        classes: &[L],
        hyperplanes: Vec<Hyperplane>,
    ) -> Result<Self, PerceptronError> {
        if classes.len() < 2 || !classes.is_sorted_by(|left, right| left.order(right).is_lt()) {
            return Err(PerceptronError::InvalidClasses);
        }
        let feature_count = hyperplanes.first().map_or(0, |first| first.weights.len());
        validate_hyperplanes(&hyperplanes, classes.len(), feature_count)?;
        let (classes, _) = Classes::encode(classes)?;
        Ok(Self { classes, hyperplanes, epoch_count: 0, stop_reason: StopReason::EpochLimit })
    }

    /// The class of each row.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<L>, PerceptronError> {
        Ok(self.classes.decode(&self.predict_indices(rows)?))
    }

    /// The class of each row, as an index into [`classes`](Self::classes).
    pub fn predict_indices(
        &self,
        rows: &(impl AsRows + ?Sized),
    ) -> Result<Vec<u32>, PerceptronError> {
        let scores = self.decision_function(rows)?;
        Ok(scores.chunks_exact(self.hyperplanes.len()).map(select_class).collect())
    }

    /// w·x + b for each row and hyperplane, in row-major order. With two classes that is one score
    /// for each row, which is positive for the second class.
    pub fn decision_function(
        &self,
        rows: &(impl AsRows + ?Sized),
    ) -> Result<Vec<f64>, PerceptronError> {
        let rows = rows.as_rows()?;
        rows.check_features(self.features())?;
        let row_length = rows.values().len() / rows.len().max(1);
        let scores = compute_scores(&self.hyperplanes, rows.len(), row_length, |row| rows.row(row));
        let is_finite = scores.iter().all(|score| score.is_finite());
        is_finite.then_some(scores).ok_or(PerceptronError::Overflow)
    }

    /// The classes, sorted.
    pub fn classes(&self) -> &Classes<L> {
        &self.classes
    }

    /// The hyperplanes. A class whose rows had no weight has zero weights and a bias of `f64::MIN`.
    pub fn lines(&self) -> &[Hyperplane] {
        &self.hyperplanes
    }

    /// The number of features that a row must have.
    pub fn features(&self) -> usize {
        self.hyperplanes[0].weights.len()
    }

    /// The number of epochs of the slowest hyperplane, including the one that showed convergence.
    pub fn epochs(&self) -> usize {
        self.epoch_count
    }

    /// Why training ended.
    pub fn stop(&self) -> StopReason {
        self.stop_reason
    }

    /// Whether training ended with every training row on the correct side of every hyperplane.
    pub fn converged(&self) -> bool {
        self.stop_reason == StopReason::Converged
    }
}
