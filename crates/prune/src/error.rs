use widemargin_data::DataError;

/// Why rows could not be pruned. Row and feature indices start at 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum PruneError {
    #[error(transparent)]
    Data(#[from] DataError),
    #[error("{name} is {value}, but must be {expected}")]
    Setting { name: &'static str, value: f64, expected: &'static str },
    #[error("low_pts is {low_pts}, but must be at most min_pts, which is {min_pts}")]
    LowAboveMin { low_pts: usize, min_pts: usize },
    #[error("{name} is set, but has no effect in {mode} mode")]
    WrongMode { name: &'static str, mode: &'static str },
    #[error("the kd-tree supports up to {limit} features, but the rows have {feature_count}")]
    TooManyFeatures { feature_count: usize, limit: usize },
    #[error("the kd-tree could not be built: {cause}")]
    TreeConstruction { cause: String },
    #[error("row {row}, feature {feature}: {value:e} is too large to square; scale the rows first")]
    TooLarge { row: usize, feature: usize, value: f64 },
    #[error("there are {row_count} rows, more than the limit of {limit}")]
    TooManyRows { row_count: usize, limit: usize },
    #[error("pruning was cancelled")]
    Cancelled,
}
