//! The statistics that `svm-train` prints.

use widemargin_svm::ProblemReport;

/// The statistics of one fit.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The class labels in LIBSVM's order; empty except in classification.
    pub labels: Vec<i32>,
    /// The report and `rho` of each QP: one for each pair of classes, and otherwise one in all.
    pub problems: Vec<(ProblemReport, f64)>,
    /// The number of rows that are a support vector in any of them.
    pub support_vector_count: usize,
}

/// The result of [`Training::cross_validate`](crate::Training::cross_validate).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Validation {
    /// The out-of-fold prediction of each row.
    pub predictions: Vec<f64>,
    /// The statistics of each fold's fit.
    pub fits: Vec<Summary>,
}
