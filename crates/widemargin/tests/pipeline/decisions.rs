//! Thresholds, probabilities and weights on data with a rare class.

use widemargin::{ClassWeights, Dataset, Effort, Metric, Model, Pipeline, TaskMetrics};

use crate::support::{
    build_fast_pipeline, compute_score, draw_labels, fit_checked, generate_rows, to_json,
};

/// The positive class has a probability of 0.3 in a fifth of the space, and of 0.005 elsewhere. So
/// it is never the likelier class, and the best rule for F1 scores about 0.45.
fn generate_rare_class(row_count: usize, seed: u64) -> (Vec<Vec<f64>>, Vec<bool>) {
    let rows = generate_rows(row_count, 2, seed);
    let labels = draw_labels(&rows, seed, |row| if row[0] > 0.6 { 0.3 } else { 0.005 });
    (rows, labels)
}

fn fit_rare_class(pipeline: &Pipeline) -> Model {
    let (rows, labels) = generate_rare_class(900, 1);
    fit_checked(pipeline, &Dataset::classes(&rows, &labels).unwrap())
}

fn compute_test_score(model: &Model) -> f64 {
    let (rows, labels) = generate_rare_class(4000, 2);
    compute_score(model, &Dataset::classes(&rows, &labels).unwrap())
}

#[test]
fn a_rare_class_makes_f1_the_default_and_its_threshold_is_tuned() {
    for effort in [Effort::Fast, Effort::Standard] {
        let model = fit_rare_class(&Pipeline::new().effort(effort));
        assert_eq!((model.training().metric, model.positive_class()), (Metric::F1, Some("true")));
        assert!(compute_test_score(&model) > 0.35, "{effort:?}");
    }
}

#[test]
fn balanced_accuracy_alone_does_as_well_as_balanced_class_weights() {
    let weighted = fit_rare_class(&build_fast_pipeline().class_weights(ClassWeights::Balanced));
    assert_eq!(weighted.training().metric, Metric::BalancedAccuracy);
    let unweighted = fit_rare_class(&build_fast_pipeline().metric(Metric::BalancedAccuracy));
    // The best possible rule scores 0.89.
    assert!(compute_test_score(&weighted) > 0.83 && compute_test_score(&unweighted) > 0.83);
}

#[test]
fn probabilities_change_no_label() {
    let rows = generate_rows(500, 2, 3);
    for metric in [Metric::Accuracy, Metric::F1, Metric::Auc] {
        let [plain, calibrated] = [false, true]
            .map(|flag| fit_rare_class(&build_fast_pipeline().metric(metric).probabilities(flag)));
        assert_eq!(plain.predict(&rows).unwrap(), calibrated.predict(&rows).unwrap(), "{metric}");
    }
}

#[test]
fn class_weights_do_not_move_probabilities_but_row_weights_do() {
    let (rows, labels) = generate_rare_class(900, 1);
    let data = Dataset::classes(&rows, &labels).unwrap();
    let pipeline = Pipeline::new().c(1.0).gamma(2.0).probabilities(true);
    let compute_mean = |model: Model| {
        model.probabilities(&rows).unwrap().chunks(2).map(|row| row[1] / 900.0).sum::<f64>()
    };
    let prevalence = labels.iter().filter(|&&label| label).count() as f64 / 900.0;
    let with_costs =
        fit_checked(&pipeline.clone().class_weights(ClassWeights::given([(true, 9.0)])), &data);
    assert!((compute_mean(with_costs) - prevalence).abs() < 0.02);
    let weights: Vec<f64> = labels.iter().map(|&label| if label { 9.0 } else { 1.0 }).collect();
    assert!(
        compute_mean(fit_checked(&pipeline, &data.weighted(weights).unwrap())) > 2.0 * prevalence
    );
}

#[test]
fn the_unit_of_the_row_weights_changes_nothing() {
    let (rows, labels) = generate_rare_class(200, 4);
    let [tiny, one, huge] = [2_f64.powi(-20), 1.0, 2_f64.powi(900)].map(|unit| {
        let weights: Vec<f64> = (0..200).map(|row| unit * f64::from(1 + row % 3)).collect();
        let data = Dataset::classes(&rows, &labels).unwrap().weighted(weights).unwrap();
        to_json(&fit_checked(&Pipeline::new().trials(2), &data))
    });
    assert!(tiny == one && huge == one);
}

#[test]
fn a_given_threshold_is_a_probability_of_the_positive_class() {
    let rows = generate_rows(300, 2, 5);
    for (positive, threshold) in [(true, 0.2), (false, 0.85)] {
        let model = fit_rare_class(&build_fast_pipeline().probabilities(true).positive(positive));
        let model = model.with_threshold(threshold).unwrap();
        assert!((model.threshold().unwrap() - threshold).abs() < 1e-9);
        let outputs = model.classify(&rows).unwrap();
        let class = usize::from(positive);
        let expected: Vec<bool> =
            outputs.probabilities.chunks(2).map(|row| row[class] > threshold).collect();
        assert!(expected.contains(&true) && expected.contains(&false));
        assert!(outputs.indices.iter().map(|&index| index as usize == class).eq(expected));
        let decisions = model.decision_function(&rows).unwrap();
        assert!(decisions.iter().map(|&value| u32::from(value > 0.0)).eq(outputs.indices));
        assert!(model.with_threshold(1.5).is_err());
    }
}

#[test]
fn log_loss_and_brier_score_follow_their_definitions() {
    let model = fit_rare_class(&build_fast_pipeline().metric(Metric::LogLoss));
    let (rows, labels) = generate_rare_class(500, 6);
    let probabilities = model.probabilities(&rows).unwrap();
    let of_true_class =
        || probabilities.chunks(2).zip(&labels).map(|(row, &label)| row[usize::from(label)]);
    let evaluation = model.evaluate(&Dataset::classes(&rows, &labels).unwrap()).unwrap();
    assert!(
        (evaluation.score() - of_true_class().map(|value| -value.ln() / 500.0).sum::<f64>()).abs()
            < 1e-12
    );
    assert!(evaluation.score() < evaluation.baseline);
    let TaskMetrics::Classification(metrics) = evaluation.details else { panic!() };
    let brier_score: f64 = of_true_class().map(|value| (1.0 - value).powi(2) / 500.0).sum();
    assert!((metrics.brier_score.unwrap() - brier_score).abs() < 1e-12);
}
