//! Trains the members of a model on all rows, and fits its decision to out-of-fold scores.

use widemargin_data::table::Targets;
use widemargin_data::{Observer, Rows, Scaling, sample_evenly};
use widemargin_svm::{GramCacheOptions, StopReason};

use crate::dataset::count_scores;
use crate::decision::{Decision, OutOfFold};
use crate::estimator::{FitLimits, LeafRunner, Scores, Tolerance, TrainingData};
use crate::model::Member;
use crate::preprocess::{MetricLearner, Preprocessor, TargetScaler};
use crate::search::Worker;
use crate::training::TrainingOptions;
use crate::{
    Dataset, Error, Executor, Family, Hyperparameters, Metric, MetricLearning, Solver,
    TrainingReport, TrialRequest, Warning,
};

/// Pairwise calibration is quadratic in the classes, so more than this many get a softmax.
const MAX_PAIRWISE_CLASS_COUNT: usize = 32;
/// A fit that must end quickly may take this many SMO iterations per row.
const MAX_ITERATIONS_PER_ROW: u64 = 400;
/// The features' shares of a learned metric are measured on at most this many rows.
const WEIGHT_SAMPLE_SIZE: usize = 500;

/// The scaler that a member was scored with, and for each feature now its index then.
pub(super) type EarlierScaler<'a> = (&'a Preprocessor, &'a dyn Fn(usize) -> Option<usize>);

pub(super) struct FinalFit<'a> {
    pub(super) options: &'a TrainingOptions,
    pub(super) data: &'a Dataset<'a>,
    pub(super) memory: usize,
    pub(super) observer: &'a Observer,
    /// A loose fit also has a limit on its iterations, because no deadline will stop it.
    pub(super) tolerance: Tolerance,
}

impl FinalFit<'_> {
    /// Trains `report`'s members, and records the rows and warnings in it.
    pub(super) fn train_members(
        &self,
        report: &mut TrainingReport,
        earlier_scalers: &[EarlierScaler],
        mut executor: Option<&mut (dyn Executor + '_)>,
    ) -> Result<Vec<Member>, Error> {
        let mut members = Vec::new();
        let mut stop = StopReason::Converged;
        for (hyperparameters, earlier) in report.members.clone().iter().zip(earlier_scalers) {
            let mut fit_leaves =
                executor.as_mut().map(|executor| |requests: &[_]| executor.fit_leaves(requests));
            let leaf_runner = fit_leaves.as_mut().map(|run| run as LeafRunner);
            let (member, weights, member_stop) =
                self.train_member(hyperparameters, report, *earlier, leaf_runner)?;
            if members.is_empty() {
                self.count_rows(report, &weights);
                report.feature_weights = match hyperparameters.family.metric_learning {
                    MetricLearning::None => Vec::new(),
                    _ => measure_feature_weights(&member.preprocessor, &self.data.rows)?,
                };
            }
            stop = stop.max(member_stop);
            members.push(member);
        }
        report
            .warnings
            .extend((stop != StopReason::Converged).then_some(Warning::NotConverged { stop }));
        Ok(members)
    }

    /// Returns the member, the weights that it was trained with and its stop reason.
    fn train_member(
        &self,
        hyperparameters: &Hyperparameters,
        report: &TrainingReport,
        earlier: EarlierScaler,
        leaf_runner: Option<LeafRunner>,
    ) -> Result<(Member, Vec<f64>, StopReason), Error> {
        let family = hyperparameters.family;
        let Self { data, memory, tolerance, .. } = *self;
        let max_iterations = (tolerance == Tolerance::Loose)
            .then_some(MAX_ITERATIONS_PER_ROW * data.rows.len() as u64);
        let limits =
            FitLimits { memory, observer: self.observer.clone(), tolerance, max_iterations };
        let weights = data.normalize_weights();
        let target_scaler = TargetScaler::fit(family.target_transform, &data.targets, &weights)?;
        let targets = target_scaler.transform(&data.targets);

        let mut preprocessor = self.fit_scaler(family, &weights, earlier)?;
        if family.metric_learning != MetricLearning::None {
            let TrainingOptions { metric_budget, seed, .. } = *self.options;
            let learner =
                MetricLearner::new((&data.rows, &targets, &weights), metric_budget, seed, &limits)?;
            let rounds: Vec<_> =
                std::iter::successors(Some(family.metric_learning), |round| round.previous_round())
                    .collect();
            for &round in rounds.iter().rev() {
                preprocessor = learner.run_round(&preprocessor, round)?;
            }
        }
        let preprocessor = self.options.normalize_metric(preprocessor, family, &data.rows)?;
        let rows = preprocessor.transform(&data.rows)?;

        let pruning = report.pruning.method();
        let weights = self.options.compute_training_weights(
            (&rows, &targets, &weights),
            family.class_balance,
            pruning,
            self.observer,
        )?;
        let kept_rows: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
        let config =
            self.options.configure_estimator(hyperparameters, report.solver, &target_scaler);
        let cache = GramCacheOptions { fit_count: 1, memory: self.memory / 2 };
        let training_data = TrainingData::new(rows, &kept_rows, targets, &config, cache)?;
        drop(kept_rows);
        let fit = training_data.fit(&config, &weights, &limits, leaf_runner)?;
        let stop = fit.stop;
        let estimator = training_data.into_estimator(fit, &weights, &data.rows)?;
        Ok((Member { preprocessor, estimator, target_scaler }, weights, stop))
    }

    /// One new extreme row would change a min-max or standard scale, and with it the meaning of the
    /// γ that was scored. So those keep their earlier maps, unless a learned metric sets the unit.
    fn fit_scaler(
        &self,
        family: Family,
        weights: &[f64],
        (earlier, get_source): EarlierScaler,
    ) -> Result<Preprocessor, Error> {
        let preprocessor = Preprocessor::fit(family.scaling, &self.data.rows, weights)?;
        let is_sensitive = matches!(family.scaling, Scaling::MinMax | Scaling::Standard)
            && family.metric_learning == MetricLearning::None;
        Ok(if is_sensitive {
            preprocessor.with_maps_from(earlier, get_source)
        } else {
            preprocessor
        })
    }

    fn count_rows(&self, report: &mut TrainingReport, weights: &[f64]) {
        let is_kept = |row: usize| weights[row] > 0.0 || !report.pruning.is_applied();
        let pruned_row_count = (0..weights.len()).filter(|&row| !is_kept(row)).count();
        let mut class_row_counts = Vec::new();
        let mut rare_classes = Vec::new();
        if let Targets::Classes { classes, indices } = &self.data.targets {
            class_row_counts.resize(classes.len(), (0, 0));
            for (row, &class) in indices.iter().enumerate() {
                let (count, kept_count) = &mut class_row_counts[class as usize];
                *count += 1;
                *kept_count += usize::from(is_kept(row));
            }
            let counted = classes.labels().iter().zip(&class_row_counts);
            let rare = counted.filter(|(_, counts)| (1..report.fold_count).contains(&counts.0));
            rare_classes.extend(rare.map(|(label, _)| label.clone()));
        }
        report.row_count = weights.len();
        report.pruned_row_count = pruned_row_count;
        report.class_row_counts = class_row_counts;
        report.warnings.clear();
        if !rare_classes.is_empty() {
            report.warnings.push(Warning::RareClasses {
                classes: rare_classes,
                fold_count: report.fold_count,
            });
        }
    }
}

