//! Kernels, and their values computed one tile at a time.
//!
//! A [`FeatureLayout`] defines how rows are converted to [`Points`]. Points that are packed into a
//! block are the columns of a tile, and a [`KernelMatrix`] fills tiles with kernel values from any
//! source.

mod block;
mod function;
mod gamma_rule;
mod geometry;
mod gram;
mod layout;
mod matrix;
mod points;
mod precision;
mod shard;
mod slots;
mod source;
mod summation;

pub(crate) use block::QUERY_BATCH_SIZE;
pub use function::{Kernel, KernelFunction};
pub use gamma_rule::GammaRule;
pub(crate) use geometry::Geometry;
pub(crate) use gram::GramMatrix;
pub(crate) use layout::{FeatureLayout, find_sample_medians};
pub(crate) use matrix::RowStore;
pub(crate) use matrix::{Columns, KernelMatrix, LOOKUP_BLOCK_WIDTH, RowSource};
pub(crate) use points::Points;
pub(crate) use precision::{NormStatistics, Precision, estimate_direct_cost};
pub(crate) use source::{KernelSource, KernelSources, WeightedRowSum};
pub(crate) use summation::order_for_cancellation;
