//! Scores mean what they say, and nothing leaks into them.

use rand::seq::SliceRandom;
use widemargin::data::seeded_rng;
use widemargin::{
    ClassWeights, Dataset, Effort, Kernel, Metric, Pipeline, PruningPolicy, TaskMetrics,
};

use crate::support::{Sample, build_column, compute_score, fit_checked, to_json};

#[test]
fn folds_are_pooled_and_not_averaged() {
    let (rows, labels) = (build_column((0..10).map(f64::from)), [0, 0, 0, 0, 0, 0, 0, 0, 1, 1]);
    let pipeline = Pipeline::new().c(0.001).gamma(1.0).folds(10).metric(Metric::BalancedAccuracy);
    assert_eq!(pipeline.cross_validate(&Dataset::classes(&rows, &labels).unwrap()).unwrap(), 0.5);
}

#[test]
fn leave_one_out_equals_a_loop_over_plain_fits() {
    let Sample { rows, labels, .. } = Sample::generate_disc(40, 1);
    let rows: Vec<_> = rows.iter().map(|row| [row[0] / 1e4, (row[1] - 7.0) * 100.0]).collect();
    let svc = widemargin::svm::Svc::new().c(4.0).kernel(Kernel::Rbf { gamma: 2.0 });
    let is_right = |&held_out: &usize| {
        let weights: Vec<f64> = (0..40).map(|row| f64::from(row != held_out)).collect();
        let model = svc.fit_weighted(&rows, &labels, &weights).unwrap();
        model.predict(&[rows[held_out]]).unwrap() == [labels[held_out]]
    };
    let pipeline = Pipeline::new().c(4.0).gamma(2.0).folds(40).scaling(widemargin::Scaling::None);
    let actual = pipeline.cross_validate(&Dataset::classes(&rows, &labels).unwrap()).unwrap();
    assert_eq!(actual, (0..40).filter(is_right).count() as f64 / 40.0);
}

#[test]
fn each_metric_has_its_textbook_value() {
    let (train, classes) = (build_column([-2.0, -1.0, 1.0, 2.0]), ["a", "a", "b", "b"]);
    // Of class b, 2 are found and 1 is missed; of class a, 3 are right and 2 are taken for b.
    let test = build_column([3.0, 1.0, -1.5, 2.0, 0.5, -1.0, -2.0, -3.0]);
    let test = Dataset::classes(&test, &["b", "b", "b", "a", "a", "a", "a", "a"]).unwrap();
    let linear =
        Pipeline::new().kernel(Kernel::Linear).scaling(widemargin::Scaling::MinMax).c(100.0);
    let cases = [
        (linear.clone(), 5.0 / 8.0),
        (linear.clone().metric(Metric::BalancedAccuracy), (2.0 / 3.0 + 3.0 / 5.0) / 2.0),
        (linear.clone().metric(Metric::F1), 4.0 / 7.0),
        (linear.clone().metric(Metric::F1).positive("a"), 6.0 / 9.0),
        (linear.clone().metric(Metric::Mcc), 4.0 / 240_f64.sqrt()),
        (linear.clone().metric(Metric::Auc), 11.0 / 15.0),
        (linear.clone().metric(Metric::AveragePrecision), (1.0 + 2.0 / 3.0 + 3.0 / 6.0) / 3.0),
    ];
    for (pipeline, expected) in cases {
        let model = fit_checked(&pipeline, &Dataset::classes(&train, &classes).unwrap());
        assert!((compute_score(&model, &test) - expected).abs() < 1e-12, "{pipeline:?}");
    }
}

#[test]
fn every_metric_finds_a_good_model_and_scores_it_fairly() {
    for ends in [&[1050.0][..], &[1020.0, 1045.0]] {
        let [train, test] =
            [(400, 2), (1500, 3)].map(|(n, s)| Sample::generate_disc(n, s).split_at(ends));
        for metric in [Metric::BalancedAccuracy, Metric::F1, Metric::Mcc, Metric::Auc] {
            let model = fit_checked(&Pipeline::new().metric(metric), &train.to_classification());
            let (cv, new) = (
                model.training().cv_score.unwrap(),
                compute_score(&model, &test.to_classification()),
            );
            assert!(new > 0.8 && (cv - new).abs() < 0.1, "{metric}: {cv} and then {new}");
        }
    }
}

