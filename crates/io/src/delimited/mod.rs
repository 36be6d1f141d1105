//! CSV, TSV and other delimited text.

mod cursor;
mod header;
mod parser;
pub(crate) mod sample;
mod sniffer;
pub(crate) mod structure;

use widemargin_data::table::{Note, Schema};

use crate::builder::{ColumnSpec, Layout, RowSource, TableBuilder};
use crate::error::IoError;
use crate::options::{Delimiter, ReadOptions};
use crate::stream::lines::{count_lines, split_lines};
use crate::stream::{Extent, TextStream};
use cursor::Dialect;
use parser::DelimitedParser;
use sniffer::{Split, detect_dialect};
use structure::{Structure, detect_structure};

pub(crate) struct DelimitedSource {
    text: TextStream,
    dialect: Dialect,
    header: Vec<String>,
    has_text_header: bool,
}

impl DelimitedSource {
    /// Detects the layout, and moves past any title and header.
    pub(crate) fn open(
        mut text: TextStream,
        options: &ReadOptions,
        schema: Option<&Schema>,
    ) -> Result<(Layout, Self), IoError> {
        let declared_delimiter = read_declared_delimiter(&mut text)?;
        let head = text.peek_head()?.to_owned();
        // Below a model's only input, the spaces and commas of a line are part of its one cell.
        let single_column =
            schema.is_some_and(|schema| names_only_input(&head, schema)).then_some(Delimiter::TAB);
        let delimiter = options.delimiter.or(declared_delimiter).or(single_column);
        let Split { dialect, sample, .. } = detect_dialect(&head, delimiter, options.quoting)
            .map_err(|error| text.locate(error))?;
        if sample.records.is_empty() {
            // There are only blank rows and misplaced quotes, which reading will report.
            let layout = Layout::new(&text.name, false, vec![ColumnSpec::default()]);
            return Ok((
                layout,
                Self { text, dialect, header: Vec::new(), has_text_header: false },
            ));
        }
        let Structure { first_record, header, has_text_header, mut specs } =
            detect_structure(&sample, options, schema)
                .map_err(|kind| text.locate(kind.on_line(1)))?;
        // Semicolons suggest a locale in which 1.234 is a thousand.
        specs
            .iter_mut()
            .for_each(|spec| spec.is_point_ambiguous = dialect.delimiter == Delimiter::SEMICOLON);
        let mut layout = Layout::new(&text.name, !header.is_empty(), specs);
        let span = &sample.records[first_record].span;
        if first_record > 0 {
            layout
                .metadata
                .notes
                .push(Note::Title { lines: count_lines(&head.as_bytes()[..span.start]) });
        }
        if !header.is_empty() {
            let line_end_length = split_lines(&head[span.end..]).next().map_or(0, |(_, end)| end);
            text.advance(span.end + line_end_length);
        } else if first_record > 0 {
            text.advance(span.start);
        }
        Ok((layout, Self { text, dialect, header, has_text_header }))
    }
}

impl RowSource for DelimitedSource {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError> {
        let parser = DelimitedParser::new(layout, self.dialect, &self.header, self.has_text_header);
        let mut rows = TableBuilder::new(layout.specs.len());
        self.text.parse(&parser, extent, |chunk, line_offset| rows.append(chunk, line_offset))?;
        Ok(rows)
    }

    fn is_finished(&self) -> bool {
        self.text.is_finished()
    }
}

fn names_only_input(head: &str, schema: &Schema) -> bool {
    let first_line = split_lines(head).next().map_or("", |(line, _)| line.trim().trim_matches('"'));
    schema.inputs().map(|name| name.eq_ignore_ascii_case(first_line)).eq([true])
}

/// Consumes Excel's `sep=;` on the first line.
fn read_declared_delimiter(text: &mut TextStream) -> Result<Option<Delimiter>, IoError> {
    let declaration = split_lines(text.peek_head()?).next().and_then(|(line, end)| {
        let (keyword, mark) = line.trim_matches('"').split_once('=')?;
        let delimiter = mark.get(..1)?.parse().ok()?;
        keyword.eq_ignore_ascii_case("sep").then_some((delimiter, end))
    });
    Ok(declaration.map(|(delimiter, end)| {
        text.advance(end);
        delimiter
    }))
}
