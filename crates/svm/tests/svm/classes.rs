//! Class order, votes, weights and probabilities.

use widemargin_svm::{CalibrationFolds, ClassWeights, GammaRule, Kernel, NuSvc, Svc, TieBreaking};

use crate::oracle::assert_close;
use crate::samples::{Sample, column, distance_kernels, rbf};

fn build_calibrated_svc() -> Svc {
    Svc::new().probabilities(CalibrationFolds::Seeded(0))
}

fn find_argmax(values: &[f64]) -> u32 {
    (0..values.len()).min_by(|&a, &b| values[b].total_cmp(&values[a])).unwrap() as u32
}

#[test]
fn probabilities_of_two_rows_follow_the_score_in_either_order() {
    let queries = column(&[-2.0, -0.5, 0.5, 2.0]);
    for (rows, labels) in [([-2.0, 2.0], [0, 1]), ([2.0, -2.0], [1, 0])] {
        let model = build_calibrated_svc().fit(&column(&rows), &labels).unwrap();
        assert_eq!(model.classes().labels(), [0, 1]);
        let scores = model.decision_function(&queries).unwrap();
        assert!(scores.is_sorted() && scores[0] < 0.0 && scores[3] > 0.0);
        let probabilities = model.probabilities(&queries).unwrap();
        assert!(probabilities.chunks(2).map(|both| both[1]).is_sorted());
        assert_eq!(model.predict(&queries).unwrap(), [0, 0, 1, 1]);
    }
}

#[test]
fn probabilities_increase_with_the_score_even_on_noise() {
    for seed in 0..20 {
        let rows = Sample::curved(14, 2, seed).rows;
        let labels = [0, 1].repeat(7);
        let model = build_calibrated_svc().fit(&rows, &labels).unwrap();
        assert!(model.calibration().unwrap().sigmoids[0].unwrap().slope > 0.0);
    }
}

#[test]
fn the_label_is_the_most_probable_class() {
    let sample = Sample::curved(400, 3, 1).in_classes(4);
    let model = build_calibrated_svc().fit(&sample.rows, &sample.labels).unwrap();
    let probabilities = model.probabilities(&sample.rows).unwrap();
    for (row, label) in probabilities.chunks(4).zip(model.predict(&sample.rows).unwrap()) {
        assert!((row.iter().sum::<f64>() - 1.0).abs() < 1e-9 && row.iter().all(|&p| p >= 0.0));
        assert_eq!(label, find_argmax(row));
    }
}

#[test]
fn probabilities_match_the_frequencies_in_new_rows() {
    let train = Sample::curved(1500, 3, 2);
    let test = Sample::curved(6000, 3, 3);
    let model = build_calibrated_svc().c(100.0).fit(&train.rows, &train.labels).unwrap();
    let mut bins = [(0.0, 0.0, 0.0); 4];
    for (both, &label) in model.probabilities(&test.rows).unwrap().chunks(2).zip(&test.labels) {
        let bin = &mut bins[(both[1] * 4.0) as usize];
        *bin = (bin.0 + both[1], bin.1 + f64::from(label), bin.2 + 1.0);
    }
    for (expected, actual, rows) in bins {
        assert!((expected - actual).abs() / rows < 0.1, "{bins:?}");
    }
}

#[test]
fn margins_decide_a_tied_vote() {
    let rows = [[0.0, 0.0], [1.0, 0.0], [6.0, 1.0], [5.0, 4.0], [0.0, 5.0], [2.0, 4.0]];
    let labels = ["A", "A", "B", "B", "C", "C"];
    let query = [[3.25, 1.5]];
    let svc = Svc::new().kernel(Kernel::Linear).c(100.0);
    let model = svc.fit(&rows, &labels).unwrap();
    let scores = model.decision_function(&query).unwrap();
    assert!(scores[0] * scores[1] < 0.0 && scores[1] * scores[2] < 0.0, "a vote each: {scores:?}");
    assert_eq!(model.predict(&query).unwrap(), ["C"]);
    assert_eq!(
        svc.ties(TieBreaking::First).fit(&rows, &labels).unwrap().predict(&query).unwrap(),
        ["A"]
    );
}

#[test]
fn labels_are_classes_by_their_value() {
    let rows = column(&[0.0, 1.0]);
    let fractions = Svc::new().fit(&rows, &[0.7, 0.2]).unwrap();
    assert_eq!(fractions.predict(&rows).unwrap(), [0.7, 0.2]);
    assert!(Svc::new().fit(&rows, &["1", "1.0"]).is_err(), "these are one class");
    assert_eq!(Svc::new().fit(&rows, &["10", "9"]).unwrap().classes().labels(), ["9", "10"]);
}

