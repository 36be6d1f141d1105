//! Bindings for the five kernel SVM estimators.

pub(crate) mod fit;
pub(crate) mod model;
mod prediction;

pub(crate) use prediction::estimate_row_cost;
