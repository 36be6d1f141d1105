//! Every loss and penalty reaches the optimum, on every shape of data.

use widemargin_svm::linear::{
    ClassificationLoss, LinearModel, LinearSvc, LinearSvr, Penalty, RegressionLoss,
};
use widemargin_svm::{ClassWeights, Rows};

use crate::datasets::{Dataset, generate_all_shapes};
use crate::oracle::{Objective, Target};

const TOLERANCE: f64 = 1e-4;
const C: f64 = 0.7;
const INTERCEPT_SCALING: f64 = 2.0;
const FORMULATIONS: [(bool, Penalty); 4] =
    [(true, Penalty::L2), (false, Penalty::L2), (true, Penalty::L1), (false, Penalty::L1)];

fn build_svc(is_squared: bool, penalty: Penalty) -> LinearSvc {
    let loss =
        if is_squared { ClassificationLoss::SquaredHinge } else { ClassificationLoss::Hinge };
    LinearSvc::new().loss(loss).penalty(penalty).c(C).intercept_scaling(INTERCEPT_SCALING)
}

fn build_objective<'a>(
    rows: &'a Rows,
    targets: Vec<Target>,
    weights: &[f64],
    (is_squared, penalty): (bool, Penalty),
) -> Objective<'a> {
    let costs = weights.iter().map(|weight| C * weight).collect();
    Objective { rows, targets, costs, is_squared, penalty, intercept_scaling: INTERCEPT_SCALING }
}

fn encode_signs(labels: &[usize], positive_class: usize) -> Vec<Target> {
    let encode = |&label: &usize| Target::Sign(if label == positive_class { 1.0 } else { -1.0 });
    labels.iter().map(encode).collect()
}

#[track_caller]
fn assert_optimal(objective: &Objective, model: &LinearModel, score: usize) {
    let report = model.reports()[score];
    let context =
        format!("{} features, {:?}, {report:?}", model.feature_count(), objective.penalty);
    assert_eq!(report.stop, widemargin_svm::StopReason::Converged, "{context}");
    let value = objective.evaluate(&objective.extract_weights(model, score));
    assert!((report.objective - value).abs() <= 1e-9 * value, "{context}: {value}");
    assert!(report.duality_gap <= TOLERANCE * value, "{context}");
    // The oracle's own bound is allowed an error of a tenth of the tolerance.
    let bound = value - report.duality_gap - 0.1 * TOLERANCE * value;
    assert!(objective.certify_lower_bound(bound), "{context}");
}

#[test]
fn classification_is_within_its_duality_gap_of_the_optimum() {
    for dataset in generate_all_shapes() {
        let labels = dataset.assign_classes(2);
        let weights = dataset.generate_weights();
        for formulation @ (is_squared, penalty) in FORMULATIONS {
            let svc = build_svc(is_squared, penalty);
            let classifier = svc.fit_weighted(&dataset.rows, &labels, &weights).unwrap();
            let targets = encode_signs(&labels, 1);
            let objective = build_objective(&dataset.rows, targets, &weights, formulation);
            assert_optimal(&objective, classifier.model(), 0);
        }
    }
}

#[test]
fn regression_is_within_its_duality_gap_of_the_optimum() {
    for (dataset, epsilon) in generate_all_shapes().iter().zip([0.0, 0.2, 0.1, 0.0]) {
        let weights = dataset.generate_weights();
        for formulation @ (is_squared, penalty) in FORMULATIONS {
            let loss = if is_squared {
                RegressionLoss::SquaredEpsilonInsensitive
            } else {
                RegressionLoss::EpsilonInsensitive
            };
            let svr = LinearSvr::new().loss(loss).penalty(penalty).epsilon(epsilon).c(C);
            let svr = svr.intercept_scaling(INTERCEPT_SCALING);
            let regressor = svr.fit_weighted(&dataset.rows, &dataset.targets, &weights).unwrap();
            let targets = dataset.targets.iter().map(|&center| Target::Tube { center, epsilon });
            let objective =
                build_objective(&dataset.rows, targets.collect(), &weights, formulation);
            assert_optimal(&objective, regressor.model(), 0);
        }
    }
}

