//! Decision values: in a batch, one row at a time, and after saving.

use widemargin_svm::{CalibrationFolds, Classifier, Kernel, Rows, Svc, Svr};

use crate::formulations::{FORMULATIONS, FitConfig, Fitted, Formulation};
use crate::oracle::{assert_close, decisions};
use crate::samples::{Sample, column, distance_kernels, kernels, rbf};

/// Models of every layout, kernel and precision, each with rows that it has not seen.
fn fit_models() -> Vec<(Fitted, Sample)> {
    let mut fit_models = Vec::new();
    let mut add = |config: FitConfig, sample: &Sample| {
        let fitted = FitConfig { max_iterations: 30_000, ..config }.fit(&sample.select(0..200));
        fit_models.push((fitted, sample.select(180..300)));
    };
    for (features, density) in [(4, 1.0), (24, 0.15), (200, 0.02)] {
        let sample = Sample::curved_with_density(300, features, density, 1);
        for kernel in kernels(0.3) {
            add(Formulation::Svr.with(kernel.clone()), &sample);
            add(Formulation::Svc.with(kernel), &sample.clone().in_classes(4).sparse());
        }
        for gamma in [2_f64.powi(-15), 0.01, 0.3, 8.0] {
            add(FitConfig { c: 32768.0, ..Formulation::Svc.with(rbf(gamma)) }, &sample);
        }
    }
    // Binary support vectors use ternary panels, but queries need not be binary.
    let binary = Sample::curved(300, 40, 6).binarized(0.1);
    let mut mixed = Sample::curved(300, 40, 6);
    mixed.rows[..250].clone_from_slice(&binary.rows[..250]);
    for kernel in kernels(0.05) {
        add(Formulation::Svc.with(kernel.clone()), &mixed.clone().in_classes(3));
        add(Formulation::Svr.with(kernel), &mixed.clone().sparse());
    }
    // New rows lie outside the bounding box of the support vectors.
    let mut indicators = Sample::curved(300, 40, 6).with_scaled_indicators();
    indicators.rows[250..].clone_from_slice(&mixed.rows[250..]);
    for kernel in distance_kernels(0.1) {
        add(FitConfig { c: 100.0, ..Formulation::Svr.with(kernel) }, &indicators);
    }
    for offset in [0.0, 1.7e9] {
        let sample = Sample::curved(300, 4, 2).unscaled(offset);
        for (formulation, gamma) in
            FORMULATIONS.into_iter().flat_map(|f| [1e-7, 1e-4, 0.1].map(|g| (f, g)))
        {
            add(FitConfig { c: 1000.0, ..formulation.with(rbf(gamma)) }, &sample);
        }
    }
    fit_models
}

#[test]
fn decisions_are_within_1e_3_of_the_oracle() {
    for (fitted, queries) in fit_models() {
        let expected = decisions(&fitted.machine, &queries.rows);
        let kernel = fitted.machine.kernel();
        assert_close(&fitted.decisions(&queries), &expected, 1e-3, &format!("{kernel:?}"));
    }
}

#[test]
fn a_regression_is_as_accurate_in_small_units() {
    let Sample { rows, values, .. } = Sample::curved(200, 2, 8);
    let model = Svr::new().c(30_000.0).kernel(rbf(1.0)).fit(&rows, &values).unwrap();
    let expected = decisions(model.machine(), &rows);
    for unit in [1e-6, 1e-42, 1e-200] {
        let small = model.clone().rescaled(unit, 0.0).unwrap().predict(&rows).unwrap();
        let actual: Vec<f64> = small.iter().map(|value| value / unit).collect();
        assert_close(&actual, &expected, 1e-3, &format!("in units of {unit:e}"));
    }
}

#[test]
fn predictor_matches_batch_decisions_without_allocating() {
    for (fitted, queries) in fit_models() {
        let rows = queries.to_rows();
        let batch = fitted.decisions(&queries);
        let mut predictor = fitted.machine.predictor();
        let kernel = fitted.machine.kernel();
        let allocations = allocation_counter::measure(|| {
            for (row, expected) in rows.iter().zip(batch.chunks(batch.len() / rows.len())) {
                assert_eq!(predictor.decision_function(row).unwrap(), expected, "{kernel:?}");
            }
        });
        assert_eq!(allocations.count_total, 0, "{kernel:?} on {} features", rows.features());
    }
}

