//! Invalid input returns an error that names the cause.

use std::fmt::Debug;
use std::sync::Arc;

use serde_json::{Value, json};
use widemargin_svm::{
    AsRows, CalibrationFolds, ClassWeights, Classifier, Kernel, KernelFunction, NuSvc, OneClass,
    Row, Svc, SvmError, Svr, TieBreaking, Values,
};

use crate::samples::{Sample, rbf};

const ROWS: [[f64; 1]; 4] = [[0.0], [1.0], [2.0], [3.0]];
const LABELS: [u32; 4] = [0, 0, 0, 1];

#[track_caller]
fn assert_error_contains(result: Result<impl Debug, SvmError>, cause: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(cause), "{message:?} lacks {cause:?}");
}

#[test]
fn invalid_parameter_is_named_in_the_error() {
    for invalid in [-1.0, f64::NAN, f64::INFINITY] {
        assert_error_contains(Svc::new().kernel(rbf(invalid)).fit(&ROWS, &LABELS), "gamma is");
        assert_error_contains(Svc::new().tolerance(invalid).fit(&ROWS, &LABELS), "tolerance is");
        assert_error_contains(Svr::new().epsilon(invalid).fit(&ROWS, &[0.0; 4]), "epsilon is");
        assert_error_contains(OneClass::new().nu(invalid).fit(&ROWS), "nu is");
    }
    for c in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        assert_error_contains(Svc::new().c(c).fit(&ROWS, &LABELS), "C is");
    }
    assert_error_contains(Svc::new().fit(&[[1e200], [-1e200]], &[0, 1]), "scale the features");
    assert_error_contains(NuSvc::new().nu(0.6).fit(&ROWS, &LABELS), "at most 0.5");
    assert_error_contains(Svc::new().kernel(Kernel::Precomputed).fit(&ROWS, &LABELS), "4 by 1");
    let unknown = ClassWeights::given([(7, 2.0)]);
    assert_error_contains(Svc::new().class_weights(unknown).fit(&ROWS, &LABELS), "7");
}

#[test]
fn invalid_rows_targets_and_weights_are_rejected() {
    assert_error_contains(Svc::new().fit(&[[0.0], [f64::NAN]], &[0, 1]), "NaN");
    assert_error_contains(Svc::new().fit(&ROWS, &[0, 1]), "labels");
    assert_error_contains(Svc::new().fit(&ROWS, &[1; 4]), "class");
    assert_error_contains(Svc::new().fit_weighted(&ROWS, &LABELS, &[1.0, 1.0, 1.0, 0.0]), "class");
    assert_error_contains(
        Svc::new().fit_weighted(&ROWS, &LABELS, &[1.0, -1.0, 1.0, 1.0]),
        "weight",
    );
    assert_error_contains(Svr::new().fit(&ROWS, &[0.0, f64::INFINITY, 0.0, 0.0]), "inf");
    assert_error_contains(OneClass::new().fit(&[[0.0; 1]; 0]), "no rows");
}

#[test]
fn invalid_queries_are_rejected() {
    let model = Svc::new().fit(&ROWS, &LABELS).unwrap();
    assert_error_contains(model.predict(&[[0.0, 1.0]]), "features");
    assert_error_contains(model.predictor().predict(&[0.0, 1.0]), "features");
    assert_error_contains(model.predictor().predict(&[f64::NAN]), "NaN");
    assert_error_contains(model.probabilities(&ROWS), "no probabilities");
    let ragged = Row::Sparse { indices: &[0], values: Values::F64(&[]) };
    assert_error_contains(model.predictor().predict(ragged), "length");
    let rows = ROWS.as_rows().unwrap();
    assert_error_contains(
        model.machine().map_decisions(&rows, usize::MAX, &|_, _| {}),
        "allocated",
    );
}

#[test]
fn vote_uses_only_the_classes_that_have_decision_values() {
    assert_eq!(TieBreaking::Margin.winner(0, &[]), 0);
    assert_eq!(TieBreaking::Margin.winner(3, &[1.0, 1.0]), 1);
    assert_eq!(TieBreaking::Margin.winner(usize::MAX, &[1.0, 1.0, 1.0]), 2);
}

#[derive(Debug)]
struct NanOffDiagonal;

impl KernelFunction for NanOffDiagonal {
    fn value(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        if a == b { 1.0 } else { f64::NAN }
    }
}

#[test]
fn nan_kernel_values_are_rejected() {
    let kernel = Kernel::Custom(Arc::new(NanOffDiagonal));
    assert_error_contains(Svc::new().kernel(kernel).fit(&ROWS, &LABELS), "not finite");
}

#[test]
fn degenerate_problems_have_their_trivial_solutions() {
    let constant = Svr::new().fit(&ROWS, &[5.0; 4]).unwrap();
    assert_eq!(constant.predict(&[[9.0]]).unwrap(), [5.0]);
    assert_eq!(Svr::new().fit(&[[1.0]], &[2.0]).unwrap().predict(&[[0.0]]).unwrap(), [2.0]);
    let featureless = Svc::new().fit(&[[0.0]; 4], &LABELS).unwrap();
    assert_eq!(featureless.predict(&[[0.0]]).unwrap(), [0]);
    assert_eq!(OneClass::new().nu(1.0).fit(&ROWS).unwrap().machine().coefficients(), [1.0; 4]);
}

#[test]
fn inconsistent_saved_model_does_not_load() {
    let Sample { rows, labels, .. } = Sample::curved(30, 2, 1).in_classes(3);
    let model = Svc::new().probabilities(CalibrationFolds::Seeded(0)).fit(&rows, &labels).unwrap();
    let edits = [
        ("/machine/biases", json!([0.0]), "biases"),
        ("/machine/coefficients", json!([]), "coefficients"),
        ("/machine/class_sizes", json!([u64::MAX, 1, 1]), "support vectors"),
        ("/machine/kernel/rbf/gamma", json!(-1.0), "gamma"),
        ("/classes", json!([0, 1]), "classes"),
        ("/calibration", json!([]), "sigmoids"),
    ];
    for (part, value, cause) in edits {
        let mut saved: Value = serde_json::to_value(&model).unwrap();
        *saved.pointer_mut(part).unwrap() = value;
        let message = serde_json::from_value::<Classifier<u32>>(saved).unwrap_err().to_string();
        assert!(message.contains(cause), "{part}: {message}");
    }
}
