//! Tests of the in-memory types against derived values. Tables are tested from files,
//! in widemargin-io.

mod classes;
mod folds;
mod metrics;
mod rows;
mod scale;
mod weights;

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    let is_close =
        actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-12 * b.abs().max(1.0));
    assert!(is_close && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}
