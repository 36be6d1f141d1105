//! The encoding of one cell at a time, with the counts that its notes need.

use std::collections::HashMap;

use super::column::{Cell, Column, ColumnType, Value};
use super::encoding::{CategoryEncoding, Encoding, MissingCategory, NumericEncoding};
use super::error::{TableError, TableErrorKind};
use super::levels::LevelMatch;
use super::note::{MAX_LISTED_LINES, Note};
use super::storage::Table;

/// An [`Encoding`], bound to one column of one table.
#[derive(Clone)]
pub(super) struct ColumnEncoder<'a> {
    table: &'a Table,
    column: &'a Column,
    encoding: &'a Encoding,
    is_strict: bool,
    pub column_index: usize,
    pub first_feature: usize,
    /// The level of each dictionary entry, and of each number, that has been looked up.
    level_of_entry: Vec<Option<LevelMatch>>,
    level_of_number: HashMap<u64, Option<LevelMatch>>,
    imputed_count: usize,
    /// The cells that are unreadable as numbers, or unseen as categories.
    rejected_count: usize,
    first_rejected: Vec<(usize, Cell)>,
}

impl<'a> ColumnEncoder<'a> {
    pub(super) fn new(
        table: &'a Table,
        column_index: usize,
        encoding: &'a Encoding,
        first_feature: usize,
        is_strict: bool,
    ) -> Self {
        let column = &table.columns[column_index];
        let is_category = matches!(encoding, Encoding::Category(_));
        Self {
            table,
            column,
            encoding,
            is_strict,
            column_index,
            first_feature,
            level_of_entry: vec![None; if is_category { column.dictionary.len() } else { 0 }],
            level_of_number: HashMap::new(),
            imputed_count: 0,
            rejected_count: 0,
            first_rejected: Vec::new(),
        }
    }

    /// Whether a cell that holds a number is encoded as that number alone.
    pub(super) fn is_identity(&self) -> bool {
        matches!(self.encoding, Encoding::Numeric(NumericEncoding { range: None, .. }))
            && self.encoding.feature_count() == 1
    }

    /// Passes `(feature, value)` pairs to `emit` by ascending feature. The others are 0.
    #[inline]
    pub(super) fn encode(
        &mut self,
        row: usize,
        cell: Cell,
        emit: &mut impl FnMut(usize, f64),
    ) -> Result<(), TableError> {
        let first_feature = self.first_feature;
        let mut emit = |offset: usize, value| emit(first_feature + offset, value);
        match self.encoding {
            Encoding::Numeric(numeric) => match self.read_number(row, cell, numeric)? {
                Some(value) => {
                    emit(0, numeric.range.map_or(value, |[min, max]| value.clamp(min, max)));
                    let calendar_start = 1 + usize::from(numeric.has_missing_indicator);
                    for (index, cycle) in numeric.calendar.iter().enumerate() {
                        let (sine, cosine) = cycle.encode(value);
                        emit(calendar_start + 2 * index, sine);
                        emit(calendar_start + 2 * index + 1, cosine);
                    }
                }
                None => {
                    let error = || {
                        self.table.cell_error(
                            row,
                            self.column_index,
                            TableErrorKind::NoImputationValue,
                        )
                    };
                    emit(0, numeric.imputation_value.ok_or_else(error)?);
                    if numeric.has_missing_indicator {
                        emit(1, 1.0);
                    }
                }
            },
            Encoding::Category(category) => {
                if let Some(level) = self.find_level(row, cell, category) {
                    emit(level, 1.0);
                }
            }
            Encoding::Text(vocabulary) if self.column.get_value(cell) != Value::Missing => {
                for (term, value) in vocabulary.encode(&self.column.get_text(cell)) {
                    emit(term, value);
                }
            }
            Encoding::Text(_) => {}
        }
        Ok(())
    }

    #[inline]
    fn read_number(
        &mut self,
        row: usize,
        cell: Cell,
        numeric: &NumericEncoding,
    ) -> Result<Option<f64>, TableError> {
        match self.column.get_value(cell) {
            Value::Number(value) => return Ok(Some(value)),
            Value::Missing => self.imputed_count += 1,
            _ => {
                let error = self.table.invalid_cell_error(row, self.column_index, cell);
                // A column without any number is the wrong column, unless training had missing values.
                let is_plausible = self.column.has_valid_values || numeric.has_missing_indicator;
                if self.is_strict || !is_plausible || !error.is_unreadable_cell() {
                    return Err(error);
                }
                self.reject(row, cell);
            }
        }
        Ok(None)
    }

    #[inline]
    fn find_level(&mut self, row: usize, cell: Cell, category: &CategoryEncoding) -> Option<usize> {
        let slot = match cell.as_index().and_then(|entry| self.level_of_entry.get_mut(entry)) {
            Some(slot) => slot,
            None => self.level_of_number.entry(cell.0.to_bits()).or_default(),
        };
        let found = *slot.get_or_insert_with(|| category.levels.find(self.column, cell));
        match (found, category.missing) {
            (LevelMatch::Known(level), _) => Some(level),
            (LevelMatch::Missing, MissingCategory::Level) => Some(category.levels.as_slice().len()),
            (LevelMatch::Missing, MissingCategory::Imputed(level)) => {
                self.imputed_count += 1;
                Some(level)
            }
            (LevelMatch::Missing, MissingCategory::Unseen) | (LevelMatch::Unseen, _) => {
                self.reject(row, cell);
                None
            }
        }
    }

    fn reject(&mut self, row: usize, cell: Cell) {
        self.rejected_count += 1;
        if self.first_rejected.len() < MAX_LISTED_LINES {
            self.first_rejected.push((row, cell));
        }
    }

    /// Adds the counts of an encoder of later rows.
    pub(super) fn add_counts(&mut self, later: Self) {
        self.imputed_count += later.imputed_count;
        self.rejected_count += later.rejected_count;
        self.first_rejected.extend(later.first_rejected);
        self.first_rejected.truncate(MAX_LISTED_LINES);
    }

    /// Checks that the column holds dates if and only if the schema expects them.
    pub(super) fn check_type(&self, expected: ColumnType) -> Result<(), TableError> {
        let found = self.column.column_type();
        if expected == ColumnType::Text
            || (found == ColumnType::Date) == (expected == ColumnType::Date)
        {
            return Ok(());
        }
        Err(self
            .table
            .column_error(self.column_index, TableErrorKind::TypeMismatch { found, expected }))
    }

    pub(super) fn report_imputed(&self) -> Option<Note> {
        let cells = self.imputed_count;
        (cells > 0).then(|| Note::Filled { column: self.column.name.clone(), cells })
    }

    pub(super) fn report_rejected(&self) -> Option<Note> {
        let example = self.column.get_text(self.first_rejected.first()?.1).into_owned();
        let column = self.column.name.clone();
        let cells = self.rejected_count;
        let lines = self.first_rejected.iter().map(|&(row, _)| self.table.line(row)).collect();
        Some(match self.encoding {
            Encoding::Numeric(_) => Note::Unreadable { column, cells, example, lines },
            _ => Note::Unseen { column, cells, example },
        })
    }
}
