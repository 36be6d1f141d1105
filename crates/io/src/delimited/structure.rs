//! Detection of a table's columns from its first rows, in delimited text or a sheet.

use widemargin_data::table::{Column, ColumnType, Schema};

use super::header::detect_header;
use super::sample::{Record, Sample, count_types};
use crate::builder::{ColumnSpec, TypeCounts};
use crate::error::IoErrorKind;
use crate::options::ReadOptions;

pub(crate) struct Structure {
    /// The index in the sample of the table's first record. Those before it are a title.
    pub first_record: usize,
    /// The cells of the header, including blank ones at its end; empty if there is none.
    pub header: Vec<String>,
    /// Whether the header has a name that no row of numbers could repeat.
    pub has_text_header: bool,
    pub specs: Vec<ColumnSpec>,
}

/// `sample` must have a record.
pub(crate) fn detect_structure(
    sample: &Sample,
    options: &ReadOptions,
    schema: Option<&Schema>,
) -> Result<Structure, IoErrorKind> {
    let (first_record, has_header) = detect_header(sample, options, schema);
    let first = &sample.records[first_record];
    let rows = &sample.records[first_record + usize::from(has_header)..];
    // A delimiter at the end of every row makes no column.
    let used_width = rows.iter().map(Record::trimmed_width).max().unwrap_or(0);
    let mut names = match has_header {
        true => read_names(first, rows, sample.width, used_width),
        false => vec![String::new(); select_width(sample.width, used_width, schema)?],
    };
    for (index, name) in names.iter_mut().enumerate().filter(|(_, name)| name.is_empty()) {
        *name = Column::default_name(index);
    }
    Ok(Structure {
        first_record,
        header: first.cells.iter().filter(|_| has_header).map(|cell| cell.to_string()).collect(),
        has_text_header: has_header && first.has_text(),
        specs: create_specs(names, rows, options),
    })
}

fn read_names(header: &Record, rows: &[Record], width: usize, used_width: usize) -> Vec<String> {
    let mut names: Vec<String> = header.cells.iter().map(|cell| cell.to_string()).collect();
    // Under a blank header cell at the end, occasional remarks are not a column.
    let is_mostly_filled = |width: &usize| {
        2 * rows.iter().filter(|row| row.trimmed_width() >= *width).count() > rows.len()
    };
    let named_width = header.trimmed_width();
    names.truncate(
        (named_width..=used_width).take_while(is_mostly_filled).last().unwrap_or(named_width),
    );
    if header.is_comment() && names[0] == "#" && names.len() > width {
        names.remove(0);
    } else if let Some(name) = names[0].strip_prefix("# ").filter(|name| !name.starts_with("of ")) {
        names[0] = name.into();
    }
    // R writes no name above its row names.
    let has_row_name = |(index, row): (usize, &Record)| {
        row.cells.len() == names.len() + 1
            && (row.is_quoted || row.cells[0].parse() == Ok(index + 1))
    };
    if used_width > names.len() && rows.len() > 1 && rows.iter().enumerate().all(has_row_name) {
        names.insert(0, String::new());
    }
    names
}

/// Without a header, empty last cells are missing values if the model needs those columns.
fn select_width(
    width: usize,
    used_width: usize,
    schema: Option<&Schema>,
) -> Result<usize, IoErrorKind> {
    let used_width = width.min(used_width);
    let get_formats = |width| schema?.get_formats(&vec![""; width], false).ok();
    match (get_formats(width), get_formats(used_width)) {
        (Some(full), Some(trimmed)) if !full.starts_with(&trimmed) => {
            Err(IoErrorKind::EmptyLastCell)
        }
        (Some(_), _) => Ok(width),
        (None, _) => Ok(used_width),
    }
}

/// A column that does not show its decimal mark has that of the others, if they agree.
fn create_specs(names: Vec<String>, rows: &[Record], options: &ReadOptions) -> Vec<ColumnSpec> {
    let columns = count_types(rows, names.len());
    let numeric_columns =
        columns.iter().filter(|counts| counts.majority_type() == Some(ColumnType::Number));
    let mut marks = numeric_columns.filter_map(TypeCounts::decimal);
    let shared_mark = marks.next().filter(|&first| marks.all(|mark| mark == first));
    let create_spec = |(name, counts): (String, &TypeCounts)| ColumnSpec {
        name,
        decimal: options.decimal.or(counts.decimal()).or(shared_mark),
        keeps_text: matches!(counts.majority_type(), Some(ColumnType::Text | ColumnType::Date)),
        ..ColumnSpec::default()
    };
    names.into_iter().zip(&columns).map(create_spec).collect()
}