#[test]
fn zero_weight_class_stays_listed_but_is_never_predicted() {
    let rows = column(&[0.0, 1.0, 10.0, 11.0, 20.0, 21.0]);
    let labels = [0, 0, 1, 1, 2, 2];
    let weights = [0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
    let [unweighted, model] = [Svc::new(), build_calibrated_svc()]
        .map(|svc| svc.kernel(Kernel::Linear).fit_weighted(&rows, &labels, &weights).unwrap());
    assert_eq!(unweighted.predict(&rows).unwrap(), [1, 1, 1, 1, 2, 2]);
    assert_eq!(model.predict(&rows).unwrap(), [1, 1, 1, 1, 2, 2]);
    let probabilities = model.probabilities(&rows).unwrap();
    assert_eq!(probabilities.into_iter().step_by(3).collect::<Vec<_>>(), [0.0; 6]);
}

#[test]
fn support_indices_count_zero_weight_rows() {
    let rows = column(&[-9.0, -1.0, 1.0, 5.0]);
    let svc = Svc::new().kernel(Kernel::Linear);
    let model = svc.fit_weighted(&rows, &[0, 0, 1, 1], &[0.0, 1.0, 1.0, 1.0]).unwrap();
    assert_eq!(model.report().support_indices, [1, 2]);
}

#[test]
fn gamma_rules_ignore_zero_weight_rows() {
    let rows = column(&[0.0, 1.0, 3.0, 100.0]);
    let gamma = |svc: Svc| {
        let model = svc.fit_weighted(&rows, &[0, 0, 1, 1], &[1.0, 1.0, 1.0, 0.0]).unwrap();
        model.machine().kernel().gamma().unwrap()
    };
    assert!((gamma(Svc::new()) - 9.0 / 14.0).abs() < 1e-15);
    assert_eq!(gamma(Svc::new().kernel(rbf(7.0)).gamma_rule(GammaRule::Features)), 1.0);
}

#[test]
fn class_weights_act_as_row_weights_in_both_classifiers() {
    let Sample { rows, labels, .. } = Sample::curved(200, 3, 4);
    let weights: Vec<f64> = labels.iter().map(|&label| [1.0, 3.0][label as usize]).collect();
    let factors = ClassWeights::given([(1_u32, 3.0)]);
    let svc = Svc::new().kernel(rbf(1.0));
    let nu = NuSvc::new().nu(0.3).kernel(rbf(1.0));
    let fits = [
        [
            svc.fit(&rows, &labels),
            svc.fit_weighted(&rows, &labels, &weights),
            svc.class_weights(factors.clone()).fit(&rows, &labels),
        ],
        [
            nu.fit(&rows, &labels),
            nu.fit_weighted(&rows, &labels, &weights),
            nu.class_weights(factors).fit(&rows, &labels),
        ],
    ];
    for fits in fits {
        let [unweighted, by_row, by_class] =
            fits.map(|m| m.unwrap().decision_function(&rows).unwrap());
        assert_eq!(by_row, by_class);
        let positives = |scores: &[f64]| scores.iter().filter(|&&score| score > 0.0).count();
        assert!(positives(&by_class) > positives(&unweighted));
    }
}

#[test]
fn row_weights_move_probabilities() {
    let labels = [0, 1].repeat(10);
    let weights = [1.0, 9.0].repeat(10);
    for (is_weighted, expected) in [(true, 0.9), (false, 0.5)] {
        let svc = build_calibrated_svc().weighted_sigmoids(is_weighted);
        let model = svc.fit_weighted(&column(&[1.0; 20]), &labels, &weights).unwrap();
        assert_close(&model.probabilities(&[[1.0]]).unwrap()[1..], &[expected], 0.02, "P(1)");
    }
}

#[test]
fn class_weights_move_labels_but_not_probabilities() {
    let rows = column(&[1.0; 100]);
    let labels = [vec![0; 90], vec![1; 10]].concat();
    // The rare class wins where 0.1 · cost > 0.9.
    for (cost, expected_label) in [(1.0, 0), (5.0, 0), (20.0, 1)] {
        let svc = build_calibrated_svc().class_weights(ClassWeights::given([(1, cost)]));
        let model = svc.fit(&rows, &labels).unwrap();
        assert_close(&model.probabilities(&[[1.0]]).unwrap(), &[0.9, 0.1], 0.02, "probabilities");
        assert_eq!(model.predict(&[[1.0]]).unwrap(), [expected_label]);
        assert_eq!(model.predictor().predict(&[1.0]).unwrap(), &expected_label);
    }
}

#[test]
fn default_gamma_is_invariant_to_the_unit_of_the_features() {
    let Sample { rows, labels, .. } = Sample::curved(50, 3, 1);
    for kernel in distance_kernels(0.0) {
        let svc = Svc::new().kernel(kernel).gamma_rule(GammaRule::Variance).tolerance(1e-6);
        let [actual, expected] = [100.0, 1.0].map(|unit| {
            let rows: Vec<Vec<f64>> =
                rows.iter().map(|row| row.iter().map(|x| x * unit).collect()).collect();
            svc.fit(&rows, &labels).unwrap().decision_function(&rows).unwrap()
        });
        assert_close(&actual, &expected, 1e-4, "decisions");
    }
}
