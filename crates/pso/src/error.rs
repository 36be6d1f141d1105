//! The crate's error type.

use std::fmt::Display;

use crate::progress::Stop;

/// The reason that a search could not start, continue or return a solution. An exhausted budget is
/// a [`Stop`], not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An axis has invalid bounds.
    #[error("axis {index}: {problem}")]
    Axis {
        /// The index of the axis.
        index: usize,
        /// The cause.
        problem: String,
    },
    /// A setting is out of range, or conflicts with another.
    #[error("{name} is {value}, but must be {expected}")]
    Setting {
        /// The name of the setting.
        name: &'static str,
        /// The value that it was given.
        value: String,
        /// The values that it accepts.
        expected: String,
    },
    /// A starting point is not in the search space.
    #[error("starting point {index}: {problem}")]
    StartingPoint {
        /// The index of the point.
        index: usize,
        /// The cause.
        problem: String,
    },
    /// A linear constraint has invalid coefficients or bounds.
    #[error("linear constraint {index}: {problem}")]
    LinearConstraint {
        /// The index of the constraint, in order of declaration.
        index: usize,
        /// The cause.
        problem: String,
    },
    /// No point of the axes was found to satisfy all of the linear constraints. With integer axes
    /// the search for one has a node limit; a starting point that satisfies them replaces it.
    #[error("found no point within the bounds that satisfies all of the linear constraints")]
    InconsistentLinearConstraints,
    /// `tell` was given too few or too many evaluations. The swarm is unchanged.
    #[error("the batch has {expected} candidates, but `tell` was given {found} costs")]
    BatchLength {
        /// The number of candidates.
        expected: usize,
        /// The number of evaluations.
        found: usize,
    },
    /// An evaluation has the wrong number of objectives. The swarm is unchanged.
    #[error("an evaluation has {found} objective values, but earlier ones have {expected}")]
    ObjectiveCount {
        /// The number of objective values in earlier evaluations.
        expected: usize,
        /// The number in this evaluation.
        found: usize,
    },
    /// `tell_one` was given an id that was never issued, or whose result was already told.
    #[error("trial {id} is not pending: it was never issued, or its result was already told")]
    UnknownTrial {
        /// The id that was given.
        id: u64,
    },
    /// `tell` was called after the search had stopped.
    #[error("`tell` was called after the search had stopped ({0})")]
    Stopped(Stop),
    /// Every cost so far was infinite or NaN.
    #[error("no finite cost in {evaluations} evaluations")]
    NoFiniteCost {
        /// The number of points evaluated.
        evaluations: u64,
    },
    /// No point so far both satisfied the constraints and had a finite cost.
    #[error("no feasible point was found; the smallest constraint violation is {violation}")]
    Infeasible {
        /// The point with the smallest violation.
        point: Vec<f64>,
        /// Its total violation.
        violation: f64,
    },
    /// The objective returned this error. `downcast` recovers its type.
    #[error("the objective failed: {0}")]
    Objective(Box<dyn std::error::Error + Send + Sync>),
}

/// Returns [`Error::Setting`] unless `is_valid`.
pub(crate) fn check_setting(
    is_valid: bool,
    name: &'static str,
    value: impl Display,
    expected: impl Display,
) -> Result<(), Error> {
    if is_valid {
        return Ok(());
    }
    Err(Error::Setting { name, value: value.to_string(), expected: expected.to_string() })
}
