//! The primal update rule, for one class against the rest.

use std::borrow::Cow;

use widemargin_data::Row;
use widemargin_simd::Level;

use crate::accumulator::WeightAccumulator;
use crate::early_stopping::StallCounter;
use crate::hyperplane::Hyperplane;
use crate::interleaved::{InterleavedWeights, LANE_COUNT};
use crate::model::StopReason;
use crate::pocket::Pocket;
use crate::settings::{Perceptron, Variant};
use crate::training_set::{Example, TrainingSet};

#[derive(Debug, Clone)]
pub(crate) struct BinaryLearner {
    pub(crate) positive_class: u32,
    /// The number of mistakes in the current epoch.
    pub(crate) mistake_count: usize,
    /// Σ max(0, margin − y·score) over the current epoch.
    pub(crate) loss: f64,
    pub(crate) stop_reason: Option<StopReason>,
    weights: WeightAccumulator,
    pocket: Option<Pocket>,
    stall_counter: StallCounter,
}

impl BinaryLearner {
    pub(crate) fn new(settings: &Perceptron, positive_class: u32, initial: Hyperplane) -> Self {
        let is_averaged = matches!(settings.variant, Variant::Auto | Variant::Averaged);
        let has_pocket = matches!(settings.variant, Variant::Auto | Variant::Pocket);
        Self {
            positive_class,
            mistake_count: 0,
            loss: 0.0,
            stop_reason: None,
            pocket: has_pocket.then(|| Pocket::new(initial.clone())),
            weights: WeightAccumulator::new(
                initial,
                is_averaged,
                settings.penalty.l1_strength() > 0.0,
            ),
            stall_counter: StallCounter::default(),
        }
    }

    /// Evaluates the pocket on new rows, so that its error is comparable with those of candidates.
    pub(crate) fn reevaluate_pocket(&mut self, set: &TrainingSet) {
        if let Some(pocket) = &mut self.pocket {
            pocket.error_rate =
                set.compute_binary_error(&set.training, &pocket.hyperplane, self.positive_class);
        }
    }

    pub(crate) fn start_epoch(&mut self) {
        self.mistake_count = 0;
        self.loss = 0.0;
    }

    /// Takes one step for each example of `batch`, which is a part of `set`.
    pub(crate) fn train_batch(
        &mut self,
        settings: &Perceptron,
        batch: &[Example],
        set: &TrainingSet,
    ) {
        if settings.penalty.is_active() {
            return self.train_penalized(settings, batch, set);
        }
        let level = Level::best();
        let mut run_start = 0;
        level.vectorize(
            #[inline(always)]
            || {
                set.for_each_row(
                    batch,
                    #[inline(always)]
                    |position, example, row| {
                        let product = self.weights.unpenalized().dot(level, row);
                        if let Some(violation) = self.find_violation(settings, example, product) {
                            self.record_correct_rows(position - run_start);
                            self.correct_mistake(settings, example, row, violation, set);
                            run_start = position + 1;
                        }
                    },
                )
            },
        );
        self.record_correct_rows(batch.len() - run_start);
    }

    /// The same as [`train_batch`](Self::train_batch) on each of up to [`LANE_COUNT`] learners without
    /// a penalty, but with one pass over each row.
    pub(crate) fn train_interleaved(
        learners: &mut [&mut Self],
        settings: &Perceptron,
        batch: &[Example],
        set: &TrainingSet,
    ) {
        let hyperplanes: Vec<_> =
            learners.iter().map(|learner| learner.weights.unpenalized()).collect();
        let mut weights = InterleavedWeights::new(&hyperplanes);
        let mut run_starts = [0; LANE_COUNT];
        set.for_each_row(batch, |position, example, row| {
            for (lane, (learner, product)) in learners.iter_mut().zip(weights.dot(row)).enumerate()
            {
                if let Some(violation) = learner.find_violation(settings, example, product) {
                    learner.record_correct_rows(position - run_starts[lane]);
                    learner.correct_mistake(settings, example, row, violation, set);
                    weights.update_lane(lane, learner.weights.unpenalized(), row);
                    run_starts[lane] = position + 1;
                }
            }
        });
        for (learner, run_start) in learners.iter_mut().zip(run_starts) {
            learner.record_correct_rows(batch.len() - run_start);
        }
    }

