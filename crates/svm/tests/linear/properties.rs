//! Equivalences between inputs, determinism and early termination.

use std::ops::ControlFlow;

use widemargin_svm::linear::{ClassificationLoss, LinearSvc, LinearSvr, Penalty};
use widemargin_svm::{Observer, Rows, StopReason};

use crate::datasets::{Dataset, generate_all_shapes};

#[track_caller]
fn assert_close(actual: &[f64], expected: &[f64]) {
    assert_eq!(actual.len(), expected.len());
    for (actual, expected) in actual.iter().zip(expected) {
        assert!((actual - expected).abs() < 1e-4, "{actual} is not {expected}");
    }
}

#[test]
fn zero_weight_equals_row_removal() {
    for dataset in generate_all_shapes() {
        let labels = dataset.assign_classes(3);
        let weights: Vec<f64> = (0..labels.len()).map(|row| f64::from(row % 4 != 0)).collect();
        let kept: Vec<usize> = (0..labels.len()).filter(|&row| weights[row] > 0.0).collect();
        let kept_labels: Vec<usize> = kept.iter().map(|&row| labels[row]).collect();
        assert_eq!(
            LinearSvc::new().fit_weighted(&dataset.rows, &labels, &weights),
            LinearSvc::new().fit(&dataset.rows.select(&kept), &kept_labels)
        );
    }
}

#[test]
fn weight_of_two_equals_repeated_row() {
    let dataset = Dataset::generate(60, 4, 1.0);
    let weights: Vec<f64> = (0..60).map(|row| if row < 20 { 2.0 } else { 1.0 }).collect();
    let repeated: Vec<usize> = (0..60).chain(0..20).collect();
    let targets: Vec<f64> = repeated.iter().map(|&row| dataset.targets[row]).collect();
    let svr = LinearSvr::new().epsilon(0.1).tolerance(1e-11);
    let weighted = svr.fit_weighted(&dataset.rows, &dataset.targets, &weights).unwrap();
    let expanded = svr.fit(&dataset.rows.select(&repeated), &targets).unwrap();
    assert_close(
        &weighted.predict(&dataset.rows).unwrap(),
        &expanded.predict(&dataset.rows).unwrap(),
    );
}

#[test]
fn dense_and_sparse_layouts_give_the_same_scores() {
    for dataset in generate_all_shapes() {
        let labels = dataset.assign_classes(3);
        let svc = LinearSvc::new().tolerance(1e-12);
        let [dense, sparse] = [dataset.rows.to_dense(), dataset.rows.to_sparse()]
            .map(|rows| svc.fit(&rows, &labels).unwrap().decision_function(&rows).unwrap());
        assert_close(&dense, &sparse);
    }
}

#[test]
fn unused_features_are_not_stored() {
    let indices = [7, 1 << 20, 1 << 30];
    let wide = Rows::sparse(vec![0, 1, 2, 3], &indices[..], vec![1.0; 3], (1 << 30) + 1).unwrap();
    let narrow = Rows::sparse(vec![0, 1, 2, 3], vec![0, 1, 2], vec![1.0; 3], 3).unwrap();
    let [wide_classifier, narrow_classifier] =
        [&wide, &narrow].map(|rows| LinearSvc::new().fit(rows, &["a", "b", "c"]).unwrap());
    assert_eq!(wide_classifier.model().weights().values().len(), 9);
    assert_close(
        &wide_classifier.decision_function(&wide).unwrap(),
        &narrow_classifier.decision_function(&narrow).unwrap(),
    );
}

#[test]
fn class_without_weight_is_listed_but_never_predicted() {
    let rows = [[0.0], [1.0], [10.0], [11.0], [20.0], [21.0]];
    let weights = [0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let svc = LinearSvc::new().c(100.0);
    let classifier = svc.fit_weighted(&rows, &[0, 0, 1, 1, 2, 2], &weights).unwrap();
    assert_eq!(classifier.classes().labels(), [0, 1, 2]);
    assert_eq!(classifier.predict(&rows).unwrap(), [1, 1, 1, 1, 2, 2]);
}

#[test]
fn rows_of_zeros_give_zero_weights() {
    let rows = Rows::sparse::<f64>(vec![0; 5], vec![], vec![], 500).unwrap();
    for penalty in [Penalty::L1, Penalty::L2] {
        let svc = LinearSvc::new().loss(ClassificationLoss::Hinge).penalty(penalty);
        let classifier = svc.fit_intercept(false).fit(&rows, &[0, 1, 0, 1]).unwrap();
        assert_eq!(classifier.model().stop_reason(), StopReason::Converged);
        assert_eq!(classifier.decision_function(&rows).unwrap(), [0.0; 4]);
    }
}

#[test]
fn model_is_independent_of_the_thread_count() {
    let dataset = Dataset::generate(9000, 24, 1.0);
    let labels: Vec<i32> =
        dataset.targets.iter().map(|target| target.clamp(-1.0, 1.0) as i32).collect();
    let [single, several] = [1, 3].map(|thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        pool.install(|| LinearSvc::new().fit(&dataset.rows, &labels).unwrap())
    });
    assert_eq!(single, several);
}

#[test]
fn iteration_limit_and_cancellation_are_reported() {
    for dataset in generate_all_shapes() {
        let svr = LinearSvr::new().tolerance(1e-9);
        let limited = svr.clone().max_iterations(1).fit(&dataset.rows, &dataset.targets).unwrap();
        let report = limited.model().reports()[0];
        assert_eq!((report.stop, report.iterations), (StopReason::IterationLimit, 1));

        let observer = Observer::new(|_| ControlFlow::Break(()));
        let cancelled = svr.observer(observer).fit(&dataset.rows, &dataset.targets).unwrap();
        assert_eq!(cancelled.model().stop_reason(), StopReason::Cancelled);
    }
}
