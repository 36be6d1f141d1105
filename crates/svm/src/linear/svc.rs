//! Linear support vector classification.

use widemargin_data::one_vs_rest::count_scores;
use widemargin_data::{AsRows, ClassWeights, Classes, DataError, Label};

use super::classifier::LinearClassifier;
use super::settings::{Settings, define_setters};
use super::solver::{Exponent, Penalty, RowLoss};
use super::training::train_model;
use crate::SvmError;

/// The loss of a row with label y = ±1 and score z.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ClassificationLoss {
    /// max(0, 1 − y·z), the loss of the standard SVM.
    Hinge,
    /// max(0, 1 − y·z)², which is differentiable and so faster to minimise.
    #[default]
    SquaredHinge,
}

/// The settings of a linear support vector classifier, with the defaults of scikit-learn's
/// `LinearSVC`. More than two classes are fitted one-vs-rest, in parallel.
///
/// ```
/// use widemargin_svm::linear::{ClassificationLoss, LinearSvc};
///
/// let rows = [[-2.0], [-1.0], [1.0], [2.0]];
/// let svc = LinearSvc::new().loss(ClassificationLoss::Hinge).c(10.0);
/// let classifier = svc.fit(&rows, &[0, 0, 1, 1])?;
///
/// // The margin passes through x = ±1.
/// assert!((classifier.decision_function(&[[1.0]])?[0] - 1.0).abs() < 1e-3);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct LinearSvc {
    settings: Settings,
    loss: ClassificationLoss,
    class_weights: ClassWeights,
    unweighted_rest: bool,
}

impl LinearSvc {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// The loss function. Default: [`ClassificationLoss::SquaredHinge`].
    pub fn loss(self, loss: ClassificationLoss) -> Self {
        Self { loss, ..self }
    }

    define_setters!();

    /// Multiplies the weights of each class's rows. Default: equal.
    pub fn class_weights(self, class_weights: ClassWeights) -> Self {
        Self { class_weights, ..self }
    }

    /// Among three or more classes, applies a class weight only in that class's own one-vs-rest
    /// problem, as LIBLINEAR does. Default: `false`, so it applies in every problem.
    pub fn unweighted_rest(self, unweighted_rest: bool) -> Self {
        Self { unweighted_rest, ..self }
    }

    /// Fits a classifier.
    ///
    /// # Errors
    /// If a setting or the data is invalid, there is only one class, or the objective overflows.
    pub fn fit<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<LinearClassifier<L>, SvmError> {
        self.fit_weighted(rows, labels, &vec![1.0; labels.len()])
    }

    /// Fits a classifier to weighted rows. A weight of 2 equals a repeated row. The solver never
    /// reads a row of weight 0, and a class that has only such rows is never predicted.
    pub fn fit_weighted<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: &[f64],
    ) -> Result<LinearClassifier<L>, SvmError> {
        self.settings.validate()?;
        let rows = rows.as_rows()?;
        DataError::check_length("labels", labels.len(), rows.len())?;
        let (classes, class_indices) = Classes::encode(labels)?;
        let costs = self.class_weights.row_weights(&classes, &class_indices, Some(weights))?;
        classes.require_two_classes(&class_indices, Some(&costs))?;
        let class_totals = classes.totals(&class_indices, Some(&costs));

        let score_count = count_scores(classes.len());
        let rest_costs = if self.unweighted_rest && score_count > 1 { weights } else { &costs };
        let exponent = match self.loss {
            ClassificationLoss::Hinge => Exponent::One,
            ClassificationLoss::SquaredHinge => Exponent::Two,
        };
        let build_losses = |problem: usize, row_indices: &[usize]| {
            // With two classes, the only problem is that of the second.
            let positive_class = classes.len() - score_count + problem;
            let build_loss = |&row: &usize| {
                let is_positive = class_indices[row] as usize == positive_class;
                let cost = if is_positive { costs[row] } else { rest_costs[row] };
                RowLoss::for_margin(is_positive, self.settings.c * cost)
            };
            let has_rows = class_totals[positive_class] > 0.0;
            has_rows.then(|| row_indices.iter().map(build_loss).collect())
        };
        let model =
            train_model(&self.settings, exponent, &rows, rest_costs, score_count, &build_losses)?;
        LinearClassifier::new(classes, model)
    }
}
