//! A sheet of an xlsx workbook. Its title and header are detected as in delimited text.

mod sheet;

use std::borrow::Cow;

use widemargin_data::table::{Note, Schema, format_date};

use crate::builder::{Field, Layout, RowSource, TableBuilder};
use crate::cell::CellType;
use crate::cell::date::DateCandidates;
use crate::cell::number::NumberCandidates;
use crate::delimited::sample::{Record, SAMPLE_ROWS, Sample};
use crate::delimited::structure::{Structure, detect_structure};
use crate::error::{IoError, IoErrorKind, try_reserve};
use crate::options::ReadOptions;
use crate::stream::Extent;
use crate::stream::source::Input;
use sheet::{Sheet, load_sheet};

pub(crate) struct WorkbookSource {
    sheet: Sheet,
    next_row: usize,
    /// Empty unless a row that equals it is a copy of it.
    header: Vec<String>,
}

impl WorkbookSource {
    pub(crate) fn open(
        name: &str,
        input: Input,
        options: &ReadOptions,
        schema: Option<&Schema>,
    ) -> Result<(Layout, Self), IoErrorKind> {
        let (mut sheet, note) = load_sheet(input, options.sheet.as_deref())?;
        let top = u64::from(sheet.origin.0);
        let skipped_count = options.skip_lines.unwrap_or(0).saturating_sub(top) as usize;
        let rows = (skipped_count..sheet.height()).filter(|&row| sheet.count_filled(row) > 0);
        let sample = Sample::new(
            rows.take(SAMPLE_ROWS)
                .map(|row| read_record(&sheet, row))
                .filter(|record| record.count_filled() > 0)
                .collect(),
        );
        if sample.records.is_empty() {
            return Err(IoErrorKind::Empty);
        }
        let Structure { first_record, mut header, has_text_header, specs } =
            detect_structure(&sample, options, schema)?;
        let first_row = sample.records[first_record].span.start;
        let next_row = first_row + usize::from(!header.is_empty());
        let mut layout = Layout::new(name, !header.is_empty(), specs);
        layout.metadata.notes.extend(note);
        if first_record > 0 {
            layout.metadata.notes.push(Note::Title { lines: top + first_row as u64 });
        }
        if !has_text_header {
            header.clear();
        }
        // A merged title, if it were filled, would look like a header.
        sheet.fill_merged_ranges(next_row)?;
        Ok((layout, Self { sheet, next_row, header }))
    }

    fn is_repeated_header(&self, row: usize) -> bool {
        !self.header.is_empty()
            && self
                .sheet
                .iter_row(row)
                .zip(&self.header)
                .all(|(field, name)| format_field(field) == *name)
    }
}

impl RowSource for WorkbookSource {
    fn read_rows(&mut self, layout: &Layout, _: Extent) -> Result<TableBuilder, IoError> {
        let width = layout.specs.len();
        let mut rows = TableBuilder::new(width);
        let range = std::mem::replace(&mut self.next_row, self.sheet.height())..self.sheet.height();
        try_reserve(&mut rows.cells, range.len() * width)
            .map_err(|kind| kind.in_file(&layout.metadata.source))?;
        for row in range {
            if self.is_repeated_header(row) {
                rows.add_note(Note::RepeatedHeaders { rows: 1 });
            } else if layout.keeps_empty_rows || self.sheet.count_filled(row) > 0 {
                let line = u64::from(self.sheet.origin.0) + row as u64 + 1;
                rows.push_row(line, &layout.specs, self.sheet.iter_row(row));
                let extra_fields = self.sheet.iter_row(row).skip(width);
                if let cells @ 1.. =
                    extra_fields.filter(|field| !matches!(field, Field::Missing)).count()
                {
                    rows.add_note(Note::UnnamedCells { cells });
                }
            }
        }
        Ok(rows)
    }

    fn is_finished(&self) -> bool {
        self.next_row >= self.sheet.height()
    }
}

fn read_record(sheet: &Sheet, row: usize) -> Record<'_> {
    let classify = |field| match field {
        Field::Missing => CellType::Missing,
        Field::Number(number) | Field::Duration(number) => {
            CellType::Number(NumberCandidates::exact(number))
        }
        Field::Integer(integer) => CellType::Number(NumberCandidates::exact(integer as f64)),
        Field::Date(days) => CellType::Date(DateCandidates::exact(days)),
        Field::Boolean(_) => CellType::Text,
        Field::Text(text) | Field::Literal(text) => CellType::parse(text, None),
    };
    Record {
        cells: sheet.iter_row(row).map(format_field).collect(),
        types: sheet.iter_row(row).map(classify).collect(),
        // A cell that begins with # is not a comment.
        is_quoted: matches!(sheet.iter_row(row).next(), Some(Field::Text(_))),
        span: row..row + 1,
    }
}

/// The name that a field would give its column.
fn format_field(field: Field<'_>) -> Cow<'_, str> {
    match field {
        Field::Missing => "".into(),
        Field::Number(number) | Field::Duration(number) => number.to_string().into(),
        Field::Integer(integer) => integer.to_string().into(),
        Field::Date(days) => format_date(days).into(),
        Field::Boolean(value) => value.to_string().into(),
        Field::Text(text) | Field::Literal(text) => text.into(),
    }
}
