//! Parsing the text of one cell, before its column's type is known.

pub(crate) mod date;
pub(crate) mod digits;
pub(crate) mod number;
pub(crate) mod unit;

use widemargin_data::table::{ColumnType, is_missing_marker};

use date::DateCandidates;
use number::NumberCandidates;

/// What a cell's text could be.
#[derive(Debug, Clone, Copy)]
pub(crate) enum CellType {
    Missing,
    Number(NumberCandidates),
    /// Invalid as a value, but no reason to call its column text.
    Infinite,
    Date(DateCandidates),
    Text,
}

impl CellType {
    pub(crate) fn parse(text: &str, century_start: Option<i32>) -> Self {
        let number = NumberCandidates::parse(text);
        if number.is_number() {
            Self::Number(number)
        } else if is_missing_marker(text) {
            Self::Missing
        } else if text.parse().is_ok_and(f64::is_infinite) {
            Self::Infinite
        } else {
            DateCandidates::parse(text, century_start).map_or(Self::Text, Self::Date)
        }
    }

    pub(crate) fn column_type(self) -> Option<ColumnType> {
        match self {
            Self::Missing => None,
            Self::Number(_) | Self::Infinite => Some(ColumnType::Number),
            Self::Date(_) => Some(ColumnType::Date),
            Self::Text => Some(ColumnType::Text),
        }
    }
}

/// Fixed-width exports pad with NUL, and concatenated files have byte-order marks within.
pub(crate) fn trim_padding(text: &str) -> &str {
    text.trim_matches(|character: char| {
        character.is_whitespace() || matches!(character, '\0' | '\u{feff}')
    })
}