#[test]
fn each_one_vs_rest_problem_is_optimal_under_both_class_weight_conventions() {
    let dataset = Dataset::generate(90, 4, 1.0);
    let labels = dataset.assign_classes(3);
    for unweighted_rest in [false, true] {
        let svc = build_svc(true, Penalty::L2).class_weights(ClassWeights::given([(2, 5.0)]));
        let classifier = svc.unweighted_rest(unweighted_rest).fit(&dataset.rows, &labels).unwrap();
        for class in 0..3 {
            let applies = |label: usize| label == 2 && (class == 2 || !unweighted_rest);
            let weights: Vec<f64> =
                labels.iter().map(|&label| if applies(label) { 5.0 } else { 1.0 }).collect();
            let targets = encode_signs(&labels, class);
            let objective = build_objective(&dataset.rows, targets, &weights, (true, Penalty::L2));
            assert_optimal(&objective, classifier.model(), class);
        }
    }
}

/// Features with a large common offset and scales from 1 to 1,000 defeat first-order methods.
#[test]
fn subgradient_vanishes_on_ill_conditioned_features() {
    for (row_count, feature_count) in [(300, 6), (200, 170)] {
        let dataset = Dataset::generate(row_count, feature_count, 1.0);
        let distort = |(index, value): (usize, &f64)| {
            (value + 3.0) * 10_f64.powi((index % feature_count % 4) as i32)
        };
        let values: Vec<f64> =
            dataset.rows.values().to_vec().iter().enumerate().map(distort).collect();
        let rows = Rows::dense(values, feature_count).unwrap();
        let labels = dataset.assign_classes(2);
        for penalty in [Penalty::L2, Penalty::L1] {
            let classifier = build_svc(true, penalty).tolerance(1e-7).fit(&rows, &labels).unwrap();
            let targets = encode_signs(&labels, 1);
            let objective = build_objective(&rows, targets, &vec![1.0; row_count], (true, penalty));
            let weights = objective.extract_weights(classifier.model(), 0);
            let norm = objective.compute_subgradient_norm(&weights);
            assert!(norm < 1e-2, "{feature_count} features, {penalty:?}: {norm}");
        }
    }
}

/// The optimum is then almost a vertex of a linear program, where the Hessian is singular.
#[test]
fn l1_penalty_converges_on_separable_rows_with_a_large_c() {
    let dataset = Dataset::generate(30, 200, 1.0);
    let labels = dataset.assign_classes(2);
    let classifier = build_svc(true, Penalty::L1).c(1e4).fit(&dataset.rows, &labels).unwrap();
    assert_eq!(classifier.model().stop_reason(), widemargin_svm::StopReason::Converged);
    let row_weights = vec![1e4 / C; labels.len()];
    let targets = encode_signs(&labels, 1);
    let objective = build_objective(&dataset.rows, targets, &row_weights, (true, Penalty::L1));
    let weights = objective.extract_weights(classifier.model(), 0);
    assert!(objective.compute_subgradient_norm(&weights) < 1e-2);
}

#[test]
fn two_symmetric_rows_give_the_closed_form_solutions() {
    // With x = ±1 and C = 0.4, the objective is R(w) + 0.8 · max(0, 1 − w)ᵖ.
    let expected_weights = [1.6 / 2.6, 0.8, 1.0 - 1.0 / 1.6, 0.0];
    for ((is_squared, penalty), expected) in FORMULATIONS.into_iter().zip(expected_weights) {
        let svc = build_svc(is_squared, penalty).c(0.4).fit_intercept(false).tolerance(1e-12);
        let classifier = svc.fit(&[[-1.0], [1.0]], &[0, 1]).unwrap();
        let weight = classifier.model().weights().row(0).get(0);
        assert!((weight - expected).abs() < 1e-6, "{weight} is not {expected}");
        assert_eq!(classifier.model().biases(), [0.0]);
    }
}
