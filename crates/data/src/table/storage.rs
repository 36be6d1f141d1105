//! The in-memory table.

use std::borrow::Cow;
use std::collections::HashSet;

use super::column::{Cell, Column, ColumnType, Value};
use super::error::{TableError, TableErrorKind};
use super::lines::Lines;
use super::location::Location;
use super::normalize::fold_case;
use super::note::Note;
use crate::Rows;

/// What a reader knows about a table besides its cells.
#[derive(Debug, Clone, Default)]
pub struct TableMetadata {
    /// The name of the file, for messages.
    pub source: String,
    /// Whether the source named its columns.
    pub has_header: bool,
    /// Whether the source is binary, so that messages give row numbers instead of line numbers.
    pub is_binary: bool,
    /// Whether the source is an array of features, whose last column is not the target.
    pub is_array: bool,
    /// The index of the column that the format defines as the target.
    pub default_target: Option<usize>,
    /// The weight of each row, where the format has them apart from the columns.
    pub row_weights: Option<Vec<f64>>,
    /// The user's own markers of a missing value, for a [`Schema`](super::Schema) to keep.
    pub missing_markers: Vec<String>,
    /// Whether an unreadable cell is an error instead of a missing value.
    pub is_strict: bool,
    /// What the reader has to report, such as a title that it skipped.
    pub notes: Vec<Note>,
}

/// Named columns of numbers, dates and text, with the file and the lines that they came from.
///
/// A table in LIBSVM format has the one column `label`, and its features in [`Table::sparse`].
#[derive(Debug, Clone)]
pub struct Table {
    pub(super) metadata: TableMetadata,
    pub(super) columns: Vec<Column>,
    /// Row-major, so that encoding can turn them into [`Rows`] in place.
    pub(super) cells: Vec<Cell>,
    pub(super) sparse: Option<Rows<'static>>,
    lines: Lines,
}

impl Table {
    /// A table of row-major `cells`. `widemargin-io` builds one from a file or a data frame.
    pub fn new(
        metadata: TableMetadata,
        columns: Vec<Column>,
        cells: Vec<Cell>,
        lines: Lines,
    ) -> Result<Self, TableError> {
        let table = Self { metadata, columns, cells, sparse: None, lines };
        let column_count = table.columns.len();
        let is_consistent = column_count > 0
            && Some(table.cells.len()) == table.len().checked_mul(column_count)
            && table.metadata.default_target.is_none_or(|target| target < column_count)
            && table.metadata.row_weights.as_ref().is_none_or(|all| all.len() == table.len());
        if is_consistent { Ok(table) } else { Err(table.error(TableErrorKind::InconsistentShape)) }
    }

    /// A table of sparse rows, whose feature indices are those of the file. A label of NaN is
    /// missing.
    pub fn from_sparse(
        metadata: TableMetadata,
        labels: Vec<f64>,
        rows: Rows<'static>,
        lines: Lines,
    ) -> Result<Self, TableError> {
        let cells = labels.into_iter().map(Cell::from_number).collect();
        let column = Column { name: "label".into(), ..Column::default() };
        let table = Self::new(metadata, vec![column], cells, lines)?;
        if rows.len() != table.len() || !rows.is_sparse() {
            return Err(table.error(TableErrorKind::InconsistentShape));
        }
        Ok(Self { sparse: Some(rows), ..table })
    }

    /// Appends the only column of `labels` as the default target, under `name`. The row counts must
    /// agree.
    pub fn with_target(mut self, name: &str, labels: Table) -> Result<Self, TableError> {
        if labels.columns.len() != 1 || labels.len() != self.len() || self.sparse.is_some() {
            return Err(labels.error(TableErrorKind::InconsistentShape));
        }
        let width = self.columns.len();
        self.cells.reserve_exact(labels.len());
        self.cells.resize(labels.len() * (width + 1), Cell(0.0));
        for (row, &label) in labels.cells.iter().enumerate().rev() {
            let start = row * (width + 1);
            self.cells.copy_within(row * width..(row + 1) * width, start);
            self.cells[start + width] = label;
        }
        self.columns.extend(labels.columns);
        self.columns[width].name = name.into();
        self.metadata.default_target = Some(width);
        Ok(self)
    }

    /// What the reader has to report, such as a title that it skipped.
    pub fn notes(&self) -> &[Note] {
        &self.metadata.notes
    }

    /// The name of the file.
    pub fn source(&self) -> &str {
        &self.metadata.source
    }

    /// Whether the file named its columns.
    pub fn has_header(&self) -> bool {
        self.metadata.has_header
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// The columns, in the file's order.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The features of a table in LIBSVM format, indexed as in the file.
    pub fn sparse(&self) -> Option<&Rows<'static>> {
        self.sparse.as_ref()
    }

    /// The line of the file on which `row` begins, counting from 1.
    pub fn line(&self, row: usize) -> u64 {
        self.lines.get(row)
    }

    /// The index of the column with this name or, counting from 1, this position.
    pub fn find(&self, column: &str) -> Result<usize, TableError> {
        find_column(&self.names(), column).map_err(|kind| self.error(kind))
    }

    /// The meaning of a cell. One outside the table is missing.
    #[inline]
    pub fn value(&self, row: usize, column: usize) -> Value {
        if row >= self.len() || column >= self.columns.len() {
            return Value::Missing;
        }
        self.columns[column].get_value(self.get_cell(row, column))
    }

