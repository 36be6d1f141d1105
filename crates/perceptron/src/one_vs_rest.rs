//! The learners of all classes, which run each epoch together.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use widemargin_data::one_vs_rest::count_scores;
use widemargin_data::{Classes, Stage};

use crate::error::PerceptronError;
use crate::hyperplane::{Hyperplane, choose_batch_length, validate_hyperplanes};
use crate::interleaved::{LANE_COUNT, MIN_USED_LANES, should_interleave};
use crate::learner::BinaryLearner;
use crate::model::{PerceptronModel, StopReason};
use crate::settings::{Perceptron, Variant};
use crate::training_set::TrainingSet;

/// 8 GB of weights. One erroneous index in a sparse file could otherwise ask for terabytes.
const MAX_WEIGHT_COUNT: usize = 1 << 30;

/// An interleaved batch is this many times longer, since it begins by copying the weights.
const INTERLEAVED_BATCH_FACTOR: usize = 16;

/// The weights in a parallel task that allocates or copies them.
const MIN_TASK_WEIGHTS: usize = 1 << 15;

#[derive(Debug, Clone)]
pub(crate) struct OneVsRest {
    pub(crate) learners: Vec<BinaryLearner>,
    pub(crate) epoch_count: usize,
    pub(crate) feature_count: usize,
    is_cancelled: bool,
}

impl OneVsRest {
    pub(crate) fn new(
        settings: &Perceptron,
        class_count: usize,
        feature_count: usize,
    ) -> Result<Self, PerceptronError> {
        let hyperplane_count = count_scores(class_count);
        if feature_count.saturating_mul(hyperplane_count) > MAX_WEIGHT_COUNT {
            let limit = MAX_WEIGHT_COUNT;
            return Err(PerceptronError::TooManyWeights { feature_count, hyperplane_count, limit });
        }
        if let Some(hyperplanes) = &settings.initial_hyperplanes {
            validate_hyperplanes(hyperplanes, class_count, feature_count)?;
        }
        let build_learner = |index: usize| {
            let initial = match &settings.initial_hyperplanes {
                Some(hyperplanes) => hyperplanes[index].clone(),
                None => Hyperplane::constant(feature_count, 0.0),
            };
            // With two classes, the only positive class is the second.
            BinaryLearner::new(settings, (class_count - hyperplane_count + index) as u32, initial)
        };
        let indices = (0..hyperplane_count).into_par_iter();
        Ok(Self {
            learners: indices
                .with_min_len(MIN_TASK_WEIGHTS.div_ceil(feature_count))
                .map(build_learner)
                .collect(),
            epoch_count: 0,
            feature_count,
            is_cancelled: false,
        })
    }

    /// Runs one epoch of each learner that has not stopped, reported as the interval `progress`.
    pub(crate) fn run_epoch(
        &mut self,
        settings: &Perceptron,
        set: &TrainingSet,
        progress: Range<f64>,
    ) -> Result<(), PerceptronError> {
        let mut running: Vec<_> =
            self.learners.iter_mut().filter(|learner| learner.stop_reason.is_none()).collect();
        // Learners are independent, so their grouping cannot change the result.
        let mut group_size = running.len().div_ceil(rayon::current_num_threads()).max(1);
        let mut batch_length = choose_batch_length(self.feature_count, set.row_length());
        let is_interleaved =
            !settings.penalty.is_active() && should_interleave(running.len(), self.feature_count);
        if is_interleaved {
            group_size = group_size.clamp(MIN_USED_LANES, LANE_COUNT);
            batch_length *= INTERLEAVED_BATCH_FACTOR;
        }
        let is_cancelled = AtomicBool::new(false);
        let should_cancel = |position: usize| {
            let fraction = position as f64 / set.training.len() as f64;
            let fraction = progress.start + fraction * (progress.end - progress.start);
            if !is_cancelled.load(Relaxed) && settings.observer.should_stop(Stage::Train, fraction)
            {
                is_cancelled.store(true, Relaxed);
            }
            is_cancelled.load(Relaxed)
        };
        // The learners of a group share each batch, so memory is read once an epoch, not once a class.
        let run_group = |group: &mut [&mut BinaryLearner]| {
            group.iter_mut().for_each(|learner| learner.start_epoch());
            for (index, batch) in set.training.chunks(batch_length).enumerate() {
                if should_cancel(index * batch_length) {
                    return;
                }
                if is_interleaved {
                    BinaryLearner::train_interleaved(group, settings, batch, set);
                } else {
                    group.iter_mut().for_each(|learner| learner.train_batch(settings, batch, set));
                }
            }
            group.iter_mut().for_each(|learner| learner.end_epoch(settings, set));
        };
        running.par_chunks_mut(group_size).for_each(run_group);

        self.is_cancelled = is_cancelled.into_inner();
        self.epoch_count += usize::from(!self.is_cancelled);
        let is_finite = self.learners.iter().all(|learner| learner.loss.is_finite());
        is_finite.then_some(()).ok_or(PerceptronError::Overflow)
    }

    /// Why training has ended, or `None` if a learner is still running.
    pub(crate) fn stop_reason(&self) -> Option<StopReason> {
        if self.is_cancelled {
            return Some(StopReason::Cancelled);
        }
        self.learners.iter().try_fold(StopReason::Converged, |overall, learner| {
            let reason = learner.stop_reason?;
            Some(if reason == StopReason::Converged { overall } else { reason })
        })
    }

    pub(crate) fn get_hyperplanes(&self, variant: Variant) -> Vec<Cow<'_, Hyperplane>> {
        let learners = self.learners.par_iter().with_min_len(self.min_task_length());
        learners.map(|learner| learner.get_hyperplane(variant)).collect()
    }

    pub(crate) fn build_model<L>(
        &self,
        hyperplanes: Vec<Cow<Hyperplane>>,
        classes: Classes<L>,
    ) -> Result<PerceptronModel<L>, PerceptronError> {
        let take_if_finite = |hyperplane: Cow<Hyperplane>| {
            hyperplane.is_finite().then(|| hyperplane.into_owned()).ok_or(PerceptronError::Overflow)
        };
        let hyperplanes = hyperplanes.into_par_iter().with_min_len(self.min_task_length());
        Ok(PerceptronModel {
            classes,
            hyperplanes: hyperplanes.map(take_if_finite).collect::<Result<_, _>>()?,
            epoch_count: self.epoch_count,
            stop_reason: self.stop_reason().unwrap_or(StopReason::EpochLimit),
        })
    }

    fn min_task_length(&self) -> usize {
        MIN_TASK_WEIGHTS.div_ceil(self.feature_count)
    }
}
