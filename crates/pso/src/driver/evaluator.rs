//! Evaluation of a batch by the caller's objective.

#[cfg(feature = "rayon")]
use rayon::prelude::*;

use super::batch::{Batch, Candidate};
use crate::error::Error;
use crate::evaluation::Outcome;

/// Evaluates the candidates in order, up to the first error.
pub(crate) fn evaluate_serially<E, O: Outcome<E>>(
    batch: &Batch,
    mut objective: impl FnMut(Candidate<'_>) -> O,
) -> Result<Vec<E>, Error> {
    let mut evaluations = Vec::with_capacity(batch.len());
    for candidate in batch.iter() {
        evaluations.push(objective(candidate).into_evaluation()?);
    }
    Ok(evaluations)
}

/// Evaluates the candidates on rayon's thread pool, with the result of [`evaluate_serially`].
#[cfg(feature = "rayon")]
pub(crate) fn evaluate_in_parallel<E: Send, O: Outcome<E>>(
    batch: &Batch,
    objective: impl Fn(Candidate<'_>) -> O + Sync,
) -> Result<Vec<E>, Error> {
    // Collecting in two steps returns the error with the lowest index, whichever occurs first.
    let results: Vec<_> =
        batch.par_iter().map(|candidate| objective(candidate).into_evaluation()).collect();
    results.into_iter().collect()
}
