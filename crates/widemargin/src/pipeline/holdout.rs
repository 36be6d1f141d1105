//! Fitting to a table, with a score from rows that the search never saw.

use widemargin_data::folds::Split;
use widemargin_data::table::Note;
use widemargin_data::{DataError, Observer};

use super::{LabelledTable, Pipeline};
use crate::dataset::gather;
use crate::model::compute_importances;
use crate::stop::{Deadline, StopSignal};
use crate::validation::Splitter;
use crate::{Dataset, Error, Importance, Model, Predictions, SearchStop, SplitKind, SplitPolicy};

const DEFAULT_HOLDOUT_FRACTION: f64 = 0.2;
/// A holdout of fewer rows than this, or fewer groups, says too little. Nested cross-validation
/// replaces it.
const MIN_HOLDOUT_ROW_COUNT: usize = 50;
const MIN_HOLDOUT_GROUP_COUNT: usize = 5;
/// Above this many rows, nested cross-validation is slow, and runs only on request.
pub(super) const MAX_NESTED_ROW_COUNT: usize = 2000;
/// The part of a time limit for the model that is scored. The refit gets the rest.
const SCORED_MODEL_TIME_FRACTION: f64 = 0.7;

/// What [`Pipeline::fit_table`] returns.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TableFit {
    /// The model to save, with its schema. It is trained on all rows, unless time ran out.
    pub model: Model,
    /// The held-out rows and the model that was scored on them, if there was a holdout.
    pub holdout: Option<Holdout>,
    /// The predictions for rows that the search never saw, unless there were none.
    pub validation: Option<Validation>,
    /// The dates that were left out, and the missing values that were imputed.
    pub notes: Vec<Note>,
}

/// Rows that were held out, and the model that was searched for and trained without them.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Holdout {
    /// The model of the other rows. Its schema, too, is fitted to them alone.
    pub model: Model,
    /// The held-out rows, encoded for that model.
    pub data: Dataset<'static>,
}

/// An estimate of how a table's model will do on new rows.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Validation {
    /// How the predictions were made.
    pub method: ValidationMethod,
    /// How the rows were split.
    pub split: SplitKind,
    /// The predictions, of every repeat in turn.
    pub predictions: Predictions,
    /// The table's row of each prediction.
    pub rows: Vec<usize>,
    /// The folds of the first repeat of nested cross-validation.
    pub(super) folds: Vec<Holdout>,
}

/// How a [`Validation`] was made.
#[derive(Debug, Clone, PartialEq)]
pub enum ValidationMethod {
    /// One model predicted one holdout.
    Holdout,
    /// Each fold was predicted by a model whose whole search ran without it.
    NestedCrossValidation {
        /// The number of folds in a repeat.
        fold_count: usize,
        /// The pooled score of each repeat.
        repeat_scores: Vec<f64>,
    },
}

impl TableFit {
    /// The permutation importances on the validation rows. Without any, there are none.
    pub fn importances(&self) -> Result<Vec<Importance>, Error> {
        self.measure_importances(&Observer::default())
    }

    /// As [`importances`](Self::importances), but `observer` may stop it with [`Error::Cancelled`].
    pub fn measure_importances(&self, observer: &Observer) -> Result<Vec<Importance>, Error> {
        let folds = self.validation.iter().flat_map(|validation| &validation.folds);
        let holdouts = self.holdout.iter().chain(folds);
        compute_importances(holdouts.map(|holdout| (&holdout.model, &holdout.data)), observer)
    }
}

/// A table's rows of positive weight, and how they are split.
pub(super) struct TableSplitter<'a> {
    pub(super) table: &'a LabelledTable,
    /// The index among the labelled rows of each row that the splitter knows.
    pub(super) indices: Vec<usize>,
    pub(super) splitter: Splitter,
}

impl TableSplitter<'_> {
    /// The table's row of each of the splitter's `rows`.
    pub(super) fn get_table_rows(&self, rows: &[usize]) -> Vec<usize> {
        gather(self.table.rows(), &gather(&self.indices, rows))
    }

    /// Searches and trains on one side of a split. There is no model if that side is too small to
    /// cross-validate, or has one class.
    pub(super) fn fit_split(
        &self,
        pipeline: &Pipeline,
        split: &Split,
        deadline: Deadline,
    ) -> Result<Option<Holdout>, Error> {
        if split.train.is_empty() || split.test.is_empty() {
            return Ok(None);
        }
        let training_indices = gather(&self.indices, &split.train);
        let schema = self.table.fit_schema(&training_indices)?;
        let model = match pipeline.search_and_train(
            &self.table.encode_rows(&schema, &training_indices)?,
            None,
            deadline,
        ) {
            Err(Error::Data(DataError::OneClass { .. } | DataError::FoldCount { .. })) => {
                return Ok(None);
            }
            model => model?,
        };
        let data = self.table.encode_rows(&schema, &gather(&self.indices, &split.test))?;
        let data = Dataset { groups: self.splitter.assign_units(&split.test), times: None, ..data };
        Ok(Some(Holdout { model: model.with_schema(schema)?, data }))
    }

    fn is_too_small(&self, holdout: &Split) -> bool {
        let mut groups = self.splitter.groups.as_ref().map(|groups| gather(groups, &holdout.test));
        let has_few_groups = groups.as_mut().is_some_and(|groups| {
            groups.sort_unstable();
            groups.chunk_by(|a, b| a == b).count() < MIN_HOLDOUT_GROUP_COUNT
        });
        holdout.test.len() < MIN_HOLDOUT_ROW_COUNT || has_few_groups
    }
}

