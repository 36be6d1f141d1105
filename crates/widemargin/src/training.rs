//! From hyperparameters to an estimator's configuration and row weights. The folds of the search and
//! the final fit both go through here, so what is scored is what is saved.

use serde::Serialize;
use widemargin_data::table::Targets;
use widemargin_data::{ClassWeights, Observer, Rows};
use widemargin_perceptron::Perceptron;
use widemargin_svm::Kernel;

use crate::estimator::{Algorithm, EstimatorConfig, SvmConfig};
use crate::preprocess::{
    MetricBudget, Preprocessor, PruningMethod, PruningOptions, TargetScaler, normalize_distances,
};
use crate::{Error, EstimatorKind, Family, Hyperparameters, MetricLearning, Solver};

/// The caller's settings that every fit shares.
#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct TrainingOptions {
    pub(crate) seed: u64,
    /// Supplies the kernel's parameters that are not searched.
    pub(crate) kernel: Option<Kernel>,
    /// A perceptron is not searched, so it is never part of a checkpoint.
    #[serde(skip)]
    pub(crate) perceptron: Option<Perceptron>,
    pub(crate) metric_budget: MetricBudget,
    pub(crate) solver: Solver,
    pub(crate) class_weights: ClassWeights,
    pub(crate) pruning: PruningOptions,
}

impl TrainingOptions {
    pub(crate) fn configure_estimator(
        &self,
        hyperparameters: &Hyperparameters,
        solver: Solver,
        target_scaler: &TargetScaler,
    ) -> EstimatorConfig {
        let Hyperparameters { c, gamma, epsilon, family } = *hyperparameters;
        let epsilon = epsilon.unwrap_or(0.0) / target_scaler.scale;
        let algorithm = match family.estimator {
            EstimatorKind::KernelSvm(kind) => {
                let kernel = kind.build_kernel(gamma.unwrap_or(1.0), self.kernel.as_ref());
                let svm = SvmConfig { kernel, c, epsilon };
                if solver == Solver::Partitioned {
                    Algorithm::Partitioned(svm)
                } else {
                    Algorithm::Exact(svm)
                }
            }
            EstimatorKind::LinearSvm => Algorithm::Linear { c, epsilon },
            EstimatorKind::Perceptron => {
                Algorithm::Perceptron(self.perceptron.clone().unwrap_or_default())
            }
        };
        EstimatorConfig { algorithm, seed: self.seed }
    }

    /// Gives a learned metric the scale that `family`'s γ refers to.
    pub(crate) fn normalize_metric(
        &self,
        preprocessor: Preprocessor,
        family: Family,
        rows: &Rows,
    ) -> Result<Preprocessor, Error> {
        match family.kernel() {
            Some(kernel) if family.metric_learning != MetricLearning::None => {
                normalize_distances(preprocessor, rows, kernel, self.seed)
            }
            _ => Ok(preprocessor),
        }
    }

    /// Each preprocessed row's weight in training: its own, times its class's cost, or zero if it is
    /// pruned. A row that comes with a weight of zero is held out, and its label affects nothing.
    pub(crate) fn compute_training_weights(
        &self,
        (rows, targets, weights): (&Rows, &Targets, &[f64]),
        class_balance: f64,
        pruning: Option<PruningMethod>,
        observer: &Observer,
    ) -> Result<Vec<f64>, Error> {
        let Targets::Classes { classes, indices } = targets else { return Ok(weights.to_vec()) };
        // Pruning shifts the classes' frequencies, so they are balanced first.
        let mut costs = self.class_weights.factors(classes, indices, Some(weights))?;
        let balanced = ClassWeights::Balanced.factors(classes, indices, Some(weights))?;
        costs
            .iter_mut()
            .zip(balanced)
            .for_each(|(cost, factor)| *cost *= factor.powf(class_balance));
        let weights: Vec<f64> = indices
            .iter()
            .zip(weights)
            .map(|(&class, weight)| weight * costs[class as usize])
            .collect();
        let Some(method) = pruning else { return Ok(weights) };
        let pruner = self.pruning.build_pruner(method, self.seed, observer);
        let mut kept_weights = vec![0.0; weights.len()];
        for row in pruner.select_weighted(rows, indices, &weights)?.kept {
            kept_weights[row] = weights[row];
        }
        Ok(kept_weights)
    }
}