    /// Given w·x, returns margin − y·score if the example is a mistake.
    #[inline(always)]
    fn find_violation(&self, settings: &Perceptron, example: Example, product: f64) -> Option<f64> {
        let score = product + self.weights.bias();
        let violation = settings.margin - example.sign(self.positive_class) * score;
        // A NaN counts, so that an overflow reaches the loss, where it is detected.
        (violation >= 0.0 || violation.is_nan()).then_some(violation)
    }

    #[inline(always)]
    fn correct_mistake(
        &mut self,
        settings: &Perceptron,
        example: Example,
        row: Row,
        violation: f64,
        set: &TrainingSet,
    ) {
        self.end_run(settings.variant, set);
        self.apply_update(settings, example, row, violation);
    }

    fn train_penalized(&mut self, settings: &Perceptron, batch: &[Example], set: &TrainingSet) {
        let decay = (1.0 - settings.learning_rate * settings.penalty.l2_strength()).max(0.0);
        let l1_step = settings.learning_rate * settings.penalty.l1_strength();
        set.for_each_row(batch, |_, example, row| {
            let product = self.weights.dot(row);
            if let Some(violation) = self.find_violation(settings, example, product) {
                self.end_run(settings.variant, set);
                self.weights.regularize(decay, l1_step);
                self.apply_update(settings, example, row, violation);
            } else {
                self.weights.regularize(decay, l1_step);
                self.record_correct_rows(1);
            }
        });
    }

    /// Without a penalty, correct rows change only counters, so a run of them is recorded at once.
    #[inline(always)]
    fn record_correct_rows(&mut self, row_count: usize) {
        self.weights.record_steps(row_count);
        if let Some(pocket) = &mut self.pocket {
            pocket.extend_run(row_count);
        }
    }

    #[inline(always)]
    fn end_run(&mut self, variant: Variant, set: &TrainingSet) {
        if self.pocket.as_mut().is_some_and(Pocket::end_run) {
            self.update_pocket(variant, set);
        }
    }

    /// w ← w + η·y·x and b ← b + η·y, scaled by the example's weight.
    #[inline(always)]
    fn apply_update(&mut self, settings: &Perceptron, example: Example, row: Row, violation: f64) {
        let step = settings.learning_rate * example.sign(self.positive_class) * example.weight;
        self.weights.add_row(step, row, settings.bias_rate * step);
        self.weights.record_steps(1);
        self.mistake_count += 1;
        self.loss += violation;
    }

    /// Only [`Variant::Pocket`] computes the ratchet, which is a pass over the rows.
    #[cold]
    fn update_pocket(&mut self, variant: Variant, set: &TrainingSet) {
        let Some(pocket) = &mut self.pocket else { return };
        self.weights.flush_penalty();
        let candidate = self.weights.get_last();
        let error_rate = match variant {
            Variant::Pocket => {
                set.compute_binary_error(&set.training, &candidate, self.positive_class)
            }
            _ => 0.0,
        };
        pocket.update(&candidate, error_rate);
    }

    /// Sets `stop_reason` if this epoch was the last.
    pub(crate) fn end_epoch(&mut self, settings: &Perceptron, set: &TrainingSet) {
        self.weights.flush_penalty();
        if settings.variant == Variant::Pocket {
            self.update_pocket(settings.variant, set);
        }
        if self.mistake_count == 0 && !settings.penalty.is_active() {
            self.stop_reason = Some(StopReason::Converged);
        } else if let Some(rule) = settings.early_stopping {
            let loss = if rule.validation.is_some() {
                let hyperplane = self.get_hyperplane(settings.variant);
                set.compute_binary_error(&set.validation, &hyperplane, self.positive_class)
            } else {
                let penalty = settings.penalty.evaluate(&self.weights.get_last().weights);
                self.loss / set.training.len() as f64 + penalty
            };
            self.stop_reason = self.stall_counter.update(rule, loss).then_some(StopReason::Plateau);
        }
    }

    /// [`Variant::Auto`] compares whole models, so for one hyperplane it gives the average.
    pub(crate) fn get_hyperplane(&self, variant: Variant) -> Cow<'_, Hyperplane> {
        match (&self.pocket, variant) {
            (Some(pocket), Variant::Pocket) => Cow::Borrowed(&pocket.hyperplane),
            (_, Variant::Auto | Variant::Averaged) => self.weights.compute_average(),
            _ => self.weights.get_last(),
        }
    }
}