/// Each input feature's share of the mean absolute difference between preprocessed rows.
fn measure_feature_weights(preprocessor: &Preprocessor, rows: &Rows) -> Result<Vec<f64>, Error> {
    let sample: Vec<usize> = sample_evenly(0..rows.len(), WEIGHT_SAMPLE_SIZE).collect();
    let scaled = Preprocessor { projection: None, ..preprocessor.clone() }
        .transform(&rows.select(&sample))?;
    let feature_count = scaled.features();
    let mut weights = vec![0.0; preprocessor.input_count()];
    for feature in 0..feature_count {
        let get_value = |row: usize| scaled.row(row % scaled.len()).get(feature);
        let differences =
            (0..scaled.len()).map(|row| (get_value(row) - get_value(row + scaled.len() / 2)).abs());
        let stretch = preprocessor.projection().map_or(1.0, |projection| {
            projection.columns()[feature * feature_count..][..feature_count]
                .iter()
                .fold(0.0, |norm: f64, &entry| norm.hypot(entry))
        });
        weights[preprocessor.get_input_feature(feature)] = stretch * differences.sum::<f64>();
    }
    let total = weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    Ok(weights.into_iter().map(|weight| weight / total).collect())
}

/// Fits the decision to the mean out-of-fold scores of `report`'s members on `sample_size` rows.
pub(super) fn fit_decision(
    worker: &mut Worker,
    targets: &Targets,
    report: &TrainingReport,
    sample_size: usize,
) -> Result<Decision, Error> {
    let objective = worker.objective().clone();
    let is_balanced = report.members.iter().any(|member| member.family.class_balance > 0.0);
    let mut out_of_fold = OutOfFold::empty(targets);
    if objective.needs_out_of_fold() {
        let is_one_vs_one = matches!(&report.members[..], [member] if member.family.kernel().is_some())
            && report.solver == Solver::Exact;
        let with_pair_values = is_one_vs_one
            && objective.metric != Metric::LogLoss
            && (3..=MAX_PAIRWISE_CLASS_COUNT).contains(&count_scores(targets));
        let mut member_scores = Vec::new();
        for &hyperparameters in &report.members {
            let request = TrialRequest {
                hyperparameters,
                solver: report.solver,
                pruning: report.pruning.method(),
                sample_size,
                fold_count: if report.fold_count > 0 { report.fold_count } else { usize::MAX },
                early_stopping_thresholds: Vec::new(),
                max_iterations_per_row: Some(MAX_ITERATIONS_PER_ROW as f64),
                is_shared: true,
            };
            out_of_fold = worker.predict_out_of_fold(&request, with_pair_values)?;
            member_scores.push(std::mem::take(&mut out_of_fold.scores));
        }
        out_of_fold.scores = Scores::average(member_scores);
    }
    Decision::fit(&objective, &out_of_fold, is_balanced)
}
