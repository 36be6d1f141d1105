//! Extraction of values from CSV and JSON output.

/// The cells of column `index` in CSV text that has a header and no quoting.
pub(crate) fn get_column(csv: &str, index: usize) -> Vec<&str> {
    csv.lines().skip(1).map(|line| line.split(',').nth(index).unwrap()).collect()
}

#[track_caller]
pub(crate) fn get_number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

/// The numbers of column `index`, as for [`get_column`].
#[track_caller]
pub(crate) fn parse_column(csv: &str, index: usize) -> Vec<f64> {
    get_column(csv, index).into_iter().map(|cell| cell.parse().unwrap()).collect()
}
