use std::assert_matches;

use widemargin_perceptron::{
    ClassWeights, EarlyStopping, Penalty, Perceptron, PerceptronError, Variant,
};

use crate::datasets::{build_textbook_perceptron, generate_dataset};

#[test]
fn batches_give_the_weights_of_one_epoch() {
    let (rows, labels) = generate_dataset(100, 6, 3, 0.3, 1);
    for variant in [Variant::Last, Variant::Averaged] {
        let settings =
            build_textbook_perceptron().variant(variant).penalty(Penalty::L2(0.01)).max_epochs(1);
        let mut stream = settings.stream(&[2, 0, 1], 6).unwrap();
        for (rows, labels) in rows.chunks(7).zip(labels.chunks(7)) {
            stream.partial_fit(rows, labels).unwrap();
        }
        assert_eq!(stream.model().unwrap().lines(), settings.fit(&rows, &labels).unwrap().lines());
    }
}

#[test]
fn batch_without_mistakes_does_not_end_the_stream() {
    let mut stream = build_textbook_perceptron().stream(&[0, 1], 1).unwrap();
    let mistakes = [1, 1, 0].map(|label| stream.partial_fit(&[[1.0]], &[label]).unwrap());
    assert_eq!(mistakes, [1, 0, 1]);
    assert!(!stream.model().unwrap().converged());
}

#[test]
fn batch_with_an_unknown_class_changes_nothing() {
    let mut stream = build_textbook_perceptron().stream(&["a", "b"], 1).unwrap();
    let before = stream.model().unwrap();
    let error = stream.partial_fit(&[[1.0], [2.0]], &["a", "c"]).unwrap_err();
    assert_eq!(error, PerceptronError::UnknownClass { row: 1, class: "c".into() });
    assert_eq!(stream.model().unwrap(), before);
}

#[test]
fn settings_that_need_all_rows_are_rejected() {
    let balanced = Perceptron::new().class_weights(ClassWeights::Balanced);
    for settings in [balanced, Perceptron::new().early_stopping(EarlyStopping::default())] {
        assert_matches!(
            settings.stream(&[0, 1], 1),
            Err(PerceptronError::UnsupportedInStream { .. })
        );
    }
}
