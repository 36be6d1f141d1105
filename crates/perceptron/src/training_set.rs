//! The examples of one fit, split into training and validation sets.

use std::borrow::Borrow;

use rand::seq::IndexedRandom;
use widemargin_data::one_vs_rest::select_class;
use widemargin_data::{Row, Rows, folds, seeded_rng, with_values};
use widemargin_simd::Level;

use crate::error::PerceptronError;
use crate::hyperplane::{Hyperplane, compute_scores};
use crate::interleaved::{compute_interleaved_scores, should_interleave};
use crate::settings::Perceptron;

/// Enough to estimate an error rate with a standard error under 0.01.
const ERROR_SAMPLE_SIZE: usize = 4096;

/// In rows.
const PREFETCH_DISTANCE: usize = 16;

/// A row index with its target. It is small, since every epoch shuffles these.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Example {
    row: u32,
    pub(crate) class: u32,
    pub(crate) weight: f64,
}

impl Example {
    /// y = ±1 in the problem of `positive_class` against the rest.
    #[inline(always)]
    pub(crate) fn sign(self, positive_class: u32) -> f64 {
        std::hint::select_unpredictable(self.class == positive_class, 1.0, -1.0)
    }
}

/// The rows in the layout that is faster over many epochs.
pub(crate) fn choose_layout<'a>(rows: &'a Rows) -> Rows<'a> {
    if rows.prefers_sparse(0..rows.len()) { rows.to_sparse() } else { rows.view() }
}

/// The examples of positive weight.
pub(crate) struct TrainingSet<'a> {
    rows: &'a Rows<'a>,
    pub(crate) training: Vec<Example>,
    /// Empty unless early stopping uses it.
    pub(crate) validation: Vec<Example>,
}

impl<'a> TrainingSet<'a> {
    pub(crate) fn new(
        settings: &Perceptron,
        rows: &'a Rows,
        classes: &[u32],
        weights: &[f64],
    ) -> Result<Self, PerceptronError> {
        let Ok(row_count) = u32::try_from(rows.len()) else {
            return Err(PerceptronError::TooManyRows {
                row_count: rows.len(),
                limit: u32::MAX as usize,
            });
        };
        let targets = (0..row_count).zip(classes).zip(weights);
        let mut examples: Vec<Example> =
            targets.map(|((row, &class), &weight)| Example { row, class, weight }).collect();
        examples.retain(|example| example.weight > 0.0);
        let Some(fraction) = settings.early_stopping.and_then(|rule| rule.validation) else {
            return Ok(Self { rows, training: examples, validation: Vec::new() });
        };
        let strata: Vec<u32> = examples.iter().map(|example| example.class).collect();
        let split = folds::holdout(&strata, None, fraction, settings.seed)?;
        if split.test.is_empty() {
            return Err(PerceptronError::EmptyValidationSet {
                fraction,
                row_count: examples.len(),
            });
        }
        let gather =
            |indices: Vec<usize>| indices.into_iter().map(|index| examples[index]).collect();
        Ok(Self { rows, training: gather(split.train), validation: gather(split.test) })
    }

    #[inline(always)]
    pub(crate) fn row(&self, example: Example) -> Row<'a> {
        self.rows.row(example.row as usize)
    }

    /// The mean number of stored values in a row.
    pub(crate) fn row_length(&self) -> usize {
        self.rows.values().len().div_ceil(self.rows.len().max(1))
    }

    /// Calls `visit` with each example's position and row. Shuffled rows miss the cache, so each is
    /// prefetched a few steps ahead.
    #[inline(always)]
    pub(crate) fn for_each_row(
        &self,
        examples: &[Example],
        visit: impl FnMut(usize, Example, Row<'a>),
    ) {
        // Each branch compiles to a loop for one layout.
        if self.rows.is_sparse() {
            visit_with_prefetch(
                examples,
                #[inline(always)]
                |example| self.row(example),
                visit,
            );
        } else {
            let length = self.rows.features();
            with_values!(self.rows.values(), |values| {
                let get_row =
                    |example: Example| values[example.row as usize * length..][..length].into();
                visit_with_prefetch(examples, get_row, visit);
            });
        }
    }

    /// The fraction of the weight of `examples` that is not strictly on its side of `hyperplane`.
    pub(crate) fn compute_binary_error(
        &self,
        examples: &[Example],
        hyperplane: &Hyperplane,
        positive_class: u32,
    ) -> f64 {
        let level = Level::best();
        let is_correct = |&example: &Example| {
            example.sign(positive_class) * hyperplane.compute_score(level, self.row(example)) > 0.0
        };
        compute_error_rate(examples, examples.iter().map(is_correct))
    }

    /// The fraction of the training weight that `hyperplanes` misclassify, from a sample.
    pub(crate) fn estimate_error(&self, hyperplanes: &[impl Borrow<Hyperplane> + Sync]) -> f64 {
        // A systematic sample could be biased, since classes may alternate in the input.
        let sample: Vec<Example> =
            self.training.sample(&mut seeded_rng(0), ERROR_SAMPLE_SIZE).copied().collect();
        let get_row = |index: usize| self.row(sample[index]);
        let scores = if should_interleave(hyperplanes.len(), self.rows.features()) {
            compute_interleaved_scores(hyperplanes, sample.len(), get_row)
        } else {
            compute_scores(hyperplanes, sample.len(), self.row_length(), get_row)
        };
        let predictions = scores.chunks_exact(hyperplanes.len()).map(select_class);
        let outcomes = predictions.zip(&sample).map(|(class, example)| class == example.class);
        compute_error_rate(&sample, outcomes)
    }
}

#[inline(always)]
fn visit_with_prefetch<'a>(
    examples: &[Example],
    get_row: impl Fn(Example) -> Row<'a>,
    mut visit: impl FnMut(usize, Example, Row<'a>),
) {
    let level = Level::best();
    for (position, &example) in examples.iter().enumerate() {
        if let Some(&later) = examples.get(position + PREFETCH_DISTANCE) {
            let row = get_row(later);
            with_values!(row.values(), |values| level.prefetch(values));
            if let Row::Sparse { indices, .. } = row {
                level.prefetch(indices);
            }
        }
        visit(position, example, get_row(example));
    }
}

fn compute_error_rate(examples: &[Example], outcomes: impl Iterator<Item = bool>) -> f64 {
    let mut error_weight = 0.0;
    let mut total_weight = 0.0;
    for (example, is_correct) in examples.iter().zip(outcomes) {
        error_weight += if is_correct { 0.0 } else { example.weight };
        total_weight += example.weight;
    }
    error_weight / total_weight
}
