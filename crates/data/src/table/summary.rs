//! Descriptive statistics of each column, before any model.

use rayon::prelude::*;

use super::column::{ColumnType, Value};
use super::error::TableError;
use super::identifier::{Identifier, detect_identifier};
use super::limits::MAX_CLASSES;
use super::note::DropReason;
use super::storage::Table;
use super::value_counts::ValueCounts;

/// What one column holds.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// Its name.
    pub name: String,
    /// Its type.
    pub column_type: ColumnType,
    /// The number of missing values.
    pub missing_count: usize,
    /// Each value with its number of rows, in the order of class labels; `None` if there are more
    /// than [`MAX_CLASSES`].
    pub value_counts: Option<Vec<(String, usize)>>,
    /// The rows with the smallest and the largest number or date; see [`Table::text`].
    pub extreme_rows: Option<(usize, usize)>,
    /// Why training would leave the column out by default, if it would.
    pub drop_reason: Option<DropReason>,
    /// The error that its first invalid cell would cause in training.
    pub error: Option<TableError>,
}

/// What one pass over a column's cells finds.
#[derive(Default)]
struct CellScan {
    missing_count: usize,
    /// The (row, number) of the minimum and of the maximum.
    extremes: Option<((usize, f64), (usize, f64))>,
    error: Option<TableError>,
}

impl Table {
    /// Describes each column.
    pub fn summarize(&self) -> Vec<ColumnSummary> {
        (0..self.columns.len())
            .into_par_iter()
            .map(|column| self.summarize_column(column))
            .collect()
    }

    fn summarize_column(&self, index: usize) -> ColumnSummary {
        let column = &self.columns[index];
        let CellScan { missing_count, extremes, error } = self.scan_cells(index);
        let value_counts = (self.count_distinct(index, MAX_CLASSES) <= MAX_CLASSES).then(|| {
            let counts = ValueCounts::of_column(self, index, false);
            let labels = counts.levels.as_slice().iter().map(|level| level.label.clone());
            labels.zip(counts.row_counts).collect()
        });
        let drop_reason = match detect_identifier(self, index) {
            _ if missing_count == self.len() => Some(DropReason::Empty),
            Some(Identifier::RowNumber) => Some(DropReason::RowNumber),
            Some(_) => Some(DropReason::Identifier),
            None => None,
        };
        ColumnSummary {
            name: column.name.clone(),
            column_type: column.column_type(),
            missing_count,
            value_counts,
            extreme_rows: extremes.map(|(min, max)| (min.0, max.0)),
            drop_reason,
            error,
        }
    }

    fn scan_cells(&self, index: usize) -> CellScan {
        let is_numeric = self.columns[index].column_type() != ColumnType::Text;
        let mut scan = CellScan::default();
        for row in 0..self.len() {
            match self.value(row, index) {
                Value::Missing => scan.missing_count += 1,
                _ if !is_numeric => {}
                Value::Number(number) => {
                    let (min, max) = scan.extremes.get_or_insert(((row, number), (row, number)));
                    if number < min.1 {
                        *min = (row, number);
                    } else if number >= max.1 {
                        *max = (row, number);
                    }
                }
                _ if scan.error.is_some() => {}
                _ => {
                    let error = self.get_number(row, index).err();
                    scan.error = error
                        .filter(|error| self.metadata.is_strict || !error.is_unreadable_cell());
                }
            }
        }
        scan
    }
}