    /// The text of a cell: as in the file, or the shortest form of a number. One outside the table
    /// is empty.
    pub fn text(&self, row: usize, column: usize) -> Cow<'_, str> {
        if row >= self.len() || column >= self.columns.len() {
            return "".into();
        }
        self.columns[column].get_text(self.get_cell(row, column))
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.columns.iter().map(|column| column.name.as_str()).collect()
    }

    #[inline]
    pub(super) fn get_cell(&self, row: usize, column: usize) -> Cell {
        self.cells[row * self.columns.len() + column]
    }

    /// The number in a cell, or `None` for a missing value. Anything else is an error.
    #[inline]
    pub(super) fn get_number(&self, row: usize, column: usize) -> Result<Option<f64>, TableError> {
        match self.value(row, column) {
            Value::Number(number) => Ok(Some(number)),
            Value::Missing => Ok(None),
            _ => Err(self.invalid_cell_error(row, column, self.get_cell(row, column))),
        }
    }

    /// The numbers of a column, without its other cells.
    pub(super) fn iter_numbers(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        (0..self.len()).filter_map(move |row| match self.value(row, column) {
            Value::Number(number) => Some(number),
            _ => None,
        })
    }

    /// The number of distinct values in a column. Counting may stop once it exceeds `limit`.
    pub(super) fn count_distinct(&self, column: usize, limit: usize) -> usize {
        let dictionary = &self.columns[column].dictionary;
        if dictionary.iter().map(|entry| entry.count).sum::<usize>() == self.len() {
            return dictionary.iter().filter(|entry| entry.value != Value::Missing).count();
        }
        let mut seen = HashSet::new();
        for row in (0..self.len()).filter(|&row| self.value(row, column) != Value::Missing) {
            if seen.insert(self.get_cell(row, column).0.to_bits()) && seen.len() > limit {
                break;
            }
        }
        seen.len()
    }

    pub(super) fn check_rows(&self, rows: &[usize]) -> Result<(), TableError> {
        match rows.iter().find(|&&row| row >= self.len()) {
            Some(&row) => Err(self.error(TableErrorKind::RowOutOfRange { row })),
            None => Ok(()),
        }
    }

    pub(super) fn error(&self, kind: TableErrorKind) -> TableError {
        TableError::new(Location::file(self.source()), kind)
    }

    pub(super) fn column_error(&self, column: usize, kind: TableErrorKind) -> TableError {
        TableError::new(Location::file(self.source()).column(&self.columns[column].name), kind)
    }

    pub(super) fn cell_error(&self, row: usize, column: usize, kind: TableErrorKind) -> TableError {
        let mut error = self.column_error(column, kind);
        let location = &mut *error.location;
        let number = if self.metadata.is_binary { &mut location.row } else { &mut location.line };
        *number = Some(self.line(row));
        error
    }

    /// The error for a cell that should hold a number or a date, and does not.
    #[cold]
    pub(super) fn invalid_cell_error(&self, row: usize, index: usize, cell: Cell) -> TableError {
        let column = &self.columns[index];
        let text = column.get_text(cell).into_owned();
        let line = if self.metadata.is_binary { 0 } else { self.line(row) };
        let kind = match column.get_value(cell) {
            Value::AmbiguousNumber => TableErrorKind::AmbiguousNumber { text },
            Value::AmbiguousDate => TableErrorKind::AmbiguousDate { text },
            Value::SwappedDate => TableErrorKind::SwappedDate { text },
            _ if column.column_type() == ColumnType::Date => TableErrorKind::NotADate { text },
            _ if text.parse().is_ok_and(f64::is_infinite) => TableErrorKind::NotFinite { text },
            _ if line == 1 && !self.has_header() => TableErrorKind::PossibleHeader { text },
            _ if line == 2 && self.is_unit_row(row) => TableErrorKind::PossibleUnitRow { text },
            _ => TableErrorKind::NotANumber { text },
        };
        self.cell_error(row, index, kind)
    }

    /// Whether a row has no numbers, and text in several columns of numbers.
    pub(super) fn is_unit_row(&self, row: usize) -> bool {
        let Some(cells) = self.cells.chunks(self.columns.len()).nth(row) else { return false };
        let is_text_among_numbers = |&(column, &cell): &(&Column, &Cell)| {
            column.column_type() == ColumnType::Number && column.get_value(cell) == Value::Text
        };
        cells.iter().all(|cell| cell.as_number().is_none())
            && self.columns.iter().zip(cells).filter(is_text_among_numbers).count() > 1
    }
}

/// The index among `names` of the column with this name or, counting from 1, this position. Letter
/// case and spacing are ignored if no name matches exactly.
pub fn find_column(names: &[impl AsRef<str>], column: &str) -> Result<usize, TableErrorKind> {
    let find_all = |is_match: &dyn Fn(&str) -> bool| -> Vec<usize> {
        (0..names.len()).filter(|&index| is_match(names[index].as_ref())).collect()
    };
    let mut matches = find_all(&|name| name == column);
    if matches.is_empty() {
        let folded = fold_case(column);
        matches = find_all(&|name| fold_case(name) == folded);
    }
    match (&matches[..], column.trim().parse::<usize>()) {
        (&[index], _) => Ok(index),
        ([], Ok(position)) if (1..=names.len()).contains(&position) => Ok(position - 1),
        ([], _) => {
            let columns = names.iter().map(|name| name.as_ref().into()).collect();
            Err(TableErrorKind::UnknownColumn { name: column.into(), columns })
        }
        _ => Err(TableErrorKind::DuplicateName { name: column.into() }),
    }
}
