//! Tiny, imbalanced and degenerate data works, or is refused with the reason.

use widemargin::{Dataset, Effort, Metric, Pipeline, PruningPolicy};

use crate::support::{Sample, build_column, compute_score, fit_checked, get_fit_error};

/// Pipelines that between them take every path of a search.
fn build_pipelines() -> [Pipeline; 4] {
    [
        Pipeline::new(),
        Pipeline::new().metric(Metric::Auc).probabilities(true),
        Pipeline::new().metric(Metric::Mcc).prune(PruningPolicy::On),
        Pipeline::new().metric(Metric::F1).effort(Effort::Thorough).trials(8),
    ]
}

#[test]
fn a_class_of_one_row_is_named_in_a_warning_and_still_known() {
    let rows = build_column([0.0, 0.1, 0.2, 0.3, 5.0]);
    let data = Dataset::classes(&rows, &["usual", "usual", "usual", "usual", "rare"]).unwrap();
    for pipeline in build_pipelines() {
        let model = fit_checked(&pipeline, &data);
        let (training, warning) = (model.training(), model.training().warnings[0].to_string());
        assert!(warning.contains("rare"), "{warning}");
        assert!(training.cv_score.is_some() && training.trials.iter().all(|t| t.score.is_finite()));
        assert_eq!(model.classes().unwrap().labels(), ["rare", "usual"]);
        assert_eq!(model.predict(&[[0.1]]).unwrap(), ["usual"], "{pipeline:?}");
        let scores = model.decision_function(&rows).unwrap();
        assert!(scores[4] < scores[0]);
    }
    // With four folds, the other class has a row for each.
    let warning = fit_checked(&Pipeline::new().folds(4), &data).training().warnings[0].to_string();
    assert!(warning.contains("rare") && !warning.contains("usual"), "{warning}");
}

#[test]
fn six_rows_are_enough() {
    let (rows, labels) =
        (build_column([0.0, 1.0, 2.0, 10.0, 11.0, 12.0]), ["a", "a", "a", "b", "b", "b"]);
    for pipeline in build_pipelines() {
        let model = fit_checked(&pipeline, &Dataset::classes(&rows, &labels).unwrap());
        assert_eq!(model.predict(&rows).unwrap(), labels, "{pipeline:?}");
    }
}

#[test]
fn two_rows_are_enough() {
    let rows = build_column([0.0, 1.0]);
    for pipeline in build_pipelines() {
        let model = fit_checked(&pipeline, &Dataset::classes(&rows, &["a", "b"]).unwrap());
        assert_eq!(model.predict(&rows).unwrap(), ["a", "b"], "{pipeline:?}");
    }
    let model = fit_checked(&Pipeline::new(), &Dataset::values(&rows, &[3.0, 4.0]).unwrap());
    assert!(model.predict_values(&rows).unwrap().is_sorted_by(|a, b| a < b));
}

#[test]
fn one_row_in_a_hundred_is_found() {
    let [train, test] = [1, 2].map(|seed| {
        let mut sample = Sample::generate_disc(1000, seed).split_at(&[]);
        (0..10).for_each(|row| (sample.labels[row], sample.rows[row][2]) = (1, 1.8));
        sample
    });
    for pipeline in build_pipelines() {
        let model = fit_checked(&pipeline, &train.to_classification());
        let actual = model.predict_indices(&test.rows).unwrap();
        let error_count = actual.iter().zip(&test.labels).filter(|(a, b)| a != b).count();
        assert!(error_count <= 3, "{error_count} errors with {pipeline:?}");
    }
}

#[test]
fn five_hundred_classes_work() {
    let labels: Vec<u32> = (0..1000).map(|row| row / 2).collect();
    let get_row =
        |row: u32| [f64::from(row / 50), f64::from(row / 2 % 25) + f64::from(row % 2) / 9.0];
    let rows: Vec<_> = (0..1000).map(get_row).collect();
    let pipeline = Pipeline::new().c(100.0).gamma(10.0).folds(2).solver(widemargin::Solver::Exact);
    let model = pipeline.fit(&rows, &labels).unwrap();
    assert_eq!(model.training().cv_score, Some(1.0));
    assert_eq!(model.predict(&[rows[0], rows[501], rows[999]]).unwrap(), ["0", "250", "499"]);
}

#[test]
fn one_class_and_too_many_are_rejected() {
    let rows = build_column((0..1500).map(f64::from));
    let [one, many] = [1500, 1].map(|size| {
        let labels: Vec<u32> = (0..1500).map(|row| row / size).collect();
        get_fit_error(&Pipeline::new(), &Dataset::classes(&rows, &labels).unwrap())
    });
    assert!(one.contains("class") && many.contains("1500 classes"), "{one}; {many}");
}

#[test]
fn constant_features_give_the_majority_class() {
    let labels = ["a", "b", "b"].repeat(10);
    for effort in [Effort::Fast, Effort::Standard, Effort::Thorough] {
        let pipeline = Pipeline::new().effort(effort).probabilities(true);
        let model = fit_checked(&pipeline, &Dataset::classes(&[[4.0, 0.0]; 30], &labels).unwrap());
        assert_eq!(model.predict(&[[4.0, 0.0]]).unwrap(), ["b"], "{pipeline:?}");
    }
}

#[test]
fn a_constant_target_is_predicted() {
    let rows = build_column((0..20).map(f64::from));
    let model = fit_checked(&Pipeline::new(), &Dataset::values(&rows, &[2.5; 20]).unwrap());
    assert_eq!(model.predict_values(&[[3.5]]).unwrap(), [2.5]);
}

#[test]
fn the_units_of_features_and_target_do_not_matter() {
    for unit in [1e-200, 1e-20, 1e20, 1e200] {
        let mut sample = Sample::generate_disc(100, 3);
        sample.rows.iter_mut().flatten().chain(&mut sample.values).for_each(|x| *x *= unit);
        for data in [sample.to_classification(), sample.to_regression()] {
            let actual = compute_score(&fit_checked(&Pipeline::new().trials(8), &data), &data);
            assert!(actual > 0.9, "{actual} in units of {unit:e}");
        }
    }
}
