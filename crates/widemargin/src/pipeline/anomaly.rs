//! Anomaly detection with a one-class SVM, which needs no labels.

use rand::seq::index::sample;
use widemargin_data::table::{Note, Roles, Schema, Table};
use widemargin_data::{AsRows, DataError, Rows, Scaling, seeded_rng};
use widemargin_svm::{Kernel, KernelExpansion, OneClass, StopReason};

use super::{Pipeline, memory};
use crate::dataset::gather;
use crate::decision::Decision;
use crate::estimator::{Estimator, ScoreLayout};
use crate::model::Member;
use crate::preprocess::{Preprocessor, TargetScaler, compute_gamma_unit};
use crate::{
    Error, EstimatorKind, Family, Hyperparameters, KernelKind, Metric, Model, TrainingReport,
};

const DEFAULT_CONTAMINATION: f64 = 0.05;
/// The candidates for γ times the median distance. The first is local enough to see gaps between
/// clusters. With few rows in many dimensions it also sees each training row, so that new rows look
/// anomalous.
const RELATIVE_GAMMAS: [f64; 4] = [4.0, 2.0, 1.0, 0.5];
/// The first candidate is used that would flag at most this fraction of new rows at the default
/// contamination.
const MAX_NEW_ROW_RATE: f64 = 0.1;
/// With half of the rows as support vectors, the score is smooth, and a few anomalies cannot bend it.
const NU: f64 = 0.5;
/// The SVM is trained on at most this many rows. A density estimate gains little from more.
const MAX_TRAINING_ROW_COUNT: usize = 4000;
/// The threshold is a quantile of the scores of at most this many rows.
const MAX_SCORED_ROW_COUNT: usize = 50_000;

impl Pipeline {
    /// Fits an anomaly detector: a one-class SVM whose γ follows from the distances between rows,
    /// with a threshold that flags the [`contamination`](Self::contamination) fraction of them.
    pub fn fit_anomaly(&self, rows: &(impl AsRows + ?Sized)) -> Result<Model, Error> {
        let rows = rows.as_rows()?;
        self.fit_detector(&rows, &vec![1.0; rows.len()])
    }

    /// As [`fit_anomaly`](Self::fit_anomaly), for a table. A target in `roles` is left out. It also
    /// returns the notes on the table.
    pub fn fit_anomaly_table(
        &self,
        table: &Table,
        roles: &Roles,
    ) -> Result<(Model, Vec<Note>), Error> {
        let schema = Schema::fit_without_target(table, roles)?;
        let encoded = schema.encode_all(table)?;
        let weights = schema.read_weights(table)?.unwrap_or_else(|| vec![1.0; encoded.rows.len()]);
        let notes = [table.notes(), schema.notes(), &encoded.notes].concat();
        Ok((self.fit_detector(&encoded.rows, &weights)?.with_schema(schema)?, notes))
    }

