//! Forward selection of the families whose mean score cross-validates best.

use super::Worker;
use super::history::TrialRecord;
use crate::Error;
use crate::decision::{CumulativeScore, OutOfFold};
use crate::estimator::Scores;

/// Each member adds to the size of the model and to the time of a prediction.
const MAX_MEMBER_COUNT: usize = 4;
/// A member may raise the cross-validated cost by this factor. The best finalist's cost is biased
/// low by its selection, and averaging reduces variance.
const MAX_COST_RATIO: f64 = 1.03;

/// The members among `finalists`, which are on one sample and best first, and their joint score.
pub(super) fn select_members<'r>(
    worker: &mut Worker,
    finalists: &'r [TrialRecord],
) -> Result<(Vec<&'r TrialRecord>, CumulativeScore), Error> {
    let predict = |record: &TrialRecord| worker.predict_out_of_fold(&record.request, false);
    let predictions: Vec<OutOfFold> = finalists.iter().map(predict).collect::<Result<_, _>>()?;
    let score_members = |members: &[usize]| {
        let scores = Scores::average(
            members.iter().map(|&index| predictions[index].scores.clone()).collect(),
        );
        worker.objective().compute_score(&OutOfFold { scores, ..predictions[0].clone() })
    };
    let mut members = vec![0];
    let mut best_score = score_members(&members)?;
    while members.len() < MAX_MEMBER_COUNT {
        let mut candidates = Vec::new();
        for index in (0..finalists.len()).filter(|index| !members.contains(index)) {
            candidates.push((score_members(&[&members[..], &[index]].concat())?, index));
        }
        match candidates.into_iter().min_by(|a, b| a.0.cost().total_cmp(&b.0.cost())) {
            Some((score, index)) if score.cost() < MAX_COST_RATIO * best_score.cost() => {
                members.push(index);
                best_score = score;
            }
            _ => break,
        }
    }
    Ok((members.into_iter().map(|index| &finalists[index]).collect(), best_score))
}
