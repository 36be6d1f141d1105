//! The whole job on a data set: search, fit the decision, and train what was selected on all rows.

use std::time::Duration;

use widemargin_data::table::Targets;
use widemargin_data::{AsRows, Label, Observer};

use super::final_fit::{EarlierScaler, FinalFit, fit_decision};
use super::{Pipeline, memory};
use crate::decision::Objective;
use crate::estimator::Tolerance;
use crate::preprocess::Preprocessor;
use crate::search::{Checkpoint, TrialFunction, run_search};
use crate::stop::{Deadline, StopSignal};
use crate::validation::draw_subset;
use crate::{
    Dataset, Effort, Error, Executor, Model, PruningPolicy, SearchStop, TrainingReport,
    TrialRequest, TrialResult, Warning, Worker,
};

/// The search's part of a time limit.
const SEARCH_TIME_FRACTION: f64 = 0.5;
/// The time for the final fit after the search has been interrupted.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// If the final fit is stopped, the model is trained on this many rows, which takes milliseconds.
const FALLBACK_ROW_COUNT: usize = 2000;

impl Pipeline {
    /// Fits a classifier.
    pub fn fit<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<Model, Error> {
        self.fit_dataset(&Dataset::classes(rows, labels)?)
    }

    /// Fits a classifier or a regression, as the data's targets say.
    pub fn fit_dataset(&self, data: &Dataset) -> Result<Model, Error> {
        self.search_and_train(data, None, self.start_deadline())
    }

    /// As [`fit_dataset`](Self::fit_dataset), but passes each generation to `run`, which must return
    /// what a [`Worker`] gives for those requests, in order. The model is the same as a local one.
    pub fn fit_with(
        &self,
        data: &Dataset,
        run: impl FnMut(&[TrialRequest]) -> Result<Vec<TrialResult>, Error>,
    ) -> Result<Model, Error> {
        self.fit_on(data, &mut TrialFunction(run))
    }

    /// As [`fit_with`](Self::fit_with), but `executor` also trains the leaves of a partitioned SVM.
    pub fn fit_on(&self, data: &Dataset, executor: &mut dyn Executor) -> Result<Model, Error> {
        self.search_and_train(data, Some(executor), self.start_deadline())
    }

    /// The pooled score of plain cross-validation: all rows, all folds, exact fits. C must be fixed,
    /// and γ and ε where they apply. Rows are pruned only with [`PruningPolicy::On`].
    pub fn cross_validate(&self, data: &Dataset) -> Result<f64, Error> {
        let has_gamma = self
            .training
            .kernel
            .as_ref()
            .map_or(self.search.estimator.is_none(), |kernel| kernel.gamma().is_some());
        let is_regression = matches!(data.targets, Targets::Continuous(_));
        let search = &self.search;
        for (name, range, applies) in [
            ("C", search.c, true),
            ("gamma", search.gamma, has_gamma),
            ("epsilon", search.epsilon, is_regression),
        ] {
            if applies && range.is_none_or(|range| range.low < range.high) {
                return Err(Error::invalid_setting(name, "not fixed", "one number"));
            }
        }
        let mut pipeline = self.clone().effort(Effort::Fast).exhaustive(true);
        if pipeline.training.pruning.policy == PruningPolicy::Auto {
            pipeline = pipeline.prune(PruningPolicy::Off);
        }
        let signal = StopSignal::new(self.start_deadline(), &self.limits.observer);
        let mut worker = Worker::new(&pipeline, data.view())?;
        let selection =
            run_search(&pipeline.search, &mut worker, None, Checkpoint::default(), &signal)?;
        selection.validation.map(|trial| trial.score).ok_or(Error::Cancelled)
    }

    pub(super) fn start_deadline(&self) -> Deadline {
        Deadline::after(self.limits.time_limit)
    }

