//! The typed table builder that every format fills.
//!
//! A format describes its columns in a [`Layout`] and pushes [`Field`]s into a [`TableBuilder`].
//! [`Layout::build`] then infers the types that the format did not declare.

mod column;
mod inference;
mod layout;
mod spec;
mod table;
mod type_counts;

#[cfg(feature = "arrow")]
pub(crate) use column::ColumnBuilder;
pub(crate) use column::Field;
pub(crate) use layout::{Layout, RowSource};
pub(crate) use spec::ColumnSpec;
pub(crate) use table::TableBuilder;
#[cfg(feature = "arrow")]
pub(crate) use table::merge_columns;
pub(crate) use type_counts::TypeCounts;
