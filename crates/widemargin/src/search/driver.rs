//! Turns points into trial requests, has them run, and records the results.

use std::time::Instant;

use widemargin_data::{Progress, Stage};

use super::history::{TrialHistory, TrialRecord};
use super::racing::Racing;
use super::space::{Point, Space};
use super::trial::TrialStatus;
use super::{Checkpoint, Executor, SearchOptions, Trial, TrialRequest, TrialResult, Worker};
use crate::dataset::count_scores;
use crate::estimator::MAX_ONE_VS_ONE_CLASS_COUNT;
use crate::preprocess::{PruningMethod, compute_gamma_unit};
use crate::stop::StopSignal;
use crate::{Error, Family, Metric, MetricLearning, PruningPolicy, Solver};

/// The SMO iterations per row after which a trial is given up. Until one has finished, the limit
/// is far higher, so that there is always a result.
const MAX_ITERATIONS_PER_ROW: f64 = 20.0;
const FIRST_MAX_ITERATIONS_PER_ROW: f64 = 400.0;

pub(super) struct SearchDriver<'s, 'a, 'e> {
    pub(super) options: &'s SearchOptions,
    pub(super) worker: &'s mut Worker<'a>,
    pub(super) racing: Racing,
    pub(super) signal: &'s StopSignal,
    /// The solver of the next trials.
    pub(super) solver: Solver,
    /// Whether the next trials are many on the same preprocessed rows.
    pub(super) is_tuning: bool,
    /// About how many trials there will be, for the progress.
    pub(super) planned_trial_count: usize,
    pub(super) trials: Vec<Trial>,
    /// The counted work of all trials so far.
    pub(super) work: f64,
    executor: Option<&'s mut (dyn Executor + 'e)>,
    checkpoint: Checkpoint,
    spaces: Vec<Space>,
    generation: usize,
    pub(super) start: Instant,
}

