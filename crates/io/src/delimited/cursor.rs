//! The tokenizer that splits delimited text into rows and cells.
//!
//! The `csv` crate covers RFC 4180, but not runs of spaces, a quote after padding, or an error for
//! an unclosed quote; and here a number is parsed in the same pass that finds its end.

use std::borrow::Cow;

use memchr::{memchr, memchr2, memrchr2};
use widemargin_data::table::Cell;

use crate::cell::number::parse_plain_prefix;
use crate::cell::trim_padding;
use crate::error::{BlockError, IoErrorKind};
use crate::options::{Delimiter, Quoting};
use crate::stream::lines::{count_lines, measure_complete_lines};

/// The punctuation of a file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Dialect {
    pub delimiter: Delimiter,
    pub quoting: Quoting,
}

impl Dialect {
    #[inline]
    fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || (byte == b'\t' && self.delimiter != Delimiter::TAB)
    }

    #[inline]
    fn ends_cell(self, byte: u8) -> bool {
        byte == self.delimiter.0
            || matches!(byte, b'\n' | b'\r')
            || (byte == b'\t' && self.delimiter == Delimiter::SPACES)
    }

    /// The offset of the quote that closes the one at `open`.
    fn find_closing_quote(self, bytes: &[u8], open: usize) -> Option<usize> {
        let escape = if self.quoting == Quoting::Backslash { b'\\' } else { b'"' };
        let mut offset = open + 1;
        loop {
            offset += memchr2(b'"', escape, bytes.get(offset..)?)?;
            if bytes[offset] == b'"' && bytes.get(offset + 1) != Some(&b'"') {
                return Some(offset);
            }
            offset += 2;
        }
    }

    /// The length of the complete rows that `bytes` begins with: a line end in quotes ends no row.
    pub(super) fn measure_complete_rows(self, bytes: &[u8]) -> usize {
        let bytes = &bytes[..measure_complete_lines(bytes)];
        let mut offset = 0;
        let mut length = 0;
        while self.quoting != Quoting::None
            && let Some(distance) = memchr(b'"', &bytes[offset..])
        {
            let quote = offset + distance;
            length = memrchr2(b'\n', b'\r', &bytes[offset..quote])
                .map_or(length, |end| offset + end + 1);
            let previous = bytes[..quote]
                .iter()
                .rfind(|&&byte| self.ends_cell(byte) || !self.is_padding(byte));
            let opens_cell = previous.is_none_or(|&byte| self.ends_cell(byte));
            match if opens_cell { self.find_closing_quote(bytes, quote) } else { Some(quote) } {
                Some(close) => offset = close + 1,
                None => return length,
            }
        }
        bytes.len()
    }
}

