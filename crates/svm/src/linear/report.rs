//! The solver's statistics.

use crate::StopReason;

/// The outcome of one binary or regression problem.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct LinearReport {
    /// Why the solver stopped. Every reason gives a usable model.
    pub stop: StopReason,
    /// The number of Newton steps and rounds of coordinate descent.
    pub iterations: u64,
    /// The primal objective of the model.
    pub objective: f64,
    /// An upper bound on how far `objective` is above the optimum.
    pub duality_gap: f64,
}
