//! The crate's error type.

use widemargin_data::DataError;

/// Why a model could not be fitted, built or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message describes its fields")]
pub enum SvmError {
    #[error(transparent)]
    Data(#[from] DataError),
    #[error("{name} is {value}, but must be {allowed}")]
    Setting { name: &'static str, value: f64, allowed: &'static str },
    #[error("nu = {nu} is infeasible: with classes of these sizes it can be at most {most}")]
    InfeasibleNu { nu: f64, most: f64 },
    #[error("the classes overlap too much to leave a margin at nu = {nu}; raise nu")]
    NoMargin { nu: f64 },
    #[error("C is infinite, but no coefficients below {limit:e} fit every row; use a finite C")]
    HardMarginInfeasible { limit: f64 },
    #[error("the kernel's values are not finite numbers; scale the features or lower the degree")]
    Overflow,
    #[error("a precomputed kernel must be square, but this one is {rows} by {columns}")]
    NotSquare { rows: usize, columns: usize },
    #[error("there are {found} classes, but the limit is {limit}")]
    TooManyClasses { found: usize, limit: usize },
    #[error("the model has no probabilities; fit it with probability calibration")]
    NoProbabilities,
    #[error("a custom kernel has no known gradient")]
    NotDifferentiable,
    #[error("the result has {row_count} rows of {width} values, which cannot be allocated")]
    OutputTooLarge { row_count: usize, width: usize },
    #[error("{0}")]
    Mismatch(&'static str),
    #[error("the model is inconsistent: {0}")]
    InvalidModel(String),
}

impl SvmError {
    /// Checks that the parameter `name` is finite and `valid`. `allowed` describes the valid range.
    pub(crate) fn check(
        name: &'static str,
        value: f64,
        valid: bool,
        allowed: &'static str,
    ) -> Result<(), Self> {
        if valid && value.is_finite() {
            Ok(())
        } else {
            Err(Self::Setting { name, value, allowed })
        }
    }

    pub(crate) fn check_positive(name: &'static str, value: f64) -> Result<(), Self> {
        Self::check(name, value, value > 0.0, "a finite number above 0")
    }

    /// Checks the length of one component of a model.
    pub(crate) fn check_count(component: &str, actual: usize, expected: usize) -> Result<(), Self> {
        if actual == expected {
            return Ok(());
        }
        Err(Self::InvalidModel(format!("expected {expected} {component}, found {actual}")))
    }
}
