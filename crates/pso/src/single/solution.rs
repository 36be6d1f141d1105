//! The result of a single-objective search.

use crate::progress::{Progress, Stop};

/// The best point found, and the work that the search took.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Solution {
    /// The best point. It satisfies the constraints.
    pub point: Vec<f64>,
    /// The cost that the objective returned for exactly that point. It is finite.
    pub cost: f64,
    /// The value of each inequality at that point: at most 0.
    #[cfg_attr(feature = "serde", serde(default))]
    pub inequalities: Vec<f64>,
    /// The value of each equality at that point: 0 to within the equality tolerance.
    #[cfg_attr(feature = "serde", serde(default))]
    pub equalities: Vec<f64>,
    /// The value a·x of each [linear constraint](crate::Pso::linear_constraint) at that point.
    #[cfg_attr(feature = "serde", serde(default))]
    pub linear_constraints: Vec<f64>,
    /// The termination reason; [`Stop::Caller`] if the search could have continued.
    pub stop: Stop,
    /// The number of points evaluated.
    pub evaluations: u64,
    /// The number of batches evaluated.
    pub generations: u64,
    /// The progress after each generation, if [`Pso::history`](crate::Pso::history) is on.
    pub history: Vec<Progress>,
}
