//! Writing a subset of a file's rows.

use std::io::{self, Write};

use widemargin_data::table::Table;

use super::csv::CsvWriter;
use crate::stream::lines::find_line_ends;

/// The source of a table, kept so that some of its rows can be written back.
pub struct Original(Source);

enum Source {
    Text {
        text: Vec<u8>,
        /// The offset of each row, and then the length of the text.
        offsets: Vec<usize>,
    },
    Binary(Box<Table>),
}

impl Original {
    pub(crate) fn from_text(text: Vec<u8>, table: &Table) -> Self {
        let mut row_lines = (0..table.len()).map(|row| table.line(row)).peekable();
        let line_starts = std::iter::once(0).chain(find_line_ends(&text)).zip(1..);
        let row_starts = line_starts.filter(|(_, line)| row_lines.next_if_eq(line).is_some());
        let offsets = row_starts.map(|(start, _)| start).chain([text.len()]).collect();
        Self(Source::Text { text, offsets })
    }

    pub(crate) fn from_table(table: Table) -> Self {
        Self(Source::Binary(Box::new(table)))
    }

    /// Writes everything above the first row, and then these `rows`, as they were in the file. The
    /// result is uncompressed UTF-8; for a workbook or another binary format, it is CSV.
    pub fn write(&self, rows: &[usize], output: impl Write) -> io::Result<()> {
        let row_count = match &self.0 {
            Source::Text { offsets, .. } => offsets.len() - 1,
            Source::Binary(table) => table.len(),
        };
        if let Some(row) = rows.iter().find(|&&row| row >= row_count) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                format!("there is no row {row}"),
            ));
        }
        match &self.0 {
            Source::Text { text, offsets } => write_text(text, offsets, rows, output),
            Source::Binary(table) => write_csv(table, rows, output),
        }
    }
}

fn write_text(
    text: &[u8],
    offsets: &[usize],
    rows: &[usize],
    mut output: impl Write,
) -> io::Result<()> {
    let rows = rows.iter().map(|&row| &text[offsets[row]..offsets[row + 1]]);
    for part in std::iter::once(&text[..offsets[0]]).chain(rows) {
        output.write_all(part)?;
        if part.last().is_some_and(|byte| !matches!(byte, b'\n' | b'\r')) {
            output.write_all(b"\n")?;
        }
    }
    output.flush()
}

fn write_csv(table: &Table, rows: &[usize], output: impl Write) -> io::Result<()> {
    let mut writer = CsvWriter::new(output);
    if table.has_header() {
        table.columns().iter().try_for_each(|column| writer.text(&column.name))?;
        writer.end_row()?;
    }
    for &row in rows {
        (0..table.columns().len()).try_for_each(|column| writer.text(&table.text(row, column)))?;
        writer.end_row()?;
    }
    writer.finish().map(drop)
}
