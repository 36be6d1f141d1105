//! Dictionary encoding of one column's fields.

use indexmap::IndexMap;
use widemargin_data::table::{Cell, ColumnType, format_date, is_missing_marker};

use super::spec::ColumnSpec;
use crate::cell::CellType;
use crate::cell::date::DateCandidates;
use crate::cell::number::{NumberCandidates, parse_plain};
use crate::cell::unit::format_duration;

/// A longer integer is a code whose digits must be kept, as in text.
const MAX_PLAIN_INTEGER: u128 = 10_u128.pow(15);

/// One value from a source.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Field<'a> {
    Missing,
    /// NaN is missing.
    Number(f64),
    Integer(i128),
    /// Days since 1970-01-01 UTC.
    Date(f64),
    /// A duration or a time of day, in days.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code, reason = "only binary formats have it"))]
    Duration(f64),
    Boolean(bool),
    /// Text, which may spell any of the above.
    Text(&'a str),
    /// Text that is a value even if it is spelled like a missing one.
    Literal(&'a str),
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    pub count: usize,
    /// Present if the source gave the type, so that the text is only for display.
    pub known_type: Option<CellType>,
}

/// The distinct texts of a column.
#[derive(Debug, Clone, Default)]
pub(crate) struct ColumnBuilder {
    pub(super) dictionary: IndexMap<Box<str>, Entry, foldhash::fast::RandomState>,
    pub(super) has_durations: bool,
}

impl ColumnBuilder {
    #[inline(always)]
    pub(crate) fn encode(&mut self, spec: &ColumnSpec, field: Field) -> Cell {
        let exact_number = |number| Some(CellType::Number(NumberCandidates::exact(number)));
        match field {
            Field::Missing => self.intern("", None),
            Field::Number(number) if number.is_finite() && !spec.keeps_text => {
                Cell::from_number(number)
            }
            Field::Number(number) if number.is_nan() => self.intern("", None),
            Field::Number(number) if number.is_infinite() => self.intern(&number.to_string(), None),
            Field::Number(number) => self.intern(&(number + 0.0).to_string(), exact_number(number)),
            Field::Integer(integer)
                if integer.unsigned_abs() < MAX_PLAIN_INTEGER && !spec.keeps_text =>
            {
                Cell::from_number(integer as i64 as f64)
            }
            Field::Integer(integer) => self.intern(&integer.to_string(), None),
            Field::Date(days) if spec.column_type == Some(ColumnType::Date) => {
                Cell::from_number(days)
            }
            Field::Date(days) => {
                self.intern(&format_date(days), Some(CellType::Date(DateCandidates::exact(days))))
            }
            Field::Duration(days) => {
                self.has_durations = true;
                self.intern(&format_duration(days), exact_number(days))
            }
            // A model of a matrix may have been fitted to booleans as 0 and 1.
            Field::Boolean(value) if spec.column_type == Some(ColumnType::Number) => {
                Cell::from_number(value.into())
            }
            Field::Boolean(value) => self.intern(if value { "true" } else { "false" }, None),
            Field::Literal(text) if !text.is_empty() && is_missing_marker(text) => {
                self.intern(text, Some(CellType::Text))
            }
            Field::Text(text) | Field::Literal(text) if spec.keeps_text => self.intern(text, None),
            Field::Text(text) | Field::Literal(text) => {
                match parse_plain(text, spec.eager_mark()) {
                    Some(number) => Cell::from_number(number),
                    None => self.intern(text, None),
                }
            }
        }
    }

    #[inline]
    fn intern(&mut self, text: &str, known_type: Option<CellType>) -> Cell {
        let index = match self.dictionary.get_full_mut(text) {
            Some((index, _, entry)) => {
                entry.count += 1;
                index
            }
            None => self.dictionary.insert_full(text.into(), Entry { count: 1, known_type }).0,
        };
        Cell::from_index(index as u32)
    }

    /// Adds the entries of `other`, and returns the new cell for each unless they are unchanged.
    pub(super) fn merge(&mut self, other: Self) -> Option<Vec<Cell>> {
        self.has_durations |= other.has_durations;
        if self.dictionary.is_empty() {
            self.dictionary = other.dictionary;
            return None;
        }
        let merge_entry = |(text, addition): (Box<str>, Entry)| {
            let entry = self.dictionary.entry(text);
            let index = entry.index() as u32;
            entry.or_insert(Entry { count: 0, ..addition }).count += addition.count;
            Cell::from_index(index)
        };
        (!other.dictionary.is_empty())
            .then(|| other.dictionary.into_iter().map(merge_entry).collect())
    }
}
