use std::path::PathBuf;

use widemargin_data::DataError;
use widemargin_data::table::TableError;
use widemargin_perceptron::PerceptronError;
use widemargin_prune::PruneError;
use widemargin_svm::SvmError;

/// Why a model could not be fitted, loaded or applied.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Data(#[from] DataError),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Svm(#[from] SvmError),
    #[error(transparent)]
    Prune(PruneError),
    #[error(transparent)]
    Perceptron(#[from] PerceptronError),
    #[error(transparent)]
    Swarm(#[from] widemargin_pso::Error),
    #[cfg(feature = "io")]
    #[error(transparent)]
    Io(#[from] widemargin_io::IoError),
    #[error("{name} is {value}, but must be {allowed}")]
    InvalidSetting { name: &'static str, value: String, allowed: &'static str },
    #[error("{setting} does not apply to {context}")]
    Inapplicable { setting: &'static str, context: &'static str },
    #[error(
        "the memory budget is {} MB, but this fit needs at least {} MB beyond the rows",
        budget >> 20,
        required.div_ceil(1 << 20)
    )]
    InsufficientMemory { budget: usize, required: usize },
    #[error("this is not a complete widemargin model: {cause}")]
    InvalidModel { cause: String },
    #[error(
        "the model has format version {found}, but this widemargin reads up to {known}; upgrade it"
    )]
    NewerModel { found: u64, known: u64 },
    #[error("the checkpoint {cause}; name another file to start a new search")]
    InvalidCheckpoint { cause: String },
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: Box<dyn std::error::Error + Send + Sync> },
    #[error("the executor failed: {0}")]
    Executor(String),
    #[error("the fit was cancelled")]
    Cancelled,
}

impl From<PruneError> for Error {
    fn from(error: PruneError) -> Self {
        match error {
            PruneError::Cancelled => Self::Cancelled,
            error => Self::Prune(error),
        }
    }
}

impl Error {
    pub(crate) fn invalid_setting(
        name: &'static str,
        value: impl ToString,
        allowed: &'static str,
    ) -> Self {
        Self::InvalidSetting { name, value: value.to_string(), allowed }
    }

    /// Returns [`InvalidModel`](Self::InvalidModel) unless `part` has the `expected` count of `items`.
    pub(crate) fn check_model_count(
        part: &str,
        items: &str,
        actual: usize,
        expected: usize,
    ) -> Result<(), Self> {
        if actual == expected {
            return Ok(());
        }
        let cause = format!("its parts disagree: {part} has {actual} {items}, not {expected}");
        Err(Self::InvalidModel { cause })
    }

    /// Returns [`Executor`](Self::Executor) unless there is one result for each request.
    pub(crate) fn check_result_count(
        result_count: usize,
        request_count: usize,
    ) -> Result<(), Self> {
        if result_count == request_count {
            return Ok(());
        }
        Err(Self::Executor(format!("{request_count} requests gave {result_count} results")))
    }

    #[cfg(feature = "io")]
    pub(crate) fn in_file(
        path: &std::path::Path,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Self {
        Self::File { path: path.into(), cause: Box::new(cause) }
    }
}
