//! Start with a [`Pruner`], which returns a [`Selection`] of the rows.
//!
#![doc = include_str!("../README.md")]

mod bit_set;
mod boundary;
mod dataset;
mod density;
mod error;
mod estimate;
mod index;
mod points;
mod pruner;
mod selection;
mod settings;
mod spatial_order;

pub use density::{Density, Neighbourhood, Neighbourhoods, Parameters};
pub use error::PruneError;
pub use estimate::Estimate;
pub use index::{MAX_TREE_FEATURES, Search};
pub use pruner::Pruner;
pub use selection::{ClassCount, Method, Selection};
pub use settings::Mode;
pub use widemargin_data::{AsRows, DataError, Label, Observer, Rows};
