//! A setting takes effect or is an error. None is ignored.

use widemargin_data::ClassWeights;
use widemargin_data::table::Targets;
use widemargin_svm::Kernel;

use super::Pipeline;
use crate::{
    Dataset, Effort, Error, EstimatorKind, Metric, ParameterRange, PruningPolicy, Solver,
    SplitPolicy, Strategy,
};

/// Far more than a search over three numbers can use.
const MAX_TRIAL_COUNT: usize = 100_000;
const MAX_REPEAT_COUNT: usize = 1000;

/// A setting's name, and whether it was given.
type Setting = (&'static str, bool);

/// Returns an error for the first of `settings` that was given.
fn reject_given_settings(context: &'static str, settings: &[Setting]) -> Result<(), Error> {
    let given = settings.iter().find(|setting| setting.1);
    given.map_or(Ok(()), |&(setting, _)| Err(Error::Inapplicable { setting, context }))
}

impl Pipeline {
    pub(super) fn check_settings(&self, data: &Dataset) -> Result<(), Error> {
        self.check_values()?;
        self.check_task(data)?;
        reject_given_settings(
            "a supervised fit",
            &[("a contamination rate", self.contamination.is_some())],
        )?;
        let pruning = &self.training.pruning;
        pruning.pruner.as_ref().map_or(Ok(()), |pruner| pruner.check())?;
        let is_pruner_unused = pruning.pruner.is_some() && pruning.policy == PruningPolicy::Off;
        reject_given_settings(
            "a fit with pruning off",
            &[("a pruner's setting", is_pruner_unused)],
        )?;
        let kernel_settings = [
            ("gamma", self.search.gamma.is_some()),
            ("a kernel", self.training.kernel.is_some()),
            ("the partitioned solver", self.training.solver == Solver::Partitioned),
        ];
        match self.search.estimator {
            Some(EstimatorKind::Perceptron) => {
                reject_given_settings("the perceptron", &kernel_settings)?;
                reject_given_settings("the perceptron", &self.list_search_settings())
            }
            _ if self.training.perceptron.is_some() => {
                reject_given_settings("the perceptron", &[("another estimator", true)])
            }
            Some(EstimatorKind::LinearSvm) => {
                reject_given_settings("the linear SVM", &kernel_settings)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_anomaly_settings(&self) -> Result<(), Error> {
        const CONTEXT: &str = "anomaly detection";
        self.check_values()?;
        reject_given_settings(CONTEXT, &self.list_search_settings())?;
        reject_given_settings(CONTEXT, &self.list_class_settings())?;
        let is_linear = matches!(self.search.estimator, Some(EstimatorKind::LinearSvm));
        let is_validated =
            self.validation.split != SplitPolicy::Auto || self.validation.repeat_count.is_some();
        let settings = [
            ("a metric", self.decision.metric.is_some()),
            ("epsilon", self.search.epsilon.is_some()),
            ("a range of gamma", self.search.gamma.is_some_and(|range| range.low < range.high)),
            ("the linear SVM", is_linear),
            ("a solver", self.training.solver == Solver::Partitioned),
            ("a validation setting", is_validated),
        ];
        reject_given_settings(CONTEXT, &settings)
    }

    fn list_search_settings(&self) -> Vec<Setting> {
        let search = &self.search;
        let is_sized = search.particle_count.is_some() || search.trial_count.is_some();
        let is_reconfigured = search.is_exhaustive || search.strategy != Strategy::Swarm;
        vec![
            ("C", search.c.is_some()),
            ("thorough effort", search.effort == Effort::Thorough),
            (
                "a search setting",
                is_sized || is_reconfigured || self.validation.fold_count.is_some(),
            ),
            ("a time limit", self.limits.time_limit.is_some()),
            #[cfg(feature = "io")]
            ("a checkpoint", self.limits.checkpoint.is_some()),
        ]
    }

    fn list_class_settings(&self) -> [Setting; 6] {
        let pruning = &self.training.pruning;
        [
            ("a positive class", self.decision.positive.is_some()),
            ("a threshold", self.decision.threshold.is_some()),
            ("a class weight", self.training.class_weights != ClassWeights::Equal),
            ("fitting probabilities", self.decision.probabilities),
            ("pruning", pruning.policy == PruningPolicy::On || pruning.pruner.is_some()),
            ("the perceptron", self.training.perceptron.is_some()),
        ]
    }

    fn check_values(&self) -> Result<(), Error> {
        let search = &self.search;
        for (name, range) in [("C", search.c), ("gamma", search.gamma), ("epsilon", search.epsilon)]
        {
            let Some(ParameterRange { low, high }) = range else { continue };
            let is_zero_epsilon = name == "epsilon" && low == 0.0 && high == 0.0;
            if !(is_zero_epsilon || (low > 0.0 && low <= high && high.is_finite())) {
                let value = if low.to_bits() == high.to_bits() {
                    low.to_string()
                } else {
                    format!("{low} to {high}")
                };
                return Err(Error::invalid_setting(
                    name,
                    value,
                    "a finite number above 0, or an ascending range of them",
                ));
            }
        }
        for (name, count) in [
            ("the number of particles", search.particle_count),
            ("the number of trials", search.trial_count),
        ] {
            if let Some(count) = count.filter(|count| !(2..=MAX_TRIAL_COUNT).contains(count)) {
                return Err(Error::invalid_setting(name, count, "from 2 to 100,000"));
            }
        }
        if let Some(count) =
            self.validation.repeat_count.filter(|count| !(1..=MAX_REPEAT_COUNT).contains(count))
        {
            return Err(Error::invalid_setting("the number of repeats", count, "from 1 to 1,000"));
        }
        if let Some(fraction) =
            self.contamination.filter(|&fraction| !(fraction > 0.0 && fraction <= 0.5))
        {
            return Err(Error::invalid_setting(
                "the contamination rate",
                fraction,
                "above 0 and at most 0.5",
            ));
        }
        let kernel = self.training.kernel.as_ref();
        reject_given_settings(
            "a pipeline, which scales the rows",
            &[("a precomputed kernel", matches!(kernel, Some(Kernel::Precomputed)))],
        )?;
        reject_given_settings(
            "this kernel",
            &[(
                "gamma",
                search.gamma.is_some() && kernel.is_some_and(|kernel| kernel.gamma().is_none()),
            )],
        )
    }

    fn check_task(&self, data: &Dataset) -> Result<(), Error> {
        let is_regression_metric = self.decision.metric.map(Metric::is_for_regression);
        let Targets::Classes { classes, indices } = &data.targets else {
            reject_given_settings(
                "regression",
                &[("this metric", is_regression_metric == Some(false))],
            )?;
            return reject_given_settings("regression", &self.list_class_settings());
        };
        let settings = [
            ("a regression metric", is_regression_metric == Some(true)),
            ("epsilon", self.search.epsilon.is_some()),
        ];
        reject_given_settings("classification", &settings)?;
        reject_given_settings(
            "more than two classes",
            &[("a threshold", self.decision.threshold.is_some() && classes.len() > 2)],
        )?;
        if classes.len() > widemargin_data::table::MAX_CLASSES {
            return Err(Error::invalid_setting(
                "the target",
                format!("{} classes", classes.len()),
                "at most 1,000",
            ));
        }
        let weights =
            self.training.class_weights.row_weights(classes, indices, data.weights.as_deref())?;
        Ok(classes.require_two_classes(indices, Some(&weights))?)
    }
}
