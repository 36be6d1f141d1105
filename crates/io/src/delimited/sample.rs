//! The first rows of a table, from which its layout is detected.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use widemargin_data::table::ColumnType;

use crate::builder::TypeCounts;
use crate::cell::CellType;

/// Enough rows to outnumber a long title.
pub(crate) const SAMPLE_ROWS: usize = 64;

/// A row that is not blank.
pub(crate) struct Record<'a> {
    pub cells: Vec<Cow<'a, str>>,
    pub types: Vec<CellType>,
    /// Whether its first cell is quoted.
    pub is_quoted: bool,
    /// Its bytes in a text, or its row in a sheet.
    pub span: Range<usize>,
}

impl Record<'_> {
    pub(crate) fn count_filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn trimmed_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn fits(&self, width: usize) -> bool {
        (self.trimmed_width()..=self.cells.len()).contains(&width)
    }

    pub(super) fn is_comment(&self) -> bool {
        self.cells[0].starts_with('#') && !self.is_quoted
    }

    pub(super) fn has_text(&self) -> bool {
        self.types.iter().any(|cell_type| cell_type.column_type() == Some(ColumnType::Text))
    }
}

pub(crate) struct Sample<'a> {
    pub records: Vec<Record<'a>>,
    /// The most frequent number of cells in a row of the body, including empty ones at its end.
    pub width: usize,
}

impl<'a> Sample<'a> {
    pub(crate) fn new(records: Vec<Record<'a>>) -> Self {
        let mut width_counts = BTreeMap::new();
        for record in &records[records.len() / 2..] {
            *width_counts.entry(record.cells.len()).or_insert(0) += 1;
        }
        let mode = width_counts.into_iter().max_by_key(|&(_, row_count)| row_count);
        Self { records, width: mode.map_or(0, |(width, _)| width) }
    }

    /// The second half, which is past any title and header.
    pub(super) fn body(&self) -> &[Record<'a>] {
        &self.records[self.records.len() / 2..]
    }
}

/// The cell types of these records in each of the first `width` columns.
pub(super) fn count_types(records: &[Record], width: usize) -> Vec<TypeCounts> {
    let mut columns = vec![TypeCounts::default(); width];
    for record in records {
        columns
            .iter_mut()
            .zip(&record.types)
            .for_each(|(column, &cell_type)| column.add(cell_type, 1));
    }
    columns
}
