//! The counters of a search, and its termination reasons.

use std::fmt;

/// The counters and the best cost of a search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Progress {
    /// The number of points evaluated.
    pub evaluations: u64,
    /// The number of batches evaluated.
    pub generations: u64,
    /// The best cost, once a feasible point has had a finite one. A multi-objective search has none.
    pub best_cost: Option<f64>,
}

/// The reason that a search terminated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Stop {
    /// The best cost reached the target.
    Target,
    /// The evaluation limit was reached.
    Evaluations,
    /// The generation limit was reached.
    Generations,
    /// The time limit was reached.
    Time,
    /// The best cost stopped improving.
    Stall,
    /// The observer ended the search, or the caller took the solution before it had terminated.
    Caller,
    /// Every axis is fixed, so there was only one point to evaluate.
    SinglePoint,
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Target => "the target was reached",
            Self::Evaluations => "the evaluation limit was reached",
            Self::Generations => "the generation limit was reached",
            Self::Time => "the time limit was reached",
            Self::Stall => "the best cost stopped improving",
            Self::Caller => "the caller ended the search",
            Self::SinglePoint => "every axis is fixed",
        })
    }
}