    pub(super) fn search_and_train(
        &self,
        data: &Dataset,
        mut executor: Option<&mut (dyn Executor + '_)>,
        mut deadline: Deadline,
    ) -> Result<Model, Error> {
        let checkpoint = self.open_checkpoint(data)?;
        let data = data.view().drop_unweighted_rows();
        let mut worker = Worker::new(self, data.view())?;
        let signal =
            StopSignal::new(deadline.take_fraction(SEARCH_TIME_FRACTION), &self.limits.observer);
        let selection =
            run_search(&self.search, &mut worker, executor.as_deref_mut(), checkpoint, &signal)?;
        if selection.stop == SearchStop::Interrupted {
            deadline = deadline.shorten_to(GRACE_PERIOD);
        }

        let members: Vec<_> =
            selection.members.iter().map(|request| request.hyperparameters).collect();
        let cost = selection.cost;
        let row_count = data.rows.len();
        let report = TrainingReport {
            seed: self.training.seed,
            metric: worker.objective().metric,
            positive: worker.objective().get_positive_label(&data.targets),
            solver: cost.choose_solver(self.training.solver, row_count, deadline.remaining()),
            cv_score: selection.validation.map(|trial| trial.score),
            split: Some(worker.split_kind),
            fold_count: selection.validation.map_or(0, |trial| trial.fold_count),
            cv_row_count: selection.validation.map_or(0, |trial| trial.sample_size),
            trials: selection.trials,
            search_stop: selection.stop,
            pruning: selection.pruning,
            ..TrainingReport::new(members)
        };

        // From here on, a stop leaves a model of a small sample.
        let signal = StopSignal::new(deadline, &self.limits.observer);
        let sample_size = selection.members[0].sample_size;
        let decision = self.run_or_fall_back(&signal, |observer, max_row_count| {
            worker.set_observer(observer.clone());
            fit_decision(&mut worker, &data.targets, &report, sample_size.min(max_row_count))
        })?;
        let fit_scaler =
            |member: &crate::Hyperparameters| Ok(worker.fit_scalers(member.family)?.0.clone());
        let scalers: Vec<Preprocessor> =
            report.members.iter().map(fit_scaler).collect::<Result<_, Error>>()?;
        let scalers: Vec<EarlierScaler> = scalers
            .iter()
            .map(|scaler| (scaler, &Some as &dyn Fn(usize) -> Option<usize>))
            .collect();
        drop(worker);

        let affordable_count = cost.limit_row_count(
            report.solver,
            row_count,
            FALLBACK_ROW_COUNT,
            deadline.remaining(),
        );
        self.run_or_fall_back(&signal, |observer, max_row_count| {
            let sample =
                draw_subset(data.view(), affordable_count.min(max_row_count), self.training.seed);
            let mut final_fit = self.prepare_final_fit(&sample, observer)?;
            if max_row_count == FALLBACK_ROW_COUNT {
                final_fit.tolerance = Tolerance::Loose;
            }
            let mut report = report.clone();
            let members =
                final_fit.train_members(&mut report, &scalers, executor.as_deref_mut())?;
            report.warnings.extend(
                (sample.rows.len() < row_count)
                    .then_some(Warning::Subsampled { available_count: row_count }),
            );
            Model::new(None, members, decision.clone(), report)
        })
    }

    pub(super) fn prepare_final_fit<'a>(
        &'a self,
        data: &'a Dataset,
        observer: &'a Observer,
    ) -> Result<FinalFit<'a>, Error> {
        let memory = memory::compute_cache_memory(self.limits.memory, &data.rows)?;
        // The model of one family may be compared with LIBSVM's, or exported to it.
        let is_tight = self.search.has_one_family() || self.search.is_exhaustive;
        let tolerance = if is_tight { Tolerance::Tight } else { Tolerance::Moderate };
        Ok(FinalFit { options: &self.training, data, memory, observer, tolerance })
    }

    /// Calls `run(observer, max_row_count)` without a limit on the rows and, if `signal` stops that,
    /// again with a low one and the caller's own observer.
    fn run_or_fall_back<Output>(
        &self,
        signal: &StopSignal,
        mut run: impl FnMut(&Observer, usize) -> Result<Output, Error>,
    ) -> Result<Output, Error> {
        let observer = signal.to_observer();
        let is_stopped = observer.should_stop(widemargin_data::Stage::Train, 0.0);
        match if is_stopped { Err(Error::Cancelled) } else { run(&observer, usize::MAX) } {
            Err(Error::Cancelled) if signal.is_stopped() => {
                run(&self.limits.observer, FALLBACK_ROW_COUNT)
            }
            outcome => outcome,
        }
    }

    pub(super) fn resolve_objective(&self, data: &Dataset) -> Result<Objective, Error> {
        Objective::new(
            &self.decision,
            &self.training.class_weights,
            &data.targets,
            &data.normalize_weights(),
        )
    }

    #[cfg_attr(not(feature = "io"), expect(unused_variables))]
    fn open_checkpoint(&self, data: &Dataset) -> Result<Checkpoint, Error> {
        #[cfg(feature = "io")]
        if let Some(path) = &self.limits.checkpoint {
            let decision = &self.decision;
            let has_probability_threshold = decision.probabilities && decision.threshold.is_some();
            let settings = (
                &self.search,
                &self.training,
                decision,
                &self.validation,
                has_probability_threshold,
            );
            return Checkpoint::open(path, &settings, data);
        }
        Ok(Checkpoint::default())
    }
}
