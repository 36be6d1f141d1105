//! Changes to the input or the environment that must not change a model.

use std::sync::Arc;

use rayon::ThreadPoolBuilder;
use widemargin_svm::{
    CalibrationFolds, GramCacheOptions, Kernel, KernelFunction, Row, Svc, Targets, TrainingSet,
};

use crate::formulations::{FORMULATIONS, FitConfig, Formulation};
use crate::oracle::{assert_close, assert_optimal, evaluate_kernel};
use crate::samples::{Sample, distance_kernels, kernels, rbf};

/// Checks that two samples pose the same problem in every formulation.
fn assert_same_problem(first: &Sample, second: &Sample) {
    for formulation in FORMULATIONS {
        let config = formulation.with(rbf(1.0)).with_tight_tolerance();
        let [actual, expected] = [first, second].map(|sample| config.fit(sample).decisions(first));
        assert_close(&actual, &expected, 1e-4, &format!("{formulation:?}"));
    }
}

#[test]
fn row_order_does_not_matter() {
    for seed in 0..4 {
        let sample = Sample::curved(101, 3, seed).weighted();
        assert_same_problem(&sample, &sample.select((0..101).map(|row| (row * 37 + 5) % 101)));
    }
}

#[test]
fn weight_of_two_equals_a_repeated_row() {
    for seed in 0..4 {
        let mut sample = Sample::curved(90, 3, seed);
        let repeated = sample.select((0..90).chain(0..30));
        sample.weights[..30].fill(2.0);
        assert_same_problem(&sample, &repeated);
    }
}

#[test]
fn zero_weight_equals_row_removal() {
    let mut sample = Sample::curved(90, 3, 1);
    sample.weights[..30].fill(0.0);
    (sample.rows[0], sample.values[0]) = (vec![1e30; 3], 1e30);
    assert_same_problem(&sample, &sample.select(30..90));
}

#[test]
fn dense_and_sparse_rows_give_the_same_bits() {
    for (features, density) in [(4, 1.0), (24, 0.15), (200, 0.02)] {
        let dense = Sample::curved_with_density(120, features, density, 2);
        let sparse = dense.clone().sparse();
        for (formulation, kernel) in
            FORMULATIONS.into_iter().flat_map(|f| kernels(0.2).map(|k| (f, k)))
        {
            let config = formulation.with(kernel);
            let first = config.fit(&dense);
            let second = config.fit(&sparse);
            assert_eq!(first.report, second.report, "{config:?}");
            assert_eq!(first.decisions(&sparse), second.decisions(&dense), "{config:?}");
        }
    }
}

