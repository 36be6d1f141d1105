//! From a file in any format to a table, or to batches of its rows.

use std::io::Read;
use std::path::{Path, PathBuf};

use widemargin_data::table::{Location, Schema, Table, TableError, TableErrorKind};

use crate::arff::ArffSource;
use crate::batches::Batches;
use crate::builder::{Layout, RowSource};
use crate::delimited::DelimitedSource;
use crate::error::{IoError, IoErrorKind};
use crate::json_lines::JsonLinesSource;
use crate::options::{Format, ReadOptions};
use crate::output::Original;
use crate::stream::TextStream;
use crate::stream::source::{self, Container, Input};
use crate::text_format::detect_format;

/// The name of the column that [`ReadOptions::labels`] adds.
const LABEL_COLUMN: &str = "label";

/// Reads a whole file, detecting its format and layout; `-` is standard input.
pub fn read(path: impl AsRef<Path>) -> Result<Table, IoError> {
    Reader::open(path, &ReadOptions::default())?.read()
}

/// An open data file. The crate's documentation has an example.
pub struct Reader {
    name: String,
    content: Content,
    options: ReadOptions,
    /// Present for a regular file, which can be opened again.
    path: Option<PathBuf>,
    is_streaming: bool,
}

enum Content {
    Text(TextStream),
    Binary(Container, Input),
    #[cfg(feature = "arrow")]
    Arrow(crate::arrow::BatchReader),
}

impl Reader {
    /// Opens a file; `-` is standard input. Its contents, not its name, determine its format.
    /// Anything but a regular file is [`streaming`](Self::streaming).
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, IoError> {
        let path = path.as_ref();
        let (name, input) = source::open(path)?;
        let is_streaming = path == "-" || !path.is_file();
        let path = (!is_streaming).then(|| path.into());
        Ok(Self { path, is_streaming, ..Self::new(&name, input, options)? })
    }

