//! Columns and their dictionary-encoded cells.

use std::borrow::Cow;
use std::fmt;

use serde::Serialize;

use super::calendar::{DateOrder, format_date};

/// The type of a column's values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    /// Numbers, including quantities with a [`Unit`].
    #[default]
    Number,
    /// Dates, with or without a time, as days since 1970-01-01 UTC.
    Date,
    /// Categories or free text.
    Text,
}

impl fmt::Display for ColumnType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Number => "number",
            Self::Date => "date",
            Self::Text => "text",
        })
    }
}

/// The notation that the numbers of a column are written in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Unit {
    /// A time of day or a duration, such as `14:56` or `1h 30m`. Its value is in days.
    Duration,
    /// Abbreviated thousands, millions and billions, as in `450K` and `3.2M`.
    Magnitude,
    /// The `kg` of `12.3 kg`, or the currency of `CHF 12`.
    Suffix(String),
}

/// How a column's text is parsed. A [`Schema`](super::Schema) keeps it for later files.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnFormat {
    /// The type of the values.
    pub column_type: ColumnType,
    /// The unit of the numbers.
    pub unit: Option<Unit>,
    /// Whether points group the thousands, as in `2.500,75`.
    pub has_point_thousands: bool,
    /// The order of day and month, if any date depends on it.
    pub date_order: Option<DateOrder>,
    /// A two-digit year falls in the hundred years from this one; by default, from 1970.
    pub century_start: Option<i32>,
}

/// The meaning of a cell.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    /// The cell is empty, or holds a marker such as `NA`.
    Missing,
    /// A finite number; in a column of dates, days since 1970-01-01 UTC.
    Number(f64),
    /// Other text. In a column of numbers or dates, an unreadable cell.
    Text,
    /// A number such as `1,234`, where nothing shows which mark is the decimal one.
    AmbiguousNumber,
    /// A date such as `01/02/2024`, where nothing shows which part is the month.
    AmbiguousDate,
    /// A date that is valid only in the opposite order of day and month to its column's.
    SwappedDate,
}

/// One distinct text in a column.
#[derive(Debug, Clone, PartialEq)]
pub struct DictionaryEntry {
    /// The text, without quotes or padding.
    pub text: Box<str>,
    /// Its meaning.
    pub value: Value,
    /// The number of cells that refer to it.
    pub count: usize,
}

/// A number or an index into its column's dictionary, in eight bytes.
// Numbers are finite, which leaves the payload of a NaN free to hold the index (NaN boxing).
#[derive(Debug, Clone, Copy)]
#[repr(transparent)]
pub struct Cell(pub(super) f64);

impl Cell {
    const QUIET_NAN: u64 = 0x7ff8 << 48;

    /// A number. One that is not finite gives a missing value.
    #[inline]
    pub fn from_number(number: f64) -> Self {
        if number.is_finite() { Self(number) } else { Self::from_index(u32::MAX) }
    }

    /// A reference to an entry of [`Column::dictionary`].
    #[inline]
    pub const fn from_index(index: u32) -> Self {
        Self(f64::from_bits(Self::QUIET_NAN | index as u64))
    }

    /// The number, unless the cell refers to the dictionary.
    #[inline]
    pub fn as_number(self) -> Option<f64> {
        (!self.0.is_nan()).then_some(self.0)
    }

    /// The dictionary index, unless the cell holds a number.
    #[inline]
    pub fn as_index(self) -> Option<usize> {
        self.0.is_nan().then_some(self.0.to_bits() as u32 as usize)
    }
}

/// A column's name, format and dictionary.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    /// The name in the header, or else `column_1`, `column_2` and so on.
    pub name: String,
    /// How its text was parsed.
    pub format: ColumnFormat,
    /// Each distinct text, other than numbers in their shortest form.
    pub dictionary: Vec<DictionaryEntry>,
    /// Whether the source declares its values to be categories, as ARFF and data frames can.
    pub is_categorical: bool,
    /// Whether the source has had a number or date in this column, in this or an earlier batch.
    pub has_valid_values: bool,
}

impl Column {
    /// The name of an unnamed column; `index` counts from 0.
    pub fn default_name(index: usize) -> String {
        format!("column_{}", index.saturating_add(1))
    }

    pub(super) fn column_type(&self) -> ColumnType {
        self.format.column_type
    }

    pub(super) fn count_missing(&self) -> usize {
        let missing = self.dictionary.iter().filter(|entry| entry.value == Value::Missing);
        missing.map(|entry| entry.count).sum()
    }

    #[inline]
    pub(super) fn get_value(&self, cell: Cell) -> Value {
        match cell.as_index() {
            Some(index) => self.dictionary.get(index).map_or(Value::Missing, |entry| entry.value),
            None => Value::Number(cell.0),
        }
    }

    pub(super) fn get_text(&self, cell: Cell) -> Cow<'_, str> {
        match cell.as_index() {
            Some(index) => self.dictionary.get(index).map_or("", |entry| &entry.text).into(),
            None if self.column_type() == ColumnType::Date => format_date(cell.0).into(),
            // Adding zero turns -0 into 0.
            None => (cell.0 + 0.0).to_string().into(),
        }
    }
}