impl Pipeline {
    /// Holds out `holdout_fraction` of the rows, searches and trains on the others, and then trains
    /// on all rows with what was selected. A fraction of 0 scores nothing. With `None` it is 0.2,
    /// and a small table gets nested cross-validation instead: see [`repeats`](Self::repeats).
    pub fn fit_table(
        &self,
        table: LabelledTable,
        holdout_fraction: impl Into<Option<f64>>,
    ) -> Result<TableFit, Error> {
        let (fraction, deadline) = (holdout_fraction.into(), self.start_deadline());
        let mut pipeline = self.clone();
        if pipeline.validation.split == SplitPolicy::Auto && table.prefers_groups() {
            pipeline = pipeline.split(SplitPolicy::Group);
        }
        let is_nested = self.validation.repeat_count.is_some();
        if is_nested && fraction.is_some() {
            return Err(Error::Inapplicable {
                setting: "a number of repeats",
                context: "a holdout or a test set",
            });
        }
        if fraction == Some(0.0) {
            return pipeline.fit_unscored(table, deadline);
        }

        let indices = table.find_weighted_rows();
        let data = table.encode_rows(table.schema(), &indices)?;
        pipeline.check_settings(&data)?;
        // The metric's default depends on the classes' frequencies, which differ from split to split.
        let objective = pipeline.resolve_objective(&data)?;
        pipeline.decision.positive = objective.get_positive_label(&data.targets);
        pipeline = pipeline.metric(objective.metric);
        let splitter = TableSplitter {
            table: &table,
            indices,
            splitter: Splitter::new(&data, pipeline.validation.split)?,
        };
        let split = splitter
            .splitter
            .split_holdout(fraction.unwrap_or(DEFAULT_HOLDOUT_FRACTION), self.training.seed)?;
        if is_nested
            || (fraction.is_none()
                && data.rows.len() <= MAX_NESTED_ROW_COUNT
                && splitter.is_too_small(&split))
        {
            drop(data);
            let fit = pipeline.fit_unscored(table.clone(), deadline.take_fraction(0.5))?;
            let is_finished = fit.model.training().search_stop == SearchStop::Finished;
            let validation = if is_finished {
                pipeline.cross_validate_nested(&splitter, deadline)?
            } else {
                None
            };
            return Ok(TableFit { validation, ..fit });
        }
        drop(data);

        let Some(holdout) = splitter.fit_split(
            &pipeline,
            &split,
            deadline.take_fraction(SCORED_MODEL_TIME_FRACTION),
        )?
        else {
            return pipeline.fit_unscored(table, deadline);
        };
        let validation = Validation {
            method: ValidationMethod::Holdout,
            split: splitter.splitter.kind,
            predictions: holdout.model.predict_dataset(&holdout.data)?,
            rows: splitter.get_table_rows(&split.test),
            folds: Vec::new(),
        };
        let table = table.refit_schema(holdout.model.columns().as_ref())?;
        let schema = table.schema().clone();
        let (data, notes) = table.encode()?;
        let model = pipeline.refit_after_holdout(&holdout.model, &data, &schema, deadline)?;
        Ok(TableFit { model, holdout: Some(holdout), validation: Some(validation), notes })
    }

    fn fit_unscored(&self, table: LabelledTable, deadline: Deadline) -> Result<TableFit, Error> {
        let schema = table.schema().clone();
        let (data, notes) = table.encode()?;
        let model = self.search_and_train(&data, None, deadline)?.with_schema(schema)?;
        Ok(TableFit { model, holdout: None, validation: None, notes })
    }

    /// Trains the `scored` model's members on all rows, and keeps its decision. If there is no time
    /// for that, the scored model stands.
    fn refit_after_holdout(
        &self,
        scored: &Model,
        data: &Dataset,
        schema: &widemargin_data::table::Schema,
        deadline: Deadline,
    ) -> Result<Model, Error> {
        let is_interrupted = scored.training().search_stop == SearchStop::Interrupted;
        if is_interrupted || scored.training().is_subsampled() {
            return Ok(scored.clone());
        }
        let signal = StopSignal::new(deadline, &self.limits.observer);
        match self.retrain(
            scored,
            data,
            Some(schema),
            scored.decision().clone(),
            &signal.to_observer(),
        ) {
            Err(Error::Cancelled) => Ok(scored.clone()),
            model => model,
        }
    }
}