fn run_on_threads<R: Send>(threads: usize, work: impl FnOnce() -> R + Send) -> R {
    ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

#[test]
fn the_thread_count_does_not_change_a_bit() {
    for sample in
        [Sample::curved(3000, 12, 3), Sample::curved_with_density(800, 300, 0.02, 4).sparse()]
    {
        for formulation in FORMULATIONS {
            let [one, three] = [1, 3].map(|threads| {
                run_on_threads(threads, || {
                    let fitted = formulation.with(rbf(0.2)).fit(&sample);
                    (fitted.serialize(), fitted.decisions(&sample))
                })
            });
            assert!(one == three, "{formulation:?}");
        }
    }
}

#[test]
fn the_thread_count_does_not_change_probabilities_of_many_classes() {
    let sample = Sample::curved(1200, 50, 5).in_classes(4);
    let svc = Svc::new().probabilities(CalibrationFolds::Seeded(1));
    let fit = || serde_json::to_string(&svc.fit(&sample.rows, &sample.labels).unwrap()).unwrap();
    assert!(run_on_threads(1, fit) == run_on_threads(3, fit));
}

#[test]
fn memory_limit_does_not_change_a_bit() {
    // The last two have a stored Gram matrix if the memory allows it.
    let samples = [
        Sample::curved(1700, 4, 6),
        Sample::curved_with_density(300, 300, 0.02, 4).sparse(),
        Sample::curved(200, 300, 5),
    ];
    for sample in &samples {
        for formulation in FORMULATIONS {
            let fit =
                |memory| FitConfig { memory, ..formulation.with(rbf(0.5)) }.fit(sample).serialize();
            assert!(fit(0) == fit(usize::MAX), "{formulation:?} on {} rows", sample.len());
        }
    }
}

#[test]
fn stored_kernel_rows_do_not_change_a_bit() {
    // Enough rows and features for a row store. One feature separates the classes.
    let mut sample = Sample::curved(5800, 190, 8);
    for (row, &label) in sample.rows.iter_mut().zip(&sample.labels) {
        row[0] += 4.0 * f64::from(label);
    }
    let config = Formulation::Svc.with(rbf(0.01));
    let fitted = config.fit(&sample);
    assert_optimal(&config, &sample, &fitted);
    // Half of this limit holds the rows of only half of the support vectors.
    let memory = fitted.report.support_indices.len() * sample.len() * size_of::<f32>();
    assert!(FitConfig { memory, ..config }.fit(&sample).serialize() == fitted.serialize());
}

#[test]
fn stored_gram_matrix_does_not_change_held_out_scores() {
    let sample = Sample::curved(1300, 45, 7).in_classes(3);
    let members = Vec::from_iter(0..sample.len());
    let weights: Vec<f64> = members.iter().map(|row| f64::from(row % 10 != 0)).collect();
    let targets = Targets::Classes { indices: &sample.labels, count: 3 };
    for kernel in distance_kernels(0.1) {
        let [computed, stored] = [0, usize::MAX].map(|memory| {
            let options = GramCacheOptions { fit_count: 10, memory };
            let set =
                TrainingSet::new(sample.to_rows(), &members, targets, &kernel, options).unwrap();
            let solution = Svc::new().kernel(kernel.clone()).solve(&set, &weights).unwrap();
            set.map_decisions(&solution, &members[..50], 3, &|scores, output| {
                output.copy_from_slice(scores)
            })
        });
        assert_eq!(computed.unwrap(), stored.unwrap(), "{kernel:?}");
    }
}

#[test]
fn any_warm_start_reaches_the_optimum() {
    let sample = Sample::curved(300, 3, 7);
    let other = Sample::curved(400, 3, 8);
    let weighted = sample.clone().weighted();
    for formulation in FORMULATIONS {
        let config = FitConfig { c: 4.0, ..formulation.with(rbf(1.0)) };
        let warm_starts = [(0.1, 1.0, &sample), (500.0, 4.0, &weighted), (4.0, 1.0, &other)];
        for (c, gamma, rows) in warm_starts {
            let start = FitConfig { c, ..formulation.with(rbf(gamma)) }.fit(rows).solution;
            for sample in [&sample, &weighted] {
                let fitted = config.try_fit(sample, Some(start.clone())).unwrap();
                assert_optimal(&config, sample, &fitted);
            }
        }
    }
}

#[test]
fn warm_start_from_the_solution_needs_few_iterations() {
    let sample = Sample::curved(600, 3, 9);
    for formulation in FORMULATIONS {
        let config = FitConfig { c: 4.0, ..formulation.with(rbf(1.0)) };
        let cold = config.fit(&sample);
        let warm = config.try_fit(&sample, Some(cold.solution)).unwrap();
        assert!(warm.report.iterations() * 10 < cold.report.iterations(), "{formulation:?}");
    }
}

#[derive(Debug)]
struct CustomRbf;

impl KernelFunction for CustomRbf {
    fn value(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        evaluate_kernel(&rbf(1.0), &a.to_vec(3), &b.to_vec(3))
    }
}

#[test]
fn custom_and_precomputed_kernels_match_the_built_in_one() {
    let train = Sample::curved(150, 3, 10).weighted();
    let test = Sample::curved(40, 3, 11);
    let precomputed = |sample: &Sample| {
        let against = |row: &Vec<f64>| {
            train.rows.iter().map(|other| evaluate_kernel(&rbf(1.0), row, other)).collect()
        };
        Sample { rows: sample.rows.iter().map(against).collect(), ..sample.clone() }
    };
    let train_in_three = train.clone().in_classes(3);
    for (formulation, train) in
        FORMULATIONS.map(|f| (f, &train)).into_iter().chain([(Formulation::Svc, &train_in_three)])
    {
        let expected =
            formulation.with(rbf(1.0)).with_tight_tolerance().fit(train).decisions(&test);
        let custom =
            formulation.with(Kernel::Custom(Arc::new(CustomRbf))).with_tight_tolerance().fit(train);
        assert_close(&custom.decisions(&test), &expected, 1e-4, &format!("custom {formulation:?}"));
        let given =
            formulation.with(Kernel::Precomputed).with_tight_tolerance().fit(&precomputed(train));
        assert_close(
            &given.decisions(&precomputed(&test)),
            &expected,
            1e-4,
            &format!("{formulation:?}"),
        );
    }
}
