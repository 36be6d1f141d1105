//! Confidence and prediction intervals cover as often as they claim, by simulation.

use rand::RngExt;
use widemargin::data::seeded_rng;
use widemargin::{Dataset, Kernel, Metric, Model, Pipeline, Scaling};

use crate::support::{build_column, fit_checked, generate_rows};

const SIMULATION_COUNT: u32 = 400;

/// Predicts `true` for a positive feature.
fn fit_sign_model(metric: Metric) -> Model {
    let pipeline =
        Pipeline::new().kernel(Kernel::Linear).scaling(Scaling::None).c(100.0).metric(metric);
    pipeline.fit(&build_column([-2.0, -1.0, 1.0, 2.0]), &[false, false, true, true]).unwrap()
}

/// The fraction of simulated test sets whose interval covers the true score, 0.75. A group's rows
/// are each predicted correctly with a probability that is uniform from 0.5 to 1.
fn simulate_coverage(
    metric: Metric,
    group_count: u32,
    group_size: u32,
    declares_groups: bool,
) -> f64 {
    let model = fit_sign_model(metric);
    let mut rng = seeded_rng(1);
    let is_covered = |_: &u32| {
        let (mut rows, mut labels, mut groups) = (Vec::new(), Vec::new(), Vec::new());
        for group in 0..group_count {
            let accuracy = rng.random_range(0.5..1.0);
            for _ in 0..group_size {
                let label = rng.random_bool(0.5);
                rows.push([if label == rng.random_bool(accuracy) { 1.0 } else { -1.0 }]);
                labels.push(label);
                groups.push(group);
            }
        }
        let data =
            Dataset::classes(&rows, &labels).unwrap().grouped(declares_groups.then_some(groups));
        let (low, high) = model.evaluate(&data.unwrap()).unwrap().interval.unwrap();
        (low..=high).contains(&0.75)
    };
    (0..SIMULATION_COUNT).filter(is_covered).count() as f64 / f64::from(SIMULATION_COUNT)
}

/// Three standard errors of 400 simulations are 0.033.
#[track_caller]
fn assert_nominal(coverage: f64) {
    assert!((0.917..=0.99).contains(&coverage), "{coverage}");
}

#[test]
fn the_confidence_interval_covers_independent_rows() {
    assert_nominal(simulate_coverage(Metric::Accuracy, 100, 1, false));
    assert_nominal(simulate_coverage(Metric::Accuracy, 15, 1, false));
    assert_nominal(simulate_coverage(Metric::F1, 120, 1, false));
}

#[test]
fn the_confidence_interval_covers_grouped_rows_only_if_it_knows_the_groups() {
    assert_nominal(simulate_coverage(Metric::Accuracy, 10, 30, true));
    assert_nominal(simulate_coverage(Metric::BalancedAccuracy, 10, 30, true));
    assert!(simulate_coverage(Metric::Accuracy, 10, 30, false) < 0.8);
}

#[test]
fn a_prediction_interval_covers_new_targets() {
    let mut coverages = Vec::new();
    for seed in 0..8 {
        // The last feature is hidden from the model, so it is noise, with heavy tails.
        let all = generate_rows(1300, 3, seed);
        let values: Vec<f64> =
            all.iter().map(|row| row[0] * row[1] + 0.3 * row[2].powi(3)).collect();
        let rows: Vec<&[f64]> = all.iter().map(|row| &row[..2]).collect();
        let model = fit_checked(
            &Pipeline::new().trials(2),
            &Dataset::values(&rows[..300], &values[..300]).unwrap(),
        );
        let half_width = model.compute_interval_half_width(0.9).unwrap();
        let predictions = model.predict_values(&rows[300..]).unwrap();
        let errors = predictions
            .iter()
            .zip(&values[300..])
            .map(|(predicted, actual)| (predicted - actual).abs());
        coverages.push(errors.filter(|&error| error <= half_width).count() as f64 / 1000.0);
        assert!(
            model.compute_interval_half_width(0.999).is_err(),
            "300 residuals cannot give 99.9%"
        );
    }
    // One coverage has a standard deviation of 0.02.
    let mean = coverages.iter().sum::<f64>() / 8.0;
    assert!((0.88..0.93).contains(&mean), "{coverages:?}");
}