    /// Reads from a stream, which messages call `name`.
    pub fn new(
        name: &str,
        input: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, IoError> {
        let to_content = |(container, input)| match container {
            Container::Text => {
                let input = source::decode(input, options.encoding.as_deref())?;
                Ok(Content::Text(TextStream::new(name.into(), input)))
            }
            _ => Ok(Content::Binary(container, input)),
        };
        let content = source::detect_container(Box::new(input)).and_then(to_content);
        let content = content.map_err(|kind| kind.in_file(name))?;
        Ok(Self {
            name: name.into(),
            content,
            options: options.clone(),
            path: None,
            is_streaming: false,
        })
    }

    /// Reads Arrow record batches, such as those of a data frame. Messages call it `name` and count
    /// its rows from 0. With `options.header` false, its columns are matched by position.
    #[cfg(feature = "arrow")]
    pub fn from_arrow(
        name: &str,
        batches: Box<dyn arrow_array::RecordBatchReader + Send>,
        options: &ReadOptions,
    ) -> Self {
        Self {
            name: name.into(),
            content: Content::Arrow(batches),
            options: options.clone(),
            path: None,
            is_streaming: false,
        }
    }

    /// Makes each batch of text end with the rows that have arrived, so that a pipe or a socket can
    /// be answered row by row. A background thread then does the reading.
    pub fn streaming(self) -> Self {
        Self { is_streaming: true, ..self }
    }

    /// The whole file, each column typed by what it holds. It has at least one row.
    pub fn read(self) -> Result<Table, IoError> {
        self.read_all(None)
    }

    /// The whole file, typed as a model needs it. It has at least one row.
    pub fn read_for(self, schema: &Schema) -> Result<Table, IoError> {
        self.read_all(Some(schema))
    }

    /// The file in batches of a few megabytes, typed as a model needs it. A column that the file
    /// lacks is an error here, before any row is read.
    pub fn batches(self, schema: &Schema) -> Result<Batches, IoError> {
        self.start_streaming()?.start(Some(schema))
    }

    /// A file in LIBSVM format in batches, for a model that has no schema.
    pub fn sparse_batches(self) -> Result<Batches, IoError> {
        let batches = self.start_streaming()?.start(None)?;
        if batches.is_libsvm() {
            Ok(batches)
        } else {
            Err(table_error(batches.source(), TableErrorKind::ExpectedLibsvm))
        }
    }

    /// Like [`Reader::read`], but also keeps the source, so that rows can be written back unchanged.
    pub fn read_with_original(mut self) -> Result<(Table, Original), IoError> {
        let text = match &mut self.content {
            Content::Text(text) if self.options.labels.is_none() => {
                text.peek_head()?;
                Some(text.copy_rest()?)
            }
            _ => None,
        };
        let table = self.read()?;
        let original = match text {
            Some(text) => Original::from_text(text, &table),
            None => Original::from_table(table.clone()),
        };
        Ok((table, original))
    }

    fn read_all(mut self, schema: Option<&Schema>) -> Result<Table, IoError> {
        let Some(path) = self.options.labels.take() else { return self.start(schema)?.read_all() };
        self.options.spelled.retain(|name| name != LABEL_COLUMN);
        let options = self.options.clone();
        let table = self.start(schema)?.read_all()?;
        let labels = read_labels(&path, table.len(), &options)?;
        Ok(table.with_target(LABEL_COLUMN, labels)?)
    }

    fn start_streaming(mut self) -> Result<Self, IoError> {
        if let (Content::Text(text), true) = (&mut self.content, self.is_streaming) {
            text.enable_streaming()?;
        }
        Ok(self)
    }

    fn start(self, schema: Option<&Schema>) -> Result<Batches, IoError> {
        let Self { name, content, options, path, .. } = self;
        let (mut layout, rows) = match content {
            Content::Binary(container, input) => {
                open_binary(&name, path.as_deref(), container, input, &options, schema)
                    .map_err(|kind| kind.in_file(&name))?
            }
            #[cfg(feature = "arrow")]
            Content::Arrow(batches) => {
                let opened = crate::arrow::ArrowSource::open(&name, "Arrow", batches, 0);
                let (mut layout, rows) = opened.map_err(|kind| kind.in_file(&name))?;
                layout.metadata.has_header = options.header.unwrap_or(true);
                box_source((layout, rows))
            }
            Content::Text(mut text) => match select_format(&mut text, &options, schema)? {
                Format::Delimited => box_source(DelimitedSource::open(text, &options, schema)?),
                Format::Arff => box_source(ArffSource::open(text)?),
                Format::JsonLines => box_source(JsonLinesSource::open(text, schema)?),
                Format::Libsvm if schema.is_some_and(|schema| !schema.is_sparse()) => {
                    return Err(table_error(&name, TableErrorKind::UnexpectedLibsvm));
                }
                Format::Libsvm if options.missing.is_empty() => {
                    return Ok(Batches::from_libsvm(text));
                }
                Format::Libsvm => return Err(IoErrorKind::MissingUnsupported.in_file(&name)),
            },
        };
        layout.configure(&options, schema).map_err(|kind| table_error(&name, kind))?;
        Ok(Batches::from_columns(layout, rows))
    }
}

fn table_error(name: &str, kind: TableErrorKind) -> IoError {
    TableError::new(Location::file(name), kind).into()
}

fn box_source((layout, rows): (Layout, impl RowSource + 'static)) -> (Layout, Box<dyn RowSource>) {
    (layout, Box::new(rows))
}

#[allow(unused_variables, reason = "each format is a Cargo feature")]
fn open_binary(
    name: &str,
    path: Option<&Path>,
    container: Container,
    input: Input,
    options: &ReadOptions,
    schema: Option<&Schema>,
) -> Result<(Layout, Box<dyn RowSource>), IoErrorKind> {
    match container {
        #[cfg(feature = "xlsx")]
        Container::Workbook => {
            crate::workbook::WorkbookSource::open(name, input, options, schema).map(box_source)
        }
        #[cfg(feature = "npy")]
        Container::Npy => crate::npy::NpySource::open(name, input).map(box_source),
        #[cfg(feature = "parquet")]
        Container::Parquet => crate::parquet::open_parquet(name, path, input).map(box_source),
        _ => Err(IoErrorKind::Unsupported {
            what: "in this build, its format (xlsx, npy or Parquet)",
        }),
    }
}

/// Skips the lines above the table, and returns the format that is given or detected.
fn select_format(
    text: &mut TextStream,
    options: &ReadOptions,
    schema: Option<&Schema>,
) -> Result<Format, IoError> {
    let mut lines_above = 0..options.skip_lines.unwrap_or(0);
    text.skip_while(|line| lines_above.next().is_some() || line.trim().is_empty())?;
    match options.format {
        _ if text.is_finished() => Err(IoErrorKind::Empty.in_file(&text.name)),
        Some(format) => Ok(format),
        None if options.delimiter.is_some() => Ok(Format::Delimited),
        None => detect_format(text, schema),
    }
}

/// A table of one column and `row_count` rows. A text file with one row more has a header.
fn read_labels(path: &Path, row_count: usize, options: &ReadOptions) -> Result<Table, IoError> {
    let read_with_header = |has_header| {
        let options = ReadOptions {
            format: Some(Format::Delimited),
            // A label may contain spaces.
            delimiter: Some(crate::options::Delimiter::COMMA),
            header: Some(has_header),
            skip_lines: Some(0),
            encoding: options.encoding.clone(),
            missing: options.missing.clone(),
            spelled: vec!["1".into()],
            ..ReadOptions::default()
        };
        Reader::open(path, &options)?.read()
    };
    let mut labels = read_with_header(false)?;
    if labels.len() == row_count + 1 && path.is_file() {
        labels = read_with_header(true)?;
    }
    match (labels.len(), labels.columns().len()) {
        shape if shape == (row_count, 1) => Ok(labels),
        (found, column_count) => {
            Err(IoErrorKind::LabelShape { expected: row_count, row_count: found, column_count }
                .in_file(labels.source()))
        }
    }
}
