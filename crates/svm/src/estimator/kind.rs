//! The type parameters of [`Svm`](crate::Svm): a task and a parameterisation.

/// The task of predicting a class.
#[derive(Debug, Clone, Copy)]
pub enum Classification {}

/// The task of predicting a continuous value.
#[derive(Debug, Clone, Copy)]
pub enum Regression {}

/// The task of detecting outliers.
#[derive(Debug, Clone, Copy)]
pub enum Novelty {}

/// Parameterised by the regularisation parameter C.
#[derive(Debug, Clone, Copy)]
pub enum C {}

/// Parameterised by ν, the lower bound on the fraction of support vectors.
#[derive(Debug, Clone, Copy)]
pub enum Nu {}
