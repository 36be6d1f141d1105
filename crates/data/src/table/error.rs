//! Errors in the contents of a table.

use std::fmt;

use super::column::ColumnType;
use super::hint::Hint;
use super::limits::{MAX_CLASSES, MAX_VALUES};
use super::location::{Location, format_names, quoted};

/// A table that cannot be used as requested. `Display` gives one line: the location, the cause and
/// any [`Hint`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub struct TableError {
    /// The location.
    pub location: Box<Location>,
    /// The cause.
    pub kind: TableErrorKind,
}

impl TableError {
    /// An error at a location.
    pub fn new(location: Location, kind: TableErrorKind) -> Self {
        Self { location: Box::new(location), kind }
    }

    /// The setting that may resolve the error.
    pub fn hint(&self) -> Option<Hint> {
        Some(match self.kind {
            TableErrorKind::NotANumber { .. } | TableErrorKind::NotADate { .. } => {
                Hint::InvalidCell
            }
            TableErrorKind::PossibleHeader { .. } => Hint::Header,
            TableErrorKind::PossibleUnitRow { .. } => Hint::SkipLines,
            TableErrorKind::AmbiguousNumber { .. } => Hint::Decimal,
            TableErrorKind::AmbiguousDate { .. } | TableErrorKind::SwappedDate { .. } => {
                Hint::DateOrder
            }
            TableErrorKind::TotalsRow => Hint::Categorical,
            TableErrorKind::AmbiguousTarget { .. }
            | TableErrorKind::IdentifierTarget { .. }
            | TableErrorKind::TextTarget { .. } => Hint::Target,
            TableErrorKind::ContinuousTarget { .. } => Hint::RegressionOrTarget,
            TableErrorKind::AmbiguousTask { .. } => Hint::RegressionOrCategorical,
            TableErrorKind::AmbiguousClass { .. } => Hint::CategoricalOrMissing,
            TableErrorKind::NoLabelFile => Hint::Labels,
            TableErrorKind::OneColumn => Hint::Delimiter,
            _ => return None,
        })
    }

    /// Whether the cell may count as missing, since it suggests no misreading of other cells.
    pub(super) fn is_unreadable_cell(&self) -> bool {
        matches!(self.kind, TableErrorKind::NotANumber { .. } | TableErrorKind::NotADate { .. })
    }
}

impl fmt::Display for TableError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.location, self.kind)?;
        self.hint().map_or(Ok(()), |hint| write!(formatter, "; {hint}"))
    }
}

/// The cause of a [`TableError`].
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum TableErrorKind {
    #[error("{} is not a number", quoted(text))]
    NotANumber { text: String },
    #[error("{} is not a number", quoted(text))]
    PossibleHeader { text: String },
    #[error("{} is not a number, and this line may hold units or more names", quoted(text))]
    PossibleUnitRow { text: String },
    #[error("{} is not a finite number", quoted(text))]
    NotFinite { text: String },
    #[error("{} is not a date", quoted(text))]
    NotADate { text: String },
    #[error("{} has its day and month in the opposite order to the column's", quoted(text))]
    SwappedDate { text: String },
    #[error("{} can be read in two ways", quoted(text))]
    AmbiguousNumber { text: String },
    #[error("{} can be read in two ways", quoted(text))]
    AmbiguousDate { text: String },
    #[error("{} is not a weight, which is a number of at least 0", quoted(text))]
    InvalidWeight { text: String },
    #[error("the value is missing, and a model fitted to a matrix has no imputation value")]
    NoImputationValue,
    #[error("this looks like a row of totals, which should be removed")]
    TotalsRow,
    #[error("the group is missing")]
    MissingGroup,
    #[error("the time is missing")]
    MissingTime,
    #[error("there is no column {}; the columns are {}", quoted(name), format_names(columns))]
    UnknownColumn { name: String, columns: Vec<String> },
    #[error("several columns are named {}; give a position instead", quoted(name))]
    DuplicateName { name: String },
    #[error("it cannot be both {first} and {second}")]
    ConflictingRoles { first: &'static str, second: &'static str },
    #[error("the target column is ambiguous{}", format_candidates(candidates))]
    AmbiguousTarget { candidates: Vec<String> },
    #[error(
        "the target has {distinct_count} distinct integers, which may be classes or a quantity"
    )]
    AmbiguousTask { distinct_count: usize },
    #[error("{} in {row_count} rows may be a class or a missing value", quoted(text))]
    AmbiguousClass { text: String, row_count: usize },
    #[error(
        "the target has {distinct_count} distinct numbers{}, so it looks continuous",
        format_candidates(candidates)
    )]
    ContinuousTarget { distinct_count: usize, candidates: Vec<String> },
    #[error(
        "the target has {distinct_count} distinct values, so it looks like an identifier{}",
        format_candidates(candidates)
    )]
    IdentifierTarget { distinct_count: usize, candidates: Vec<String> },
    #[error("regression needs a numeric target, but this is text{}", format_candidates(candidates))]
    TextTarget { candidates: Vec<String> },
    #[error("an array has no target column")]
    NoLabelFile,
    #[error("there are {classes} classes, above the limit of {MAX_CLASSES}")]
    TooManyClasses { classes: usize },
    #[error("every row has the class {}; a classifier needs at least two classes", quoted(class))]
    OneClass { class: String },
    #[error("row {row} has no target: it is empty, NaN or infinite")]
    EmptyTarget { row: usize },
    #[error("no row has a target")]
    NoTargets,
    #[error("there are no rows to learn from")]
    NoRows,
    #[error("no column is left to learn from, beside the target")]
    NoFeatures,
    #[error("there is only one column")]
    OneColumn,
    #[error("the model needs columns that are not here: {}", format_names(names))]
    MissingColumns { names: Vec<String> },
    #[error("scoring needs the target's column, {}; prediction does not", quoted(name))]
    MissingTarget { name: String },
    #[error(
        "the columns are matched by position and there are {found}, but the model was trained on \
         {expected}, counting the target"
    )]
    ColumnCount { found: usize, expected: usize },
    #[error("the model was trained on LIBSVM format, but this is a table of columns")]
    ExpectedLibsvm,
    #[error("the model was trained on a table of columns, but this is LIBSVM format")]
    UnexpectedLibsvm,
    #[error("it holds {found} cells where {expected} cells are needed")]
    TypeMismatch { found: ColumnType, expected: ColumnType },
    #[error("the rows would hold more than the limit of {MAX_VALUES} numbers")]
    TooLarge,
    #[error("there is no row {row}")]
    RowOutOfRange { row: usize },
    #[error("the numbers of cells, columns and lines are inconsistent")]
    InconsistentShape,
}

fn format_candidates(candidates: &[String]) -> String {
    if candidates.is_empty() {
        return String::new();
    }
    format!(" (likely targets: {})", format_names(candidates))
}
