use widemargin_data::DataError;
use widemargin_data::metrics::{Confusion, RegressionMetrics, ThresholdCurve, wilson_interval};

use crate::assert_close;

/// 5 true negatives, 1 false positive, 2 false negatives and 2 true positives, by weight.
fn build_confusion() -> Confusion {
    Confusion::new(2, &[0, 0, 1, 1], &[0, 1, 0, 1], Some(&[5.0, 1.0, 2.0, 2.0])).unwrap()
}

#[test]
fn scores_follow_their_definitions() {
    let metrics = build_confusion();
    assert_eq!(metrics.counts(), [[5.0, 1.0], [2.0, 2.0]]);
    assert_close(&[metrics.accuracy(), metrics.majority_baseline()], &[0.7, 0.6]);
    assert_close(
        &[metrics.precision(1), metrics.recall(1), metrics.f1(1)],
        &[2.0 / 3.0, 0.5, 4.0 / 7.0],
    );
    assert_close(
        &[metrics.balanced_accuracy(), metrics.macro_f1()],
        &[2.0 / 3.0, (10.0 / 13.0 + 4.0 / 7.0) / 2.0],
    );
    assert_close(&[metrics.mcc()], &[(2.0 * 5.0 - 2.0) / f64::sqrt(3.0 * 4.0 * 6.0 * 7.0)]);
}

#[test]
fn the_interval_ends_where_the_score_test_just_rejects() {
    let (low, high) = wilson_interval(0.7, 10.0);
    let z = |p: f64| (0.7 - p) / (p * (1.0 - p) / 10.0).sqrt();
    assert_close(&[z(low), z(high)], &[1.959_963_984_540_054, -1.959_963_984_540_054]);
}

#[test]
fn absent_classes_and_constant_predictions_give_no_nan() {
    let metrics = Confusion::new(3, &[0, 0, 0, 1], &[0; 4], None).unwrap();
    assert_eq!(
        (metrics.balanced_accuracy(), metrics.precision(1), metrics.recall(2), metrics.mcc()),
        (0.5, 0.0, 0.0, 0.0)
    );
}

#[test]
fn auc_is_the_fraction_of_ordered_pairs_with_ties_as_half() {
    let (labels, scores) = ([true, true, false, false], [0.9, 0.4, 0.4, 0.1]);
    let curve = ThresholdCurve::new(&labels, &scores, None).unwrap();
    assert_eq!(curve.auc(), Some(3.5 / 4.0));
    assert_eq!(curve.roc().unwrap(), [(0.0, 0.0), (0.0, 0.5), (0.5, 1.0), (1.0, 1.0)]);
    let weighted = ThresholdCurve::new(&labels, &scores, Some(&[1.0, 3.0, 1.0, 1.0])).unwrap();
    assert_eq!(weighted.auc(), Some(6.5 / 8.0));
    assert_eq!(ThresholdCurve::new(&[true, true], &[0.1, 0.2], None).unwrap().auc(), None);
}

#[test]
fn average_precision_weights_each_precision_by_its_gain_in_recall() {
    let curve = ThresholdCurve::new(&[true, false, true, false], &[4.0, 3.0, 2.0, 1.0], None);
    let curve = curve.unwrap();
    assert_close(&[curve.average_precision().unwrap()], &[0.5 * 1.0 + 0.5 * 2.0 / 3.0]);
    assert_eq!(curve.confusion_at(&curve.points()[2]).counts(), [[1.0, 1.0], [0.0, 2.0]]);
}

#[test]
fn invalid_input_is_an_error() {
    let unknown_class = DataError::ClassIndex { index: 2, class_count: 2 };
    assert_eq!(Confusion::new(2, &[2], &[0], None), Err(unknown_class));
    assert!(Confusion::new(2, &[0, 1], &[0], None).is_err());
    assert!(Confusion::new(2, &[0, 1], &[0, 1], Some(&[1.0])).is_err());
    assert!(RegressionMetrics::new(&[0.0, 1.0], &[0.0], None).is_err());
    assert!(ThresholdCurve::new(&[true], &[0.0, 1.0], None).is_err());
    assert_eq!(build_confusion().f1(7), 0.0);
}

#[test]
fn regression_metrics_count_a_weight_as_repeats() {
    // The truth 1, 1, 4 has a variance of 2; the errors are 1, 1, 2.
    let metrics = RegressionMetrics::new(&[1.0, 4.0], &[0.0, 2.0], Some(&[2.0, 1.0])).unwrap();
    assert_close(&[metrics.rmse, metrics.mae, metrics.r2], &[f64::sqrt(2.0), 4.0 / 3.0, 0.0]);
    assert_close(&[RegressionMetrics::new(&[0.0, 4.0], &[1.0, 3.0], None).unwrap().r2], &[0.75]);
}

#[test]
fn r2_of_a_constant_target_is_zero() {
    // The plain mean of these values is not 0.1.
    assert_eq!(RegressionMetrics::new(&[0.1; 3], &[0.2; 3], None).unwrap().r2, 0.0);
}
