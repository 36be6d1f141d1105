//! One score for each class, whatever an estimator's decision functions are.

use widemargin_svm::{SvmError, TieBreaking, class_pairs};

use crate::Error;

/// The score of a class that an estimator has no rows of, unless one that it has scores lower still.
pub const ABSENT_CLASS_SCORE: f64 = -1.0;

/// Maps one row's decision values to its outputs.
pub(crate) type Reduce<'a> = &'a (dyn Fn(&[f64], &mut [f64]) + Sync);

/// The scores of some rows, in row-major order.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Scores {
    /// One for each class, of which the highest wins; or the one predicted value. Two classes have
    /// the scores −f and f.
    pub(crate) values: Vec<f64>,
    /// The decision value of each pair of classes, if it was requested of a one-vs-one SVM.
    pub(crate) pair_values: Vec<f64>,
}

impl Scores {
    pub(crate) fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        self.pair_values.extend(other.pair_values);
    }

    /// The mean of several estimators' scores for the same rows.
    pub(crate) fn average(mut all: Vec<Self>) -> Self {
        if all.len() == 1 {
            return all.remove(0);
        }
        let length = all.first().map_or(0, |scores| scores.values.len());
        let get_mean = |index: usize| {
            all.iter().map(|scores| scores.values[index]).sum::<f64>() / all.len() as f64
        };
        (0..length).map(get_mean).collect::<Vec<_>>().into()
    }
}

impl From<Vec<f64>> for Scores {
    fn from(values: Vec<f64>) -> Self {
        Self { values, pair_values: Vec::new() }
    }
}

/// The scores that are requested for each row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ScoreLayout {
    score_count: usize,
    pair_count: usize,
}

impl ScoreLayout {
    pub(crate) fn new(score_count: usize, with_pair_values: bool) -> Self {
        let pair_count = score_count * (score_count - 1) / 2;
        Self { score_count, pair_count: if with_pair_values { pair_count } else { 0 } }
    }

    /// Scores for all classes, from `local_scores` for the `classes` that an estimator was trained on.
    pub(super) fn expand_classes(self, local_scores: Vec<f64>, classes: &[u32]) -> Scores {
        if classes.is_empty() || classes.len() == self.score_count {
            return local_scores.into();
        }
        let mut values = vec![0.0; local_scores.len() / classes.len() * self.score_count];
        for (local, all) in
            local_scores.chunks(classes.len()).zip(values.chunks_mut(self.score_count))
        {
            all.fill(local.iter().copied().fold(ABSENT_CLASS_SCORE, f64::min));
            classes.iter().zip(local).for_each(|(&class, &score)| all[class as usize] = score);
        }
        values.into()
    }

    /// `decisions` has one value for each of three or more `classes`, and otherwise one in all.
    pub(super) fn expand_one_vs_rest(self, decisions: Vec<f64>, classes: &[u32]) -> Scores {
        let local_scores = match classes {
            [_, _] => decisions.into_iter().flat_map(|value| [-value, value]).collect(),
            _ => decisions,
        };
        self.expand_classes(local_scores, classes)
    }

    /// Calls `map_decisions(width, reduce)`, and splits its output.
    pub(crate) fn collect(
        self,
        map_decisions: impl FnOnce(usize, Reduce) -> Result<Vec<f64>, SvmError>,
    ) -> Result<Scores, Error> {
        let width = self.score_count + self.pair_count;
        let outputs = map_decisions(width, &|decisions, output| {
            let (scores, pair_values) = output.split_at_mut(self.score_count);
            write_scores(decisions, scores);
            pair_values.copy_from_slice(&decisions[..self.pair_count]);
        })?;
        if self.pair_count == 0 {
            return Ok(outputs.into());
        }
        let mut scores = Scores::default();
        for output in outputs.chunks(width) {
            scores.values.extend(&output[..self.score_count]);
            scores.pair_values.extend(&output[self.score_count..]);
        }
        Ok(scores)
    }
}

/// A class's score is its decision value against its strongest opponent. If no class beats all
/// others, the winner of the vote is raised to the top, so the highest score always wins the vote.
fn write_scores(decisions: &[f64], scores: &mut [f64]) {
    if let [value] = scores {
        *value = decisions[0];
        return;
    }
    scores.fill(f64::INFINITY);
    for ((first, second), &value) in class_pairs(scores.len()).zip(decisions) {
        scores[first] = scores[first].min(-value);
        scores[second] = scores[second].min(value);
    }
    let highest = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if highest <= 0.0 && scores.len() > 2 {
        scores[TieBreaking::Margin.winner(scores.len(), decisions) as usize] = highest.next_up();
    }
}
