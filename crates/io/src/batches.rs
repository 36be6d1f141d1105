//! The rows of an open file as a sequence of tables.

use widemargin_data::table::Table;

use crate::builder::{Layout, RowSource};
use crate::error::{IoError, IoErrorKind};
use crate::libsvm::LibsvmParser;
use crate::stream::{Extent, TextStream};

/// The rows of a file as a sequence of tables, none of them empty. It ends after an error.
pub struct Batches {
    source: Source,
    has_failed: bool,
}

enum Source {
    Libsvm(TextStream),
    Columns(Layout, Box<dyn RowSource>),
}

impl Batches {
    pub(crate) fn from_libsvm(text: TextStream) -> Self {
        Self { source: Source::Libsvm(text), has_failed: false }
    }

    pub(crate) fn from_columns(layout: Layout, rows: Box<dyn RowSource>) -> Self {
        Self { source: Source::Columns(layout, rows), has_failed: false }
    }

    /// The name of the file.
    pub fn source(&self) -> &str {
        match &self.source {
            Source::Libsvm(text) => &text.name,
            Source::Columns(layout, _) => &layout.metadata.source,
        }
    }

    /// The names of the columns that every batch has.
    pub fn names(&self) -> Vec<&str> {
        match &self.source {
            Source::Libsvm(_) => vec!["label"],
            Source::Columns(layout, _) => layout.names(),
        }
    }

    pub(crate) fn is_libsvm(&self) -> bool {
        matches!(self.source, Source::Libsvm(_))
    }

    pub(crate) fn read_all(mut self) -> Result<Table, IoError> {
        self.read(Extent::All)?.ok_or_else(|| IoErrorKind::NoRows.in_file(self.source()))
    }

    fn read(&mut self, extent: Extent) -> Result<Option<Table>, IoError> {
        match &mut self.source {
            Source::Libsvm(text) => {
                let table = LibsvmParser::OptionalLabel.read_table(text, extent)?;
                Ok((!table.is_empty()).then_some(table))
            }
            Source::Columns(layout, source) => {
                let rows = source.read_rows(layout, extent)?;
                if rows.lines.is_empty() {
                    layout.metadata.notes.extend(rows.notes);
                    return Ok(None);
                }
                Ok(Some(layout.build(rows)?))
            }
        }
    }

    fn is_finished(&self) -> bool {
        match &self.source {
            Source::Libsvm(text) => text.is_finished(),
            Source::Columns(_, rows) => rows.is_finished(),
        }
    }
}

impl Iterator for Batches {
    type Item = Result<Table, IoError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_failed && !self.is_finished() {
            if let Some(batch) = self.read(Extent::Batch).transpose() {
                self.has_failed = batch.is_err();
                return Some(batch);
            }
        }
        None
    }
}
