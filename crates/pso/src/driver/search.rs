//! The interface between the driver and an optimisation algorithm.

use crate::context::Context;
use crate::error::Error;

/// An algorithm that proposes generations of positions, each evaluated to an `E`.
///
/// For each generation the driver calls `record` on every result, then `finish_generation`, and
/// then `advance` unless the search has stopped.
pub(crate) trait Search<E> {
    /// The positions of the current generation, concatenated. The driver overwrites any that violate
    /// a linear constraint with their projections.
    fn positions_mut(&mut self) -> &mut [f64];

    /// Appends, for leading positions, the cost at or above which the exact value is not needed.
    fn append_cutoffs(&self, _cutoffs: &mut Vec<f64>) {}

    /// Rejects evaluations before any state changes. There is at least one.
    fn validate(&self, _evaluations: &[E]) -> Result<(), Error> {
        Ok(())
    }

    /// Updates the best result. `points` has one point for each evaluation, concatenated.
    fn record(&mut self, points: &[f64], evaluations: &[E], context: &mut Context);

    /// Returns the number of generations since the last improvement.
    fn finish_generation(&mut self, _context: &Context) -> u64 {
        0
    }

    /// Computes the next generation from the evaluations of the current one.
    fn advance(&mut self, evaluations: &[E], context: &mut Context);

    /// Returns a position outside the current generation, for a worker that would be idle.
    fn propose_extra(&mut self, context: &mut Context) -> Vec<f64>;

    /// Takes the result of a position from `propose_extra`, after `record`.
    fn observe_extra(&mut self, _position: &[f64], _evaluation: &E, _context: &Context) {}
}
