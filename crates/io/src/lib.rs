//! Start with [`read`], or with a [`Reader`] for options and batches. Both give a [`table::Table`].
//!
#![doc = include_str!("../README.md")]

mod arff;
#[cfg(feature = "arrow")]
mod arrow;
mod batches;
mod builder;
mod cell;
mod delimited;
mod error;
mod json_lines;
pub mod libsvm;
pub mod limits;
#[cfg(feature = "npy")]
mod npy;
mod options;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod reader;
mod stream;
mod text_format;
#[cfg(feature = "xlsx")]
mod workbook;

pub use batches::Batches;
pub use error::{IoError, IoErrorKind};
pub use options::{Decimal, Delimiter, Format, Quoting, ReadOptions};
pub use output::{
    AtomicFile, CsvWriter, JsonLinesWriter, Original, check_not_input, write_atomically,
};
pub use reader::{Reader, read};
pub use widemargin_data::table;
