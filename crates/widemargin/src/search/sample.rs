//! One sample of the rows with its folds, and all that trials on it can share.

use widemargin_data::folds::Split;
use widemargin_data::table::Targets;
use widemargin_data::{Rows, Scaling};
use widemargin_svm::GramCacheOptions;

use super::TrialRequest;
use super::memo::{Memo, deduplicate};
use crate::dataset::{gather, gather_targets, restrict_folds};
use crate::estimator::{FitLimits, TrainingData};
use crate::preprocess::{MetricLearner, Preprocessor, PruningMethod, TargetScaler};
use crate::training::TrainingOptions;
use crate::{Dataset, Error, Family, MetricLearning, Solver, TargetTransform};

/// About how many fits use rows that all folds share.
const SHARED_FIT_COUNT: usize = 20;

/// What is fitted to all of the search's rows, because it uses no labels or only sets a unit.
#[derive(Debug, Default)]
pub(super) struct Scalers {
    pub(super) features: Memo<Scaling, Preprocessor>,
    pub(super) targets: Memo<TargetTransform, TargetScaler>,
}

#[derive(Debug)]
pub(super) struct Sample {
    /// The size that was requested.
    pub(super) size: usize,
    rows: Rows<'static>,
    pub(super) targets: Targets,
    pub(super) weights: Vec<f64>,
    pub(super) folds: Vec<Split>,
    metrics: Memo<MetricKey, Preprocessor>,
    training_data: Memo<DataKey, TrainingData>,
    training_weights: Memo<WeightsKey, Vec<f64>>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct MetricKey {
    scaling: Scaling,
    metric_learning: MetricLearning,
    target_transform: TargetTransform,
    fold: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct DataKey {
    /// Its class balance is zero, since that changes only the weights.
    family: Family,
    solver: Solver,
    /// Without a learned metric, all folds share the rows.
    fold: Option<usize>,
    is_shared: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct WeightsKey {
    data: DataKey,
    fold: usize,
    class_balance: f64,
    pruning: Option<PruningMethod>,
}

impl WeightsKey {
    fn new(request: &TrialRequest, fold: usize) -> Self {
        let family = request.hyperparameters.family;
        let data = DataKey {
            family: Family { class_balance: 0.0, ..family },
            solver: request.solver,
            fold: (family.metric_learning != MetricLearning::None).then_some(fold),
            is_shared: request.is_shared,
        };
        Self { data, fold, class_balance: family.class_balance, pruning: request.pruning }
    }
}

impl DataKey {
    fn metric_key(self) -> Option<MetricKey> {
        let Family { scaling, metric_learning, target_transform, .. } = self.family;
        self.fold.map(|fold| MetricKey { scaling, metric_learning, target_transform, fold })
    }
}

impl MetricKey {
    fn previous_round(self) -> Option<Self> {
        let metric_learning = self.metric_learning.previous_round()?;
        Some(Self { metric_learning, ..self })
    }
}

impl Sample {
    /// The rows of `data` at `indices`. `weights` and `folds` are those of all of `data`.
    pub(super) fn new(
        data: &Dataset,
        weights: &[f64],
        folds: &[Split],
        mut indices: Vec<usize>,
        size: usize,
    ) -> Self {
        // Fits are fastest if the rows of a fold are adjacent.
        let mut validation_folds = vec![folds.len(); data.rows.len()];
        for (index, fold) in folds.iter().enumerate() {
            fold.test.iter().for_each(|&row| validation_folds[row] = index);
        }
        indices.sort_by_key(|&row| validation_folds[row]);
        Self {
            size,
            rows: data.rows.select(&indices),
            targets: gather_targets(&data.targets, &indices),
            weights: gather(weights, &indices),
            folds: restrict_folds(folds, &indices, data.rows.len()),
            metrics: Memo::default(),
            training_data: Memo::default(),
            training_weights: Memo::default(),
        }
    }

    /// The preprocessed rows and the training weights of a request that was [prepared](Self::prepare).
    pub(super) fn get_fold(
        &self,
        request: &TrialRequest,
        fold: usize,
    ) -> Result<(&TrainingData, &[f64]), Error> {
        let key = WeightsKey::new(request, fold);
        Ok((self.training_data.get(key.data)?, self.training_weights.get(key)?))
    }

    /// Preprocesses the folds of `requests`, and frees those of earlier ones. All that uses labels
    /// is fitted here, without the fold's validation rows.
    pub(super) fn prepare(
        &mut self,
        requests: &[TrialRequest],
        options: &TrainingOptions,
        scalers: &Scalers,
        limits: &FitLimits,
        gram_memory: usize,
    ) -> Result<(), Error> {
        let fold_count = self.folds.len();
        let mut weights_keys = Vec::new();
        for request in requests {
            let folds = 0..request.fold_count.min(fold_count);
            weights_keys.extend(folds.map(|fold| WeightsKey::new(request, fold)));
        }
        let data_keys = deduplicate(&weights_keys.iter().map(|key| key.data).collect::<Vec<_>>());
        self.training_data.retain(&data_keys);
        self.training_weights.retain(&weights_keys);

        let (rows, targets) = (&self.rows, &self.targets);
        let mask_weights = |fold: usize| {
            let mut weights = vec![0.0; self.weights.len()];
            self.folds[fold].train.iter().for_each(|&row| weights[row] = self.weights[row]);
            weights
        };
        for keys in order_by_round(data_keys.iter().filter_map(|key| key.metric_key())) {
            self.metrics.fill(&keys, |metrics, key| {
                let previous = match key.previous_round() {
                    Some(previous) => metrics.get(previous)?,
                    None => scalers.features.get(key.scaling)?,
                };
                let targets = scalers.targets.get(key.target_transform)?.transform(targets);
                let learner = MetricLearner::new(
                    (rows, &targets, &mask_weights(key.fold)),
                    options.metric_budget,
                    options.seed,
                    limits,
                )?;
                learner.run_round(previous, key.metric_learning)
            })?;
        }

        let all_rows: Vec<usize> = (0..rows.len()).collect();
        self.training_data.fill(&data_keys, |_, key| {
            let preprocessor = match key.metric_key() {
                Some(metric_key) => self.metrics.get(metric_key)?,
                None => scalers.features.get(key.family.scaling)?,
            };
            let preprocessor = options.normalize_metric(preprocessor.clone(), key.family, rows)?;
            let target_scaler = scalers.targets.get(key.family.target_transform)?;
            let config = options.configure_estimator(&key.family.into(), key.solver, target_scaler);
            let shared_fit_count = SHARED_FIT_COUNT.div_ceil(key.fold.map_or(1, |_| fold_count));
            let fit_count = if key.is_shared { shared_fit_count } else { 1 };
            let cache = GramCacheOptions { fit_count, memory: gram_memory / data_keys.len() };
            TrainingData::new(
                preprocessor.transform(rows)?,
                &all_rows,
                target_scaler.transform(targets),
                &config,
                cache,
            )
        })?;

        self.training_weights.fill(&weights_keys, |_, key| {
            let rows = self.training_data.get(key.data)?.rows();
            let weights = mask_weights(key.fold);
            options.compute_training_weights(
                (rows, targets, &weights),
                key.class_balance,
                key.pruning,
                &limits.observer,
            )
        })
    }
}

/// The metrics that `keys` depend on, and `keys` themselves: all first rounds, then all second ones.
fn order_by_round(keys: impl Iterator<Item = MetricKey>) -> Vec<Vec<MetricKey>> {
    let mut rounds: Vec<Vec<MetricKey>> = Vec::new();
    for key in keys {
        let chain: Vec<MetricKey> =
            std::iter::successors(Some(key), |key| key.previous_round()).collect();
        rounds.resize(rounds.len().max(chain.len()), Vec::new());
        rounds.iter_mut().zip(chain.into_iter().rev()).for_each(|(round, key)| round.push(key));
    }
    rounds
}

#[cfg(test)]
mod tests {
    use rand::RngExt;
    use widemargin_data::{ClassWeights, Observer, seeded_rng};

    use super::*;
    use crate::estimator::Tolerance;
    use crate::{EstimatorKind, KernelKind};

    /// The first fold's training weights and preprocessed rows, after flipping some labels of `flipped_rows`.
    fn prepare_fold(
        metric_learning: MetricLearning,
        flipped_rows: std::ops::Range<usize>,
    ) -> (Vec<f64>, Vec<f64>) {
        let mut rng = seeded_rng(1);
        let rows: Vec<[f64; 3]> = (0..300).map(|_| rng.random()).collect();
        let get_label = |index: usize| {
            (rows[index][0] > 0.6) != (flipped_rows.contains(&index) && rows[index][2] < 0.4)
        };
        let data = Dataset::classes(&rows, &(0..300).map(get_label).collect::<Vec<_>>()).unwrap();
        let weights = data.normalize_weights();
        let folds = [Split { train: (100..300).collect(), test: (0..100).collect() }];
        let mut sample = Sample::new(&data, &weights, &folds, (0..300).collect(), 300);

        let mut scalers = Scalers::default();
        scalers
            .features
            .fill(&[Scaling::Robust], |_, scaling| Preprocessor::fit(scaling, &data.rows, &weights))
            .unwrap();
        scalers
            .targets
            .fill(&[TargetTransform::Identity], |_, _| Ok(TargetScaler::IDENTITY))
            .unwrap();
        let family = Family {
            metric_learning,
            ..Family::new(EstimatorKind::KernelSvm(KernelKind::Rbf), Scaling::Robust)
        };
        let request = TrialRequest {
            hyperparameters: family.into(),
            solver: Solver::Exact,
            pruning: Some(PruningMethod::Configured),
            sample_size: 300,
            fold_count: 1,
            early_stopping_thresholds: Vec::new(),
            max_iterations_per_row: None,
            is_shared: false,
        };
        let options =
            TrainingOptions { class_weights: ClassWeights::Balanced, ..Default::default() };
        let limits = FitLimits {
            memory: 1 << 24,
            observer: Observer::default(),
            tolerance: Tolerance::Tight,
            max_iterations: None,
        };
        sample.prepare(std::slice::from_ref(&request), &options, &scalers, &limits, 0).unwrap();
        let (training_data, weights) = sample.get_fold(&request, 0).unwrap();
        (weights.to_vec(), training_data.rows().values().to_vec())
    }

    #[test]
    fn validation_labels_reach_neither_the_metric_nor_the_training_weights() {
        let metrics = [
            MetricLearning::Diagonal { round_count: 2 },
            MetricLearning::Full { round_count: 2 },
            MetricLearning::MutualInformation { exponent: 1.0 },
        ];
        for metric in metrics {
            let [original, validation_flipped, training_flipped] =
                [0..0, 0..100, 100..300].map(|rows| prepare_fold(metric, rows));
            assert!(original.0[..100].iter().all(|&weight| weight == 0.0));
            assert!(validation_flipped == original, "{metric:?}");
            assert!(
                training_flipped.0 != original.0 && training_flipped.1 != original.1,
                "{metric:?}"
            );
        }
    }
}