/// A position in a block of complete rows.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    dialect: Dialect,
    pub offset: usize,
    /// The current line, counting from 1.
    pub line: u64,
    /// Whether the current row has another cell.
    pub has_cell: bool,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, offset: 0, line: 1, has_cell: false }
    }

    #[inline]
    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.offset).copied()
    }

    #[inline]
    fn skip_padding(&mut self) {
        while self.peek().is_some_and(|byte| self.dialect.is_padding(byte)) {
            self.offset += 1;
        }
    }

    /// The text from `start` to the end of its line.
    pub(super) fn get_line(&self, start: usize) -> &'a str {
        let rest = &self.text[start..];
        &rest[..memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())]
    }

    pub(super) fn skip_line(&mut self) {
        self.offset += self.get_line(self.offset).len();
        self.has_cell = false;
    }

    /// Moves to the next line that is not blank, and returns whether there is one.
    #[inline]
    pub(super) fn next_row(&mut self) -> bool {
        /// What DOS programs write at the end of a file.
        const END_OF_FILE: u8 = 0x1a;
        loop {
            self.skip_padding();
            match self.peek() {
                None => return false,
                Some(b'\r') if self.text.as_bytes().get(self.offset + 1) == Some(&b'\n') => {}
                Some(b'\n' | b'\r') => self.line += 1,
                Some(END_OF_FILE) => {}
                Some(_) => {
                    self.has_cell = true;
                    return true;
                }
            }
            self.offset += 1;
        }
    }

    /// Moves past a cell whose content ends at `end`, unless more content follows.
    #[inline(always)]
    fn end_cell(&mut self, end: usize) -> bool {
        let start = std::mem::replace(&mut self.offset, end);
        let is_space_delimited = self.dialect.delimiter == Delimiter::SPACES;
        if self.peek() == Some(self.dialect.delimiter.0) && !is_space_delimited {
            self.offset += 1;
            return true;
        }
        self.skip_padding();
        match self.peek() {
            None | Some(b'\n' | b'\r') => self.has_cell = false,
            Some(byte) if byte == self.dialect.delimiter.0 => self.offset += 1,
            Some(_) if is_space_delimited && self.offset > end => {}
            Some(_) => {
                self.offset = start;
                return false;
            }
        }
        true
    }

    /// Reads up to `max_count` cells for as long as they are plain numbers with a decimal point, and
    /// returns how many it read.
    #[inline]
    pub(super) fn read_numbers(&mut self, max_count: usize, cells: &mut Vec<Cell>) -> usize {
        // A copy can live in registers.
        let mut cursor = self.clone();
        let mut count = 0;
        while count < max_count && cursor.has_cell {
            cursor.skip_padding();
            match parse_plain_prefix(&cursor.text.as_bytes()[cursor.offset..]) {
                Some((number, length)) if cursor.end_cell(cursor.offset + length) => {
                    cells.push(Cell::from_number(number));
                }
                _ => break,
            }
            count += 1;
        }
        *self = cursor;
        count
    }

    /// Reads the next cell, without its quotes and padding.
    #[inline]
    pub(super) fn read_cell(&mut self) -> Result<Cow<'a, str>, BlockError> {
        self.skip_padding();
        if self.peek() == Some(b'"') && self.dialect.quoting != Quoting::None {
            return self.read_quoted_cell();
        }
        let start = self.offset;
        let length =
            self.text.as_bytes()[start..].iter().position(|&byte| self.dialect.ends_cell(byte));
        let end = length.map_or(self.text.len(), |length| start + length);
        self.end_cell(end);
        Ok(trim_padding(&self.text[start..end]).into())
    }

    /// Reads the rest of the row.
    pub(super) fn read_cells(&mut self, max_count: usize) -> Result<Vec<Cow<'a, str>>, BlockError> {
        let mut cells = Vec::new();
        while self.has_cell {
            if cells.len() == max_count {
                return Err(IoErrorKind::TooManyColumns.on_line(self.line));
            }
            cells.push(self.read_cell()?);
        }
        Ok(cells)
    }

    fn read_quoted_cell(&mut self) -> Result<Cow<'a, str>, BlockError> {
        let open = self.offset;
        let close = self.dialect.find_closing_quote(self.text.as_bytes(), open);
        let close = close.ok_or_else(|| IoErrorKind::UnclosedQuote.on_line(self.line))?;
        let content = &self.text[open + 1..close];
        if !self.end_cell(close + 1) {
            let text = self.get_line(close + 1).into();
            return Err(IoErrorKind::TextAfterQuote { text }.on_line(self.line));
        }
        if content.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            return Ok(trim_padding(content).into());
        }
        self.line += count_lines(content.as_bytes());
        let has_backslashes = self.dialect.quoting == Quoting::Backslash;
        let mut characters = trim_padding(content).chars().peekable();
        let mut text = String::new();
        while let Some(character) = characters.next() {
            let is_escape = character == '"' || (has_backslashes && character == '\\');
            text.push(
                characters
                    .next_if(|&next| is_escape && matches!(next, '"' | '\\'))
                    .unwrap_or(character),
            );
        }
        Ok(text.into())
    }
}
