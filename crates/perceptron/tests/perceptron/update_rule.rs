use rand::seq::SliceRandom;
use widemargin_data::seeded_rng;
use widemargin_perceptron::{
    AsRows, ClassWeights, Hyperplane, Penalty, Perceptron, PerceptronModel, Variant,
};

use crate::datasets::{build_textbook_perceptron, compute_accuracy, generate_dataset};
use crate::oracle::{DEFAULT_ORACLE, Oracle, assert_close};

#[test]
fn three_points_take_the_steps_derived_from_the_rule() {
    let mut trace = Vec::new();
    let rows = [[3.0, 3.0], [4.0, 3.0], [1.0, 1.0]];
    let record_epoch = |epoch: widemargin_perceptron::Epoch| {
        trace.push((epoch.number, epoch.line.weights[0], epoch.line.bias, epoch.mistakes));
    };
    let model =
        build_textbook_perceptron().fit_traced(&rows, &[1, 1, -1], None, record_epoch).unwrap();
    let expected = [
        (1, 2.0, 0.0, 2),
        (2, 1.0, -1.0, 1),
        (3, 0.0, -2.0, 1),
        (4, 2.0, -2.0, 2),
        (5, 1.0, -3.0, 1),
        (6, 1.0, -3.0, 0),
    ];
    assert_eq!(trace, expected);
    assert!(model.converged());
    assert_eq!(model.epochs(), 6);
    assert_eq!(model.decision_function(&rows).unwrap(), [3.0, 4.0, -1.0]);
}

#[test]
fn last_weights_match_the_oracle_in_both_layouts() {
    for (feature_count, classes, rate, margin) in
        [(2, 2, 1.0, 0.0), (37, 4, 0.25, 3.0), (700, 3, 2.0, 0.0), (20, 11, 1.0, 0.0)]
    {
        let dataset @ (rows, labels) = &generate_dataset(200, feature_count, classes, 0.2, 1);
        let settings = build_textbook_perceptron().max_epochs(5).learning_rate(rate).margin(margin);
        let positive_classes = if classes == 2 { 1..2 } else { 0..classes as u32 };
        let expected: Vec<Hyperplane> = positive_classes
            .map(|class| {
                Oracle { learning_rate: rate, margin, ..DEFAULT_ORACLE }
                    .compute_last(dataset, class)
            })
            .collect();
        assert_eq!(settings.fit(rows, labels).unwrap().lines(), expected);
        let sparse = settings.fit(&rows.as_rows().unwrap().to_sparse(), labels).unwrap();
        assert_eq!(sparse.lines(), expected);
    }
}

#[test]
fn each_epoch_visits_a_reshuffle_of_the_previous_order() {
    // The larger set is shuffled on another thread.
    for row_count in [100, 9000] {
        let (rows, labels) = generate_dataset(row_count, 3, 2, 0.2, 12);
        let mut rng = seeded_rng(5);
        let mut order: Vec<usize> = (0..row_count).collect();
        let mut visits = Vec::new();
        for _ in 0..3 {
            order.shuffle(&mut rng);
            visits.extend(order.iter().map(|&row| (rows[row].clone(), labels[row])));
        }
        let oracle = Oracle { epochs: 1, ..DEFAULT_ORACLE };
        let expected = oracle.compute_last(&visits.into_iter().unzip(), 1);
        let perceptron = Perceptron::new().variant(Variant::Last).max_epochs(3).seed(5);
        assert_eq!(perceptron.fit(&rows, &labels).unwrap().lines(), [expected]);
    }
}

#[test]
fn penalties_match_shrinking_every_weight_at_every_row() {
    let dataset @ (rows, labels) = &generate_dataset(150, 12, 2, 0.2, 2);
    let dense = rows.as_rows().unwrap();
    let elastic_net = Penalty::ElasticNet { alpha: 0.0412, l1_ratio: 0.25 };
    let cases = [
        (Penalty::L1(0.0371), 0.0371, 0.0, vec![dense.view(), dense.to_sparse()]),
        (Penalty::L2(0.0713), 0.0, 0.0713, vec![dense.view(), dense.to_sparse()]),
        (elastic_net, 0.0103, 0.0309, vec![dense.view()]),
    ];
    for (penalty, l1, l2, layouts) in cases {
        // The margin is off the lattice of scores, so that rounding decides no tie.
        let expected =
            Oracle { l1, l2, margin: 0.12345, ..DEFAULT_ORACLE }.compute_last(dataset, 1);
        for rows in layouts {
            let settings =
                build_textbook_perceptron().max_epochs(5).margin(0.12345).penalty(penalty);
            assert_close(&settings.fit(&rows, labels).unwrap().lines()[0], &expected);
        }
    }
}

