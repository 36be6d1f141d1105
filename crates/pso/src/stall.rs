//! Stagnation detection for one stage of the search.

use crate::score::Score;

/// Counts consecutive scores that do not improve on the best one.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct StallCounter {
    best_score: Score,
    count: usize,
    limit: usize,
}

impl StallCounter {
    pub(crate) fn new(limit: usize) -> Self {
        Self { best_score: Score::FAILED, count: 0, limit }
    }

    /// Records a score. Returns false once `limit` consecutive scores have brought no improvement.
    pub(crate) fn update(&mut self, score: Score) -> bool {
        self.count += 1;
        if score.is_significantly_below(self.best_score) {
            self.best_score = score;
            self.count = 0;
        }
        self.count < self.limit
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }
}
