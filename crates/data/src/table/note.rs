//! Reports of what reading and encoding did to the data.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::hint::Hint;
use super::location::{format_names, quoted};

/// A note on unreadable cells lists this many line numbers.
pub(super) const MAX_LISTED_LINES: usize = 3;

/// Why a column is not a feature.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DropReason {
    /// It numbers the rows.
    RowNumber,
    /// Its name or its distinct values mark it as an identifier.
    Identifier,
    /// It is an identifier that repeats, and so defines the groups.
    Group,
    /// It is a date that the target does not depend on.
    UninformativeDate,
    /// It is named like a target, and anomaly detection has none.
    TargetName,
    /// Its type is nested or binary.
    UnsupportedType,
    /// It has no values.
    Empty,
}

/// A decision about the data that the user should know of. `Display` gives one line, to which a
/// front end may add the [`hint`](Self::hint). Variant and field names are keys of the serialised form.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "note")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum Note {
    /// This many `lines` above the table were skipped.
    Title { lines: u64 },
    /// The sheet `name` of a workbook was read, and the `others` were not.
    Sheet { name: String, others: Vec<String> },
    /// This many `rows` repeat the header, and were skipped.
    RepeatedHeaders { rows: usize },
    /// This many `cells` to the right of the last named column were ignored.
    UnnamedCells { cells: usize },
    /// This many `rows` have no target.
    Skipped { rows: usize },
    /// The target of this many skipped `rows` is a word such as `marker`, which means missing.
    MissingLabels { rows: usize, marker: String },
    /// The target is a duration, so its predictions and errors are in days.
    DurationTarget,
    /// A `column` is not a feature.
    Dropped { column: String, reason: DropReason },
    /// This many missing `cells` were imputed.
    Filled { column: String, cells: usize },
    /// This many `cells`, such as `example`, cannot be parsed and count as missing. The first are
    /// on these `lines`.
    Unreadable { column: String, cells: usize, example: String, lines: Vec<u64> },
    /// This many `cells`, such as `example`, hold none of the model's categories.
    Unseen { column: String, cells: usize, example: String },
    /// This many `rows` have a class, such as `example`, that the model does not know.
    NewClasses { rows: usize, example: String },
    /// This many `cells` lie far outside the range of the training rows.
    Outlying { column: String, cells: usize },
    /// This many sparse `entries` have an index, such as `example`, that training did not have.
    UnseenFeatures { entries: usize, example: u32 },
    /// A `spelling` differs from `label` only in letter case, spacing or a final full stop, and
    /// counts as it.
    Merged { column: String, spelling: String, label: String },
    /// A `spelling` differs from `label` only in letter case, but both are frequent.
    CaseSensitive { column: String, spelling: String, label: String },
}

impl Note {
    /// Whether it reports a decision that was made from the targets, and so may change with the rows.
    pub fn depends_on_targets(&self) -> bool {
        matches!(self, Self::Dropped { reason: DropReason::UninformativeDate, .. })
    }

    /// Adds the notes of one more batch to `total`, summing the counts of matching notes.
    pub fn accumulate(total: &mut Vec<Note>, batch: impl IntoIterator<Item = Note>) {
        for note in batch {
            if !total.iter_mut().any(|existing| existing.try_merge(&note)) {
                total.push(note);
            }
        }
    }

    /// The setting that overrides the decision.
    pub fn hint(&self) -> Option<Hint> {
        match self {
            Self::Sheet { .. } => Some(Hint::Sheet),
            Self::Dropped { reason: DropReason::Empty | DropReason::UnsupportedType, .. } => None,
            Self::Dropped { .. } => Some(Hint::Keep),
            Self::Unreadable { .. } => Some(Hint::Strict),
            Self::Merged { .. } | Self::MissingLabels { .. } => Some(Hint::Categorical),
            _ => None,
        }
    }

    /// The note with column names and counts but no cell text, for a document that is passed on.
    pub fn redacted(&self) -> String {
        self.describe(false)
    }

