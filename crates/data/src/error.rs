/// Input that no model can be fitted to or applied to. Rows and features count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum DataError {
    #[error("there are no rows")]
    NoRows,
    #[error("the rows have no features")]
    NoFeatures,
    #[error("row {row} has {found} features, but {expected} were expected")]
    RaggedRow { row: usize, found: usize, expected: usize },
    #[error("{values} values are not a multiple of {features} features")]
    PartialRow { values: usize, features: usize },
    #[error("row {row}, feature {feature}: {value} is not a finite number")]
    NotFinite { row: usize, feature: usize, value: f64 },
    #[error("sparse row {row}: {cause}")]
    BadSparseRow { row: usize, cause: &'static str },
    #[error("the rows have {found} features, but the model was fitted to {expected}")]
    FeatureCount { found: usize, expected: usize },
    #[error("there are {rows} rows but {found} {what}")]
    Length { what: &'static str, rows: usize, found: usize },
    #[error("row {row}: the target {value} is not a finite number")]
    BadTarget { row: usize, value: String },
    #[error("row {row}: the weight {value} is not a finite number of at least 0")]
    BadWeight { row: usize, value: f64 },
    #[error("every row has a weight of zero")]
    AllWeightsZero,
    #[error("class \"{class}\": the weight {value} is not a finite number of at least 0")]
    BadClassWeight { class: String, value: f64 },
    #[error("no row has the class \"{class}\"")]
    UnknownClass { class: String },
    #[error("every row has the class \"{class}\"; a classifier needs at least two classes")]
    OneClass { class: String },
    #[error("the class index {index} is not below the number of classes, {class_count}")]
    ClassIndex { index: u32, class_count: usize },
    #[error(
        "the number of folds is {fold_count}, but with {unit_count} {unit_name} must be from 2 to {unit_count}"
    )]
    FoldCount { fold_count: usize, unit_count: usize, unit_name: &'static str },
    #[error("the holdout fraction is {fraction}, but must be at least 0 and below 1")]
    HoldoutFraction { fraction: f64 },
}

impl DataError {
    /// Checks that there are as many of `what` (labels, weights, …) as there are rows.
    pub fn check_length(what: &'static str, found: usize, rows: usize) -> Result<(), Self> {
        if found == rows { Ok(()) } else { Err(Self::Length { what, rows, found }) }
    }
}
