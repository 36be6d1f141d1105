//! The default search copes with outliers, skew, irrelevant features and wide sparse rows.

use rand::RngExt;
use widemargin::data::seeded_rng;
use widemargin::{
    Dataset, Effort, KernelKind, MetricLearning, Pipeline, Rows, Scaling, TargetTransform,
};

use crate::support::{compute_score, fit_checked, generate_rows};

/// Fits to the first 600 rows, and scores the others.
fn compute_test_accuracy(pipeline: &Pipeline, rows: &[Vec<f64>], labels: &[bool]) -> f64 {
    let model = fit_checked(pipeline, &Dataset::classes(&rows[..600], &labels[..600]).unwrap());
    compute_score(&model, &Dataset::classes(&rows[600..], &labels[600..]).unwrap())
}

#[test]
fn a_skewed_feature_is_resolved_at_its_dense_end() {
    let mut rows = generate_rows(1200, 3, 1);
    let labels: Vec<bool> = rows.iter().map(|row| row[0] > -0.5).collect();
    rows.iter_mut().for_each(|row| row[0] = (12.0 * row[0]).exp());
    assert!(compute_test_accuracy(&Pipeline::new(), &rows, &labels) > 0.97);
}

#[test]
fn the_learned_metric_ignores_irrelevant_flags() {
    let mut rows = generate_rows(1200, 32, 2);
    rows.iter_mut().for_each(|row| row[2..].iter_mut().for_each(|value| *value = value.signum()));
    let labels: Vec<bool> = rows.iter().map(|row| row[0].hypot(row[1]) > 0.8).collect();
    let model =
        fit_checked(&Pipeline::new(), &Dataset::classes(&rows[..600], &labels[..600]).unwrap());
    assert!(compute_score(&model, &Dataset::classes(&rows[600..], &labels[600..]).unwrap()) > 0.93);
    let mut heaviest: Vec<String> =
        model.column_weights().into_iter().take(2).map(|entry| entry.0).collect();
    heaviest.sort();
    assert_eq!(heaviest, ["feature 0", "feature 1"]);
    assert!(compute_test_accuracy(&Pipeline::new().effort(Effort::Fast), &rows, &labels) < 0.7);
}

#[test]
fn a_full_metric_finds_an_oblique_direction() {
    let rows = generate_rows(1200, 8, 3);
    let values: Vec<f64> = rows.iter().map(|row| row.iter().sum::<f64>().sin()).collect();
    let model =
        fit_checked(&Pipeline::new(), &Dataset::values(&rows[..600], &values[..600]).unwrap());
    let family = model.training().best_parameters().unwrap().family;
    assert!(matches!(family.metric_learning, MetricLearning::Full { .. }), "{family:?}");
    assert!(compute_score(&model, &Dataset::values(&rows[600..], &values[600..]).unwrap()) > 0.9);
}

#[test]
fn a_given_gamma_means_rbf_on_min_max_features() {
    let rows = generate_rows(60, 2, 4);
    let labels: Vec<bool> = rows.iter().map(|row| row[0] > 0.0).collect();
    let model = Pipeline::new().gamma(0.5).fit(&rows, &labels).unwrap();
    let family = model.training().best_parameters().unwrap().family;
    assert_eq!(
        (family.kernel(), family.scaling, family.metric_learning),
        (Some(KernelKind::Rbf), Scaling::MinMax, MetricLearning::None)
    );
}

#[test]
fn one_outlying_target_does_not_decide_a_regression() {
    let rows = generate_rows(600, 2, 5);
    let mut values: Vec<f64> = rows.iter().map(|row| row[0] + row[1] * row[1]).collect();
    values[7] = 1e7;
    for effort in [Effort::Fast, Effort::Standard] {
        let model = fit_checked(
            &Pipeline::new().effort(effort),
            &Dataset::values(&rows[..300], &values[..300]).unwrap(),
        );
        assert!(
            compute_score(&model, &Dataset::values(&rows[300..], &values[300..]).unwrap()) > 0.95
        );
    }
}

#[test]
fn a_multiplicative_target_gets_a_logarithm() {
    let rows = generate_rows(600, 4, 6);
    let values: Vec<f64> = rows.iter().map(|row| row.iter().sum::<f64>().exp()).collect();
    let model =
        fit_checked(&Pipeline::new(), &Dataset::values(&rows[..300], &values[..300]).unwrap());
    assert_eq!(
        model.training().best_parameters().unwrap().family.target_transform,
        TargetTransform::Log
    );
    assert!(compute_score(&model, &Dataset::values(&rows[300..], &values[300..]).unwrap()) > 0.8);
}

#[test]
fn the_model_of_very_wide_sparse_rows_follows_their_non_zeros() {
    const FEATURE_COUNT: usize = 1 << 24;
    let mut rng = seeded_rng(7);
    let labels: Vec<usize> = (0..200).map(|row| row % 2).collect();
    let entries = labels
        .iter()
        .map(|&label| [(1 + label, 1.0), (rng.random_range(3..FEATURE_COUNT), 1.0)].into_iter());
    let rows = Rows::from_entries(entries, FEATURE_COUNT).unwrap();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let model = fit_checked(&Pipeline::new().trials(2), &data);
    assert_eq!(compute_score(&model, &data), 1.0);
    assert!(model.to_json().unwrap().len() < 100_000);
}
