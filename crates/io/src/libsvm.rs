//! LIBSVM format, `label index:value …`, with its labels and indices exactly as written.
//!
//! [`Reader`](crate::Reader) reads this format too, as a table. Use this module where a label must
//! be a number and an index means what it says.
//!
//! ```
//! use widemargin_io::libsvm;
//!
//! let text = "# two rows\n+1 1:0.5 3:2\n-1 2:7\n";
//! let examples = libsvm::Reader::new("toy", text.as_bytes())?.read()?;
//! assert_eq!(examples.labels, [1.0, -1.0]);
//! assert_eq!(examples.rows.row(0).to_vec(4), [0.0, 0.5, 0.0, 2.0]);
//! assert_eq!(examples.lines.get(1), 3);
//! # Ok::<(), widemargin_io::IoError>(())
//! ```

use std::io::Read;
use std::path::Path;

use widemargin_data::Rows;
use widemargin_data::table::{Lines, Table, TableMetadata};

use crate::cell::digits::{parse_eight_digits, parse_prefix};
use crate::error::{BlockError, IoError, IoErrorKind, try_reserve};
use crate::limits::MAX_FEATURE_INDEX;
use crate::stream::lines::split_lines;
use crate::stream::source::{self, Container};
use crate::stream::{BlockParser, Extent, TextStream};

/// Rows of a file in LIBSVM format.
#[derive(Debug, Clone, PartialEq)]
pub struct Examples {
    /// The label of each row.
    pub labels: Vec<f64>,
    /// Sparse rows in which feature `i` is the file's index `i`, so that there is one feature more
    /// than the largest index. Zeros that the file lists are kept.
    pub rows: Rows<'static>,
    /// The line of each row.
    pub lines: Lines,
}

/// Reads a file whole, or as an iterator of batches in constant memory. It may be compressed.
pub struct Reader {
    text: TextStream,
    has_failed: bool,
}

impl Reader {
    /// Opens a file; `-` is standard input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, IoError> {
        let (name, input) = source::open(path.as_ref())?;
        Self::new(&name, input)
    }

    /// Reads from a stream, which messages call `name`.
    pub fn new(name: &str, input: impl Read + Send + 'static) -> Result<Self, IoError> {
        let decoded =
            source::detect_container(Box::new(input)).and_then(|detected| match detected {
                (Container::Text, input) => source::decode(input, None),
                _ => Err(IoErrorKind::Unsupported {
                    what: "in place of LIBSVM format, a binary file",
                }),
            });
        let input = decoded.map_err(|kind| kind.in_file(name))?;
        Ok(Self { text: TextStream::new(name.into(), input), has_failed: false })
    }

    /// All the remaining rows; there may be none.
    pub fn read(mut self) -> Result<Examples, IoError> {
        Ok(LibsvmParser::Labelled.read(&mut self.text, Extent::All)?.0)
    }

    /// Like [`read`](Self::read), but a multi-label row gets its first label. Also returns the
    /// number of such rows.
    pub fn read_first_labels(mut self) -> Result<(Examples, usize), IoError> {
        LibsvmParser::FirstLabel.read(&mut self.text, Extent::All)
    }
}

impl Iterator for Reader {
    type Item = Result<Examples, IoError>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_failed && !self.text.is_finished() {
            let batch =
                LibsvmParser::Labelled.read(&mut self.text, Extent::Batch).map(|(batch, _)| batch);
            self.has_failed = batch.is_err();
            if !batch.as_ref().is_ok_and(|batch| batch.labels.is_empty()) {
                return Some(batch);
            }
        }
        None
    }
}