    fn try_merge(&mut self, other: &Self) -> bool {
        use Note::*;
        match (self, other) {
            (Skipped { rows: total }, Skipped { rows: count })
            | (NewClasses { rows: total, .. }, NewClasses { rows: count, .. })
            | (MissingLabels { rows: total, .. }, MissingLabels { rows: count, .. })
            | (RepeatedHeaders { rows: total }, RepeatedHeaders { rows: count })
            | (UnnamedCells { cells: total }, UnnamedCells { cells: count })
            | (UnseenFeatures { entries: total, .. }, UnseenFeatures { entries: count, .. }) => {
                *total += count;
            }
            (Filled { column, cells: total }, Filled { column: other, cells })
            | (Outlying { column, cells: total }, Outlying { column: other, cells })
            | (Unseen { column, cells: total, .. }, Unseen { column: other, cells, .. })
                if column == other =>
            {
                *total += cells;
            }
            (
                Unreadable { column, cells: total, lines, .. },
                Unreadable { column: other, cells, lines: later_lines, .. },
            ) if column == other => {
                *total += cells;
                lines.extend(later_lines);
                lines.truncate(MAX_LISTED_LINES);
            }
            (existing, other) => return existing == other,
        }
        true
    }

    fn describe(&self, quotes_cells: bool) -> String {
        let format_example = |text: &str| match quotes_cells {
            true => format!(", such as {}", quoted(text)),
            false => String::new(),
        };
        match self {
            Self::Title { lines } => {
                format!("skipped {} above the table", format_quantity(*lines as usize, "line"))
            }
            Self::Sheet { name, others } => {
                format!("read the sheet {}, and not {}", quoted(name), format_names(others))
            }
            Self::RepeatedHeaders { rows } => {
                format!("skipped {}", format_quantity(*rows, "repeated header"))
            }
            Self::UnnamedCells { cells } => {
                format!("ignored {} beyond the last named column", format_quantity(*cells, "cell"))
            }
            Self::Skipped { rows } => {
                format!("skipped {} without a target", format_quantity(*rows, "row"))
            }
            Self::MissingLabels { rows, marker } => {
                let rows = format_quantity(*rows, "row");
                format!(
                    "the target of {rows} is a word for a missing value{}",
                    format_example(marker)
                )
            }
            Self::DurationTarget => "the target is a duration, and is measured in days".into(),
            Self::Dropped { column, reason } => {
                let reason = match reason {
                    DropReason::RowNumber => "numbers the rows",
                    DropReason::Identifier => "looks like an identifier",
                    DropReason::Group => "is an identifier that repeats",
                    DropReason::UnsupportedType => "has a nested or binary type",
                    DropReason::UninformativeDate => "is a date that the target does not depend on",
                    DropReason::TargetName => "is named like a target",
                    DropReason::Empty => "has no values",
                };
                format!("left out column {}, which {reason}", quoted(column))
            }
            Self::Filled { column, cells } => {
                let values = format_quantity(*cells, "missing value");
                format!("imputed {values} in column {}", quoted(column))
            }
            Self::Unreadable { column, cells, example, lines } => {
                let lines: Vec<String> = lines.iter().map(u64::to_string).collect();
                format!(
                    "column {} has {}{}, taken as missing (first on line {})",
                    quoted(column),
                    format_quantity(*cells, "unreadable cell"),
                    format_example(example),
                    lines.join(", ")
                )
            }
            Self::Unseen { column, cells, example } => format!(
                "column {} has {} of a category unseen in training{}",
                quoted(column),
                format_quantity(*cells, "cell"),
                format_example(example)
            ),
            Self::NewClasses { rows, example } => format!(
                "the model does not know the class of {}{}, and so gets it wrong",
                format_quantity(*rows, "row"),
                format_example(example)
            ),
            Self::Outlying { column, cells } => format!(
                "column {} has {} far outside its range in training; check the unit",
                quoted(column),
                format_quantity(*cells, "value")
            ),
            Self::UnseenFeatures { entries, example } => format!(
                "ignored {} of features unseen in training, such as feature {example}",
                format_quantity(*entries, "value")
            ),
            Self::Merged { column, spelling, label } if quotes_cells => {
                format!(
                    "read {} as {} in column {}",
                    quoted(spelling),
                    quoted(label),
                    quoted(column)
                )
            }
            Self::Merged { column, .. } => {
                format!("merged two spellings of a value in column {}", quoted(column))
            }
            Self::CaseSensitive { column, spelling, .. } => format!(
                "kept apart frequent values of column {} that differ only in letter case{}",
                quoted(column),
                format_example(spelling)
            ),
        }
    }
}

fn format_quantity(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.describe(true))
    }
}
