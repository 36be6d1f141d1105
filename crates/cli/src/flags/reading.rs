//! How to read a data file.

use std::path::{Path, PathBuf};

use widemargin::data::table::{DateOrder, Schema};
use widemargin::io::{Decimal, Delimiter, Format, IoError, Quoting, ReadOptions, Reader};
use widemargin::{Dataset, LabelledTable};

use super::values::one_of;
use crate::terminal::Terminal;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Reading (detected from the file's contents by default)")]
pub(crate) struct ReadFlags {
    /// The format of the text: csv, libsvm, arff or jsonl
    #[arg(long)]
    format: Option<Format>,
    /// What separates cells: comma, semicolon, tab, pipe, space or one punctuation mark
    #[arg(long, value_name = "MARK")]
    delimiter: Option<Delimiter>,
    /// How a quote inside a cell is written: double, backslash or none
    #[arg(long, value_name = "STYLE")]
    quoting: Option<Quoting>,
    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,
    /// The first row is data
    #[arg(long)]
    no_header: bool,
    /// The number of lines above the table
    #[arg(long, value_name = "N")]
    skip_lines: Option<u64>,
    /// The encoding, such as windows-1252 [default: UTF-8, or what a byte-order mark says]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// How to read 01/02/2024
    #[arg(long, value_name = "ORDER")]
    #[arg(value_parser = one_of([
        ("day-first", DateOrder::DayFirst),
        ("month-first", DateOrder::MonthFirst),
    ]))]
    dates: Option<DateOrder>,
    /// More markers of a missing value, such as - or -999; the model remembers them
    #[arg(long, value_name = "WORDS", value_delimiter = ',', allow_hyphen_values = true)]
    missing: Vec<String>,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Make any text in a column of numbers or dates an error; the model remembers it
    #[arg(long)]
    strict: bool,
    /// A file with one label for each row, such as y.npy beside x.npy
    #[arg(long, value_name = "FILE")]
    labels: Option<PathBuf>,
}

impl ReadFlags {
    /// Opens a file, in which the `text_columns` keep their text even where it is a number.
    pub(crate) fn open(&self, path: &Path, text_columns: &[String]) -> Result<Reader, IoError> {
        Reader::open(path, &self.build_options(text_columns))
    }

    /// The files that opening `data` reads.
    pub(crate) fn list_inputs<'a>(&'a self, data: &'a Path) -> Vec<&'a Path> {
        std::iter::once(data).chain(self.labels.as_deref()).collect()
    }

    /// Opens a second file, which has `labels` of its own.
    pub(crate) fn open_test(&self, path: &Path, labels: Option<&Path>) -> Result<Reader, IoError> {
        Reader::open(
            path,
            &ReadOptions { labels: labels.map(PathBuf::from), ..self.build_options(&[]) },
        )
    }

    fn build_options(&self, text_columns: &[String]) -> ReadOptions {
        ReadOptions {
            quoting: self.quoting,
            strict: self.strict,
            labels: self.labels.clone(),
            format: self.format,
            delimiter: self.delimiter,
            header: (self.header || self.no_header).then_some(self.header),
            skip_lines: self.skip_lines,
            encoding: self.encoding.clone(),
            decimal: self.decimal,
            dates: self.dates,
            sheet: self.sheet.clone(),
            missing: self.missing.iter().map(|word| word.trim().into()).collect(),
            spelled: text_columns.to_vec(),
        }
    }
}

/// Reads rows to score a model on, and prints the notes on them.
pub(crate) fn read_test_dataset(
    reader: Reader,
    schema: &Schema,
    terminal: Terminal,
) -> anyhow::Result<Dataset<'static>> {
    let table = reader.read_for(schema)?;
    let source = table.source().to_owned();
    let table = LabelledTable::matching(table, schema)?;
    terminal.print_notes(&source, table.notes());
    let (data, notes) = table.encode()?;
    terminal.print_notes(&source, &notes);
    Ok(data)
}
