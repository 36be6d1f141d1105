//! The partitioned SVM.

use widemargin::parts::Estimator;
use widemargin::{
    ClassWeights, Dataset, Error, Executor, LeafRequest, LeafResult, Model, Pipeline, Solver,
    SplitPolicy, TrialRequest, TrialResult, Worker,
};

use crate::support::{Sample, compute_score, fit_checked, get_fit_error, to_json};

fn build_pipeline(solver: Solver) -> Pipeline {
    Pipeline::new().c(4.0).gamma(8.0).folds(2).solver(solver)
}

fn count_leaves(model: &Model) -> usize {
    let Estimator::Partitioned(svm) = &model.members()[0].estimator else {
        panic!("not partitioned")
    };
    svm.trees().iter().map(|tree| tree.leaves.len()).sum()
}

#[test]
fn it_scores_within_a_point_of_the_exact_fit() {
    let [train, test] = [(7000, 1), (2000, 2)]
        .map(|(count, seed)| Sample::generate_disc(count, seed).split_at(&[1020.0, 1045.0]));
    let cases = [
        (train.to_classification(), test.to_classification(), None),
        (train.to_regression(), test.to_regression(), Some(3.0)),
    ];
    for (train, test, epsilon) in cases {
        let [exact, partitioned] = [Solver::Exact, Solver::Partitioned].map(|solver| {
            fit_checked(
                &epsilon.into_iter().fold(build_pipeline(solver), Pipeline::epsilon),
                &train,
            )
        });
        assert!(count_leaves(&partitioned) > 3);
        assert_eq!(partitioned.training().solver, Solver::Partitioned);
        assert!(compute_score(&partitioned, &test) > compute_score(&exact, &test) - 0.01);
    }
}

#[test]
fn many_classes_are_partitioned_by_default_and_get_probabilities() {
    let labels: Vec<u32> = (0..1200).map(|row| row / 4).collect();
    let get_row =
        |row: u32| [f64::from(row / 80), f64::from(row / 4 % 20) + f64::from(row % 4) / 20.0];
    let rows: Vec<[f64; 2]> = (0..1200).map(get_row).collect();
    let data = Dataset::classes(&rows, &labels).unwrap();
    let model = fit_checked(&Pipeline::new().c(100.0).gamma(100.0).probabilities(true), &data);
    assert!(count_leaves(&model) > 3);
    assert!(compute_score(&model, &data) > 0.98);
    let probabilities = model.probabilities(&rows[202..203]).unwrap();
    assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9 && probabilities[50] > 0.3);
}

/// Passes every request and result through JSON, as a cluster would.
struct SerializingExecutor<'a> {
    worker: Worker<'a>,
    leaf_count: usize,
}

fn round_trip<Value: serde::Serialize + serde::de::DeserializeOwned>(value: &Value) -> Value {
    serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap()
}

impl Executor for SerializingExecutor<'_> {
    fn run_trials(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error> {
        self.worker.run(requests)
    }

    fn fit_leaves(&mut self, requests: &[LeafRequest]) -> Result<Vec<LeafResult>, Error> {
        self.leaf_count += requests.len();
        requests.iter().map(|request| Ok(round_trip(&round_trip(request).run()?))).collect()
    }
}

#[test]
fn leaves_that_are_trained_elsewhere_give_the_local_model() {
    let sample = Sample::generate_disc(5000, 3);
    let (pipeline, data) = (build_pipeline(Solver::Partitioned), sample.to_classification());
    let mut executor = SerializingExecutor {
        worker: Worker::new(&pipeline, data.clone()).unwrap(),
        leaf_count: 0,
    };
    let remote = pipeline.fit_on(&data, &mut executor).unwrap();
    assert_eq!(executor.leaf_count, count_leaves(&remote));
    assert!(to_json(&remote) == to_json(&fit_checked(&pipeline, &data)));
}

#[test]
fn a_fold_without_weight_is_an_error() {
    let rows = Sample::generate_disc(1000, 4).rows;
    let labels: Vec<u32> = (0..1000).map(|row| if row < 600 { 0 } else { 1 + row % 2 }).collect();
    let pipeline = build_pipeline(Solver::Partitioned)
        .split(SplitPolicy::Time)
        .class_weights(ClassWeights::Given(vec![("0".into(), 0.0)]));
    assert!(
        get_fit_error(&pipeline, &Dataset::classes(&rows, &labels).unwrap()).contains("weight")
    );
}
