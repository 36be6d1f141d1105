use widemargin_data::DataError;
use widemargin_data::table::{Lines, Location};
use widemargin_io::IoError;
use widemargin_svm::SvmError;

/// Why a file could not be read or written, or a model trained or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum LibsvmError {
    #[error(transparent)]
    Io(#[from] IoError),
    #[error(transparent)]
    Svm(#[from] SvmError),
    #[error("{location}: {cause}")]
    File { location: Box<Location>, cause: String },
    /// The index `row` starts at 0.
    #[error("row {}: {cause}", row + 1)]
    Row { row: usize, cause: String },
    #[error("{0}")]
    InvalidTraining(&'static str),
}

impl LibsvmError {
    /// Replaces a row index by its line in the file that the row came from.
    #[must_use]
    pub fn in_file(self, file_name: &str, lines: &Lines) -> Self {
        match self {
            Self::Row { row, cause } => Self::on_line(file_name, lines.get(row), cause),
            other => other,
        }
    }

    pub(crate) fn for_file(file_name: &str, cause: impl Into<String>) -> Self {
        Self::File { location: Box::new(Location::file(file_name)), cause: cause.into() }
    }

    pub(crate) fn on_line(file_name: &str, line: u64, cause: impl Into<String>) -> Self {
        Self::File { location: Box::new(Location::file(file_name).line(line)), cause: cause.into() }
    }
}

impl From<DataError> for LibsvmError {
    fn from(error: DataError) -> Self {
        Self::Svm(error.into())
    }
}