#[test]
fn shuffled_labels_score_at_chance() {
    let (mut train, test) = (Sample::generate_disc(300, 4), Sample::generate_disc(2000, 5));
    train.labels.shuffle(&mut seeded_rng(0));
    let mut labels = test.labels.clone();
    labels.shuffle(&mut seeded_rng(1));
    for effort in [Effort::Standard, Effort::Thorough] {
        for prune in [PruningPolicy::Auto, PruningPolicy::On, PruningPolicy::Off] {
            let pipeline = Pipeline::new().effort(effort).prune(prune).trials(8);
            let model = fit_checked(&pipeline, &train.to_classification());
            // Four standard errors of 300 rows, and of 2,000.
            assert!(model.training().cv_score.unwrap() < 0.5 + 0.116, "{pipeline:?}");
            let new = compute_score(&model, &Dataset::classes(&test.rows, &labels).unwrap());
            assert!((new - 0.5).abs() < 0.045, "{pipeline:?}");
        }
    }
}

#[test]
fn a_group_never_straddles_folds() {
    // Each subject is measured five times and has an arbitrary class, so only a leak can predict it.
    let subjects = Sample::generate_disc(100, 6).rows;
    let groups: Vec<u32> = (0..500).map(|row| row % 100).collect();
    let measure = |(row, &group): (usize, &u32)| {
        subjects[group as usize].map(|value| value * (1.0 + row as f64 * 1e-9))
    };
    let rows: Vec<_> = groups.iter().enumerate().map(measure).collect();
    let labels: Vec<u32> = groups.iter().map(|group| group % 2).collect();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let pipeline = Pipeline::new().c(100.0).gamma(100.0);
    assert!(
        pipeline.clone().split(widemargin::SplitPolicy::Random).cross_validate(&data).unwrap()
            > 0.95
    );
    assert!(pipeline.cross_validate(&data.grouped(groups).unwrap()).unwrap() < 0.7);
}

#[test]
fn rows_of_no_weight_change_nothing_but_the_numbering() {
    let (mut all, kept) = (Sample::generate_disc(260, 7), Sample::generate_disc(200, 7));
    all.rows[200..].fill([1e9; 3]);
    all.values[200..].fill(-1e9);
    let weights: Vec<f64> = (0..260).map(|row| f64::from(row < 200)).collect();
    let thorough = Pipeline::new().effort(Effort::Thorough).trials(8);
    let cases = [
        (
            thorough.clone().prune(PruningPolicy::On).probabilities(true),
            all.to_classification(),
            kept.to_classification(),
        ),
        (thorough, all.to_regression(), kept.to_regression()),
    ];
    for (pipeline, all, kept) in cases {
        let padded = fit_checked(&pipeline, &all.weighted(weights.clone()).unwrap());
        assert!(to_json(&padded) == to_json(&fit_checked(&pipeline, &kept)));
    }
}

#[test]
fn balanced_class_weights_find_more_of_a_rare_class() {
    let [train, test] =
        [(600, 8), (3000, 9)].map(|(n, s)| Sample::generate_disc(n, s).split_at(&[1075.0]));
    let recall = |weights| {
        let model = fit_checked(
            &Pipeline::new().c(1.0).gamma(2.0).metric(Metric::Accuracy).class_weights(weights),
            &train.to_classification(),
        );
        match model.evaluate(&test.to_classification()).unwrap().details {
            TaskMetrics::Classification(metrics) => metrics.confusion.recall(1),
            TaskMetrics::Regression(_) => unreachable!(),
        }
    };
    assert!(recall(ClassWeights::Balanced) > recall(ClassWeights::Equal) + 0.3);
}

#[test]
fn probabilities_agree_with_the_label_and_with_new_rows() {
    let ends = [1020.0, 1045.0];
    let [train, test] =
        [(600, 10), (2000, 11)].map(|(n, s)| Sample::generate_disc(n, s).split_at(&ends));
    for prune in [PruningPolicy::Off, PruningPolicy::On] {
        let model = fit_checked(
            &Pipeline::new().probabilities(true).prune(prune),
            &train.to_classification(),
        );
        let all = model.probabilities(&test.rows).unwrap();
        let mut confidence = 0.0;
        for (row, class) in all.chunks(3).zip(model.predict_indices(&test.rows).unwrap()) {
            assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9);
            assert!(row.iter().all(|&other| other <= row[class as usize]));
            confidence += row[class as usize] / 2000.0;
        }
        assert!(
            (confidence - compute_score(&model, &test.to_classification())).abs() < 0.05,
            "{confidence}"
        );
    }
}
