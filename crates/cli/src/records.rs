//! Rows of predictions, as CSV or JSON Lines.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

use widemargin::data::escape::escape_controls;
use widemargin::io::{CsvWriter, JsonLinesWriter};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum RecordFormat {
    #[default]
    Csv,
    Jsonl,
}

impl RecordFormat {
    /// The format that the extension of `path` implies.
    pub(crate) fn from_path(path: &Path) -> Self {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "jsonl" || extension == "ndjson" { Self::Jsonl } else { Self::Csv }
    }
}

enum Encoder<'a> {
    Csv(Box<CsvWriter<&'a mut dyn Write>>),
    Jsonl(JsonLinesWriter<&'a mut dyn Write>),
}

pub(crate) struct RecordWriter<'a> {
    encoder: Encoder<'a>,
    /// Control characters are escaped for a terminal, and preserved in a file or a pipe.
    is_terminal: bool,
}

impl<'a> RecordWriter<'a> {
    /// For CSV, this writes the header.
    pub(crate) fn new(
        output: &'a mut dyn Write,
        format: RecordFormat,
        columns: &[String],
        is_terminal: bool,
    ) -> io::Result<Self> {
        if let RecordFormat::Jsonl = format {
            let keys = Vec::from_iter(columns.iter().map(|name| escape_if(is_terminal, name)));
            let encoder = Encoder::Jsonl(JsonLinesWriter::new(output, &keys));
            return Ok(Self { encoder, is_terminal });
        }
        let mut writer = Self { encoder: Encoder::Csv(CsvWriter::new(output).into()), is_terminal };
        columns.iter().try_for_each(|name| writer.write_text(name))?;
        writer.end_row()?;
        Ok(writer)
    }

    pub(crate) fn write_text(&mut self, text: &str) -> io::Result<()> {
        let text = escape_if(self.is_terminal, text);
        match &mut self.encoder {
            Encoder::Csv(csv) => csv.text(&text),
            Encoder::Jsonl(jsonl) => jsonl.text(&text),
        }
    }

    pub(crate) fn write_numbers(&mut self, values: &[f64]) -> io::Result<()> {
        values.iter().try_for_each(|&value| match &mut self.encoder {
            Encoder::Csv(csv) => csv.number(value),
            Encoder::Jsonl(jsonl) => jsonl.number(value),
        })
    }

    pub(crate) fn end_row(&mut self) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Csv(csv) => csv.end_row(),
            Encoder::Jsonl(jsonl) => jsonl.end_row(),
        }
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        match &mut self.encoder {
            Encoder::Csv(csv) => csv.flush(),
            Encoder::Jsonl(jsonl) => jsonl.flush(),
        }
    }
}

/// `PREFIX_LABEL` for each class.
pub(crate) fn list_class_columns(prefix: &str, labels: &[impl Display]) -> Vec<String> {
    labels.iter().map(|label| format!("{prefix}_{label}")).collect()
}

fn escape_if(is_terminal: bool, text: &str) -> Cow<'_, str> {
    if is_terminal { escape_controls(text).to_string().into() } else { text.into() }
}
