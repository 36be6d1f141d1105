//! The trials on one sample: which is best, and which the next must keep up with.

use std::cmp::Ordering;

use super::space::Point;
use super::trial::TrialStatus;
use super::{Trial, TrialRequest, TrialResult};
use crate::{EstimatorKind, Family, Hyperparameters};

/// A trial that reached its iteration limit counts as this much worse than the reference.
const ITERATION_LIMIT_PENALTY: f64 = 1.1;
/// Smooth losses that differ by less than this are equal.
const LOSS_RESOLUTION: f64 = 1e-4;

/// What makes one complete trial better than another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Ranking {
    /// The error, then the smooth loss.
    ByError,
    /// The mean of both. Among many families, the lowest error alone is too often chance.
    ByCost,
}

#[derive(Debug, Clone)]
pub(super) struct TrialRecord {
    pub(super) point: Point,
    pub(super) request: TrialRequest,
    pub(super) result: TrialResult,
    /// The cost that all folds would probably give. It guides the samplers.
    pub(super) cost: f64,
}

impl TrialRecord {
    /// A trial that stopped early is taken to stay as far behind the `reference` as it was then.
    pub(super) fn new(
        point: Point,
        request: TrialRequest,
        result: TrialResult,
        reference: Option<&Self>,
    ) -> Self {
        let mut cost = result.cumulative_scores.last().map_or(f64::NAN, |score| score.cost());
        if let Some(reference) = reference {
            let last_fold = result.cumulative_scores.len().saturating_sub(1);
            if let Some(reference_then) = reference.result.cumulative_scores.get(last_fold) {
                cost = reference.cost + cost - reference_then.cost();
            }
            if result.status == TrialStatus::ReachedIterationLimit {
                cost = cost.max(reference.cost) * ITERATION_LIMIT_PENALTY;
            }
        }
        Self { point, request, result, cost }
    }

    pub(super) fn score(&self) -> f64 {
        self.result.cumulative_scores.last().map_or(f64::NAN, |score| score.score)
    }

    pub(super) fn error(&self) -> f64 {
        self.result.cumulative_scores.last().map_or(f64::NAN, |score| score.error)
    }

    pub(super) fn is_complete(&self) -> bool {
        self.result.status == TrialStatus::Complete && !self.error().is_nan()
    }

    /// What `ranking` looks at first. Lower is better.
    pub(super) fn get_rank_key(&self, ranking: Ranking) -> f64 {
        if ranking == Ranking::ByError && self.is_complete() { self.error() } else { self.cost }
    }

    /// Less is better: complete, then by the rank key, the smooth loss and the smaller C and γ. A
    /// kernel wins a tie with a linear SVM, whose C is on another scale.
    fn compare(&self, other: &Self, ranking: Ranking) -> Ordering {
        let get_loss = |record: &Self| {
            record
                .result
                .cumulative_scores
                .last()
                .map_or(0.0, |score| (score.loss / LOSS_RESOLUTION).round())
        };
        let get_complexity = |record: &Self| {
            let Hyperparameters { c, gamma, .. } = record.request.hyperparameters;
            (record.point.family.estimator == EstimatorKind::LinearSvm, c, gamma)
        };
        (other.is_complete().cmp(&self.is_complete()))
            .then(self.get_rank_key(ranking).total_cmp(&other.get_rank_key(ranking)))
            .then(get_loss(self).total_cmp(&get_loss(other)))
            .then(
                get_complexity(self).partial_cmp(&get_complexity(other)).unwrap_or(Ordering::Equal),
            )
    }

