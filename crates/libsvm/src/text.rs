//! The tokenizer of model and range files.

use std::borrow::Cow;
use std::path::Path;
use std::str::FromStr;

use widemargin_data::table::{Location, quoted};
use widemargin_io::{IoError, IoErrorKind};

use crate::error::LibsvmError;

/// Returns a file's name for error messages, and its contents.
pub(crate) fn read_file(path: &Path) -> Result<(String, Vec<u8>), IoError> {
    let file_name = path.display().to_string();
    let bytes = std::fs::read(path).map_err(|error| IoError::File {
        location: Box::new(Location::file(&file_name)),
        kind: IoErrorKind::Read(error),
    })?;
    Ok((file_name, bytes))
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub(crate) fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text
}

/// A line that is neither blank nor a comment.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line<'a> {
    file_name: &'a str,
    pub(crate) number: u64,
    pub(crate) text: &'a str,
}

/// Lines may end in LF, CR LF or CR.
pub(crate) fn split_lines<'a>(file_name: &'a str, text: &'a str) -> impl Iterator<Item = Line<'a>> {
    let terminators = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
    let terminators = terminators.filter(|&offset| !text[offset..].starts_with("\r\n"));
    let ends = terminators.map(|offset| offset + 1).chain([text.len()]);
    let contents = ends.scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]));
    let lines =
        contents.zip(1..).map(|(text, number)| Line { file_name, number, text: text.trim_ascii() });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'))
}

impl<'a> Line<'a> {
    pub(crate) fn build_error(&self, cause: impl Into<String>) -> LibsvmError {
        LibsvmError::on_line(self.file_name, self.number, cause)
    }

    /// Returns the first token, and the remainder of the line.
    pub(crate) fn split_token(self) -> (&'a str, Self) {
        let token = self.text.split_ascii_whitespace().next().unwrap_or_default();
        (token, Self { text: self.text[token.len()..].trim_ascii_start(), ..self })
    }

    pub(crate) fn parse_token<T: Number>(&self, token: &str) -> Result<T, LibsvmError> {
        let number = token.parse().ok().filter(T::is_valid);
        number
            .ok_or_else(|| self.build_error(format!("{} is not {}", quoted(token), T::DESCRIPTION)))
    }

    /// Parses the whole line as one number.
    pub(crate) fn parse_number<T: Number>(&self) -> Result<T, LibsvmError> {
        self.parse_token(self.text)
    }

    /// Parses the whole line as `count` numbers.
    pub(crate) fn parse_numbers<T: Number>(&self, count: usize) -> Result<Vec<T>, LibsvmError> {
        let tokens = self.text.split_ascii_whitespace();
        let numbers: Vec<T> =
            tokens.map(|token| self.parse_token(token)).collect::<Result<_, _>>()?;
        if numbers.len() != count {
            return Err(
                self.build_error(format!("expected {count} numbers, found {}", numbers.len()))
            );
        }
        Ok(numbers)
    }
}

pub(crate) trait Number: FromStr {
    const DESCRIPTION: &'static str;

    fn is_valid(&self) -> bool {
        true
    }
}

impl Number for f64 {
    const DESCRIPTION: &'static str = "a finite number";

    fn is_valid(&self) -> bool {
        self.is_finite()
    }
}

impl Number for i32 {
    const DESCRIPTION: &'static str = "a 32-bit integer";
}

impl Number for u32 {
    const DESCRIPTION: &'static str = "an integer from 0 to 4294967295";
}
