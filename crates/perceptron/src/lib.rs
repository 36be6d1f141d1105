//! Start with a [`Perceptron`], which fits a [`PerceptronModel`] or opens a [`Stream`].
//!
#![doc = include_str!("../README.md")]

mod accumulator;
mod early_stopping;
mod error;
mod fit;
mod format;
mod hyperplane;
mod interleaved;
mod learner;
mod model;
mod one_vs_rest;
mod penalty;
mod pocket;
mod settings;
mod stream;
mod training_set;

pub use early_stopping::EarlyStopping;
pub use error::PerceptronError;
pub use fit::Epoch;
pub use hyperplane::Hyperplane;
pub use model::{PerceptronModel, StopReason};
pub use penalty::Penalty;
pub use settings::{Perceptron, Variant};
pub use stream::Stream;
pub use widemargin_data::{AsRows, ClassWeights, DataError, Label, Observer, Rows};
