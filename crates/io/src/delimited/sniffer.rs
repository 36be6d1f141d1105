//! Detection of the delimiter and the quoting convention.

use widemargin_data::table::ColumnType;

use super::cursor::{Cursor, Dialect};
use super::sample::{Record, SAMPLE_ROWS, Sample};
use crate::cell::CellType;
use crate::error::{BlockError, IoErrorKind};
use crate::limits::MAX_COLUMNS;
use crate::options::{Delimiter, Quoting};

/// In order of preference: a tab or a semicolon is less often part of a cell than a comma is.
const DELIMITERS: [Delimiter; 5] =
    [Delimiter::TAB, Delimiter::SEMICOLON, Delimiter::PIPE, Delimiter::COMMA, Delimiter::SPACES];
/// Spaces are frequent in text and in padding, so they must split the rows clearly better.
const SPACES_PENALTY: f64 = 0.4;
const MAX_SCORE: f64 = 2.0;

/// The head of a file, split in one dialect.
pub(super) struct Split<'a> {
    pub dialect: Dialect,
    pub sample: Sample<'a>,
    /// The rows that were left out for a misplaced quote.
    error_count: usize,
}

/// Splits `head` in the dialect that fits it best, given what is already known.
pub(super) fn detect_dialect(
    head: &str,
    delimiter: Option<Delimiter>,
    quoting: Option<Quoting>,
) -> Result<Split<'_>, BlockError> {
    let split = detect_delimiter(head, delimiter, quoting.unwrap_or(Quoting::Double))?;
    let spans_lines = |record: &Record| head[record.span.clone()].contains('\n');
    if quoting.is_some()
        || (split.error_count == 0 && !split.sample.records.iter().any(spans_lines))
    {
        return Ok(split);
    }
    if head.contains("\\\"") {
        let escaped = detect_delimiter(head, delimiter, Quoting::Backslash)?;
        if escaped.error_count < split.error_count {
            return Ok(escaped);
        }
    }
    // TSV needs no quotes, and has none if every line is a row without them.
    let unquoted = detect_delimiter(head, delimiter, Quoting::None)?;
    let Sample { records, width } = &unquoted.sample;
    let is_regular = *width > 1 && records.iter().all(|record| record.cells.len() == *width);
    Ok(if is_regular && unquoted.dialect.delimiter == Delimiter::TAB { unquoted } else { split })
}

fn detect_delimiter(
    head: &str,
    given: Option<Delimiter>,
    quoting: Quoting,
) -> Result<Split<'_>, BlockError> {
    let split_at = |delimiter| Split::new(head, Dialect { delimiter, quoting });
    if let Some(delimiter) = given {
        return split_at(delimiter);
    }
    let mut best_split = None;
    let mut best_score = f64::MIN;
    for delimiter in DELIMITERS {
        let penalty = if delimiter == Delimiter::SPACES { SPACES_PENALTY } else { 0.0 };
        if head.contains(char::from(delimiter.0)) && best_score < MAX_SCORE - penalty {
            let split = split_at(delimiter)?;
            let score = split.compute_score() - penalty;
            if split.sample.width > 1 && score > best_score {
                best_split = Some(split);
                best_score = score;
            }
        }
    }
    best_split.map_or_else(|| split_at(Delimiter::COMMA), Ok)
}

impl<'a> Split<'a> {
    fn new(head: &'a str, dialect: Dialect) -> Result<Self, BlockError> {
        let mut cursor = Cursor::new(head, dialect);
        let mut records = Vec::new();
        let mut error_count = 0;
        while cursor.next_row() {
            let start = cursor.offset;
            let is_quoted = cursor.peek() == Some(b'"');
            match cursor.read_cells(MAX_COLUMNS) {
                Ok(cells)
                    if records.len() == SAMPLE_ROWS || cells.iter().all(|cell| cell.is_empty()) => {
                }
                Ok(cells) => {
                    let types = cells.iter().map(|cell| CellType::parse(cell, None)).collect();
                    records.push(Record { cells, types, is_quoted, span: start..cursor.offset });
                }
                Err(error) if matches!(error.kind, IoErrorKind::TooManyColumns) => {
                    return Err(error);
                }
                // The head may end within quotes. A real error is reported when its row is read.
                Err(_) => {
                    error_count += 1;
                    cursor.skip_line();
                }
            }
        }
        Ok(Self { dialect, sample: Sample::new(records), error_count })
    }

    /// The fraction of rows with the usual width, plus the fraction of cells that are numbers or dates.
    fn compute_score(&self) -> f64 {
        let Sample { records, width } = &self.sample;
        let regular_count = records.iter().filter(|record| record.fits(*width)).count();
        let cell_types = self.sample.body().iter().flat_map(|record| &record.types);
        let types = cell_types.filter_map(|cell_type| cell_type.column_type());
        let typed_count = types.clone().filter(|&found| found != ColumnType::Text).count();
        regular_count as f64 / records.len().max(1) as f64
            + typed_count as f64 / types.count().max(1) as f64
    }
}
