//! The solver's convergence reports.

use std::fmt;

/// Why the solver stopped. Every reason gives a usable model.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum StopReason {
    /// The KKT violation is within the tolerance.
    #[default]
    Converged,
    /// Rounding errors, even in `f64`, are larger than the tolerance.
    Stalled,
    /// The iteration limit was reached.
    IterationLimit,
    /// The time limit was reached.
    TimeLimit,
    /// The observer cancelled the fit.
    Cancelled,
}

impl fmt::Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Converged => "converged",
            Self::Stalled => {
                "did not converge: rounding errors exceed the tolerance; scale the features"
            }
            Self::IterationLimit => {
                "did not converge within the iteration limit; scale the features or lower C"
            }
            Self::TimeLimit => "did not converge within the time limit",
            Self::Cancelled => "was cancelled before it converged",
        })
    }
}

/// The result of one quadratic program (QP): one per pair of classes, or one for any other fit.
///
/// After a time limit or a cancellation, the KKT violation and the objective are estimates.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct ProblemReport {
    /// Why the solver stopped.
    pub stop: StopReason,
    /// The largest violation of the KKT conditions.
    pub kkt_violation: f64,
    /// The dual objective, as a value to minimise.
    pub objective: f64,
    /// The number of SMO iterations.
    pub iterations: u64,
    /// The number of rows with a non-zero coefficient.
    pub support_vector_count: usize,
    /// The number of rows whose coefficient is at its bound.
    pub bounded_support_vector_count: usize,
    /// The parameter at which the other parameterisation has the same solution: ν for C-SVC and ε-SVR,
    /// C for ν-SVC, and ε for ν-SVR. For the one-class SVM it is ν itself.
    pub equivalent_parameter: f64,
}

/// The convergence report of a fit.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct FitReport {
    /// One report per QP, in the order of the model's decision functions.
    pub problems: Vec<ProblemReport>,
    /// The index of each support vector in the training rows.
    pub support_indices: Vec<usize>,
}

impl FitReport {
    /// The most severe stop reason of any QP.
    pub fn stop(&self) -> StopReason {
        self.problems.iter().map(|problem| problem.stop).max().unwrap_or_default()
    }

    /// Whether every QP met the tolerance.
    pub fn converged(&self) -> bool {
        self.stop() == StopReason::Converged
    }

    /// The largest KKT violation of any QP.
    pub fn kkt_violation(&self) -> f64 {
        self.problems.iter().map(|problem| problem.kkt_violation).fold(0.0, f64::max)
    }

    /// The sum of the dual objectives.
    pub fn objective(&self) -> f64 {
        self.problems.iter().map(|problem| problem.objective).sum()
    }

    /// The total number of SMO iterations.
    pub fn iterations(&self) -> u64 {
        self.problems.iter().map(|problem| problem.iterations).sum()
    }
}
