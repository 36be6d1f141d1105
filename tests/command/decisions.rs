//! Thresholds, scores, prediction intervals and anomaly detection.

use serde_json::Value;

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_disc, generate_table};
use crate::parsing::{get_column, get_number, parse_column};
use crate::sandbox::Sandbox;

const FIT: &str = "widemargin fit train --c 4 --gamma 2 --holdout 0 --model m";

/// Asserts that the prediction is `label` exactly where `column` exceeds `threshold`.
#[track_caller]
fn assert_thresholded(csv: &str, column: usize, threshold: f64, label: &str) {
    for (prediction, value) in get_column(csv, 0).into_iter().zip(parse_column(csv, column)) {
        assert_eq!(prediction == label, value > threshold, "{prediction} at {value}");
    }
}

#[test]
fn threshold_applies_to_probability_or_score_of_positive_class() {
    let sandbox =
        Sandbox::with_files([("train", &generate_disc(100, 1)), ("new", &generate_disc(200, 2))]);
    sandbox.run_ok(&format!("{FIT} --probabilities --positive in --threshold 0.8"));
    assert!((get_number(&sandbox.run_json("inspect m")["threshold"]) - 0.8).abs() < 1e-9);
    assert_thresholded(&sandbox.run_ok("widemargin predict m new"), 1, 0.8, "in");
    assert_thresholded(&sandbox.run_ok("widemargin predict m new --threshold 0.1"), 1, 0.1, "in");

    sandbox.run_ok(FIT);
    let csv = sandbox.run_ok("widemargin predict m new --scores --threshold -0.5");
    assert!(csv.starts_with("prediction,score_in,score_out\n"));
    assert_thresholded(&csv, 2, -0.5, "out");
    sandbox.assert_error("predict m new --interval 0.9", 2, "does not apply to a classifier");
}

#[test]
fn prediction_interval_covers_new_targets() {
    let generate = |row_count, seed| {
        generate_table("a,y", row_count, seed, |_, [a, noise, _]| {
            format!("{a},{}", 5.0 * a + noise)
        })
    };
    let new = generate(2000, 2);
    let sandbox = Sandbox::with_files([("train", &generate(500, 1)), ("new", &new)]);
    sandbox.run_ok(&format!("{FIT} --task regression --epsilon 0.5"));
    let csv = sandbox.run_ok("widemargin predict m new --interval 0.8");
    assert!(csv.starts_with("prediction,lower,upper\n"));
    let bounds = parse_column(&csv, 1).into_iter().zip(parse_column(&csv, 2));
    let covered =
        bounds.zip(parse_column(&new, 1)).filter(|((low, high), y)| low <= y && y <= high);
    // Three standard errors, from 500 residuals and 2,000 new rows.
    assert!((covered.count() as f64 / 2000.0 - 0.8).abs() < 0.06);
    sandbox.assert_error("predict m new --interval 1.5", 2, "is 1.5");
    sandbox.assert_error("predict m new --scores", 2, "does not apply to a regression");
}

#[test]
fn anomaly_detector_flags_contamination_fraction_and_distant_rows() {
    let train = generate_table("a,b", 200, 1, |_, [a, b, _]| format!("{a},{b}"));
    let sandbox = Sandbox::with_files([("train", &train), ("new", "a,b\n0,0\n4,-4\n")]);
    let fit = sandbox.run_json("fit train --task anomaly --contamination 0.1 --model m");
    assert_eq!((&fit["task"], &fit["target"]), (&Value::from("anomaly"), &Value::Null));
    let csv = sandbox.run_ok("widemargin predict m train");
    assert!(csv.starts_with("prediction,anomaly_score\n"));
    assert_thresholded(&csv, 1, get_number(&fit["threshold"]), "anomaly");
    assert!((19..=20).contains(&csv.matches("anomaly,").count()));
    assert_eq!(get_column(&sandbox.run_ok("widemargin predict m new"), 0), ["normal", "anomaly"]);
    assert_contains_all(&sandbox.run_ok("widemargin inspect m"), &["one-class SVM", "no target"]);
    sandbox.assert_error("evaluate m new", 1, "an anomaly detector has no target");
}
