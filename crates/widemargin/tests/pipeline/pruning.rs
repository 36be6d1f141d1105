//! Each outcome of automatic pruning.

use std::assert_matches;
use std::time::Duration;

use widemargin::prune::{Mode, Pruner};
use widemargin::{Dataset, Pipeline, PruningDecision, PruningPolicy, Strategy, TrainingReport};

use crate::support::{
    Sample, build_column, build_fast_pipeline, draw_labels, fit_checked, generate_rows,
};

fn fit_report(pipeline: &Pipeline, data: &Dataset) -> TrainingReport {
    fit_checked(pipeline, data).training().clone()
}

/// Two classes far apart, each dense at one end, so that pruning removes many rows and costs nothing.
fn fit_separated_classes(pipeline: &Pipeline) -> TrainingReport {
    let rows = build_column(
        (0..600).map(|row| f64::from(row % 2) * 3.0 + (f64::from(row) / 600.0).powi(3)),
    );
    let labels: Vec<u32> = (0..600).map(|row| row % 2).collect();
    fit_report(pipeline, &Dataset::classes(&rows, &labels).unwrap())
}

#[test]
fn pruning_is_accepted_if_it_scores_no_worse() {
    let report = fit_separated_classes(&build_fast_pipeline().pruner(Pruner::new()));
    assert_eq!(report.pruning, PruningDecision::Accepted { used_boundary_mode: false });
    assert!(report.pruned_row_count > 100);
    assert_eq!(
        report.class_row_counts.iter().map(|counts| counts.1).sum::<usize>(),
        600 - report.pruned_row_count
    );
}

#[test]
fn pruning_is_rejected_if_it_scores_worse() {
    let sample = Sample::generate_disc(400, 1);
    // Every row is in every neighbourhood and all share a quota of 4, so almost none is kept.
    let pruner = Pruner::new().mode(Mode::Density).epsilon(10.0).min_pts(4);
    let report = fit_report(&build_fast_pipeline().pruner(pruner), &sample.to_classification());
    assert_matches!(report.pruning, PruningDecision::Rejected { score } if score < report.cv_score.unwrap());
    assert_eq!(report.pruned_row_count, 0);
}

#[test]
fn pruning_is_skipped_if_checking_it_would_add_over_a_tenth() {
    let report = fit_separated_classes(&Pipeline::new().c(1.0).gamma(1.0));
    assert_matches!(report.pruning, PruningDecision::TooExpensive { .. });
    assert_eq!(report.trials.len(), 1);
}

#[test]
fn pruning_is_skipped_if_it_would_remove_few_rows() {
    // With random labels in many dimensions, every row is a boundary row.
    let rows = generate_rows(200, 30, 2);
    let data = Dataset::classes(&rows, &draw_labels(&rows, 2, |_| 0.5)).unwrap();
    let report = fit_report(&build_fast_pipeline().strategy(Strategy::Grid), &data);
    assert_matches!(report.pruning, PruningDecision::RateTooLow { rate } if rate < 0.05);
}

#[test]
fn a_policy_or_a_stop_decides_without_a_check() {
    let decide = |pipeline: Pipeline| fit_separated_classes(&pipeline.trials(2)).pruning;
    assert_eq!(decide(build_fast_pipeline().prune(PruningPolicy::On)), PruningDecision::Forced);
    assert_eq!(decide(build_fast_pipeline().prune(PruningPolicy::Off)), PruningDecision::Off);
    assert_eq!(
        decide(build_fast_pipeline().time_limit(Duration::ZERO)),
        PruningDecision::Unchecked
    );
}
