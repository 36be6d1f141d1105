//! Fitting a schema to the training rows.

use rayon::prelude::*;

use super::calendar::get_year;
use super::column::{ColumnType, Value};
use super::date_selection::DateSample;
use super::encoding::{CategoryEncoding, Encoding, MissingCategory, NumericEncoding};
use super::error::{TableError, TableErrorKind};
use super::identifier::{Identifier, detect_identifier, is_free_text};
use super::labelled::{Labelled, Targets, read_weights};
use super::note::{DropReason, Note};
use super::roles::{ColumnRoles, Role, Roles};
use super::schema::{Schema, SchemaColumn, Usage};
use super::sparse::FeatureIndices;
use super::statistics::weighted_median;
use super::storage::Table;
use super::target::{find_named_target, is_coordinate};
use super::value_counts::{DistinctCells, ValueCounts};
use super::vocabulary::Vocabulary;
use crate::sample_evenly;

/// Cells per parallel task: enough to amortise waking a thread.
const CELLS_PER_TASK: usize = 1 << 16;
/// The imputation value of a complete column serves later tables only, and is the median of about
/// this many evenly spaced rows. All of them would take as long as reading the file.
const MEDIAN_SAMPLE_SIZE: usize = 2000;
/// The rows on which each pair of dates is tested.
const INTERVAL_SAMPLE_SIZE: usize = 2000;
/// Encoded rows are sparse from this many features…
const MIN_SPARSE_FEATURES: usize = 128;
/// …if there are at least this many for each column.
const MIN_SPARSE_FEATURES_PER_COLUMN: usize = 8;

impl Schema {
    /// Learns each column's encoding from these `rows` of the table, which are some of
    /// `labelled.rows`. Rows of zero weight are ignored, and medians are weighted.
    pub fn fit(table: &Table, labelled: &Labelled, rows: &[usize]) -> Result<Self, TableError> {
        SchemaFitter::for_labelled(table, labelled, rows)?.fit()
    }

    /// As [`fit`](Self::fit), on other `rows` of the same table, but each date keeps the features
    /// that this schema selected for it. A refitted model then has those of the one that was scored.
    pub fn refit(
        &self,
        table: &Table,
        labelled: &Labelled,
        rows: &[usize],
    ) -> Result<Self, TableError> {
        SchemaFitter { earlier: Some(self), ..SchemaFitter::for_labelled(table, labelled, rows)? }
            .fit()
    }

    /// Learns each column's encoding from all rows, for anomaly detection. `roles.task` is not used.
    /// A column that `roles.target` or its name marks as the target is left out.
    pub fn fit_without_target(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        let mut roles = roles.resolve(table)?;
        let is_target = |&column: &usize| {
            roles.by_column[column] == Role::Target || !is_coordinate(table, column)
        };
        let target = find_named_target(table, &roles).filter(is_target);
        let note = target.filter(|_| roles.find(Role::Target).is_none()).map(|target| {
            let column = table.columns[target].name.clone();
            Note::Dropped { column, reason: DropReason::TargetName }
        });
        target.into_iter().for_each(|target| roles.by_column[target] = Role::Ignored);
        let weights =
            read_weights(table, roles.find(Role::Weight), &Vec::from_iter(0..table.len()))?;
        let rows = (0..table.len()).map(|row| (row, weights.as_ref().map_or(1.0, |all| all[row])));
        let mut schema = SchemaFitter::new(table, &roles, None, rows)?.fit()?;
        schema.notes.extend(note);
        Ok(schema)
    }
}

struct SchemaFitter<'a> {
    table: &'a Table,
    roles: &'a ColumnRoles,
    labelled: Option<&'a Labelled>,
    /// Each training row, with its positive weight.
    rows: Vec<(usize, f64)>,
    /// Its selection of date features replaces the statistical tests.
    earlier: Option<&'a Schema>,
}

impl<'a> SchemaFitter<'a> {
    fn new(
        table: &'a Table,
        roles: &'a ColumnRoles,
        labelled: Option<&'a Labelled>,
        rows: impl Iterator<Item = (usize, f64)>,
    ) -> Result<Self, TableError> {
        let rows: Vec<_> = rows.filter(|&(_, weight)| weight > 0.0).collect();
        if roles.by_column.len() != table.columns.len() {
            Err(table.error(TableErrorKind::InconsistentShape))
        } else if rows.is_empty() {
            Err(table.error(TableErrorKind::NoRows))
        } else {
            Ok(Self { table, roles, labelled, rows, earlier: None })
        }
    }

