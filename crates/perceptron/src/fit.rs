//! Batch training, on rows that are all in memory.

use std::borrow::Cow;

use rand::seq::SliceRandom;
use widemargin_data::{AsRows, Classes, DataError, Label, Stage, seeded_rng};

use crate::error::PerceptronError;
use crate::hyperplane::Hyperplane;
use crate::model::{PerceptronModel, StopReason};
use crate::one_vs_rest::OneVsRest;
use crate::settings::{Perceptron, Variant};
use crate::training_set::{TrainingSet, choose_layout};

/// Averaged weights generalise best, so others must lower the training error by more than this.
const MIN_ERROR_REDUCTION: f64 = 0.01;

/// Shuffling fewer rows is faster than waking a thread.
const MIN_BACKGROUND_SHUFFLE_ROWS: usize = 8192;

/// The state of one hyperplane at the end of an epoch.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// The epoch number, from 1.
    pub number: usize,
    /// The index of the class on the hyperplane's positive side.
    pub class: u32,
    /// The last weights and bias, whatever the [`Variant`].
    pub line: Hyperplane,
    /// The number of rows that caused an update in this epoch.
    pub mistakes: usize,
}

impl Perceptron {
    /// Trains on `rows`, with one label for each.
    pub fn fit<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<PerceptronModel<L>, PerceptronError> {
        self.train_model(rows, labels, None, None)
    }

    /// Trains with each row's update multiplied by its weight. A row of weight zero is ignored.
    pub fn fit_weighted<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: &[f64],
    ) -> Result<PerceptronModel<L>, PerceptronError> {
        self.train_model(rows, labels, Some(weights), None)
    }

    /// Trains, and after each epoch calls `on_epoch` for every hyperplane that ran, in class order.
    pub fn fit_traced<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
        mut on_epoch: impl FnMut(Epoch),
    ) -> Result<PerceptronModel<L>, PerceptronError> {
        self.train_model(rows, labels, weights, Some(&mut on_epoch))
    }

    fn train_model<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
        on_epoch: Option<&mut dyn FnMut(Epoch)>,
    ) -> Result<PerceptronModel<L>, PerceptronError> {
        self.check()?;
        let rows = rows.as_rows()?;
        DataError::check_length("labels", labels.len(), rows.len())?;
        let (classes, class_indices) = Classes::encode(labels)?;
        let weights = self.class_weights.row_weights(&classes, &class_indices, weights)?;
        classes.require_two_classes(&class_indices, Some(&weights))?;
        let class_totals = classes.totals(&class_indices, Some(&weights));

        let mut trainer = OneVsRest::new(self, classes.len(), rows.features())?;
        for learner in &mut trainer.learners {
            if class_totals[learner.positive_class as usize] == 0.0 {
                learner.stop_reason = Some(StopReason::Converged);
            }
        }
        let rows = choose_layout(&rows);
        let mut set = TrainingSet::new(self, &rows, &class_indices, &weights)?;
        self.run_epochs(&mut trainer, &mut set, on_epoch)?;
        trainer.build_model(self.select_hyperplanes(&trainer, &set, &class_totals), classes)
    }

    fn run_epochs(
        &self,
        trainer: &mut OneVsRest,
        set: &mut TrainingSet,
        mut on_epoch: Option<&mut dyn FnMut(Epoch)>,
    ) -> Result<(), PerceptronError> {
        let to_fraction = |epoch_count: usize| epoch_count as f64 / self.max_epochs as f64;
        let mut rng = seeded_rng(self.seed);
        let mut next_order = Vec::new();
        while trainer.epoch_count < self.max_epochs && trainer.stop_reason().is_none() {
            let number = trainer.epoch_count + 1;
            let is_running = |&index: &usize| trainer.learners[index].stop_reason.is_none();
            let running: Vec<usize> = (0..trainer.learners.len()).filter(is_running).collect();
            if !next_order.is_empty() {
                std::mem::swap(&mut set.training, &mut next_order);
            } else if self.shuffle {
                set.training.shuffle(&mut rng);
            }
            let progress = to_fraction(number - 1)..to_fraction(number);
            if self.shuffle && set.training.len() >= MIN_BACKGROUND_SHUFFLE_ROWS {
                // Another thread draws the next epoch's order meanwhile.
                rayon::in_place_scope(|scope| {
                    scope.spawn(|_| {
                        next_order.clone_from(&set.training);
                        next_order.shuffle(&mut rng);
                    });
                    trainer.run_epoch(self, set, progress)
                })?;
            } else {
                trainer.run_epoch(self, set, progress)?;
            }
            if trainer.stop_reason() == Some(StopReason::Cancelled) {
                return Ok(());
            }
            let Some(on_epoch) = &mut on_epoch else { continue };
            for learner in running.into_iter().map(|index| &trainer.learners[index]) {
                on_epoch(Epoch {
                    number,
                    class: learner.positive_class,
                    line: learner.get_hyperplane(Variant::Last).into_owned(),
                    mistakes: learner.mistake_count,
                });
            }
        }
        self.observer.should_stop(Stage::Train, 1.0);
        Ok(())
    }

    /// The hyperplanes of the configured [`Variant`].
    fn select_hyperplanes<'a>(
        &self,
        trainer: &'a OneVsRest,
        set: &TrainingSet,
        class_totals: &[f64],
    ) -> Vec<Cow<'a, Hyperplane>> {
        let get_hyperplanes = |variant| {
            let mut hyperplanes = trainer.get_hyperplanes(variant);
            for (hyperplane, learner) in hyperplanes.iter_mut().zip(&trainer.learners) {
                // A class without weight stays in the list, but must never be predicted.
                if class_totals[learner.positive_class as usize] == 0.0 {
                    *hyperplane = Cow::Owned(Hyperplane::constant(trainer.feature_count, f64::MIN));
                }
            }
            hyperplanes
        };
        if self.variant != Variant::Auto {
            return get_hyperplanes(self.variant);
        }
        if trainer.stop_reason() == Some(StopReason::Converged) {
            return get_hyperplanes(Variant::Last);
        }
        let mut best = get_hyperplanes(Variant::Averaged);
        let mut best_error = set.estimate_error(&best);
        for variant in [Variant::Pocket, Variant::Last] {
            if best_error <= MIN_ERROR_REDUCTION {
                break;
            }
            let candidate = get_hyperplanes(variant);
            let error = set.estimate_error(&candidate);
            if error < best_error - MIN_ERROR_REDUCTION {
                best = candidate;
                best_error = error;
            }
        }
        best
    }
}
