//! Repeated nested cross-validation: the whole pipeline is fitted once for each outer fold.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use widemargin_data::{Progress, Stage};

use super::holdout::{MAX_NESTED_ROW_COUNT, TableSplitter};
use super::{Holdout, LimitOptions, Pipeline, Validation, ValidationMethod};
use crate::stop::{Deadline, StopSignal};
use crate::{Error, Predictions, SplitKind};

const OUTER_FOLD_COUNT: usize = 5;
const DEFAULT_REPEAT_COUNT: usize = 3;

/// One repeat's out-of-fold predictions.
struct Repeat {
    folds: Vec<Holdout>,
    /// The splitter's row of each prediction.
    rows: Vec<usize>,
    predictions: Predictions,
}

impl Pipeline {
    /// The repeats that finish by the `deadline`, unless none does.
    pub(super) fn cross_validate_nested(
        &self,
        splitter: &TableSplitter,
        deadline: Deadline,
    ) -> Result<Option<Validation>, Error> {
        let split = splitter.splitter.kind;
        // A split by time is the same every time.
        let repeat_count = if split == SplitKind::Time {
            1
        } else {
            self.validation.repeat_count.unwrap_or(DEFAULT_REPEAT_COUNT)
        };
        let signal = StopSignal::new(deadline, &self.limits.observer);
        let limits = LimitOptions {
            memory: self.limits.memory,
            observer: signal.to_observer(),
            ..Default::default()
        };
        let inner = Self { limits, ..self.clone() };
        let finished_count = AtomicUsize::new(0);
        let report_fold = || {
            let fraction = finished_count.fetch_add(1, Ordering::Relaxed) as f64
                / (repeat_count * OUTER_FOLD_COUNT) as f64;
            signal.set_progress(Progress {
                stage: Stage::Validation,
                fraction_complete: fraction.min(1.0),
                best_score: None,
            });
        };
        report_fold();

        let mut repeats = Vec::new();
        for index in 0..repeat_count {
            match inner.run_repeat(
                splitter,
                self.training.seed.wrapping_add(index as u64),
                &report_fold,
            ) {
                _ if signal.is_stopped() => break,
                repeat => repeats.extend(repeat?),
            }
        }
        let mut repeats = repeats.into_iter();
        let Some(mut pooled) = repeats.next() else { return Ok(None) };
        let metric = pooled.folds[0].model.training().metric;
        let mut repeat_scores = vec![pooled.predictions.compute_score(metric)?];
        for repeat in repeats {
            repeat_scores.push(repeat.predictions.compute_score(metric)?);
            pooled.predictions.append(repeat.predictions);
            pooled.rows.extend(repeat.rows);
        }
        // The repeats of a row are one observation.
        let row_units = || pooled.rows.iter().map(|&row| row as u32).collect();
        let units = Some(splitter.splitter.assign_units(&pooled.rows).unwrap_or_else(row_units));
        Ok(Some(Validation {
            predictions: Predictions {
                units,
                repeat_count: Some(repeat_scores.len()),
                ..pooled.predictions
            },
            method: ValidationMethod::NestedCrossValidation {
                fold_count: pooled.folds.len(),
                repeat_scores,
            },
            split,
            rows: splitter.get_table_rows(&pooled.rows),
            folds: pooled.folds,
        }))
    }

    fn run_repeat(
        &self,
        splitter: &TableSplitter,
        seed: u64,
        report_fold: &(impl Fn() + Sync),
    ) -> Result<Option<Repeat>, Error> {
        let splits = splitter.splitter.split_folds(OUTER_FOLD_COUNT, false, seed)?;
        let fit_fold =
            |split| splitter.fit_split(self, split, Deadline::default()).inspect(|_| report_fold());
        // A large fit uses every thread and the whole memory budget by itself.
        let holdouts: Vec<Option<Holdout>> = if splitter.indices.len() > MAX_NESTED_ROW_COUNT {
            splits.iter().map(fit_fold).collect::<Result<_, _>>()?
        } else {
            splits.par_iter().with_max_len(1).map(fit_fold).collect::<Result<_, _>>()?
        };
        let mut repeat: Option<Repeat> = None;
        for (split, holdout) in splits.into_iter().zip(holdouts) {
            let Some(holdout) = holdout else { continue };
            let predictions = holdout.model.predict_dataset(&holdout.data)?;
            match &mut repeat {
                None => {
                    repeat = Some(Repeat { folds: vec![holdout], rows: split.test, predictions })
                }
                Some(repeat) => {
                    repeat.folds.push(holdout);
                    repeat.rows.extend(split.test);
                    repeat.predictions.append(predictions);
                }
            }
        }
        Ok(repeat)
    }
}