#[test]
fn predictor_matches_batch_labels_and_probabilities_without_allocating() {
    let Sample { rows, labels, .. } = Sample::curved(200, 3, 3).in_classes(3);
    let model = Svc::new().probabilities(CalibrationFolds::Seeded(0)).fit(&rows, &labels).unwrap();
    let labels = model.predict(&rows).unwrap();
    let probabilities = model.probabilities(&rows).unwrap();
    let mut predictor = model.predictor();
    let allocations = allocation_counter::measure(|| {
        for ((row, label), probabilities) in rows.iter().zip(&labels).zip(probabilities.chunks(3)) {
            assert_eq!(predictor.predict(&row[..]).unwrap(), label);
            assert_eq!(predictor.probabilities(&row[..]).unwrap(), probabilities);
        }
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn labels_follow_the_decision_values_however_close_to_a_boundary() {
    for classes in [2, 3] {
        let Sample { rows, labels, .. } = Sample::curved(400, 3, 7).in_classes(classes);
        let model = Svc::new().c(1e5).kernel(rbf(2.0)).fit(&rows, &labels).unwrap();
        let mut predictor = model.predictor();
        let mut queries = vec![];
        let mut expected = vec![];
        let mut label = |row: &[f64]| *predictor.predict(row).unwrap();
        // Bisection between two rows of different labels converges to a boundary.
        for mut ends in rows.as_chunks::<2>().0.iter().take(40).cloned() {
            let first = label(&ends[0]);
            for _ in 0..30 {
                let middle: Vec<f64> =
                    (0..3).map(|index| ends[0][index].midpoint(ends[1][index])).collect();
                let actual = label(&middle);
                ends[usize::from(actual != first)] = middle.clone();
                queries.push(middle);
                expected.push(actual);
            }
        }
        assert_eq!(model.predict(&queries).unwrap(), expected);
    }
}

#[test]
fn a_row_far_from_every_support_vector_scores_the_bias() {
    for kernel in distance_kernels(1.0) {
        let fitted = Formulation::Svc.with(kernel).fit(&Sample::curved(100, 2, 4));
        for far in [1e3, -1e19, 1e25, 1e39, -1e160, f64::MAX] {
            let actual = fitted.machine.decision_function(&[[far, 0.5], [far, -far]]).unwrap();
            assert_close(&actual, &[fitted.machine.biases()[0]; 2], 1e-9, &format!("at {far}"));
        }
    }
}

#[test]
fn features_that_only_a_sparse_query_has_count_in_its_distance() {
    for (features, density) in [(4, 1.0), (200, 0.02)] {
        for kernel in distance_kernels(0.5) {
            let fitted = Formulation::Svr
                .with(kernel)
                .fit(&Sample::curved_with_density(100, features, density, 5));
            let query = Rows::sparse(vec![0, 2], vec![0, 900], vec![0.5, -0.7], 901).unwrap();
            let expected = decisions(&fitted.machine, &[query.row(0).to_vec(901)]);
            assert_close(&fitted.machine.decision_function(&query).unwrap(), &expected, 1e-4, "f");
        }
    }
}

#[test]
fn a_linear_model_exposes_the_widest_margin() {
    let rows = [[0.0, 0.0], [2.0, 2.0], [-1.0, -3.0], [5.0, 2.0]];
    let model = Svc::new().kernel(Kernel::Linear).c(10.0).fit(&rows, &[0, 1, 0, 1]).unwrap();
    assert_close(&model.machine().linear_weights().unwrap()[0], &[0.5, 0.5], 1e-3, "weights");
    assert_close(model.machine().biases(), &[-1.0], 1e-3, "bias");
}

#[test]
fn loaded_expansion_gives_identical_decisions() {
    for (fitted, queries) in fit_models() {
        let saved = serde_json::to_string(&fitted.machine).unwrap();
        let loaded: widemargin_svm::KernelExpansion = serde_json::from_str(&saved).unwrap();
        assert_eq!(
            loaded.decision_function(&queries.to_rows()).unwrap(),
            fitted.decisions(&queries)
        );
    }
}

#[test]
fn a_loaded_classifier_keeps_close_large_values_apart() {
    let rows = column(&[20_000_001.0, 20_000_001.4]);
    let svc = Svc::new().probabilities(CalibrationFolds::Seeded(0));
    let model = svc.fit(&rows, &["no".to_string(), "yes".to_string()]).unwrap();
    let saved = serde_json::to_string(&model).unwrap();
    let loaded: Classifier<String> = serde_json::from_str(&saved).unwrap();
    assert_eq!(loaded.probabilities(&rows), model.probabilities(&rows));
    assert_eq!(loaded.predict(&rows).unwrap(), ["no", "yes"]);
}
