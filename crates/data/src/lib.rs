//! The main types are [`Rows`], [`Classes`], [`Scaler`], [`table::Table`] and [`table::Schema`].
//!
#![doc = include_str!("../README.md")]

mod classes;
mod error;
pub mod escape;
pub mod folds;
mod format;
pub mod metrics;
pub mod one_vs_rest;
mod progress;
mod rows;
mod sampling;
mod scale;
pub mod table;
mod weights;

pub use classes::{Classes, Label};
pub use error::DataError;
pub use progress::{Observer, Progress, Stage};
pub use rows::{AsRows, Row, RowValues, Rows, Scalar, Values};
pub use sampling::{sample_evenly, seeded_rng};
pub use scale::{Scaler, Scaling};
pub use weights::{ClassWeights, check_weights};
