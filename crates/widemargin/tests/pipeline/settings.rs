//! Each setting takes effect or is refused, and what is not a setting changes nothing.

use rayon::ThreadPoolBuilder;
use widemargin::perceptron::Perceptron;
use widemargin::{
    Dataset, Effort, Kernel, Metric, Pipeline, PruningPolicy, Scaling, Strategy, TaskMetrics,
    TrialRequest, Worker,
};

use crate::support::{
    Sample, build_fast_pipeline, compute_score, fit_checked, get_fit_error, to_json,
};

const STRATEGIES: [Strategy; 4] =
    [Strategy::Swarm, Strategy::ClassicSwarm, Strategy::Grid, Strategy::Random];

#[test]
fn every_strategy_finds_a_good_model_and_records_its_trials() {
    let (train, test) = (Sample::generate_disc(400, 1), Sample::generate_disc(1000, 2));
    for strategy in STRATEGIES {
        let model = fit_checked(
            &build_fast_pipeline().strategy(strategy).prune(PruningPolicy::Off),
            &train.to_classification(),
        );
        assert!(compute_score(&model, &test.to_classification()) > 0.92, "{strategy:?}");
        let training = model.training();
        if strategy == Strategy::Grid {
            // The starting points come first, and points beyond the bounds may follow.
            assert!((112..130).contains(&training.trials.len()));
        }
        let winner = training
            .trials
            .iter()
            .find(|trial| Some(trial.candidate) == training.best_parameters());
        let winner = winner.unwrap();
        assert!(winner.complete && winner.fold_count == 5 && winner.seconds > 0.0);
        assert_eq!(training.cv_score, Some(winner.score));
    }
}

#[test]
fn fixing_one_of_c_and_gamma_searches_the_other_within_its_range() {
    let sample = Sample::generate_disc(150, 3);
    for strategy in STRATEGIES {
        let tried = |pipeline: Pipeline| -> (Vec<f64>, Vec<f64>) {
            let model = fit_checked(&pipeline.strategy(strategy), &sample.to_classification());
            let candidates = model.training().trials.iter().map(|trial| trial.candidate);
            candidates.map(|candidate| (candidate.c, candidate.gamma.unwrap())).unzip()
        };
        let varies_within = |values: &[f64], low: f64, high: f64| {
            values.iter().all(|x| (low..=high).contains(x))
                && values.iter().any(|&x| x != values[0])
        };
        let (c, gamma) = tried(Pipeline::new().c(3.0).gamma(0.011..=0.013));
        assert!(c.iter().all(|&c| c == 3.0) && varies_within(&gamma, 0.011, 0.013), "{gamma:?}");
        let (c, gamma) = tried(Pipeline::new().gamma(0.7).c(0.1..=5.0));
        assert!(gamma.iter().all(|&gamma| gamma == 0.7) && varies_within(&c, 0.1, 5.0), "{c:?}");
    }
}

#[test]
fn every_kernel_and_scaling_is_used() {
    let (train, test) = (Sample::generate_disc(200, 4), Sample::generate_disc(500, 5));
    let quadratic = Kernel::Polynomial { gamma: 1.0, coef0: 1.0, degree: 2 };
    let accuracy = |pipeline: Pipeline| {
        compute_score(
            &fit_checked(&pipeline.trials(8), &train.to_classification()),
            &test.to_classification(),
        )
    };
    assert!(accuracy(Pipeline::new().kernel(quadratic)) > 0.9);
    // No line cuts out a disc, and unscaled, the second feature is too small to matter.
    assert!(accuracy(Pipeline::new().kernel(Kernel::Linear)) < 0.75);
    assert!(accuracy(Pipeline::new().kernel(Kernel::Linear).scaling(Scaling::None)) < 0.75);
    assert!(accuracy(build_fast_pipeline().scaling(Scaling::None)) < 0.85);
    for kernel in [Kernel::Laplacian { gamma: 1.0 }, Kernel::Exponential { gamma: 1.0 }] {
        assert!(accuracy(Pipeline::new().kernel(kernel)) > 0.85);
    }
    assert!(accuracy(Pipeline::new().linear_svm()) < 0.75);
    for scaling in [Scaling::Standard, Scaling::Rank, Scaling::Robust] {
        assert!(accuracy(Pipeline::new().scaling(scaling)) > 0.85, "{scaling:?}");
    }
}

#[test]
fn only_fast_effort_lets_outliers_compress_a_feature() {
    let (mut train, test) = (Sample::generate_disc(400, 6), Sample::generate_disc(1000, 7));
    (train.rows[0][0], train.rows[1][0]) = (1e10, -1e10);
    let [fast, standard, thorough] =
        [Effort::Fast, Effort::Standard, Effort::Thorough].map(|effort| {
            compute_score(
                &fit_checked(&Pipeline::new().effort(effort), &train.to_classification()),
                &test.to_classification(),
            )
        });
    assert!(fast < 0.8 && standard > 0.9 && thorough > 0.9, "{fast}, {standard} and {thorough}");
}

#[test]
fn regression_predicts_in_the_targets_own_units() {
    let (train, test) = (Sample::generate_disc(300, 8), Sample::generate_disc(500, 9));
    let model = fit_checked(&Pipeline::new(), &train.to_regression());
    let predicted = model.predict_values(&test.rows).unwrap();
    let errors = || predicted.iter().zip(&test.values).map(|(a, b)| (a - b).abs());
    let rmse = (errors().map(|error| error * error).sum::<f64>() / 500.0).sqrt();
    // The noise alone has a deviation of √3.
    assert!(rmse < 2.2, "{rmse}");
    let TaskMetrics::Regression(actual) = model.evaluate(&test.to_regression()).unwrap().details
    else {
        panic!()
    };
    assert!((actual.rmse - rmse).abs() < 1e-9 && actual.r2 > 0.98);
    assert!((actual.mae - errors().sum::<f64>() / 500.0).abs() < 1e-9);
}

