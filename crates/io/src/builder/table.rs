//! The rows of a table under construction.

use widemargin_data::table::{Cell, Lines, Note};

use super::column::{ColumnBuilder, Field};
use super::spec::ColumnSpec;
use crate::error::{IoErrorKind, try_reserve};

/// The cells of some rows, before the types of their columns are known.
pub(crate) struct TableBuilder {
    pub columns: Vec<ColumnBuilder>,
    /// Row-major.
    pub cells: Vec<Cell>,
    pub lines: Lines,
    /// The rows that have a weight of their own, with that weight.
    pub row_weights: Vec<(usize, f64)>,
    pub notes: Vec<Note>,
}

impl TableBuilder {
    pub(crate) fn new(column_count: usize) -> Self {
        Self {
            columns: vec![ColumnBuilder::default(); column_count],
            cells: Vec::new(),
            lines: Lines::default(),
            row_weights: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Appends the next cell, which is in the column at `index`.
    #[inline(always)]
    pub(crate) fn push(&mut self, index: usize, spec: &ColumnSpec, field: Field) {
        self.cells.push(self.columns[index].encode(spec, field));
    }

    /// Appends a row that begins on `line`. Fields beyond the end of `fields` are missing.
    pub(crate) fn push_row<'a>(
        &mut self,
        line: u64,
        specs: &[ColumnSpec],
        fields: impl IntoIterator<Item = Field<'a>>,
    ) {
        self.lines.push(line);
        let mut fields = fields.into_iter();
        for (index, spec) in specs.iter().enumerate() {
            self.push(index, spec, fields.next().unwrap_or(Field::Missing));
        }
    }

    pub(crate) fn add_note(&mut self, note: Note) {
        Note::accumulate(&mut self.notes, [note]);
    }

    /// Appends the rows of `other`, with `line_offset` added to their line numbers.
    pub(crate) fn append(&mut self, mut other: Self, line_offset: u64) -> Result<(), IoErrorKind> {
        merge_columns(&mut self.columns, other.columns, &mut other.cells);
        if self.cells.is_empty() {
            self.cells = other.cells;
        } else {
            try_reserve(&mut self.cells, other.cells.len())?;
            self.cells.extend_from_slice(&other.cells);
        }
        let row_offset = self.lines.len();
        self.row_weights
            .extend(other.row_weights.iter().map(|&(row, weight)| (row_offset + row, weight)));
        self.lines.append(&other.lines, line_offset);
        Note::accumulate(&mut self.notes, other.notes);
        Ok(())
    }
}

/// Adds the dictionaries of `additions` to `columns`, and renumbers the row-major `cells` that
/// referred to them.
pub(crate) fn merge_columns(
    columns: &mut [ColumnBuilder],
    additions: Vec<ColumnBuilder>,
    cells: &mut [Cell],
) {
    let width = columns.len();
    for (index, (column, addition)) in columns.iter_mut().zip(additions).enumerate() {
        let Some(new_cells) = column.merge(addition) else { continue };
        for cell in cells.iter_mut().skip(index).step_by(width) {
            *cell = cell.as_index().map_or(*cell, |entry| new_cells[entry]);
        }
    }
}
