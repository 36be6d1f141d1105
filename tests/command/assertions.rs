//! Assertions on text output.

#[track_caller]
pub(crate) fn assert_contains_all(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert!(text.contains(substring), "expected {substring:?} in:\n{text}");
    }
}

/// Asserts that two tables have equal text cells, and numeric cells within `tolerance`.
#[track_caller]
pub(crate) fn assert_tables_close(actual: &str, expected: &str, tolerance: f64) {
    assert_eq!(actual.lines().count(), expected.lines().count());
    for (actual_row, expected_row) in actual.lines().zip(expected.lines()) {
        let [actual_cells, expected_cells] =
            [actual_row, expected_row].map(|row| Vec::from_iter(row.split([',', ' '])));
        assert_eq!(actual_cells.len(), expected_cells.len(), "{actual_row}");
        for (actual, expected) in actual_cells.into_iter().zip(expected_cells) {
            let is_close = match (actual.parse::<f64>(), expected.parse::<f64>()) {
                (Ok(actual), Ok(expected)) => (actual - expected).abs() <= tolerance,
                _ => actual == expected,
            };
            assert!(is_close, "got {actual_row}, expected {expected_row}");
        }
    }
}
