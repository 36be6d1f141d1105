//! One-vs-one voting.

use std::cmp::Reverse;

use crate::pairs::{count_pairs, get_pair_index};

/// The rule that decides between classes with equal numbers of votes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TieBreaking {
    /// The class with the larger sum of decision values in its favour.
    #[default]
    Margin,
    /// The class with the lower index, as in LIBSVM. As there, a decision value of exactly zero is a
    /// vote for the pair's second class.
    First,
}

/// Ordered lexicographically. The largest wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct ClassScore {
    votes: usize,
    margin: f64,
    class: Reverse<usize>,
}

impl TieBreaking {
    /// The winning class, given one decision value for each of the [`class_pairs`](crate::class_pairs).
    /// If `decisions` is too short for `class_count`, it is read as the pairs of fewer classes.
    pub fn winner(self, class_count: usize, decisions: &[f64]) -> u32 {
        let class_count = if count_pairs(class_count) <= decisions.len() {
            class_count.max(1)
        } else {
            // The largest k with k(k − 1) / 2 ≤ length.
            (8 * decisions.len() + 1).isqrt().div_ceil(2)
        };
        let score_class = |class| self.score_class(class_count, class, decisions, |_| 0.0);
        // Usually one class wins all its pairs, and then it wins a linear-time tournament too.
        let select_winner = |first, second| {
            let decision = decisions[get_pair_index(class_count, first, second)];
            if self.second_wins(decision) { second } else { first }
        };
        let mut best = score_class((1..class_count).fold(0, select_winner));
        if best.votes < class_count - 1 {
            let scores = (0..class_count).map(score_class);
            best = scores.fold(best, |best, score| if score > best { score } else { best });
        }
        best.class.0 as u32
    }

    /// The winner, if it is the same for all decision values within `error_bounds` of `decisions`.
    pub(super) fn find_certain_winner(
        self,
        class_count: usize,
        decisions: &[f64],
        error_bounds: &[f64],
    ) -> Option<u32> {
        let winner = self.winner(class_count, decisions) as usize;
        let worst_case =
            self.score_class(class_count, winner, decisions, |pair| -error_bounds[pair]);
        let always_loses = |class| {
            self.score_class(class_count, class, decisions, |pair| error_bounds[pair]) < worst_case
        };
        let mut others = (0..class_count).filter(|&class| class != winner);
        (worst_case.votes == class_count - 1 || others.all(always_loses)).then_some(winner as u32)
    }

    fn second_wins(self, decision: f64) -> bool {
        decision > 0.0 || (decision == 0.0 && self == Self::First)
    }

    /// The score of `class`, with each of its decision values shifted in its favour by `get_shift(pair)`.
    fn score_class(
        self,
        class_count: usize,
        class: usize,
        decisions: &[f64],
        get_shift: impl Fn(usize) -> f64,
    ) -> ClassScore {
        let mut votes = 0;
        let mut margin = 0.0;
        for pair in (0..class).map(|first| get_pair_index(class_count, first, class)) {
            let decision = decisions[pair] + get_shift(pair);
            votes += usize::from(self.second_wins(decision));
            margin += decision;
        }
        for pair in
            (class + 1..class_count).map(|second| get_pair_index(class_count, class, second))
        {
            let decision = decisions[pair] - get_shift(pair);
            votes += usize::from(!self.second_wins(decision));
            margin -= decision;
        }
        ClassScore {
            votes,
            margin: if self == Self::Margin { margin } else { 0.0 },
            class: Reverse(class),
        }
    }
}