#[test]
fn l1_penalty_zeroes_uninformative_features() {
    let (rows, labels) = generate_dataset(500, 30, 2, 0.0, 3);
    let model = build_textbook_perceptron().penalty(Penalty::L1(0.05)).fit(&rows, &labels).unwrap();
    let weights = &model.lines()[0].weights;
    assert!(weights[0] < 0.0 && weights[1] > 0.0);
    assert!(weights.iter().filter(|&&weight| weight == 0.0).count() >= 20, "{weights:?}");
}

#[test]
fn converged_rows_all_exceed_the_margin() {
    let (rows, labels) = generate_dataset(100, 4, 2, 0.0, 4);
    let model = Perceptron::new().margin(50.0).max_epochs(10_000).fit(&rows, &labels).unwrap();
    assert!(model.converged());
    for (score, label) in model.decision_function(&rows).unwrap().into_iter().zip(labels) {
        assert!(if label == 1 { score > 50.0 } else { score < -50.0 });
    }
}

#[test]
fn warm_start_continues_training() {
    let (rows, labels) = generate_dataset(100, 6, 3, 0.3, 5);
    let half = build_textbook_perceptron().max_epochs(3).fit(&rows, &labels).unwrap();
    let rest = build_textbook_perceptron().max_epochs(4).initial_lines(half.lines().to_vec());
    let whole = build_textbook_perceptron().max_epochs(7).fit(&rows, &labels).unwrap();
    assert_eq!(rest.fit(&rows, &labels).unwrap().lines(), whole.lines());
}

#[test]
fn bias_rate_of_zero_keeps_the_initial_bias() {
    let (rows, labels) = generate_dataset(100, 2, 2, 0.3, 6);
    let model = build_textbook_perceptron()
        .initial([1.0, 2.0], -7.0)
        .bias_rate(0.0)
        .fit(&rows, &labels)
        .unwrap();
    assert_eq!(model.lines()[0].bias, -7.0);
}

#[test]
fn row_and_class_weights_multiply_the_step() {
    let settings =
        build_textbook_perceptron().max_epochs(1).class_weights(ClassWeights::given([(1, 3.0)]));
    let model = settings.fit_weighted(&[[1.0], [2.0]], &[1, 0], &[2.0, 0.5]).unwrap();
    assert_eq!(model.lines(), [Hyperplane { weights: vec![6.0 - 1.0], bias: 6.0 - 0.5 }]);
}

#[test]
fn zero_weight_equals_row_removal() {
    let (rows, labels) = generate_dataset(120, 5, 3, 0.3, 7);
    let weights: Vec<f64> = (0..120).map(|row| f64::from(row >= 20)).collect();
    let weighted = Perceptron::new().fit_weighted(&rows, &labels, &weights).unwrap();
    assert_eq!(weighted, Perceptron::new().fit(&rows[20..], &labels[20..]).unwrap());
}

#[test]
fn class_without_weight_is_listed_but_never_predicted() {
    let (rows, labels) = generate_dataset(200, 3, 3, 0.2, 8);
    let weights: Vec<f64> = labels.iter().map(|&label| f64::from(label != 0)).collect();
    let model = Perceptron::new().fit_weighted(&rows, &labels, &weights).unwrap();
    assert_eq!(model.classes().labels(), [0, 1, 2]);
    assert!(!model.predict(&rows).unwrap().contains(&0));
}

#[test]
fn one_vs_rest_learns_five_classes() {
    let (rows, labels) = generate_dataset(3000, 8, 5, 0.0, 9);
    let model = Perceptron::new().fit(&rows[..2000], &labels[..2000]).unwrap();
    assert!(compute_accuracy(&model, &rows[2000..], &labels[2000..]) > 0.8);
}

#[test]
fn model_depends_on_the_seed_and_not_on_the_thread_count() {
    let (rows, labels) = generate_dataset(300, 9, 5, 0.2, 10);
    let fit = |seed, thread_count| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(thread_count).build().unwrap();
        let settings = Perceptron::new().variant(Variant::Pocket).max_epochs(8).seed(seed);
        pool.install(|| settings.fit(&rows, &labels).unwrap())
    };
    assert_eq!(fit(1, 1), fit(1, 3));
    assert_ne!(fit(1, 1), fit(2, 1));
}

#[test]
fn round_trip_preserves_the_model() {
    let (rows, labels) = generate_dataset(100, 7, 3, 0.2, 11);
    let model = Perceptron::new().learning_rate(0.1).fit(&rows, &labels).unwrap();
    let json = serde_json::to_string(&model).unwrap();
    assert_eq!(serde_json::from_str::<PerceptronModel<u32>>(&json).unwrap(), model);
}

#[test]
fn file_format_is_fixed() {
    let json = r#"{"classes":[0,1],"lines":[{"weights":[2.0],"bias":-1.0}],"epochs":7,"stop":"epoch_limit"}"#;
    let model: PerceptronModel<u32> = serde_json::from_str(json).unwrap();
    assert_eq!(model.decision_function(&[[3.0]]).unwrap(), [5.0]);
    assert_eq!(serde_json::to_string(&model).unwrap(), json);
}
