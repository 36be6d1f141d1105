//! The file format, and validation on load.

use widemargin_svm::linear::{LinearClassifier, LinearRegressor, LinearSvc};

use crate::datasets::generate_all_shapes;

const CLASSIFIER: &str = r#"{"classes":["no","yes"],"model":{"weights":{"features":2,"values":[2.0,-1.0]},"biases":[0.5]}}"#;

#[test]
fn fixed_text_loads_predicts_and_saves_unchanged() {
    let classifier: LinearClassifier<String> = serde_json::from_str(CLASSIFIER).unwrap();
    assert_eq!(classifier.predict(&[[1.0, 1.0], [0.0, 1.0]]).unwrap(), ["yes", "no"]);
    assert_eq!(serde_json::to_string(&classifier).unwrap(), CLASSIFIER);
}

#[test]
fn round_trip_preserves_every_bit_of_the_scores() {
    for dataset in generate_all_shapes() {
        let fitted = LinearSvc::new().fit(&dataset.rows, &dataset.assign_classes(3)).unwrap();
        let text = serde_json::to_string(&fitted).unwrap();
        let loaded: LinearClassifier<usize> = serde_json::from_str(&text).unwrap();
        assert_eq!(
            loaded.decision_function(&dataset.rows),
            fitted.decision_function(&dataset.rows)
        );
    }
}

#[test]
fn inconsistent_models_are_rejected() {
    let cases = [
        ("[0.5]", "[0.5,1.0]", "1 weight vectors and 2 biases"),
        (r#"["no","yes"]"#, r#"["a","b","c"]"#, "3 classes need 3"),
        (r#"["no","yes"]"#, r#"["no"]"#, "at least two classes"),
        (r#"["no","yes"]"#, r#"["yes","no"]"#, "sorted"),
    ];
    for (original, replacement, expected) in cases {
        let text = CLASSIFIER.replace(original, replacement);
        let error = serde_json::from_str::<LinearClassifier<String>>(&text).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
    let two_scores = r#"{"weights":{"features":1,"values":[1.0,2.0]},"biases":[0.0,0.0]}"#;
    let error = serde_json::from_str::<LinearRegressor>(two_scores).unwrap_err();
    assert!(error.to_string().contains("a regressor needs 1"), "{error}");
}
