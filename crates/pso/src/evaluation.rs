//! The values that an objective returns.

use crate::constraints::ConstraintValues;
use crate::error::Error;

/// Whether lower or higher values are better. Values are passed and returned with the objective's
/// own sign; the docs say "cost" for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Goal {
    /// Lower is better.
    #[default]
    Minimize,
    /// Higher is better.
    Maximize,
}

impl Goal {
    /// Converts the caller's value to one to minimise. The conversion is its own inverse.
    pub(crate) fn apply_sign(self, value: f64) -> f64 {
        match self {
            Self::Minimize => value,
            Self::Maximize => -value,
        }
    }
}

/// The cost of a point, with the values of its constraints.
///
/// Points are ranked by Deb's feasibility rules, so there is no penalty weight to choose: a feasible
/// point is better than an infeasible one, two feasible points compare by cost and two infeasible
/// ones by total violation. A NaN constraint ranks last, and so does a feasible point whose cost is
/// NaN or infinite, of either sign.
///
/// Local refinement differentiates the cost and each constraint, also at infeasible points. Return
/// all of them wherever they are defined, in the same order.
///
/// ```
/// use widemargin_pso::{Evaluation, Pso};
///
/// // The point of the line x + y = 1 that is nearest the origin, with x ≥ 0.7.
/// let best = Pso::new([-2.0..=2.0, -2.0..=2.0]).minimize(|x| {
///     Evaluation::constrained(x[0].hypot(x[1]), [0.7 - x[0]]).with_equalities([x[0] + x[1] - 1.0])
/// })?;
/// assert!(best.inequalities[0] <= 0.0 && best.equalities[0].abs() <= 1e-4);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Evaluation {
    pub(crate) cost: f64,
    pub(crate) constraints: ConstraintValues,
}

impl Evaluation {
    /// A cost under the constraints gᵢ(x) ≤ 0, given the values gᵢ(x).
    pub fn constrained(cost: f64, inequalities: impl IntoIterator<Item = f64>) -> Self {
        Self { cost, constraints: ConstraintValues::new(inequalities) }
    }

    /// Adds the constraints hⱼ(x) = 0, given the values hⱼ(x). Each is satisfied where |hⱼ(x)| is at
    /// most [`Pso::equality_tolerance`](crate::Pso::equality_tolerance).
    #[must_use]
    pub fn with_equalities(mut self, equalities: impl IntoIterator<Item = f64>) -> Self {
        self.constraints.extend_equalities(equalities);
        self
    }
}

impl From<f64> for Evaluation {
    fn from(cost: f64) -> Self {
        Self { cost, constraints: ConstraintValues::default() }
    }
}

/// A type that an objective may return: an `f64`, an [`Evaluation`], or a `Result` of either.
pub trait Outcome<T = Evaluation> {
    /// Returns the evaluation, or [`Error::Objective`].
    fn into_evaluation(self) -> Result<T, Error>;
}

impl Outcome for f64 {
    fn into_evaluation(self) -> Result<Evaluation, Error> {
        Ok(self.into())
    }
}

impl Outcome for Evaluation {
    fn into_evaluation(self) -> Result<Evaluation, Error> {
        Ok(self)
    }
}

impl<T, O, E> Outcome<T> for Result<O, E>
where
    O: Outcome<T>,
    E: Into<Box<dyn std::error::Error + Send + Sync>>,
{
    fn into_evaluation(self) -> Result<T, Error> {
        self.map_err(|error| Error::Objective(error.into()))?.into_evaluation()
    }
}
