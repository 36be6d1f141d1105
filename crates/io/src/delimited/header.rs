//! Detection of where a table begins, and of whether its first row names the columns.

use std::collections::HashSet;

use widemargin_data::table::{ColumnType, Roles, Schema};

use super::sample::{Record, Sample, count_types};
use crate::builder::TypeCounts;
use crate::cell::CellType;
use crate::options::{Decimal, ReadOptions};

/// The rows needed to see that a column's values recur.
const MIN_ROWS_FOR_RECURRENCE: usize = 8;
/// An arithmetic progression of this length is no coincidence.
const MIN_PROGRESSION_LENGTH: usize = 8;

/// The index of the table's first record, and whether that is a header.
pub(super) fn detect_header(
    sample: &Sample,
    options: &ReadOptions,
    schema: Option<&Schema>,
) -> (usize, bool) {
    let named_schema = schema.filter(|schema| schema.header().is_some());
    let detector = HeaderDetector {
        sample,
        column_types: count_types(sample.body(), sample.width)
            .iter()
            .map(TypeCounts::majority_type)
            .collect(),
        input_names: named_schema
            .into_iter()
            .flat_map(Schema::inputs)
            .map(str::to_lowercase)
            .collect(),
        is_training: schema.is_none(),
    };
    let first = match (options.skip_lines, options.header) {
        (Some(_), _) => 0,
        (None, Some(false)) => detector.skip_captions(),
        (None, _) => detector.skip_title().unwrap_or_else(|| detector.skip_captions()),
    };
    (first, options.header.unwrap_or_else(|| detector.is_header(first)))
}

struct HeaderDetector<'a> {
    sample: &'a Sample<'a>,
    /// The type of each column in the body.
    column_types: Vec<Option<ColumnType>>,
    /// The names that a model expects, in lower case.
    input_names: HashSet<String>,
    is_training: bool,
}