    fn for_labelled(
        table: &'a Table,
        labelled: &'a Labelled,
        rows: &[usize],
    ) -> Result<Self, TableError> {
        table.check_rows(rows)?;
        let get_weight = |row| match &labelled.weights {
            Some(weights) => weights.get(labelled.rows.binary_search(&row).ok()?).copied(),
            None => Some(1.0),
        };
        let rows = rows.iter().map(|&row| (row, get_weight(row).unwrap_or(0.0)));
        Self::new(table, &labelled.roles, Some(labelled), rows)
    }

    fn get_earlier_usage(&self, column: usize) -> Option<&Usage> {
        Some(&self.earlier?.columns.get(column)?.usage)
    }

    fn iter_rows(&self) -> impl Iterator<Item = usize> + Clone {
        self.rows.iter().map(|&(row, _)| row)
    }

    fn fit(&self) -> Result<Schema, TableError> {
        // Identifiers and uninformative dates are kept if nothing else is left to learn from.
        for may_drop in [true, false] {
            let schema = self.fit_columns(may_drop)?;
            if schema.feature_count() > 0 {
                return Ok(schema);
            }
        }
        Err(self.table.error(TableErrorKind::NoFeatures))
    }

    fn fit_columns(&self, may_drop: bool) -> Result<Schema, TableError> {
        let table = self.table;
        // Collected before `?`, so that the error is the first column's at any thread count.
        let results: Vec<_> = (0..table.columns.len())
            .into_par_iter()
            .with_min_len(CELLS_PER_TASK / self.rows.len() + 1)
            .map(|column| self.fit_column(column, may_drop))
            .collect();
        let mut schema = Schema {
            has_header: table.has_header(),
            columns: Vec::new(),
            feature_indices: table
                .sparse
                .as_ref()
                .map(|matrix| FeatureIndices::fit(matrix, self.iter_rows())),
            missing_markers: table.metadata.missing_markers.clone(),
            is_strict: table.metadata.is_strict,
            has_sparse_output: false,
            notes: Vec::new(),
        };
        for (column, result) in table.columns.iter().zip(results) {
            let (usage, notes) = result?;
            let mut format = column.format.clone();
            if let Usage::Input(Encoding::Numeric(NumericEncoding {
                range: Some([min, max]), ..
            })) = usage
                && format.column_type == ColumnType::Date
            {
                format.century_start = get_year(min.midpoint(max)).map(|year| year - 50);
            }
            schema.columns.push(SchemaColumn::new(column.name.clone(), usage, format));
            schema.notes.extend(notes);
        }
        let has_text =
            schema.input_columns().any(|input| matches!(input.encoding, Encoding::Text(_)));
        let min_features =
            MIN_SPARSE_FEATURES.max(MIN_SPARSE_FEATURES_PER_COLUMN * schema.inputs().count());
        schema.has_sparse_output = has_text || schema.feature_count() >= min_features;
        Ok(schema)
    }

    fn fit_column(&self, index: usize, may_drop: bool) -> Result<(Usage, Vec<Note>), TableError> {
        let column = &self.table.columns[index];
        let drop = |reason| {
            Ok((Usage::Unused, vec![Note::Dropped { column: column.name.clone(), reason }]))
        };
        let role = self.roles.by_column[index];
        match (role, self.labelled) {
            (Role::Target, Some(Labelled { targets: Targets::Classes { .. }, levels, .. })) => {
                return Ok((Usage::ClassTarget(levels.clone()), Vec::new()));
            }
            (Role::Target, _) => return Ok((Usage::ContinuousTarget, Vec::new())),
            (Role::Weight, _) => return Ok((Usage::Weight, Vec::new())),
            (Role::Group | Role::Ignored, _) => return Ok((Usage::Unused, Vec::new())),
            (Role::DetectedGroup, _) => return drop(DropReason::Group),
            (Role::Unassigned, _) if may_drop => match detect_identifier(self.table, index) {
                Some(Identifier::RowNumber) => return drop(DropReason::RowNumber),
                Some(_) => return drop(DropReason::Identifier),
                None => {}
            },
            (Role::Unassigned | Role::Kept | Role::Categorical, _) => {}
        }
        let (encoding, notes) = match column.column_type() {
            _ if role == Role::Categorical => self.fit_categories(index, true),
            ColumnType::Text if is_free_text(self.table, index) => match self.fit_text(index) {
                None => return drop(DropReason::Identifier),
                encoding => (encoding, Vec::new()),
            },
            ColumnType::Text => self.fit_categories(index, false),
            ColumnType::Number | ColumnType::Date => (self.fit_numbers(index)?, Vec::new()),
        };
        if role == Role::Unassigned && may_drop && self.is_uninformative_date(index, &encoding) {
            return drop(DropReason::UninformativeDate);
        }
        encoding
            .map_or_else(|| drop(DropReason::Empty), |encoding| Ok((Usage::Input(encoding), notes)))
    }

