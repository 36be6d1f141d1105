//! Start with a [`Model`], which is read from LIBSVM's format or fitted by a [`Training`].
//!
#![doc = include_str!("../README.md")]

mod error;
mod export;
mod kernel;
mod model;
mod precomputed;
// Public only so that the three tools can use it.
#[doc(hidden)]
pub mod printf;
mod range;
mod scale;
mod text;
mod training;

pub use error::LibsvmError;
pub use export::{Export, Inexpressible};
pub use model::{Model, Probabilities, SvmType};
pub use range::{Interval, Range};
pub use training::{Summary, Training, Validation};
pub use widemargin_io::libsvm::{Examples, Reader};
