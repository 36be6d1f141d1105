use std::ops::ControlFlow;

use widemargin_perceptron::{EarlyStopping, Observer, Penalty, Perceptron, StopReason};

use crate::datasets::{build_textbook_perceptron, compute_accuracy, generate_dataset};

#[test]
fn constant_loss_stops_after_max_stalled_epochs() {
    // Each epoch steps away from zero and back, so every epoch after the first is stalled.
    let rule = EarlyStopping { validation: None, tolerance: 1e-3, max_stalled_epochs: 4 };
    let model =
        build_textbook_perceptron().early_stopping(rule).fit(&[[1.0], [1.0]], &[0, 1]).unwrap();
    assert_eq!((model.stop(), model.epochs()), (StopReason::Plateau, 5));
}

#[test]
fn validation_rows_end_a_noisy_run_early_with_a_good_model() {
    let (rows, labels) = generate_dataset(2000, 5, 2, 0.2, 1);
    let settings = Perceptron::new().max_epochs(1000).early_stopping(EarlyStopping::default());
    let model = settings.fit(&rows, &labels).unwrap();
    assert_eq!(model.stop(), StopReason::Plateau);
    assert!(model.epochs() < 50);
    assert!(compute_accuracy(&model, &rows, &labels) > 0.8);
}

#[test]
fn validation_rows_are_not_trained_on() {
    // Each row has a feature of its own, which moves only if the row is trained on.
    let rows: Vec<Vec<f64>> =
        (0..20).map(|row| (0..20).map(|feature| f64::from(row == feature)).collect()).collect();
    let labels: Vec<u32> = (0..20).map(|row| row % 2).collect();
    let rule = EarlyStopping { validation: Some(0.3), ..EarlyStopping::default() };
    let model = build_textbook_perceptron()
        .bias_rate(0.0)
        .early_stopping(rule)
        .fit(&rows, &labels)
        .unwrap();
    assert_eq!(model.lines()[0].weights.iter().filter(|&&weight| weight == 0.0).count(), 6);
}

#[test]
fn penalised_run_continues_after_an_epoch_without_mistakes() {
    let settings = build_textbook_perceptron().penalty(Penalty::L2(1e-4)).max_epochs(9);
    let model = settings.fit(&[[-1.0], [1.0]], &[0, 1]).unwrap();
    assert_eq!((model.stop(), model.epochs()), (StopReason::EpochLimit, 9));
}

#[test]
fn cancelled_run_returns_the_current_model() {
    let (rows, labels) = generate_dataset(200, 4, 3, 0.3, 2);
    let observer = Observer::new(|progress| match progress.fraction_complete {
        ..0.295 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    let model = build_textbook_perceptron().observer(observer).fit(&rows, &labels).unwrap();
    assert_eq!((model.stop(), model.epochs()), (StopReason::Cancelled, 30));
    assert_eq!(
        model.lines(),
        build_textbook_perceptron().max_epochs(30).fit(&rows, &labels).unwrap().lines()
    );
}
