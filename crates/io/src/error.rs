//! Errors in reading and writing files.

use std::{fmt, io};

use widemargin_data::table::{Hint, Location, TableError, quoted};

use crate::limits::{
    MAX_COLUMNS, MAX_COMPRESSION_RATIO, MAX_FEATURE_INDEX, MAX_LINE_BYTES, MAX_VALUES,
};
use crate::options::Delimiter;

/// A file that cannot be read or written. `Display` gives one line: the location, the cause and any
/// [`Hint`].
#[derive(Debug)]
#[non_exhaustive]
pub enum IoError {
    /// The file is inaccessible or malformed.
    File {
        /// The location.
        location: Box<Location>,
        /// The cause.
        kind: IoErrorKind,
    },
    /// Its columns are not those that were requested.
    Table(TableError),
}

impl IoError {
    /// The setting that may resolve the error.
    pub fn hint(&self) -> Option<Hint> {
        match self {
            Self::Table(error) => error.hint(),
            Self::File { kind, .. } => match kind {
                IoErrorKind::NotUtf8 => Some(Hint::Encoding),
                IoErrorKind::NotText => Some(Hint::Utf16),
                IoErrorKind::RaggedRow { .. } => Some(Hint::Layout),
                IoErrorKind::UnclosedQuote | IoErrorKind::TextAfterQuote { .. } => {
                    Some(Hint::Quoting)
                }
                _ => None,
            },
        }
    }
}

impl fmt::Display for IoError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(error) => error.fmt(formatter),
            Self::File { location, kind } => {
                write!(formatter, "{location}: {kind}")?;
                self.hint().map_or(Ok(()), |hint| write!(formatter, "; {hint}"))
            }
        }
    }
}

impl std::error::Error for IoError {}

impl From<TableError> for IoError {
    fn from(error: TableError) -> Self {
        Self::Table(error)
    }
}

/// The cause of an [`IoError::File`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum IoErrorKind {
    #[error("cannot read it: {0}")]
    Read(io::Error),
    #[error("cannot write it: {0}")]
    Write(io::Error),
    #[error("it is also an input, and would be overwritten")]
    OverwritesInput,
    #[error("markers of missing values do not apply to LIBSVM format")]
    MissingUnsupported,
    #[error("the file is empty")]
    Empty,
    #[error("there are no rows of data")]
    NoRows,
    #[error("there is no column of numbers, dates or text")]
    NoColumns,
    #[error("this is not UTF-8 text")]
    NotUtf8,
    #[error("this is not text, or is UTF-16 without a byte-order mark")]
    NotText,
    #[error(
        "{} is not an encoding; some are utf-8, utf-16le, windows-1252 and shift_jis",
        quoted(name)
    )]
    UnknownEncoding { name: String },
    #[error("{what} cannot be read; save the table as CSV")]
    Unsupported { what: &'static str },
    #[error(
        "an array of Python objects cannot be read; convert it with .astype(str) or .astype(float)"
    )]
    ObjectArray,
    #[error("the column {} has the type {}, which cannot be read", quoted(column), quoted(name))]
    UnsupportedType { column: String, name: String },
    #[error("it is not a readable {format} file: {}", quoted(cause))]
    Corrupt { format: &'static str, cause: String },
    #[error(
        "the row {} has {found} {}, but the table has {expected} columns (split at {delimiter})",
        quoted(text),
        if *found == 1 { "cell" } else { "cells" }
    )]
    RaggedRow { text: String, found: usize, expected: usize, delimiter: Delimiter },
    #[error("the empty last cell may or may not be a column; add a header that names the columns")]
    EmptyLastCell,
    #[error("a quote opens here and never closes")]
    UnclosedQuote,
    #[error("a quote opens here, and {} follows where it closes", quoted(text))]
    TextAfterQuote { text: String },
    #[error("the label {} is not a finite number", quoted(text))]
    InvalidLabel { text: String },
    #[error("the row has several labels, {}; multi-label data is not supported", quoted(text))]
    MultiLabel { text: String },
    #[error("the row has no label")]
    NoLabel,
    #[error("expected one column of {expected} labels, but found {column_count} of {row_count}")]
    LabelShape { expected: usize, row_count: usize, column_count: usize },
    #[error("{} is not of the form index:value", quoted(text))]
    InvalidEntry { text: String },
    #[error("{} is not a finite number", quoted(text))]
    InvalidValue { text: String },
    #[error("the index {index} follows {previous}, but indices must be in rising order")]
    IndexOrder { index: u32, previous: u32 },
    #[error("the feature index {} is above the limit of {MAX_FEATURE_INDEX}", quoted(text))]
    IndexTooLarge { text: String },
    #[error("{} is not valid ARFF: {cause}", quoted(text))]
    InvalidArff { text: String, cause: &'static str },
    #[error("JSON Lines needs one object on each line: {}", quoted(cause))]
    InvalidJson { cause: String },
    #[error("there is no sheet {}; the sheets are {}", quoted(name), format_sheets(sheets))]
    UnknownSheet { name: String, sheets: Vec<String> },
    #[error("a row is longer than the limit of {} MiB, or a quote never closes", MAX_LINE_BYTES >> 20)]
    LineTooLong,
    #[error("there are more columns than the limit of {MAX_COLUMNS}")]
    TooManyColumns,
    #[error("there are more values than memory or the limit of {MAX_VALUES} allows")]
    TooManyValues,
    #[error(
        "it is mostly empty cells, beyond the limit for its size; save it in LIBSVM format or as CSV"
    )]
    TooSparse,
    #[error(
        "it decompresses to more than the limit of {MAX_COMPRESSION_RATIO} times its size; decompress it first"
    )]
    CompressionRatioExceeded,
}

fn format_sheets(sheets: &[String]) -> String {
    sheets.iter().map(|sheet| quoted(sheet)).collect::<Vec<_>>().join(", ")
}

impl IoErrorKind {
    pub(crate) fn in_file(self, name: &str) -> IoError {
        IoError::File { location: Box::new(Location::file(name)), kind: self }
    }

    pub(crate) fn on_line(self, line: u64) -> BlockError {
        BlockError { line, column: None, kind: self }
    }

    /// Recovers a problem that was wrapped to pass through a [`Read`](io::Read) implementation.
    pub(crate) fn from_read_error(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Read)
    }
}

/// An error within a block of text, whose offset in the file is not known yet.
#[derive(Debug)]
pub(crate) struct BlockError {
    /// Counting from 1 at the start of the block.
    pub line: u64,
    pub column: Option<String>,
    pub kind: IoErrorKind,
}

impl BlockError {
    pub(crate) fn in_file(self, name: &str, line_offset: u64) -> IoError {
        let location =
            Location { column: self.column, ..Location::file(name).line(line_offset + self.line) };
        IoError::File { location: Box::new(location), kind: self.kind }
    }
}

/// Reserves space for `additional` values, within the limit and without aborting.
pub(crate) fn try_reserve<T>(values: &mut Vec<T>, additional: usize) -> Result<(), IoErrorKind> {
    let is_within_limit = values.len().saturating_add(additional) <= MAX_VALUES;
    if is_within_limit && values.try_reserve(additional).is_ok() {
        Ok(())
    } else {
        Err(IoErrorKind::TooManyValues)
    }
}
