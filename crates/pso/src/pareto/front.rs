//! The result of a multi-objective search.

use crate::progress::Stop;

/// The best trade-offs found, and the work that the search took.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ParetoFront {
    /// Feasible points of which none dominates another, in ascending order of their objective
    /// values. There are at least one and at most [`Pso::archive_size`](crate::Pso::archive_size).
    pub solutions: Vec<ParetoSolution>,
    /// The termination reason; [`Stop::Caller`] if the search could have continued.
    pub stop: Stop,
    /// The number of points evaluated.
    pub evaluations: u64,
    /// The number of batches evaluated.
    pub generations: u64,
}

/// One point of a [`ParetoFront`].
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ParetoSolution {
    /// One coordinate for each axis.
    pub point: Vec<f64>,
    /// The values that the objective returned for exactly that point. They are finite.
    pub objectives: Vec<f64>,
    /// The value of each inequality: at most 0.
    pub inequalities: Vec<f64>,
    /// The value of each equality: 0 to within the equality tolerance.
    pub equalities: Vec<f64>,
    /// The value a·x of each [linear constraint](crate::Pso::linear_constraint).
    pub linear_constraints: Vec<f64>,
}
