//! Cross-validates trial requests.

use std::time::Instant;

use rayon::prelude::*;
use widemargin_data::folds::Split;
use widemargin_data::{DataError, Observer};
use widemargin_svm::StopReason;

use super::sample::{Sample, Scalers};
use super::trial::TrialStatus;
use super::{TrialRequest, TrialResult};
use crate::dataset::{gather, gather_targets};
use crate::decision::{Objective, OutOfFold};
use crate::estimator::{FitLimits, Scores, Tolerance};
use crate::preprocess::{Preprocessor, TargetScaler};
use crate::training::TrainingOptions;
use crate::validation::{Splitter, StratifiedOrder, draw_subset};
use crate::{Dataset, Error, Family, SplitKind, SplitPolicy};

/// The most memory that one fit can put to use.
const MAX_FIT_MEMORY: usize = 1 << 29;
/// Beyond this, stored distances come from memory no faster than they are computed.
const MAX_GRAM_MEMORY: usize = 1 << 29;
/// The SMO iterations that even a tiny QP may take.
const MIN_ITERATION_COUNT: f64 = 2000.0;

/// Runs a search's [`TrialRequest`]s, here or on another machine that has the same data and
/// settings. It keeps the samples, distances and metrics that requests share.
#[derive(Debug)]
pub struct Worker<'a> {
    pub(super) settings: WorkerSettings,
    pub(super) data: Dataset<'a>,
    pub(super) order: StratifiedOrder,
    pub(super) folds: Vec<Split>,
    pub(crate) split_kind: SplitKind,
    weights: Vec<f64>,
    scalers: Scalers,
    sample: Option<Sample>,
}

/// The part of a pipeline's settings that trials need.
#[derive(Debug, Clone)]
pub(crate) struct WorkerSettings {
    pub(crate) training: TrainingOptions,
    pub(crate) objective: Objective,
    pub(crate) split: SplitPolicy,
    pub(crate) fold_count: usize,
    /// Whether too few rows or groups for `fold_count` folds is an error.
    pub(crate) is_fold_count_required: bool,
    /// Of more rows than this, only a stratified sample is kept.
    pub(crate) max_row_count: usize,
    pub(crate) memory: usize,
    pub(crate) observer: Observer,
}

/// One fold's validation scores.
struct FoldResult {
    scores: Scores,
    reached_iteration_limit: bool,
    work: f64,
    seconds: f64,
}

impl<'a> Worker<'a> {
    /// `data` must have no rows of weight zero.
    pub(crate) fn with_settings(
        settings: WorkerSettings,
        data: Dataset<'a>,
    ) -> Result<Self, Error> {
        let seed = settings.training.seed;
        let data = draw_subset(data, settings.max_row_count, seed);
        let splitter = Splitter::new(&data, settings.split)?;
        let mut folds =
            splitter.split_folds(settings.fold_count, settings.is_fold_count_required, seed)?;
        folds.retain(|fold| !fold.train.is_empty() && !fold.test.is_empty());
        if folds.is_empty() {
            return Err(Error::invalid_setting("the number of non-empty folds", 0, "at least 1"));
        }
        Ok(Self {
            settings,
            weights: data.normalize_weights(),
            data,
            order: StratifiedOrder::new(splitter.strata(), seed),
            folds,
            split_kind: splitter.kind,
            scalers: Scalers::default(),
            sample: None,
        })
    }

