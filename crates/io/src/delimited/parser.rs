//! Parsing blocks of delimited rows.

use widemargin_data::table::Note;

use super::cursor::{Cursor, Dialect};
use crate::builder::{Field, Layout, TableBuilder};
use crate::error::{BlockError, IoErrorKind};
use crate::options::Decimal;
use crate::stream::BlockParser;

pub(super) struct DelimitedParser<'a> {
    layout: &'a Layout,
    dialect: Dialect,
    header: &'a [String],
    /// Whether a row that equals the header is a copy of it, and not data.
    has_text_header: bool,
    /// From each column on, the number of consecutive columns whose numbers are parsed at once.
    numeric_run_lengths: Vec<usize>,
}

impl<'a> DelimitedParser<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        dialect: Dialect,
        header: &'a [String],
        has_text_header: bool,
    ) -> Self {
        let mut numeric_run_lengths = vec![0; layout.specs.len()];
        let mut run_length = 0;
        for (spec, slot) in layout.specs.iter().zip(&mut numeric_run_lengths).rev() {
            let is_eager = !spec.keeps_text && spec.eager_mark() == Some(Decimal::Point);
            run_length = if is_eager { run_length + 1 } else { 0 };
            *slot = run_length;
        }
        Self { layout, dialect, header, has_text_header, numeric_run_lengths }
    }

    /// Reads a row. Beyond the last column, only cells under a blank header cell may hold anything.
    #[inline]
    fn read_row(&self, cursor: &mut Cursor, rows: &mut TableBuilder) -> Result<(), BlockError> {
        let Cursor { offset: start, line, .. } = *cursor;
        let expected = self.layout.specs.len();
        let mut found = 0;
        rows.lines.push(line);
        while found < expected && cursor.has_cell {
            found += cursor.read_numbers(self.numeric_run_lengths[found], &mut rows.cells);
            if found < expected && cursor.has_cell {
                rows.push(found, &self.layout.specs[found], Field::Text(&cursor.read_cell()?));
                found += 1;
            }
        }
        let mut extra_count = 0;
        while cursor.has_cell {
            extra_count += usize::from(!cursor.read_cell()?.is_empty());
            found += 1;
        }
        if found < expected || (extra_count > 0 && found > self.header.len()) {
            let text = cursor.get_line(start).into();
            let delimiter = self.dialect.delimiter;
            return Err(IoErrorKind::RaggedRow { text, found, expected, delimiter }.on_line(line));
        }
        if extra_count > 0 {
            rows.add_note(Note::UnnamedCells { cells: extra_count });
        }
        Ok(())
    }

    #[inline]
    fn skip_repeated_header(&self, cursor: &mut Cursor) -> bool {
        let Some(first_name) = self.header.first().filter(|_| self.has_text_header) else {
            return false;
        };
        if cursor
            .peek()
            .is_some_and(|byte| starts_value(byte) && !first_name.as_bytes().starts_with(&[byte]))
        {
            return false;
        }
        let mut lookahead = cursor.clone();
        let mut names = self.header.iter().map(String::as_str);
        while lookahead.has_cell {
            if !lookahead.read_cell().is_ok_and(|cell| cell == names.next().unwrap_or("")) {
                return false;
            }
        }
        let is_header = names.all(str::is_empty);
        if is_header {
            *cursor = lookahead;
        }
        is_header
    }
}

/// Whether a byte cannot be padding, a quote or a delimiter. It is a cheap test for most rows.
#[inline]
fn starts_value(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-'
}

#[inline]
fn skip_empty_record(cursor: &mut Cursor) -> bool {
    if cursor.peek().is_some_and(starts_value) {
        return false;
    }
    let mut lookahead = cursor.clone();
    while lookahead.has_cell {
        if !lookahead.read_cell().is_ok_and(|cell| cell.is_empty()) {
            return false;
        }
    }
    *cursor = lookahead;
    true
}

impl BlockParser for DelimitedParser<'_> {
    type Chunk = TableBuilder;

    fn measure_complete_rows(&self, bytes: &[u8]) -> usize {
        self.dialect.measure_complete_rows(bytes)
    }

    fn parse(&self, text: &str) -> Result<TableBuilder, BlockError> {
        let Layout { specs, keeps_empty_rows, .. } = self.layout;
        let mut cursor = Cursor::new(text, self.dialect);
        let mut rows = TableBuilder::new(specs.len());
        // A cell and its delimiter take two bytes, unless it is empty.
        rows.cells.reserve(text.len() / 2);
        let mut next_line = 1;
        loop {
            let has_row = cursor.next_row();
            // In a file of one column, a blank line is a record.
            if *keeps_empty_rows && specs.len() == 1 {
                (next_line..cursor.line).for_each(|line| rows.push_row(line, specs, []));
            }
            if !has_row {
                return Ok(rows);
            }
            let Cursor { offset: start, line, .. } = cursor;
            if skip_empty_record(&mut cursor) {
                // One that is too short for the table is a blank line.
                if *keeps_empty_rows && cursor.offset - start + 1 >= specs.len() {
                    rows.push_row(line, specs, []);
                }
            } else if self.skip_repeated_header(&mut cursor) {
                rows.add_note(Note::RepeatedHeaders { rows: 1 });
            } else {
                self.read_row(&mut cursor, &mut rows)?;
            }
            next_line = cursor.line + 1;
        }
    }
}
