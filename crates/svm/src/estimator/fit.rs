//! The entry points of training.

use widemargin_data::{AsRows, ClassWeights, Classes, DataError, Label, Rows, check_weights};

use super::builder::Svm;
use super::kind::{Classification, Novelty, Nu, Regression};
use crate::error::SvmError;
use crate::model::{Classifier, KernelExpansion, NoveltyDetector, Regressor};
use crate::pairs::count_pairs;
use crate::report::FitReport;
use crate::solution::Solution;
use crate::training::{CalibrationFolds, Targets, Trainer, TrainingSet, fit_calibration};

impl<Task, Parameterization> Svm<Task, Parameterization> {
    /// Fits to a prepared `set`, with one of `weights` for each of the caller's rows. A weight of zero
    /// excludes a row, as for a validation fold. Class weights must be included in `weights`.
    pub fn solve(&self, set: &TrainingSet, weights: &[f64]) -> Result<Solution, SvmError> {
        if self.class_weights != ClassWeights::Equal || self.calibration_folds.is_some() {
            return Err(SvmError::Mismatch("class weights and probabilities require `fit`"));
        }
        check_weights(Some(weights), set.rows().len())?;
        let kernel = self.parameters.resolve_kernel(set.rows(), Some(weights))?;
        Trainer::new(&self.parameters, set.problem_count()).solve(set, &kernel, weights)
    }

    fn fit_single_output(
        &self,
        rows: &Rows,
        targets: Targets,
        weights: &[f64],
    ) -> Result<(KernelExpansion, FitReport), SvmError> {
        check_weights(Some(weights), rows.len())?;
        if rows.is_empty() {
            return Err(DataError::NoRows.into());
        }
        let kernel = self.parameters.resolve_kernel(rows, Some(weights))?;
        let trainer = Trainer::new(&self.parameters, 1);
        let set = trainer.prepare_set(rows, targets, &kernel, weights, 1)?;
        set.machine(&trainer.solve(&set, &kernel, weights)?, weights)
    }
}

impl<Parameterization> Svm<Classification, Parameterization> {
    /// Fits a classifier.
    pub fn fit<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<Classifier<L>, SvmError> {
        self.fit_classifier(&rows.as_rows()?, labels, None)
    }

    /// Fits a classifier with row `weights`, which are frequencies: 2 repeats a row, and 0 removes it.
    pub fn fit_weighted<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: &[f64],
    ) -> Result<Classifier<L>, SvmError> {
        self.fit_classifier(&rows.as_rows()?, labels, Some(weights))
    }

    fn fit_classifier<L: Label>(
        &self,
        rows: &Rows,
        labels: &[L],
        row_weights: Option<&[f64]>,
    ) -> Result<Classifier<L>, SvmError> {
        DataError::check_length("labels", labels.len(), rows.len())?;
        let (classes, indices) = Classes::encode(labels)?;
        let costs = self.class_weights.row_weights(&classes, &indices, row_weights)?;
        classes.require_two_classes(&indices, Some(&costs))?;
        let kernel = self.parameters.resolve_kernel(rows, row_weights)?;

        let fit_count = 1 + self.calibration_folds.as_ref().map_or(0, |_| CalibrationFolds::COUNT);
        let trainer = Trainer::new(&self.parameters, fit_count * count_pairs(classes.len()));
        let targets = Targets::Classes { indices: &indices, count: classes.len() };
        let set = trainer.prepare_set(rows, targets, &kernel, &costs, fit_count)?;
        let solution = trainer.solve(&set, &kernel, &costs)?;
        let (expansion, mut report) = set.machine(&solution, &costs)?;
        let Some(folds) = &self.calibration_folds else {
            return Ok(
                Classifier::new(classes, expansion, self.tie_breaking, None)?.with_report(report)
            );
        };

        let frequencies = row_weights.filter(|_| self.weighted_sigmoids);
        let calibration = fit_calibration(&trainer, &set, &solution, &costs, frequencies, folds)?;
        if let Some(stop) = trainer.monitor.stop_reason() {
            report.problems.iter_mut().for_each(|problem| problem.stop = stop);
        }
        let has_costs = self.weighted_sigmoids && self.class_weights != ClassWeights::Equal;
        let class_costs = has_costs
            .then(|| self.class_weights.factors(&classes, &indices, row_weights))
            .transpose()?;
        let classifier = Classifier::new(classes, expansion, self.tie_breaking, Some(calibration))?;
        classifier.with_report(report).with_class_costs(class_costs)
    }
}

impl<Parameterization> Svm<Regression, Parameterization> {
    /// Fits a regressor.
    pub fn fit(
        &self,
        rows: &(impl AsRows + ?Sized),
        targets: &[f64],
    ) -> Result<Regressor, SvmError> {
        self.fit_weighted(rows, targets, &vec![1.0; targets.len()])
    }

    /// Fits a regressor with row `weights`, which are frequencies: 2 repeats a row, and 0 removes it.
    pub fn fit_weighted(
        &self,
        rows: &(impl AsRows + ?Sized),
        targets: &[f64],
        weights: &[f64],
    ) -> Result<Regressor, SvmError> {
        let rows = rows.as_rows()?;
        DataError::check_length("targets", targets.len(), rows.len())?;
        let (expansion, report) =
            self.fit_single_output(&rows, Targets::Continuous(targets), weights)?;
        Ok(Regressor::new(expansion)?.with_report(report))
    }
}

impl Svm<Novelty, Nu> {
    /// Fits a novelty detector.
    pub fn fit(&self, rows: &(impl AsRows + ?Sized)) -> Result<NoveltyDetector, SvmError> {
        let rows = rows.as_rows()?;
        self.fit_weighted(&rows, &vec![1.0; rows.len()])
    }

    /// Fits a novelty detector with row `weights`, which are frequencies: 2 repeats a row, and 0 removes it.
    pub fn fit_weighted(
        &self,
        rows: &(impl AsRows + ?Sized),
        weights: &[f64],
    ) -> Result<NoveltyDetector, SvmError> {
        let (expansion, report) =
            self.fit_single_output(&rows.as_rows()?, Targets::None, weights)?;
        Ok(NoveltyDetector::new(expansion)?.with_report(report))
    }
}