    fn fit_categories(&self, column: usize, is_exact: bool) -> (Option<Encoding>, Vec<Note>) {
        let counts = ValueCounts::new(self.table, column, self.iter_rows(), is_exact);
        let has_missing = counts.level_of_row.contains(&None);
        let missing = if has_missing { MissingCategory::Level } else { MissingCategory::Unseen };
        let encoding = Encoding::Category(CategoryEncoding { levels: counts.levels, missing });
        ((!counts.row_counts.is_empty()).then_some(encoding), counts.notes)
    }

    fn fit_text(&self, index: usize) -> Option<Encoding> {
        let column = &self.table.columns[index];
        let counts = DistinctCells::new(self.table, index, self.iter_rows()).counts;
        let present =
            counts.into_iter().filter(|&(cell, _)| column.get_value(cell) != Value::Missing);
        let vocabulary =
            Vocabulary::fit(present.map(|(cell, count)| (column.get_text(cell), count)));
        (!vocabulary.terms().is_empty()).then_some(Encoding::Text(vocabulary))
    }

    fn fit_numbers(&self, index: usize) -> Result<Option<Encoding>, TableError> {
        let column = &self.table.columns[index];
        let is_date = column.column_type() == ColumnType::Date;
        let is_time = is_date || self.roles.time == Some(index);
        let is_complete =
            column.dictionary.iter().all(|entry| matches!(entry.value, Value::Number(_)));
        let step =
            if is_complete && !is_time { self.rows.len().div_ceil(MEDIAN_SAMPLE_SIZE) } else { 1 };
        let mut encoding = NumericEncoding::default();
        let mut values = Vec::with_capacity(self.rows.len().div_ceil(step));
        for &(row, weight) in self.rows.iter().step_by(step) {
            match self.table.get_number(row, index) {
                Ok(Some(value)) => values.push((value, weight)),
                Err(error) if self.table.metadata.is_strict || !error.is_unreadable_cell() => {
                    return Err(error);
                }
                Ok(None) | Err(_) => encoding.has_missing_indicator = true,
            }
        }
        let Some(median) = weighted_median(&mut values) else { return Ok(None) };
        encoding.imputation_value = Some(median);
        if is_time {
            let extend =
                |[min, max]: [f64; 2], &(value, _): &(f64, f64)| [min.min(value), max.max(value)];
            let [min, max] = values.iter().fold([median; 2], extend);
            encoding.range = Some([min, max]);
            if is_date {
                encoding.calendar = match self.get_earlier_usage(index) {
                    Some(Usage::Input(Encoding::Numeric(earlier))) => earlier.calendar.clone(),
                    _ => self.collect_dates(index).select_cycles(max - min),
                };
            }
        }
        Ok(Some(Encoding::Numeric(encoding)))
    }

    fn collect_dates(&self, column: usize) -> DateSample {
        let get_date = |row| Some((row, self.table.get_number(row, column).ok()??));
        DateSample::new(self.iter_rows().filter_map(get_date), self.labelled)
    }

    /// Whether the target depends on the time between this date and another, as from order to delivery.
    fn bounds_informative_interval(&self, column: usize) -> bool {
        let get_date = |row, column| self.table.get_number(row, column).ok().flatten();
        let is_other_date = |&other: &usize| {
            other != column && self.table.columns[other].column_type() == ColumnType::Date
        };
        self.roles.filter(Role::is_feature).filter(is_other_date).any(|other| {
            let rows = sample_evenly(self.rows.iter(), INTERVAL_SAMPLE_SIZE);
            let intervals = rows.filter_map(|&(row, _)| {
                Some((row, get_date(row, column)? - get_date(row, other)?))
            });
            DateSample::new(intervals, self.labelled).has_strong_trend()
        })
    }

    /// Later rows all lie at the end of a date's range, so a useless date costs them accuracy.
    fn is_uninformative_date(&self, column: usize, encoding: &Option<Encoding>) -> bool {
        let has_no_effect = || match self.get_earlier_usage(column) {
            Some(usage) => *usage == Usage::Unused,
            None => {
                encoding.as_ref().is_some_and(|encoding| encoding.feature_count() == 1)
                    && !self.collect_dates(column).may_have_trend()
                    && !self.bounds_informative_interval(column)
            }
        };
        self.table.columns[column].column_type() == ColumnType::Date && has_no_effect()
    }
}
