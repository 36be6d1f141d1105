//! Online training, on rows that arrive in batches.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use widemargin_data::{AsRows, ClassWeights, Classes, DataError, Label, seeded_rng};

use crate::error::PerceptronError;
use crate::model::PerceptronModel;
use crate::one_vs_rest::OneVsRest;
use crate::settings::{Perceptron, Variant};
use crate::training_set::TrainingSet;

/// A perceptron that trains on one batch at a time. Without shuffling, the batches give the weights
/// of one epoch over all their rows.
///
/// ```
/// use widemargin_perceptron::Perceptron;
///
/// let mut stream = Perceptron::new().stream(&["cold", "hot"], 1)?;
/// stream.partial_fit(&[[30.0]], &["hot"])?;
/// stream.partial_fit(&[[-10.0], [25.0]], &["cold", "hot"])?;
/// assert_eq!(stream.model()?.predict(&[[-5.0]])?, ["cold"]);
/// # Ok::<(), widemargin_perceptron::PerceptronError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Stream<L> {
    settings: Perceptron,
    classes: Classes<L>,
    trainer: OneVsRest,
    rng: Xoshiro256PlusPlus,
}

impl Perceptron {
    /// Opens a stream of rows with `feature_count` features, and labels among `classes`.
    ///
    /// Each batch is visited once, so the epoch limit does not apply. [`Variant::Auto`] gives the
    /// averaged weights, and [`Variant::Pocket`] evaluates on the latest batch.
    ///
    /// # Errors
    /// If early stopping or balanced class weights are set, since they need all the rows.
    pub fn stream<L: Label>(
        &self,
        classes: &[L],
        feature_count: usize,
    ) -> Result<Stream<L>, PerceptronError> {
        self.check()?;
        if self.early_stopping.is_some() {
            return Err(PerceptronError::UnsupportedInStream { setting: "early stopping" });
        }
        if self.class_weights == ClassWeights::Balanced {
            return Err(PerceptronError::UnsupportedInStream { setting: "balanced class weights" });
        }
        if feature_count == 0 {
            return Err(DataError::NoFeatures.into());
        }
        let (classes, _) = Classes::encode(classes)?;
        if classes.len() < 2 {
            return Err(PerceptronError::InvalidClasses);
        }
        let trainer = OneVsRest::new(self, classes.len(), feature_count)?;
        Ok(Stream { settings: self.clone(), classes, trainer, rng: seeded_rng(self.seed) })
    }
}

impl<L: Label> Stream<L> {
    /// Visits each row once, and returns the number of mistakes, summed over the hyperplanes. A batch
    /// with invalid input changes nothing.
    pub fn partial_fit(
        &mut self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<usize, PerceptronError> {
        self.train_batch(rows, labels, None)
    }

    /// Like [`partial_fit`](Self::partial_fit), with each row's update multiplied by its weight.
    pub fn partial_fit_weighted(
        &mut self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: &[f64],
    ) -> Result<usize, PerceptronError> {
        self.train_batch(rows, labels, Some(weights))
    }

    /// The current model. Its epoch count is the number of batches, and it is never converged.
    pub fn model(&self) -> Result<PerceptronModel<L>, PerceptronError> {
        let hyperplanes = self.trainer.get_hyperplanes(self.settings.variant);
        self.trainer.build_model(hyperplanes, self.classes.clone())
    }

    fn train_batch(
        &mut self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<usize, PerceptronError> {
        let rows = rows.as_rows()?;
        rows.check_features(self.trainer.feature_count)?;
        DataError::check_length("labels", labels.len(), rows.len())?;
        let encode_label = |(row, label): (usize, &L)| {
            let build_error = || PerceptronError::UnknownClass { row, class: label.to_string() };
            self.classes.index_of(label).ok_or_else(build_error)
        };
        let class_indices: Vec<u32> =
            labels.iter().enumerate().map(encode_label).collect::<Result<_, _>>()?;
        let weights =
            self.settings.class_weights.row_weights(&self.classes, &class_indices, weights)?;
        let mut set = TrainingSet::new(&self.settings, &rows, &class_indices, &weights)?;
        if set.training.is_empty() {
            return Ok(0);
        }

        if self.settings.variant == Variant::Pocket {
            self.trainer.learners.iter_mut().for_each(|learner| learner.reevaluate_pocket(&set));
        }
        if self.settings.shuffle {
            set.training.shuffle(&mut self.rng);
        }
        let result = self.trainer.run_epoch(&self.settings, &set, 0.0..1.0);
        // A batch without a mistake implies nothing about the next one.
        self.trainer.learners.iter_mut().for_each(|learner| learner.stop_reason = None);
        result.map(|()| self.trainer.learners.iter().map(|learner| learner.mistake_count).sum())
    }
}