    /// Runs requests on the threads of the current rayon pool.
    pub fn run(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error> {
        let mut results = Vec::with_capacity(requests.len());
        for same_sample in requests.chunk_by(|a, b| a.sample_size == b.sample_size) {
            for batch in same_sample.chunks(self.count_concurrent_fits(same_sample[0].sample_size))
            {
                self.prepare(batch)?;
                let run_trial = |request| match self.cross_validate(request, batch.len(), false) {
                    Err(Error::Cancelled) => {
                        Ok(TrialResult { status: TrialStatus::Interrupted, ..Default::default() })
                    }
                    outcome => outcome.map(|(result, _)| result),
                };
                results.extend(
                    batch
                        .par_iter()
                        .with_max_len(1)
                        .map(run_trial)
                        .collect::<Result<Vec<_>, _>>()?,
                );
            }
        }
        Ok(results)
    }

    pub(crate) fn set_observer(&mut self, observer: Observer) {
        self.settings.observer = observer;
    }

    pub(crate) fn objective(&self) -> &Objective {
        &self.settings.objective
    }

    /// The scores of all of a request's validation rows.
    pub(crate) fn predict_out_of_fold(
        &mut self,
        request: &TrialRequest,
        with_pair_values: bool,
    ) -> Result<OutOfFold, Error> {
        let request = TrialRequest { early_stopping_thresholds: Vec::new(), ..request.clone() };
        self.prepare(std::slice::from_ref(&request))?;
        Ok(self.cross_validate(&request, 1, with_pair_values)?.1)
    }

    /// The feature and target scalers of `family`, fitted to all of this worker's rows.
    pub(crate) fn fit_scalers(
        &mut self,
        family: Family,
    ) -> Result<(&Preprocessor, &TargetScaler), Error> {
        let (data, weights) = (&self.data, &self.weights);
        let Scalers { features, targets } = &mut self.scalers;
        features.fill(&[family.scaling], |_, scaling| {
            Preprocessor::fit(scaling, &data.rows, weights)
        })?;
        targets.fill(&[family.target_transform], |_, transform| {
            TargetScaler::fit(transform, &data.targets, weights)
        })?;
        Ok((features.get(family.scaling)?, targets.get(family.target_transform)?))
    }

    pub(crate) fn row_count(&self) -> usize {
        self.data.rows.len()
    }

    fn fit_memory(&self) -> usize {
        (self.settings.memory / 4).clamp(1, MAX_FIT_MEMORY)
    }

    /// How many fits have room in half of the budget, even if each keeps its whole kernel matrix.
    fn count_concurrent_fits(&self, sample_size: usize) -> usize {
        let matrix_bytes = (sample_size + 64).saturating_pow(2).saturating_mul(size_of::<f64>());
        (self.settings.memory / 2 / matrix_bytes.min(self.fit_memory())).max(1)
    }

    fn build_limits(&self, max_iterations: Option<u64>) -> FitLimits {
        FitLimits {
            memory: self.fit_memory(),
            observer: self.settings.observer.clone(),
            tolerance: if max_iterations.is_some() { Tolerance::Loose } else { Tolerance::Tight },
            max_iterations,
        }
    }

    /// Computes what `requests`, all on the same sample, will share.
    fn prepare(&mut self, requests: &[TrialRequest]) -> Result<(), Error> {
        for request in requests {
            self.fit_scalers(request.hyperparameters.family)?;
        }
        let size = requests[0].sample_size;
        let limits = self.build_limits(None);
        self.sample.take_if(|sample| sample.size != size);
        let sample = self.sample.get_or_insert_with(|| {
            Sample::new(&self.data, &self.weights, &self.folds, self.order.draw_sample(size), size)
        });
        let gram_memory = (self.settings.memory / 2).min(MAX_GRAM_MEMORY);
        sample.prepare(requests, &self.settings.training, &self.scalers, &limits, gram_memory)
    }

    /// Runs folds in order for as long as the pooled cost stays under the request's thresholds.
    /// Scores are pooled, not averaged, since a fold may lack a class.
    fn cross_validate(
        &self,
        request: &TrialRequest,
        concurrent_count: usize,
        with_pair_values: bool,
    ) -> Result<(TrialResult, OutOfFold), Error> {
        let sample = self.sample.as_ref().ok_or(DataError::NoRows)?;
        let folds: Vec<usize> = (0..request.fold_count.min(sample.folds.len())).collect();
        // Threads that would be idle run later folds ahead, which changes no result.
        let is_raced = !request.early_stopping_thresholds.is_empty();
        let thread_count = if is_raced { rayon::current_num_threads() } else { usize::MAX };
        let lookahead =
            thread_count.min(self.count_concurrent_fits(request.sample_size)) / concurrent_count;

        let mut result = TrialResult::default();
        let mut validation_rows = Vec::new();
        let mut pooled = OutOfFold::empty(&sample.targets);
        for batch in folds.chunks(lookahead.max(1)) {
            let run_fold = |&fold: &usize| self.run_fold(sample, request, fold, with_pair_values);
            let fold_results: Vec<FoldResult> =
                batch.par_iter().with_max_len(1).map(run_fold).collect::<Result<_, _>>()?;
            for (&fold, fold_result) in batch.iter().zip(fold_results) {
                validation_rows.extend(&sample.folds[fold].test);
                pooled.targets = gather_targets(&sample.targets, &validation_rows);
                pooled.weights = gather(&sample.weights, &validation_rows);
                pooled.scores.append(fold_result.scores);
                let score = self.settings.objective.compute_score(&pooled)?;
                result.cumulative_scores.push(score);
                result.work += fold_result.work;
                result.seconds += fold_result.seconds;
                if fold_result.reached_iteration_limit {
                    result.status = TrialStatus::ReachedIterationLimit;
                } else if request
                    .early_stopping_thresholds
                    .get(fold)
                    .is_some_and(|&limit| score.cost() > limit)
                {
                    result.status = TrialStatus::StoppedEarly;
                }
                if is_raced && result.status != TrialStatus::Complete {
                    return Ok((result, pooled));
                }
            }
        }
        Ok((result, pooled))
    }

    fn run_fold(
        &self,
        sample: &Sample,
        request: &TrialRequest,
        fold: usize,
        with_pair_values: bool,
    ) -> Result<FoldResult, Error> {
        let start = Instant::now();
        let (data, weights) = sample.get_fold(request, fold)?;
        let target_scaler =
            self.scalers.targets.get(request.hyperparameters.family.target_transform)?;
        let config = self.settings.training.configure_estimator(
            &request.hyperparameters,
            request.solver,
            target_scaler,
        );
        let count_iterations =
            |per_row: f64| (per_row * request.sample_size as f64 + MIN_ITERATION_COUNT) as u64;
        let limits = self.build_limits(request.max_iterations_per_row.map(count_iterations));
        let fit = data.fit(&config, weights, &limits, None)?;
        let mut scores = data.score_rows(&fit, &sample.folds[fold].test, with_pair_values)?;
        target_scaler.invert(&mut scores.values);
        Ok(FoldResult {
            scores,
            reached_iteration_limit: fit.stop == StopReason::IterationLimit
                && limits.max_iterations.is_some(),
            work: fit.work,
            seconds: start.elapsed().as_secs_f64(),
        })
    }
}