    pub(super) fn to_trial(&self, generation: usize, elapsed: f64) -> Trial {
        Trial {
            candidate: self.request.hyperparameters,
            score: self.score(),
            fold_count: self.result.cumulative_scores.len(),
            complete: self.is_complete(),
            row_count: self.request.sample_size,
            pruned: self.request.pruning.is_some(),
            generation,
            seconds: self.result.seconds,
            elapsed,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct TrialHistory {
    pub(super) sample_size: usize,
    pub(super) ranking: Ranking,
    pub(super) records: Vec<TrialRecord>,
}

impl TrialHistory {
    pub(super) fn new(sample_size: usize, ranking: Ranking) -> Self {
        Self { sample_size, ranking, records: Vec::new() }
    }

    pub(super) fn find(&self, point: &Point) -> Option<&TrialRecord> {
        self.records.iter().find(|record| record.point == *point)
    }

    /// The best complete trial.
    pub(super) fn best_trial(&self) -> Option<&TrialRecord> {
        self.find_best(|_| true).filter(|record| record.is_complete())
    }

    /// The best trial, complete or not, of the families for which `is_included`.
    pub(super) fn find_best(&self, is_included: impl Fn(Family) -> bool) -> Option<&TrialRecord> {
        let records = self
            .records
            .iter()
            .filter(|record| is_included(record.point.family) && !record.cost.is_nan());
        records.min_by(|a, b| a.compare(b, self.ranking))
    }

    /// The complete trial of lowest cost, which new trials race against.
    pub(super) fn reference_trial(&self) -> Option<&TrialRecord> {
        let complete = self.records.iter().filter(|record| record.is_complete());
        complete.min_by(|a, b| a.cost.total_cmp(&b.cost))
    }
}

#[cfg(test)]
mod tests {
    use widemargin_data::Scaling;

    use super::*;
    use crate::Solver;
    use crate::decision::CumulativeScore;

    fn build_record(
        c: f64,
        errors: &[f64],
        status: TrialStatus,
        reference: Option<&TrialRecord>,
    ) -> TrialRecord {
        let family = Family::new(EstimatorKind::LinearSvm, Scaling::None);
        let request = TrialRequest {
            hyperparameters: Hyperparameters { c, ..family.into() },
            solver: Solver::Exact,
            pruning: None,
            sample_size: 100,
            fold_count: 2,
            early_stopping_thresholds: Vec::new(),
            max_iterations_per_row: None,
            is_shared: false,
        };
        let to_score = |&error: &f64| CumulativeScore { score: 1.0 - error, error, loss: error };
        let result = TrialResult {
            cumulative_scores: errors.iter().map(to_score).collect(),
            status,
            ..Default::default()
        };
        TrialRecord::new(Point { family, coordinates: [c; 3] }, request, result, reference)
    }

    /// The C of the best of some (C, error) pairs.
    fn select_c(candidates: [(f64, f64); 3]) -> f64 {
        let records = candidates
            .map(|(c, error)| build_record(c, &[error], TrialStatus::Complete, None))
            .into();
        let history = TrialHistory { records, ..TrialHistory::new(100, Ranking::ByError) };
        history.best_trial().unwrap().request.hyperparameters.c
    }

    #[test]
    fn a_nan_score_never_wins_and_the_smaller_c_wins_a_tie() {
        assert_eq!(select_c([(1.0, f64::NAN), (2.0, 0.3), (3.0, 0.1)]), 3.0);
        assert_eq!(select_c([(1.0, 0.1), (2.0, 0.3), (3.0, f64::NAN)]), 1.0);
        assert_eq!(select_c([(8.0, 0.1), (2.0, 0.1), (1.0, 0.2)]), 2.0);
    }

    #[test]
    fn a_stopped_trial_keeps_its_distance_from_the_reference_and_is_never_selected() {
        let reference = build_record(1.0, &[0.125, 0.5], TrialStatus::Complete, None);
        let stopped = build_record(2.0, &[0.25], TrialStatus::StoppedEarly, Some(&reference));
        assert_eq!(stopped.cost, 0.625);
        let history = TrialHistory {
            records: vec![stopped, reference],
            ..TrialHistory::new(100, Ranking::ByError)
        };
        assert_eq!(history.best_trial().unwrap().request.hyperparameters.c, 1.0);
    }
}
