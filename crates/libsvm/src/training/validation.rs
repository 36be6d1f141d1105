//! Cross-validation, with the rows prepared once for all folds.

use rayon::prelude::*;
use widemargin_svm::{GramCacheOptions, Solution, SvmError, Targets, TieBreaking, TrainingSet};

use super::folds::{ClassGroups, GlibcRand};
use super::problem::TrainingProblem;
use super::summary::{Summary, Validation};
use crate::error::LibsvmError;
use crate::model::{SvmType, to_one_class_label};

/// A solver's cache takes up to an eighth of the budget, so this many fit in the half that the
/// shared Gram matrix leaves.
const MAX_CONCURRENT_FOLDS: usize = 4;

#[derive(Clone)]
struct FoldResult {
    /// One for each validation row.
    predictions: Vec<f64>,
    summary: Summary,
}

impl TrainingProblem<'_> {
    pub(super) fn cross_validate(
        &self,
        fold_count: usize,
        rng: &mut GlibcRand,
    ) -> Result<Validation, LibsvmError> {
        let rows = self.list_rows();
        let fold_count = fold_count.min(rows.len());
        if fold_count < 2 {
            return Err(LibsvmError::InvalidTraining(
                "cross-validation needs two folds and two rows",
            ));
        }
        let is_classification = self.settings.svm_type.is_classification();
        let folds = if is_classification && fold_count < rows.len() {
            ClassGroups::new(&self.examples.labels, &rows).draw_stratified_folds(fold_count, rng)
        } else {
            rng.draw_folds(rows, fold_count)
        };

        // Only in classification do probabilities change a prediction.
        let shared_results = if is_classification && self.settings.probabilities {
            vec![None; fold_count]
        } else {
            self.evaluate_shared_folds(&folds)?
        };
        let mut predictions = vec![0.0; self.rows.len()];
        let mut fits = Vec::new();
        for (fold, result) in shared_results.into_iter().enumerate() {
            let result = match result {
                Some(result) => result,
                None => self.evaluate_fold(&folds, fold, rng)?,
            };
            for (&row, prediction) in folds[fold].iter().zip(result.predictions) {
                predictions[row] = prediction;
            }
            fits.push(result.summary);
        }
        Ok(Validation { predictions, fits })
    }

    /// Fits a complete model without one fold, and predicts that fold.
    fn evaluate_fold(
        &self,
        folds: &[Vec<usize>],
        fold: usize,
        rng: &mut GlibcRand,
    ) -> Result<FoldResult, LibsvmError> {
        let (model, summary) = self.fit_model(&list_training_rows(folds, fold), rng)?;
        let rows = self.examples.rows.select(&folds[fold]);
        let predictions = if model.has_probabilities() {
            model.probabilities(&rows)?.predictions
        } else {
            model.predict(&rows)?
        };
        Ok(FoldResult { predictions, summary })
    }

    /// Evaluates folds on one shared training set. A fold is skipped if its class order, which
    /// decides tied votes, differs from that of all rows.
    fn evaluate_shared_folds(
        &self,
        folds: &[Vec<usize>],
    ) -> Result<Vec<Option<FoldResult>>, LibsvmError> {
        let svm_type = self.settings.svm_type;
        let row_labels = &self.examples.labels;
        let group_rows = |rows: &[usize]| {
            ClassGroups::new(row_labels, if svm_type.is_classification() { rows } else { &[] })
        };
        let all_rows = folds.concat();
        let groups = group_rows(&all_rows);
        let labels = &groups.labels;
        let indices = &groups.encode_classes(row_labels.len());
        let targets = match svm_type {
            _ if labels.len() == 1 => return Ok(vec![None; folds.len()]),
            SvmType::CSvc | SvmType::NuSvc => Targets::Classes { indices, count: labels.len() },
            SvmType::OneClass => Targets::None,
            SvmType::EpsilonSvr | SvmType::NuSvr => Targets::Continuous(row_labels),
        };
        let cache = GramCacheOptions { fit_count: folds.len(), memory: self.settings.memory / 2 };
        let set = TrainingSet::new(&self.rows, &all_rows, targets, &self.kernel, cache)?;

        let predict_label = |scores: &[f64], output: &mut [f64]| {
            output[0] = match targets {
                Targets::Classes { count, .. } => {
                    labels[TieBreaking::First.winner(count, scores) as usize].into()
                }
                Targets::None => to_one_class_label(scores[0]),
                Targets::Continuous(_) => scores[0],
            };
        };
        let evaluate_fold = |fold: usize| -> Result<_, LibsvmError> {
            let training_rows = list_training_rows(folds, fold);
            if group_rows(&training_rows).labels != *labels {
                return Ok(None);
            }
            let weights = self.build_weights(&training_rows);
            let solution = self.solve_fold(&set, &weights)?;
            let predictions = set.map_decisions(&solution, &folds[fold], 1, &predict_label)?;
            let (expansion, report) = set.machine(&solution, &weights)?;
            Ok(Some(FoldResult {
                predictions,
                summary: self.summarize_fit(labels, &expansion, &report),
            }))
        };

        // Many pairs of classes already use every core, and all the memory.
        let concurrency = if labels.len() > 2 { 1 } else { MAX_CONCURRENT_FOLDS };
        let mut results = Vec::new();
        while results.len() < folds.len() {
            let batch = (results.len()..folds.len()).into_par_iter().take(concurrency);
            for result in batch.with_max_len(1).map(evaluate_fold).collect::<Vec<_>>() {
                results.push(result?);
            }
        }
        Ok(results)
    }

    fn solve_fold(&self, set: &TrainingSet, weights: &[f64]) -> Result<Solution, SvmError> {
        match self.settings.svm_type {
            SvmType::CSvc => self.build_c_svc().solve(set, weights),
            SvmType::NuSvc => self.build_nu_svc().solve(set, weights),
            SvmType::OneClass => self.build_one_class().solve(set, weights),
            SvmType::EpsilonSvr => self.build_epsilon_svr().solve(set, weights),
            SvmType::NuSvr => self.build_nu_svr().solve(set, weights),
        }
    }
}

/// The rows of all folds except `fold`.
fn list_training_rows(folds: &[Vec<usize>], fold: usize) -> Vec<usize> {
    folds[..fold].iter().chain(&folds[fold + 1..]).flatten().copied().collect()
}
