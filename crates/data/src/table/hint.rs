//! Remedies that errors and notes suggest, independent of the user interface.

use std::fmt;

/// A setting that resolves an error or overrides a decision.
///
/// `Display` words it for a Rust caller, and error messages end with that wording. Another front end
/// substitutes its own with [`Hint::reword`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    /// Declare that the first row is a header.
    Header,
    /// Skip the lines above the table.
    SkipLines,
    /// Give the delimiter.
    Delimiter,
    /// Give the delimiter, or skip the lines above the table.
    Layout,
    /// Give the quoting convention.
    Quoting,
    /// Give the text encoding.
    Encoding,
    /// Give UTF-16 as the text encoding.
    Utf16,
    /// Give the decimal mark.
    Decimal,
    /// Give the order of day and month.
    DateOrder,
    /// Select a sheet.
    Sheet,
    /// Give the file that holds the labels.
    Labels,
    /// Declare a word as a missing value, or declare its column as categorical or ignored.
    InvalidCell,
    /// Make unreadable cells errors.
    Strict,
    /// Select the target column.
    Target,
    /// Select regression, or another target column.
    RegressionOrTarget,
    /// Select regression, or declare the target as categorical.
    RegressionOrCategorical,
    /// Declare the column as categorical.
    Categorical,
    /// Declare the column as categorical, or the word as a missing value.
    CategoricalOrMissing,
    /// Keep the column as a feature.
    Keep,
}

impl Hint {
    /// Replaces this hint's Rust wording in `message` with `wording`.
    pub fn reword(self, message: &str, wording: &str) -> String {
        message.replace(&self.to_string(), wording)
    }
}

impl fmt::Display for Hint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Header => "if this line names the columns, set `ReadOptions::header`",
            Self::SkipLines => "remove it, or see `ReadOptions::skip_lines`",
            Self::Delimiter => "if there should be several, set `ReadOptions::delimiter`",
            Self::Layout => "see `ReadOptions::delimiter` and `skip_lines`",
            Self::Quoting => "double any quote inside a cell, or set `ReadOptions::quoting`",
            Self::Encoding => "set `ReadOptions::encoding`, for example to windows-1252",
            Self::Utf16 => "for UTF-16, set `ReadOptions::encoding` to utf-16le",
            Self::Decimal => "set `ReadOptions::decimal`",
            Self::DateOrder => "set `ReadOptions::dates`",
            Self::Sheet => "`ReadOptions::sheet` selects another",
            Self::Labels => "give the labels in `ReadOptions::labels`",
            Self::InvalidCell => {
                "correct it, list it in `ReadOptions::missing`, or for training list the column in \
                 `Roles::categorical` or `ignore`"
            }
            Self::Strict => "`ReadOptions::strict` makes this an error",
            Self::Target => "set `Roles::target`",
            Self::RegressionOrTarget => "set `Roles::task` to regression, or set `Roles::target`",
            Self::RegressionOrCategorical => {
                "set `Roles::task` to regression, or list it in `Roles::categorical` for classes"
            }
            Self::Categorical => "`Roles::categorical` takes a column's values as spelled",
            Self::CategoricalOrMissing => {
                "list the column in `Roles::categorical` for a class, or the word in \
                 `ReadOptions::missing`"
            }
            Self::Keep => "`Roles::keep` makes it a feature",
        })
    }
}
