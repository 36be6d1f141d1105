//! Rows of `f32` give the results of the same numbers in `f64`, in every crate.

use widemargin::perceptron::Perceptron;
use widemargin::prune::Pruner;
use widemargin::svm::linear::LinearSvc;
use widemargin::svm::{Kernel, Svc};
use widemargin::{Pipeline, Rows};

use crate::support::{generate_rows, to_json};

/// Calls `check` with `f32` rows, the same rows in `f64` and their classes, for several shapes.
fn for_each_input(check: impl Fn(&Rows, &Rows, &[u32])) {
    for (feature_count, min_magnitude, class_count) in [(3, 0.0, 2), (40, 0.0, 3), (150, 0.95, 4)] {
        let single: Vec<f32> = generate_rows(120, feature_count, 5)
            .concat()
            .into_iter()
            .map(|value| if value.abs() < min_magnitude { 0.0 } else { value as f32 })
            .collect();
        let double: Vec<f64> = single.iter().copied().map(f64::from).collect();
        let single = Rows::dense(single, feature_count).unwrap();
        let double = Rows::dense(double, feature_count).unwrap();
        let classes: Vec<u32> = (0..120).map(|row| row % class_count).collect();
        check(&single, &double, &classes);
        check(&single.to_sparse(), &double.to_sparse(), &classes);
    }
}

#[test]
fn kernel_svm_keeps_f32_support_vectors_and_gives_the_same_decisions() {
    for_each_input(|single, double, classes| {
        for kernel in [Kernel::Linear, Kernel::Rbf { gamma: 0.2 }, Kernel::Laplacian { gamma: 0.2 }]
        {
            let svc = Svc::new().kernel(kernel);
            let actual = svc.fit(single, classes).unwrap();
            let expected = svc.fit(double, classes).unwrap();
            assert_eq!(actual.decision_function(single), expected.decision_function(double));
            let stored = actual.machine().support_vectors().values();
            assert_eq!(stored.byte_count(), size_of::<f32>() * stored.len());
        }
    });
}

#[test]
fn linear_models_have_the_same_weights() {
    for_each_input(|single, double, classes| {
        let svc = LinearSvc::new();
        assert_eq!(svc.fit(single, classes).unwrap(), svc.fit(double, classes).unwrap());
        let [actual, expected] = [single, double]
            .map(|rows| Perceptron::new().max_epochs(5).fit(rows, classes).unwrap());
        assert_eq!(actual.lines(), expected.lines());
    });
}

#[test]
fn pruner_keeps_the_same_rows() {
    for_each_input(|single, double, classes| {
        let [actual, expected] = [single, double].map(|rows| Pruner::new().select(rows, classes));
        assert_eq!(actual.unwrap().kept, expected.unwrap().kept);
    });
}

#[test]
fn pipeline_saves_the_same_model() {
    for_each_input(|single, double, classes| {
        let [actual, expected] =
            [single, double].map(|rows| Pipeline::new().trials(2).fit(rows, classes));
        assert_eq!(to_json(&actual.unwrap()), to_json(&expected.unwrap()));
    });
}
