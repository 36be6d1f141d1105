//! A search's worker, configured from a pipeline's settings.

use super::{Pipeline, memory};
use crate::search::WorkerSettings;
use crate::{Dataset, Effort, Error, Worker};

const DEFAULT_FOLD_COUNT: usize = 5;
/// Three folds validate as many rows as five for 40% of the work. With this many rows, their smaller
/// training sets no longer change which candidate wins.
const REDUCED_FOLD_COUNT: usize = 3;
const MIN_REDUCED_FOLD_ROW_COUNT: usize = 1000;
/// The search keeps a sample of at most this many rows.
const MAX_SEARCH_ROW_COUNT: usize = 400_000;

impl<'a> Worker<'a> {
    /// A worker for the requests of `pipeline.fit_with(&data, …)`.
    pub fn new(pipeline: &Pipeline, data: Dataset<'a>) -> Result<Self, Error> {
        pipeline.check_settings(&data)?;
        let data = data.drop_unweighted_rows();
        let reduces_folds = pipeline.search.effort == Effort::Standard
            && !pipeline.search.has_one_family()
            && data.rows.len() >= MIN_REDUCED_FOLD_ROW_COUNT;
        let default_fold_count =
            if reduces_folds { REDUCED_FOLD_COUNT } else { DEFAULT_FOLD_COUNT };
        let settings = WorkerSettings {
            training: pipeline.training.clone(),
            objective: pipeline.resolve_objective(&data)?,
            split: pipeline.validation.split,
            fold_count: pipeline.validation.fold_count.unwrap_or(default_fold_count),
            is_fold_count_required: pipeline.validation.fold_count.is_some(),
            max_row_count: if pipeline.search.is_exhaustive {
                usize::MAX
            } else {
                MAX_SEARCH_ROW_COUNT
            },
            memory: memory::compute_cache_memory(pipeline.limits.memory, &data.rows)?,
            observer: pipeline.limits.observer.clone(),
        };
        Self::with_settings(settings, data)
    }
}
