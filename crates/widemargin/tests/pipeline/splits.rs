//! Copies, groups and time never leak across a split.

use widemargin::data::folds::Split;
use widemargin::{Dataset, Pipeline, SplitKind, SplitPolicy};

use crate::support::{build_column, build_fast_pipeline, draw_labels, fit_checked, generate_rows};

fn build_memorizing_pipeline() -> Pipeline {
    Pipeline::new().c(100.0).gamma(1000.0)
}

#[test]
fn copies_of_a_row_stay_in_one_fold() {
    let originals = generate_rows(150, 4, 1);
    let labels = draw_labels(&originals, 1, |_| 0.5).repeat(3);
    let rows = [&originals[..]; 3].concat();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let training = fit_checked(&build_fast_pipeline(), &data).training().clone();
    assert_eq!(training.split, Some(SplitKind::Copies));
    assert!(training.cv_score.unwrap() < 0.67);
    assert!(
        build_memorizing_pipeline().split(SplitPolicy::Random).cross_validate(&data).unwrap() > 0.9
    );
}

#[test]
fn copies_of_coarsely_rounded_rows_stay_in_one_fold() {
    // One such repeat could be chance, but not a repeat of every row.
    let round = |row: Vec<f64>| row.into_iter().map(|value| (value * 10.0).round()).collect();
    let originals: Vec<Vec<f64>> = generate_rows(150, 3, 1).into_iter().map(round).collect();
    let labels = draw_labels(&originals, 1, |_| 0.5).repeat(3);
    let rows = [&originals[..]; 3].concat();
    let data = Dataset::classes(&rows, &labels).unwrap();
    assert!(build_memorizing_pipeline().cross_validate(&data).unwrap() < 0.67);
}

#[test]
fn rows_that_are_equal_by_chance_are_not_copies() {
    let to_flags = |row: Vec<f64>| row.into_iter().map(f64::signum).collect();
    for feature_count in [3, 7] {
        let rows: Vec<Vec<f64>> =
            generate_rows(400, feature_count, 2).into_iter().map(to_flags).collect();
        let labels: Vec<bool> = rows.iter().map(|row| row[0] * row[1] * row[2] > 0.0).collect();
        let model = fit_checked(&build_fast_pipeline(), &Dataset::classes(&rows, &labels).unwrap());
        assert_eq!(model.training().split, Some(SplitKind::Random));
        assert!(model.training().cv_score.unwrap() > 0.95);
    }
}

#[test]
fn folds_by_time_never_train_on_the_future() {
    // The class alternates every ten steps, so only a row's temporal neighbours predict it.
    let times: Vec<f64> = (0..400).map(f64::from).collect();
    let labels: Vec<u32> = (0..400).map(|step| step / 10 % 2).collect();
    let rows = build_column(times.clone());
    let data = Dataset::classes(&rows, &labels).unwrap().timed(times).unwrap();
    let pipeline = Pipeline::new().c(100.0).gamma(5000.0);
    assert!(pipeline.cross_validate(&data).unwrap() < 0.6);
    assert!(pipeline.split(SplitPolicy::Random).cross_validate(&data).unwrap() > 0.85);
}

#[test]
fn given_folds_replace_the_pipeline_s_own() {
    let rows = build_column([0.0, 1.0, 0.1, 0.9, 0.2]);
    let data = Dataset::classes(&rows, &["a", "b", "a", "b", "b"]).unwrap();
    let folds = vec![
        Split { train: vec![0, 1], test: vec![2, 3] },
        Split { train: vec![0, 1], test: vec![3, 4] },
    ];
    let score =
        Pipeline::new().c(10.0).gamma(1.0).cross_validate(&data.clone().with_folds(folds).unwrap());
    assert_eq!(score.unwrap(), 0.75);
    assert!(data.with_folds(vec![Split { train: vec![0], test: vec![5] }]).is_err());
}

#[test]
fn a_class_that_is_in_one_group_or_has_no_weight_still_gives_a_model() {
    let rows = generate_rows(120, 2, 3);
    let groups: Vec<u32> = (0..120).map(|row| row / 20).collect();
    let labels: Vec<u32> =
        (0..120).map(|row| if row < 10 { 2 } else { u32::from(rows[row][0] > 0.0) }).collect();
    let weights: Vec<f64> = labels.iter().map(|&label| f64::from(label != 2)).collect();
    let data = Dataset::classes(&rows, &labels).unwrap();
    for data in [data.clone().grouped(groups).unwrap(), data.weighted(weights).unwrap()] {
        for pipeline in [Pipeline::new().trials(2), Pipeline::new().linear_svm().trials(2)] {
            let model = fit_checked(&pipeline.probabilities(true), &data);
            assert_eq!(model.classes().unwrap().len(), 3);
            assert_eq!(model.predict(&[[-0.8, 0.0], [0.8, 0.0]]).unwrap(), ["0", "1"]);
        }
    }
}

#[test]
fn lasting_groups_with_one_target_each_take_precedence_over_times() {
    let rows = generate_rows(120, 2, 7);
    let groups: Vec<u32> = (0..120).map(|row| row % 12).collect();
    let times: Vec<f64> = (0..120).map(f64::from).collect();
    let get_split = |get_label: fn(u32) -> u32| {
        let labels: Vec<u32> = (0..120).map(get_label).collect();
        let data = Dataset::classes(&rows, &labels).unwrap();
        let data = data.grouped(groups.clone()).unwrap().timed(times.clone()).unwrap();
        fit_checked(&build_memorizing_pipeline(), &data).training().split
    };
    assert_eq!(get_split(|row| row % 12 / 6), Some(SplitKind::Group));
    assert_eq!(get_split(|row| row % 5 / 3), Some(SplitKind::Time));
}