impl HeaderDetector<'_> {
    fn count_used_columns(&self) -> usize {
        self.column_types.iter().flatten().count()
    }

    /// The first full row, if it is clearly a header: whatever is above it is then a title.
    fn skip_title(&self) -> Option<usize> {
        let Sample { records, width } = self.sample;
        let used_count = self.count_used_columns();
        let is_full = |record: &Record| {
            let filled_count = record.count_filled();
            record.cells.len() + 1 >= *width
                && (filled_count >= used_count
                    || (record.fits(*width) && filled_count > (used_count / 2).max(2)))
                && !record.is_comment()
        };
        let is_data = |record: &Record| {
            record.fits(*width) && record.types[0].column_type() == Some(ColumnType::Number)
        };
        let first = records.iter().position(is_full)?;
        let is_header = self.names_inputs(&records[first])
            || matches!(self.count_in_numeric_columns(&records[first]), (1.., 0));
        (is_header && !records[..first].iter().any(is_data)).then_some(first)
    }

    /// The first row that is neither a comment nor a single cell of text.
    fn skip_captions(&self) -> usize {
        let Sample { records, width } = self.sample;
        let is_caption = |index: usize| {
            let record = &records[index];
            let is_single_text = *width > 1 && record.trimmed_width() == 1 && record.has_text();
            let is_padded_title = || {
                // In a file to predict, it could be a row whose other cells are all missing.
                let could_be_row =
                    !self.is_training && self.column_types[0] == Some(ColumnType::Text);
                self.count_used_columns() > 2 && (!could_be_row || self.is_header(index + 1))
            };
            // NumPy writes its header as the last comment.
            let is_last_comment = record.cells.len() >= *width && !records[index + 1].is_comment();
            (is_single_text && (record.cells.len() == 1 || is_padded_title()))
                || (record.is_comment()
                    && !is_last_comment
                    && !self.sample.body().iter().all(Record::is_comment))
        };
        let last = records.len() - 1;
        (0..last).find(|&index| !is_caption(index)).unwrap_or(last)
    }

    fn is_header(&self, index: usize) -> bool {
        let record = &self.sample.records[index];
        let mut below: Vec<&Record> = self.sample.records[index + 1..].iter().collect();
        let is_unique_in = |rows: &[&Record], column: usize| {
            rows.iter().all(|other| other.cells.get(column) != record.cells.get(column))
        };
        // Concatenated files repeat their header.
        let others: Vec<&Record> =
            below.iter().copied().filter(|other| other.cells != record.cells).collect();
        // The cell `y` is more often a boolean value than a target's name.
        let is_target_name = |cell: &str| {
            Roles::TARGET_NAMES.iter().any(|name| name.len() > 1 && cell.eq_ignore_ascii_case(name))
        };
        let names_target =
            |column: usize| is_target_name(&record.cells[column]) && is_unique_in(&others, column);
        if self.names_inputs(record) || (0..record.cells.len()).any(names_target) {
            return true;
        }
        if 8 * (below.len() - others.len()) <= below.len() {
            below = others;
        }
        let is_categorical = |&column: &usize| {
            let distinct =
                || below.iter().map(|other| other.cells.get(column)).collect::<HashSet<_>>();
            self.column_types[column] == Some(ColumnType::Text)
                && 2 * distinct().len() <= below.len()
        };
        let categorical: Vec<usize> = (0..self.column_types.len()).filter(is_categorical).collect();
        let unique_count =
            categorical.iter().filter(|&&column| is_unique_in(&below, column)).count();
        let is_mostly_unique = 2 * unique_count > categorical.len();
        let is_outlier = is_mostly_unique && below.len() >= MIN_ROWS_FOR_RECURRENCE;
        // A header may leave its first column unnamed, but hardly all the numeric ones.
        let has_measurements =
            self.column_types.iter().skip(1).any(|&found| found == Some(ColumnType::Number));
        match self.count_in_numeric_columns(record) {
            (0, 0) if self.is_training && !has_measurements => {
                record.has_text() && (is_mostly_unique || categorical.is_empty())
            }
            (0, 0) => {
                is_outlier
                    || record
                        .cells
                        .iter()
                        .any(|cell| self.input_names.contains(&cell.to_lowercase()))
            }
            (text_count, number_count) => {
                text_count > number_count
                    || (text_count > 0 && is_outlier)
                    || self.has_numeric_names(record, &below, is_outlier)
            }
        }
    }

    fn names_inputs(&self, record: &Record) -> bool {
        if self.input_names.is_empty() {
            return false;
        }
        let cells: HashSet<String> = record.cells.iter().map(|cell| cell.to_lowercase()).collect();
        let match_count = self.input_names.intersection(&cells).count();
        // Names that are numbers could be data, unless they are all there.
        match_count == self.input_names.len()
            || (record.has_text() && 2 * match_count > self.input_names.len())
    }

    /// How many texts, and how many numbers or dates, a record has in columns of numbers or dates.
    fn count_in_numeric_columns(&self, record: &Record) -> (usize, usize) {
        let cells = record.types.iter().zip(&self.column_types);
        let numeric = cells.filter(|(_, column_type)| {
            matches!(column_type, Some(ColumnType::Number | ColumnType::Date))
        });
        let types = numeric.filter_map(|(cell_type, _)| cell_type.column_type());
        let text_count = types.clone().filter(|&found| found == ColumnType::Text).count();
        (text_count, types.count() - text_count)
    }

    /// Whether columns are named by an arithmetic progression: pandas' 0, 1, 2, or years, or wavelengths.
    fn has_numeric_names(&self, record: &Record, below: &[&Record], is_outlier: bool) -> bool {
        let names = collect_numbers(record);
        let is_fractional = |other: &&Record| {
            2 * collect_numbers(other).iter().filter(|number| number.fract() != 0.0).count()
                >= names.len()
        };
        let counts_from_zero =
            names.starts_with(&[0.0, 1.0, 2.0]) && below.iter().all(is_fractional);
        let is_year = |name: &f64| name.fract() == 0.0 && (1900.0..2100.0).contains(name);
        let are_years = names.len() > 2 && names.iter().all(is_year);
        let has_text = self.count_in_numeric_columns(record).0 > 0;
        is_progression(&names)
            && !below.is_empty()
            && (names.len() == 2
                || !below.iter().any(|other| is_progression(&collect_numbers(other))))
            && (is_outlier
                || counts_from_zero
                || are_years
                || names.len() >= MIN_PROGRESSION_LENGTH
                || (has_text && names.len() > 2))
    }
}

fn collect_numbers(record: &Record) -> Vec<f64> {
    let get_number = |cell_type: &CellType| match cell_type {
        CellType::Number(number) => {
            number.resolve(Some(Decimal::Point)).or(number.resolve(Some(Decimal::Comma)))
        }
        _ => None,
    };
    record.types.iter().filter_map(get_number).collect()
}

/// Whether the numbers ascend in equal steps.
fn is_progression(numbers: &[f64]) -> bool {
    let mut steps = numbers.array_windows().map(|[previous, next]| next - previous);
    steps.next().is_some_and(|first| first > 0.0 && steps.all(|step| step == first))
}
