//! Detection of a table that is ordered by time.

use super::column::{ColumnType, Value};
use super::normalize::split_name;
use super::storage::Table;

/// Shorter tables are too often in order by chance, and too small to validate forward in time.
const MIN_ROWS: usize = 20;
/// With fewer distinct times, a split cannot put each fold after the one before.
const MIN_DISTINCT_TIMES: usize = 10;
/// The fraction of row pairs that must be in order, at each lag.
const MIN_ORDERED_FRACTION: f64 = 0.95;
/// Rows are compared at lags of these fractions of the table. Long lags tolerate local disorder,
/// and reject a table that is sorted by another column first.
const LAG_DIVISORS: [usize; 4] = [2, 3, 5, 8];
/// The rows of a panel that are later than the row before: its series have at least ten rows.
const MIN_PANEL_ASCENT_FRACTION: f64 = 0.9;
/// Unix times in seconds have been above this since 1973.
const MIN_UNIX_TIME: f64 = 1e8;

/// Whether a column holds dates or timestamps in nearly ascending or descending order.
pub(super) fn is_time_ordered(table: &Table, column: usize) -> bool {
    if table.len() < MIN_ROWS || !holds_times(table, column) {
        return false;
    }
    let times: Vec<f64> = table.iter_numbers(column).collect();
    let is_ordered = |direction: f64| {
        LAG_DIVISORS.iter().all(|divisor| {
            let pairs = times.iter().zip(&times[times.len() / divisor..]);
            let ordered =
                pairs.clone().filter(|&(first, second)| direction * (second - first) >= 0.0);
            ordered.count() as f64 >= MIN_ORDERED_FRACTION * pairs.len() as f64
        })
    };
    // A column that is mostly one value is in both orders.
    10 * times.len() >= 9 * table.len()
        && is_ordered(1.0) != is_ordered(-1.0)
        && table.count_distinct(column, MIN_DISTINCT_TIMES) >= MIN_DISTINCT_TIMES
}

/// Whether a column's times ascend in long runs, as when a table is sorted by shop and then by date.
pub(super) fn is_panel(table: &Table, column: usize) -> bool {
    if table.len() < MIN_ROWS || !holds_times(table, column) {
        return false;
    }
    let times: Vec<f64> = table.iter_numbers(column).collect();
    let ascent_count = times.array_windows().filter(|[earlier, later]| earlier < later).count();
    ascent_count as f64 >= MIN_PANEL_ASCENT_FRACTION * table.len() as f64
}

/// Dates, or numbers with a name such as `timestamp`.
fn holds_times(table: &Table, index: usize) -> bool {
    let column = &table.columns[index];
    let is_unix_time = || table.iter_numbers(index).next().is_some_and(|time| time > MIN_UNIX_TIME);
    let names_time = |word: &String| match word.as_str() {
        "timestamp" | "datetime" | "date" => true,
        "time" | "epoch" | "ts" | "at" => is_unix_time(),
        _ => false,
    };
    match column.column_type() {
        ColumnType::Date => true,
        ColumnType::Number => split_name(&column.name).iter().any(names_time),
        ColumnType::Text => false,
    }
}

/// The time of every row. A row without one takes that of the row before it.
pub(super) fn forward_fill_times(table: &Table, column: usize) -> Vec<f64> {
    let mut latest = table.iter_numbers(column).next().unwrap_or(0.0);
    let get_time = |row| {
        if let Value::Number(time) = table.value(row, column) {
            latest = time;
        }
        latest
    };
    (0..table.len()).map(get_time).collect()
}
