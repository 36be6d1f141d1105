//! Tests of the linear SVMs.

mod datasets;
mod invalid_input;
mod optimality;
mod oracle;
mod properties;
mod serialization;
