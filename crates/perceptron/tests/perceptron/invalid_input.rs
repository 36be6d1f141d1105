use std::assert_matches;

use widemargin_perceptron::{
    EarlyStopping, Penalty, Perceptron, PerceptronError, PerceptronModel, Rows,
};

const ROWS: [[f64; 1]; 2] = [[0.0], [1.0]];

#[test]
fn invalid_settings_are_named_with_their_values() {
    let new = Perceptron::new;
    let rule = EarlyStopping::default();
    let cases = [
        (new().learning_rate(-0.5), "the learning rate is -0.5"),
        (new().learning_rate(f64::NAN), "the learning rate is NaN"),
        (new().bias_rate(-1.0), "the bias rate is -1"),
        (new().margin(f64::INFINITY), "the margin is inf"),
        (new().max_epochs(0), "the epoch limit is 0"),
        (new().penalty(Penalty::L1(-2.0)), "alpha is -2"),
        (new().penalty(Penalty::ElasticNet { alpha: 1.0, l1_ratio: 1.5 }), "L1 ratio is 1.5"),
        (
            new().early_stopping(EarlyStopping { max_stalled_epochs: 0, ..rule }),
            "max_stalled_epochs is 0",
        ),
        (new().early_stopping(EarlyStopping { validation: Some(1.0), ..rule }), "fraction is 1"),
        (new().early_stopping(rule), "a validation fraction of 0.1 holds out none of the 2 rows"),
        (new().initial([1.0, 2.0], 0.0), "hyperplane 0 has 2 weights, but there are 1 features"),
        (new().initial([f64::NAN], 0.0), "hyperplane 0 has a weight or bias that is not finite"),
    ];
    for (settings, expected) in cases {
        let message = settings.fit(&ROWS, &[0, 1]).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn data_of_the_wrong_shape_is_an_error() {
    let message = |labels: &[u32]| Perceptron::new().fit(&ROWS, labels).unwrap_err().to_string();
    assert_eq!(message(&[0]), "there are 2 rows but 1 labels");
    assert!(message(&[4, 4]).starts_with("every row has the class \"4\""));
    let model = Perceptron::new().fit(&ROWS, &[0, 1]).unwrap();
    assert!(model.predict(&[[1.0, 2.0]]).unwrap_err().to_string().contains("have 2 features"));
}

#[test]
fn overflow_is_an_error_and_never_a_model() {
    let result = Perceptron::new().fit(&[[1e200, 1e200], [1e200, -1e200]], &[0, 1]);
    assert_eq!(result, Err(PerceptronError::Overflow));
}

#[test]
fn huge_feature_index_is_rejected_before_allocating() {
    let rows = Rows::sparse(vec![0, 1, 2], vec![0, 4_000_000_000], vec![1.0; 2], 4_000_000_001);
    let result = Perceptron::new().fit(&rows.unwrap(), &[0, 1]);
    assert_matches!(result, Err(PerceptronError::TooManyWeights { .. }));
}

#[test]
fn corrupt_model_does_not_load() {
    let one = r#"{"weights":[1],"bias":0}"#;
    let two = r#"{"weights":[1,2],"bias":0}"#;
    let cases = [
        ("[0]", one.to_string(), "at least two classes"),
        ("[1,0]", one.to_string(), "distinct and sorted"),
        ("[0,1]", String::new(), "there are 0 hyperplanes, but 2 classes need 1"),
        ("[0,1,2]", [one, one, two].join(","), "hyperplane 2 has 2 weights"),
    ];
    for (classes, lines, expected) in cases {
        let json =
            format!(r#"{{"classes":{classes},"lines":[{lines}],"epochs":1,"stop":"converged"}}"#);
        let message = serde_json::from_str::<PerceptronModel<u32>>(&json).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}
