//! The serialised form, against literal documents.

use serde_json::{Value, json};
use widemargin_svm::{
    CalibrationFolds, ClassWeights, Classifier, GramCacheOptions, Kernel, KernelExpansion,
    NoveltyDetector, Regressor, Svc, Targets, TieBreaking, TrainingSet,
};

use crate::samples::{Sample, distance_kernels};

/// f(x) = K(1, x) − K(−1, x) + 0.5
fn build_document(class_sizes: &[usize]) -> Value {
    let problem = json!({
        "stop": "iteration_limit", "gap": 0.25, "objective": -1.5, "iterations": 7,
        "support_vectors": 2, "bounded": 1, "implied": 0.75,
    });
    json!({
        "machine": {
            "kernel": "linear",
            "support_vectors": {"features": 1, "values": [-1.0, 1.0]},
            "class_sizes": class_sizes,
            "coefficients": [-1.0, 1.0],
            "biases": [0.5],
        },
        "report": {"problems": [problem], "support_indices": [4, 9]},
    })
}

#[test]
fn format_1_classifier_loads_and_saves_unchanged() {
    let mut document = build_document(&[1, 1]);
    document["classes"] = json!([3, 8]);
    document["ties"] = json!("first");
    document["calibration"] = json!([{"slope": 2.0, "intercept": -1.0}]);
    let model: Classifier<u32> = serde_json::from_value(document.clone()).unwrap();
    assert_eq!(model.probabilities(&[[0.0]]).unwrap(), [0.5, 0.5]);
    assert_eq!(model.predict(&[[1.0], [-1.0]]).unwrap(), [8, 3]);
    let problem = model.report().problems[0];
    assert_eq!((problem.kkt_violation, problem.equivalent_parameter), (0.25, 0.75));
    assert_eq!(serde_json::to_value(&model).unwrap(), document);
}

#[test]
fn format_1_single_output_models_load_and_save_unchanged() {
    let document = build_document(&[2]);
    let regressor: Regressor = serde_json::from_value(document.clone()).unwrap();
    let detector: NoveltyDetector = serde_json::from_value(document.clone()).unwrap();
    assert_eq!(regressor.predict(&[[2.0]]).unwrap(), [4.5]);
    assert_eq!(serde_json::to_value(&regressor).unwrap(), document);
    assert_eq!(serde_json::to_value(&detector).unwrap(), document);
}

#[test]
fn kernels_keep_their_serialised_names() {
    let documents = [
        ("polynomial", json!({"polynomial": {"gamma": 0.5, "coef0": 1.0, "degree": 3}})),
        ("rbf", json!({"rbf": {"gamma": 0.5}})),
        ("sigmoid", json!({"sigmoid": {"gamma": 0.5, "coef0": 1.0}})),
        ("precomputed", json!("precomputed")),
        ("laplacian", json!({"laplacian": {"gamma": 0.5}})),
        ("exponential", json!({"exponential": {"gamma": 0.5}})),
    ];
    for (name, document) in documents {
        let kernel: Kernel = serde_json::from_value(document.clone()).unwrap();
        assert_eq!(kernel.name(), name);
        assert_eq!(serde_json::to_value(&kernel).unwrap(), document);
    }
}

#[test]
fn class_costs_survive_a_round_trip() {
    let Sample { rows, labels, .. } = Sample::curved(200, 3, 1).in_classes(3);
    for cost in [0.0, 9.0] {
        let svc = Svc::new().class_weights(ClassWeights::given([(1_u32, cost)]));
        let model = svc.probabilities(CalibrationFolds::Seeded(0)).fit(&rows, &labels).unwrap();
        let saved = serde_json::to_string(&model).unwrap();
        let loaded: Classifier<u32> = serde_json::from_str(&saved).unwrap();
        assert_eq!(loaded.predict(&rows), model.predict(&rows));
        assert_eq!(loaded.probabilities(&rows), model.probabilities(&rows));
    }
}

#[test]
fn model_with_absent_classes_loads_and_predicts_the_remaining_class() {
    let sample = Sample::curved(30, 2, 2).in_classes(3);
    let weights: Vec<f64> = sample.labels.iter().map(|&label| f64::from(label == 1)).collect();
    let members = Vec::from_iter(0..sample.len());
    let options = GramCacheOptions { fit_count: 1, memory: 0 };
    for kernel in distance_kernels(1.0).into_iter().chain([Kernel::Linear]) {
        // Class 3 has no rows, and classes 0 and 2 have no weight.
        let targets = Targets::Classes { indices: &sample.labels, count: 4 };
        let set = TrainingSet::new(sample.to_rows(), &members, targets, &kernel, options).unwrap();
        let solution = Svc::new().kernel(kernel).solve(&set, &weights).unwrap();
        let saved = serde_json::to_string(&set.machine(&solution, &weights).unwrap()).unwrap();
        let (loaded, _): (KernelExpansion, widemargin_svm::FitReport) =
            serde_json::from_str(&saved).unwrap();
        let decisions = loaded.decision_function(&[[0.5, 0.5]]).unwrap();
        assert_eq!(TieBreaking::Margin.winner(4, &decisions), 1);
        assert_eq!(loaded.decision_gradients(&[[0.5, 0.5]]).unwrap(), [0.0; 12]);
    }
}