/// Whether most of the lines with more than a label go on with `index:value`.
pub(crate) fn is_libsvm(head: &str) -> bool {
    let is_pair = |token: &str| {
        token
            .split_once(':')
            .is_some_and(|(index, _)| index == "qid" || index.parse::<i128>().is_ok())
    };
    let is_numeric_pair = |token: &str| {
        is_pair(token)
            && token.split_once(':').is_some_and(|(_, value)| value.parse::<f64>().is_ok())
    };
    let votes = split_lines(head).take(32).filter_map(|(line, _)| {
        let mut tokens = line.split('#').next()?.split_ascii_whitespace().take(4).peekable();
        let label = tokens.next()?;
        let is_label = label.split(',').all(|label| label.parse::<f64>().is_ok());
        match tokens.peek() {
            None if is_label && !label.contains(',') => None,
            _ if is_numeric_pair(label) => Some(tokens.all(is_pair)),
            None => Some(false),
            // A time of day, as in `2024-01-05 10:30`, is not a pair.
            Some(_) if is_label => Some(
                tokens.next().is_some_and(is_pair)
                    && !tokens.any(|token| token.parse::<f64>().is_ok()),
            ),
            Some(_) => Some(label.chars().all(char::is_alphabetic) && tokens.all(is_numeric_pair)),
        }
    });
    let votes: Vec<bool> = votes.collect();
    let match_count = votes.iter().filter(|&&vote| vote).count();
    match_count > 0 && 2 * match_count >= votes.len()
}

/// What the label of a row may be.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LibsvmParser {
    /// One number.
    Labelled,
    /// One number or none, which is NaN.
    OptionalLabel,
    /// Numbers separated by commas, of which the first counts.
    FirstLabel,
}

#[derive(Default)]
pub(crate) struct Chunk {
    labels: Vec<f64>,
    /// Where each row's entries end.
    ends: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
    lines: Lines,
    max_index: u32,
    multi_label_count: usize,
}

impl Chunk {
    fn append(&mut self, other: Self, line_offset: u64) -> Result<(), IoErrorKind> {
        try_reserve(&mut self.values, other.values.len())?;
        try_reserve(&mut self.indices, other.indices.len())?;
        try_reserve(&mut self.labels, other.labels.len())?;
        self.ends.extend(other.ends.iter().map(|end| self.values.len() + end));
        self.labels.extend(other.labels);
        self.indices.extend(other.indices);
        self.values.extend(other.values);
        self.lines.append(&other.lines, line_offset);
        self.max_index = self.max_index.max(other.max_index);
        self.multi_label_count += other.multi_label_count;
        Ok(())
    }
}

impl LibsvmParser {
    fn read(&self, text: &mut TextStream, extent: Extent) -> Result<(Examples, usize), IoError> {
        let mut all = Chunk { ends: vec![0], ..Chunk::default() };
        text.parse(self, extent, |chunk, line_offset| all.append(chunk, line_offset))?;
        let rows = Rows::sparse(all.ends, all.indices, all.values, all.max_index as usize + 1);
        let rows = rows
            .map_err(|error| IoErrorKind::Read(std::io::Error::other(error)).in_file(&text.name))?;
        Ok((Examples { labels: all.labels, rows, lines: all.lines }, all.multi_label_count))
    }

    pub(crate) fn read_table(
        &self,
        text: &mut TextStream,
        extent: Extent,
    ) -> Result<Table, IoError> {
        let metadata = TableMetadata { source: text.name.clone(), ..TableMetadata::default() };
        let (Examples { labels, rows, lines }, _) = self.read(text, extent)?;
        Ok(Table::from_sparse(metadata, labels, rows, lines)?)
    }

    /// The label that a line begins with, and the rest of the line.
    fn parse_label<'a>(
        &self,
        line: &'a [u8],
        chunk: &mut Chunk,
    ) -> Result<(f64, &'a [u8]), IoErrorKind> {
        if let Some(found) = parse_number_token(line) {
            return Ok(found);
        }
        match read_token(line) {
            text if text.contains(':') && *self != Self::OptionalLabel => Err(IoErrorKind::NoLabel),
            text if text.contains(':') => Ok((f64::NAN, line)),
            text if text.split(',').filter(|token| token.parse::<f64>().is_ok()).count() > 1 => {
                let parse =
                    |label: &str| label.parse().ok().filter(|label: &f64| label.is_finite());
                match text.split(',').map(parse).collect::<Option<Vec<f64>>>() {
                    Some(labels) if *self == Self::FirstLabel => {
                        chunk.multi_label_count += 1;
                        Ok((labels[0], &line[text.len()..]))
                    }
                    _ => Err(IoErrorKind::MultiLabel { text }),
                }
            }
            text => Err(IoErrorKind::InvalidLabel { text }),
        }
    }
}

