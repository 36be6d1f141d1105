//! Detection of a spreadsheet's row of totals, which would be an extreme outlier.

use super::column::Value;
use super::error::{TableError, TableErrorKind};
use super::normalize::fold_case;
use super::roles::ColumnRoles;
use super::storage::Table;

const LABELS: [&str; 5] = ["total", "totals", "grand total", "sum", "average"];
/// A sum of fewer rows could match by chance.
const MIN_SUMMED_ROW_COUNT: usize = 8;
/// A sum is at least this many times each term, unlike the next term of a geometric series.
const MIN_SUM_RATIO: f64 = 3.0;
/// The relative difference that the rounding of displayed terms can cause.
const SUM_TOLERANCE: f64 = 1e-4;

/// Checks the last row that has a target. A categorical column is exempt.
pub(super) fn check_no_totals(
    table: &Table,
    roles: &ColumnRoles,
    target: usize,
) -> Result<(), TableError> {
    let has_target = |&row: &usize| table.value(row, target) != Value::Missing;
    let Some(last) = (0..table.len()).rfind(has_target) else { return Ok(()) };
    let mut columns = (0..table.columns.len()).filter(|column| !roles.categorical.contains(column));
    let is_total =
        |&column: &usize| (column == 0 && has_label(table, last)) || is_sum(table, last, column);
    match columns.find(is_total) {
        Some(column) => Err(table.cell_error(last, column, TableErrorKind::TotalsRow)),
        None => Ok(()),
    }
}

fn has_label(table: &Table, row: usize) -> bool {
    let word = table.text(row, 0);
    LABELS.contains(&fold_case(&word).trim_end_matches(':'))
        && (0..row).all(|earlier| table.text(earlier, 0) != word)
}

/// Whether a cell is the sum of the numbers above it.
fn is_sum(table: &Table, row: usize, column: usize) -> bool {
    let get_number = |row| match table.value(row, column) {
        Value::Number(number) => Some(number),
        _ => None,
    };
    let Some(total) = get_number(row).filter(|&total| total != 0.0) else { return false };
    let terms = (0..row).filter_map(get_number).filter(|&term| term != 0.0);
    terms.clone().all(|term| MIN_SUM_RATIO * term.abs() <= total.abs())
        && terms.clone().count() >= MIN_SUMMED_ROW_COUNT
        && (terms.sum::<f64>() - total).abs() <= SUM_TOLERANCE * total.abs()
}
