//! Candidates that are issued and told one at a time.

use std::collections::BTreeMap;

use crate::error::Error;

/// A point to evaluate, from [`Swarm::ask_one`](crate::Swarm::ask_one).
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Trial {
    /// The key for `tell_one`. Ids count up from 0.
    pub id: u64,
    /// One coordinate for each axis, always finite and within its bounds.
    pub point: Vec<f64>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Origin {
    /// The candidate at this index of the current batch.
    Batch(usize),
    /// An extra candidate at this position.
    Extra(Vec<f64>),
}

/// The trials that are issued but not told.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct PendingTrials {
    trials: BTreeMap<u64, (Trial, Origin)>,
    next_id: u64,
}

impl PendingTrials {
    pub(super) fn len(&self) -> usize {
        self.trials.len()
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &Trial> {
        self.trials.values().map(|(trial, _)| trial)
    }

    pub(super) fn issue(&mut self, point: Vec<f64>, origin: Origin) -> Trial {
        let trial = Trial { id: self.next_id, point };
        self.next_id += 1;
        self.trials.insert(trial.id, (trial.clone(), origin));
        trial
    }

    pub(super) fn remove(&mut self, id: u64) -> Result<(Trial, Origin), Error> {
        self.trials.remove(&id).ok_or(Error::UnknownTrial { id })
    }
}