impl BlockParser for LibsvmParser {
    type Chunk = Chunk;

    fn parse(&self, text: &str) -> Result<Chunk, BlockError> {
        // An entry and its space take four bytes at least.
        let indices = Vec::with_capacity(text.len() / 4);
        let values = Vec::with_capacity(text.len() / 4);
        let mut chunk = Chunk { indices, values, ..Chunk::default() };
        for ((line, _), number) in split_lines(text).zip(1..) {
            let line = line.as_bytes().trim_ascii_start();
            if line.first().is_none_or(|&byte| byte == b'#') {
                continue;
            }
            let (label, entries) =
                self.parse_label(line, &mut chunk).map_err(|kind| kind.on_line(number))?;
            read_entries(entries, number, &mut chunk)?;
            chunk.labels.push(label);
            chunk.ends.push(chunk.values.len());
            chunk.lines.push(number);
        }
        Ok(chunk)
    }
}

fn read_entries(rest: &[u8], line: u64, chunk: &mut Chunk) -> Result<(), BlockError> {
    let mut rest = rest.trim_ascii_start();
    // The query of a ranking file is not a feature.
    if rest.starts_with(b"qid:") {
        rest = rest[read_token(rest).len()..].trim_ascii_start();
    }
    let mut previous = None;
    while rest.first().is_some_and(|&byte| byte != b'#') {
        if let [b'+', b'0'..=b'9', ..] = rest {
            rest = &rest[1..];
        }
        let (mut index, mut digits) =
            parse_eight_digits(rest).map_or((0, 0), |(index, digits)| (index as u32, digits));
        while let Some(digit @ b'0'..=b'9') = rest.get(digits) {
            index = (index * 10 + u32::from(digit - b'0')).min(MAX_FEATURE_INDEX + 1);
            digits += 1;
        }
        let locate = |kind| BlockError {
            line,
            column: Some(String::from_utf8_lossy(&rest[..digits]).into()),
            kind,
        };
        let Some(value) = rest[digits..].strip_prefix(b":").filter(|_| digits > 0) else {
            return Err(IoErrorKind::InvalidEntry { text: read_token(rest) }.on_line(line));
        };
        if index > MAX_FEATURE_INDEX {
            return Err(locate(IoErrorKind::IndexTooLarge { text: read_token(&rest[..digits]) }));
        }
        if let Some(previous) = previous.replace(index).filter(|&previous| previous >= index) {
            return Err(locate(IoErrorKind::IndexOrder { index, previous }));
        }
        let (value, after) = parse_number_token(value)
            .or_else(|| parse_number_token(value.trim_ascii_start()))
            .ok_or_else(|| locate(IoErrorKind::InvalidValue { text: read_token(value) }))?;
        chunk.indices.push(index);
        chunk.values.push(value);
        rest = after.trim_ascii_start();
    }
    chunk.max_index = chunk.max_index.max(previous.unwrap_or(0));
    Ok(())
}

#[inline]
fn ends_token(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == b'#'
}

#[inline(always)]
fn parse_number_token(bytes: &[u8]) -> Option<(f64, &[u8])> {
    let (number, length) = parse_prefix(bytes)?;
    bytes.get(length).is_none_or(ends_token).then(|| (number, &bytes[length..]))
}

#[cold]
fn read_token(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(ends_token).next().unwrap_or(bytes)).into()
}