#[test]
fn epsilon_is_in_the_targets_own_units() {
    let sample = Sample::generate_disc(100, 10);
    let model =
        fit_checked(&Pipeline::new().c(1000.0).gamma(4.0).epsilon(10.0), &sample.to_regression());
    let predicted = model.predict_values(&sample.rows).unwrap();
    let errors = predicted.iter().zip(&sample.values).map(|(a, b)| (a - b).abs());
    assert!((errors.fold(0.0, f64::max) - 10.0).abs() < 0.1);
}

#[test]
fn the_thread_count_does_not_change_the_model() {
    let (small, large) = (
        Sample::generate_disc(300, 11).split_at(&[1020.0, 1045.0]),
        Sample::generate_disc(7000, 12),
    );
    let cases = [
        (
            Pipeline::new().effort(Effort::Thorough).trials(8).probabilities(true),
            small.to_classification(),
        ),
        (Pipeline::new().prune(PruningPolicy::On).memory(1 << 20), small.to_classification()),
        (Pipeline::new().trials(8), small.to_regression()),
        (build_fast_pipeline().trials(8), large.to_classification()),
    ];
    for (pipeline, data) in cases {
        let [one, three] = [1, 3].map(|threads| {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| to_json(&fit_checked(&pipeline, &data)))
        });
        assert!(one == three, "{pipeline:?}");
    }
}

#[test]
fn the_memory_budget_changes_no_result_or_refuses_the_fit() {
    let sample = Sample::generate_disc(600, 17);
    let data = sample.to_classification();
    let [small, large] = [1 << 19, 1 << 31]
        .map(|bytes| to_json(&fit_checked(&Pipeline::new().memory(bytes), &data)));
    assert!(small == large);
    assert!(get_fit_error(&Pipeline::new().memory(1000), &data).contains("memory budget"));
}

#[test]
fn sparse_rows_give_the_model_of_dense_ones() {
    let mut sample = Sample::generate_disc(200, 13);
    sample.rows.iter_mut().for_each(|row| (row[0], row[2]) = (row[0].max(0.0), row[2].min(0.0)));
    let dense = sample.to_classification();
    let sparse = Dataset::new(dense.rows().to_sparse(), dense.targets().clone()).unwrap();
    let [first, second] = [&dense, &sparse].map(|data| fit_checked(&Pipeline::new(), data));
    assert_eq!(first.training().best_parameters(), second.training().best_parameters());
    assert_eq!(first.predict(sparse.rows()).unwrap(), second.predict(dense.rows()).unwrap());
}

#[test]
fn jobs_sent_one_by_one_to_new_workers_give_the_local_model() {
    fn sent<T: serde::Serialize + serde::de::DeserializeOwned>(value: &T) -> T {
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
    }
    let sample = Sample::generate_disc(250, 14);
    let thorough = Pipeline::new().effort(Effort::Thorough).trials(8);
    for (pipeline, data) in
        [(thorough, sample.to_classification()), (Pipeline::new(), sample.to_regression())]
    {
        let run = |request: &TrialRequest| {
            Ok(sent(&Worker::new(&pipeline, data.clone())?.run(&[sent(request)])?[0]))
        };
        let remote =
            pipeline.fit_with(&data, |requests| requests.iter().map(run).collect()).unwrap();
        assert!(to_json(&remote) == to_json(&fit_checked(&pipeline, &data)));
        assert!(pipeline.fit_with(&data, |_| Ok(Vec::new())).is_err());
    }
}

#[test]
fn refitting_to_the_same_rows_gives_the_same_model() {
    let (sample, pipeline) = (Sample::generate_disc(200, 15), Pipeline::new().probabilities(true));
    let model = fit_checked(&pipeline, &sample.to_classification());
    assert!(
        to_json(&pipeline.refit(&model, &sample.to_classification()).unwrap()) == to_json(&model)
    );
}

#[test]
fn a_setting_that_cannot_apply_is_rejected_by_name() {
    let (sample, new) = (Sample::generate_disc(30, 16), Pipeline::new);
    let (classes, values) = (sample.to_classification(), sample.to_regression());
    let cases = [
        (new().c(-1.0), &classes, "C is -1"),
        (new().gamma(f64::NAN), &classes, "gamma is NaN"),
        (new().folds(1), &classes, "folds"),
        (new().folds(31), &classes, "folds"),
        (new().trials(0), &classes, "trials"),
        (new().positive("seven"), &classes, "seven"),
        (new().epsilon(0.1), &classes, "epsilon"),
        (new().kernel(Kernel::Linear).gamma(1.0), &classes, "gamma"),
        (new().perceptron(Perceptron::new()).c(1.0), &classes, "perceptron"),
        (new().linear_svm().gamma(1.0), &classes, "linear SVM"),
        (new().contamination(0.1), &classes, "contamination"),
        (new().threshold(0.5), &values, "threshold"),
        (new().metric(Metric::Mae), &classes, "regression metric"),
        (new().metric(Metric::F1), &values, "regression"),
        (new().probabilities(true), &values, "regression"),
    ];
    for (pipeline, data, cause) in cases {
        let message = get_fit_error(&pipeline, data);
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}