impl<'s, 'a, 'e> SearchDriver<'s, 'a, 'e> {
    pub(super) fn new(
        options: &'s SearchOptions,
        worker: &'s mut Worker<'a>,
        executor: Option<&'s mut (dyn Executor + 'e)>,
        checkpoint: Checkpoint,
        signal: &'s StopSignal,
    ) -> Self {
        signal.set_progress(Progress {
            stage: Stage::Search,
            fraction_complete: 0.0,
            best_score: None,
        });
        worker.set_observer(signal.to_observer());
        let metric = worker.objective().metric;
        let rare_fraction =
            2.0 * worker.order.min_stratum_size() as f64 / worker.row_count() as f64;
        let uses_all_rows = metric == Metric::Accuracy || metric.is_for_regression();
        let racing = Racing {
            fold_count: worker.folds.len(),
            effective_fraction: if uses_all_rows { 1.0 } else { rare_fraction.min(1.0) },
            is_regression: metric.is_for_regression(),
        };
        let solver = match worker.settings.training.solver {
            Solver::Auto if count_scores(&worker.data.targets) > MAX_ONE_VS_ONE_CLASS_COUNT => {
                Solver::Partitioned
            }
            Solver::Auto => Solver::Exact,
            solver => solver,
        };
        Self {
            solver,
            options,
            worker,
            racing,
            signal,
            is_tuning: false,
            planned_trial_count: 0,
            trials: Vec::new(),
            work: 0.0,
            executor,
            checkpoint,
            spaces: Vec::new(),
            generation: 0,
            start: Instant::now(),
        }
    }

    pub(super) fn seed(&self) -> u64 {
        self.worker.settings.training.seed
    }

    /// The space of `family`, with the units of γ and ε measured on the data.
    pub(super) fn get_space(&mut self, family: Family) -> Result<Space, Error> {
        if let Some(space) = self.spaces.iter().find(|space| space.family == family) {
            return Ok(*space);
        }
        let seed = self.seed();
        let (preprocessor, target_scaler) = self.worker.fit_scalers(family)?;
        let epsilon_unit = self.racing.is_regression.then_some(target_scaler.scale);
        let gamma_unit = match family.kernel().filter(|kernel| kernel.has_gamma()) {
            // A learned metric is normalized, so that its distances are about 1.
            Some(_) if family.metric_learning != MetricLearning::None => Some(1.0),
            Some(kernel) => Some(compute_gamma_unit(
                &preprocessor.clone(),
                &self.worker.data.rows,
                kernel,
                seed,
            )?),
            None => None,
        };
        let space = Space::new(family, self.options, gamma_unit, epsilon_unit);
        self.spaces.push(space);
        Ok(space)
    }

    /// Rounds `points` to the grid, and [evaluates](Self::evaluate) them.
    pub(super) fn evaluate_rounded(
        &mut self,
        history: &mut TrialHistory,
        points: &[Point],
    ) -> Result<(), Error> {
        let round = |point: &Point| Ok(self.get_space(point.family)?.round_to_grid(*point));
        let rounded: Vec<Point> = points.iter().map(round).collect::<Result<_, Error>>()?;
        self.evaluate(history, &rounded).map(drop)
    }

    /// Runs the points that are new to `history` as one generation, and returns the cost of each.
    pub(super) fn evaluate(
        &mut self,
        history: &mut TrialHistory,
        points: &[Point],
    ) -> Result<Vec<f64>, Error> {
        let mut generation: Vec<(Point, TrialRequest)> = Vec::new();
        for &point in points {
            if history.find(&point).is_none() && generation.iter().all(|entry| entry.0 != point) {
                generation.push((point, self.build_request(history, point)?));
            }
        }
        let records = self.run_generation(generation, history.reference_trial())?;
        history.records.extend(records);
        let trial_count = self.trials.len();
        self.signal.set_progress(Progress {
            stage: Stage::Search,
            fraction_complete: trial_count as f64
                / self.planned_trial_count.max(trial_count + 2) as f64,
            best_score: history.best_trial().map(TrialRecord::score),
        });
        Ok(points
            .iter()
            .map(|point| history.find(point).map_or(f64::NAN, |record| record.cost))
            .collect())
    }

    pub(super) fn build_request(
        &mut self,
        history: &TrialHistory,
        point: Point,
    ) -> Result<TrialRequest, Error> {
        let sample_size = history.sample_size;
        let is_pruned = self.worker.settings.training.pruning.policy == PruningPolicy::On;
        let exhaustive = TrialRequest {
            hyperparameters: self.get_space(point.family)?.get_hyperparameters(point),
            solver: self.solver,
            pruning: is_pruned.then_some(PruningMethod::Configured),
            sample_size,
            fold_count: self.racing.fold_count,
            early_stopping_thresholds: Vec::new(),
            max_iterations_per_row: None,
            is_shared: self.is_tuning,
        };
        if self.options.is_exhaustive {
            return Ok(exhaustive);
        }
        let reference = history.reference_trial().map(|record| &record.result.cumulative_scores);
        Ok(TrialRequest {
            fold_count: self.racing.count_folds(sample_size),
            early_stopping_thresholds: reference
                .map_or_default(|scores| self.racing.compute_thresholds(scores, sample_size)),
            max_iterations_per_row: Some(
                reference.map_or(FIRST_MAX_ITERATIONS_PER_ROW, |_| MAX_ITERATIONS_PER_ROW),
            ),
            ..exhaustive
        })
    }

    /// Runs and logs one generation. An interrupted trial leaves no record.
    pub(super) fn run_generation(
        &mut self,
        generation: Vec<(Point, TrialRequest)>,
        reference: Option<&TrialRecord>,
    ) -> Result<Vec<TrialRecord>, Error> {
        if generation.is_empty() {
            return Ok(Vec::new());
        }
        let requests: Vec<TrialRequest> = generation.iter().map(|entry| entry.1.clone()).collect();
        let results = match self.checkpoint.replay(&requests)? {
            Some(results) => results,
            None => self.execute(&requests)?,
        };
        let finished = generation
            .into_iter()
            .zip(results)
            .filter(|(_, result)| result.status != TrialStatus::Interrupted);
        let records: Vec<TrialRecord> = finished
            .map(|((point, request), result)| TrialRecord::new(point, request, result, reference))
            .collect();
        let elapsed = self.start.elapsed().as_secs_f64();
        self.trials.extend(records.iter().map(|record| record.to_trial(self.generation, elapsed)));
        self.work += records.iter().map(|record| record.result.work).sum::<f64>();
        self.generation += 1;
        Ok(records)
    }

    /// Returns no results if the search has been stopped.
    fn execute(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error> {
        if self.signal.to_observer().should_stop(Stage::Search, 0.0) {
            return Ok(Vec::new());
        }
        let results = match &mut self.executor {
            Some(executor) => executor.run_trials(requests),
            None => self.worker.run(requests),
        };
        let results = match results {
            Err(Error::Cancelled) if self.signal.is_stopped() => return Ok(Vec::new()),
            results => results?,
        };
        Error::check_result_count(results.len(), requests.len())?;
        if results.iter().all(|result| result.status != TrialStatus::Interrupted) {
            self.checkpoint.record(requests, &results)?;
        }
        Ok(results)
    }
}