    fn fit_detector(&self, rows: &Rows, weights: &[f64]) -> Result<Model, Error> {
        self.check_anomaly_settings()?;
        let seed = self.training.seed;
        let mut indices: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
        let row_count = indices.len();
        let order = sample(&mut seeded_rng(seed), row_count, row_count.min(MAX_SCORED_ROW_COUNT));
        indices = gather(&indices, &order.into_vec());
        if indices.is_empty() {
            return Err(DataError::NoRows.into());
        }
        let (rows, weights) = (rows.select(&indices), gather(weights, &indices));

        // Unlike robust scaling, standard scaling keeps an extreme value extreme.
        let scaling = self.search.scaling.unwrap_or(Scaling::Standard);
        let kind = self.training.kernel.as_ref().map_or(KernelKind::Laplacian, KernelKind::from);
        let mut preprocessor = Preprocessor::fit(scaling, &rows, &weights)?;
        preprocessor.scaler = preprocessor.scaler.with_constant_features();
        let unit = compute_gamma_unit(&preprocessor, &rows, kind, seed)?;
        let gammas = match self.search.gamma {
            Some(range) => vec![range.low],
            None => RELATIVE_GAMMAS.map(|factor| factor * unit).into(),
        };
        let scaled_rows = preprocessor.transform(&rows)?;
        let fit_candidate = |gamma| {
            let kernel = kind.build_kernel(gamma, self.training.kernel.as_ref());
            self.fit_candidate(kernel, &scaled_rows, &weights)
        };
        let mut best = fit_candidate(gammas[0])?;
        for &gamma in &gammas[1..] {
            if best.new_row_rate > MAX_NEW_ROW_RATE {
                let compare =
                    |a: &Candidate, b: &Candidate| a.new_row_rate.total_cmp(&b.new_row_rate);
                best = std::cmp::min_by(best, fit_candidate(gamma)?, compare);
            }
        }

        // f / ρ falls from about 0 on the boundary to −1 far from all rows, so the score rises to 1.
        let offset = best.expansion.biases()[0].abs();
        let target_scaler = TargetScaler {
            scale: if offset.is_normal() { -offset.recip() } else { -1.0 },
            ..TargetScaler::IDENTITY
        };
        let gamma = best.expansion.kernel().gamma();
        let estimator = Estimator::KernelScorer(best.expansion);
        let member = Member { preprocessor, estimator, target_scaler };
        let scores = member.compute_scores(&rows, ScoreLayout::new(1, false))?.values;
        let threshold = find_upper_quantile(
            &scores,
            &weights,
            self.contamination.unwrap_or(DEFAULT_CONTAMINATION),
        );

        let family = Family::new(EstimatorKind::KernelSvm(kind), scaling);
        let hyperparameters = Hyperparameters { gamma, ..family.into() };
        let report = TrainingReport {
            seed,
            metric: Metric::Auc,
            row_count,
            ..TrainingReport::new(vec![hyperparameters])
        };
        Model::new(None, vec![member], Decision::Anomaly { threshold }, report)
    }

    /// Trains on the first of the shuffled, preprocessed `rows`.
    fn fit_candidate(
        &self,
        kernel: Kernel,
        rows: &Rows,
        weights: &[f64],
    ) -> Result<Candidate, Error> {
        let indices: Vec<usize> = (0..rows.len().min(MAX_TRAINING_ROW_COUNT)).collect();
        let rows = rows.select(&indices);
        let mean_weight = weights.iter().sum::<f64>() / weights.len() as f64;
        let weights: Vec<f64> = indices.iter().map(|&row| weights[row] / mean_weight).collect();
        let detector = OneClass::new()
            .nu(NU)
            .kernel(kernel.clone())
            .memory(memory::compute_cache_memory(self.limits.memory, &rows)?)
            .observer(self.limits.observer.clone())
            .fit_weighted(&rows, &weights)?;
        if detector.report().stop() == StopReason::Cancelled {
            return Err(Error::Cancelled);
        }
        let expansion = detector.machine().clone();
        let mut scores = expansion.decision_function(&rows)?;
        scores.iter_mut().for_each(|score| *score = -*score);
        let threshold = find_upper_quantile(&scores, &weights, DEFAULT_CONTAMINATION);
        // Without its own term βᵢ·K(xᵢ, xᵢ), a training row scores as a new one would.
        let support = detector.report().support_indices.iter().zip(expansion.coefficients());
        for (&row, coefficient) in support {
            scores[row] += coefficient * kernel.value(rows.row(row), rows.row(row));
        }
        let flagged = scores.iter().zip(&weights).filter(|(score, _)| **score > threshold);
        let flagged_weight: f64 = flagged.map(|(_, weight)| weight).sum();
        Ok(Candidate { expansion, new_row_rate: flagged_weight / weights.iter().sum::<f64>() })
    }
}

/// A one-class SVM, with the leave-one-out estimate of the fraction of new rows that it would flag.
struct Candidate {
    expansion: KernelExpansion,
    new_row_rate: f64,
}

/// The lowest score that at most `fraction` of the weight exceeds.
fn find_upper_quantile(scores: &[f64], weights: &[f64], fraction: f64) -> f64 {
    let mut order: Vec<usize> = (0..scores.len()).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let mut remaining_weight = fraction * weights.iter().sum::<f64>();
    let boundary = order.into_iter().find(|&row| {
        remaining_weight -= weights[row];
        remaining_weight < 0.0
    });
    boundary.map_or(f64::MIN, |row| scores[row])
}
