//! A search that is stopped still gives its best model so far.

use std::assert_matches;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use widemargin::{Error, Observer, Pipeline, Progress, PruningPolicy, SearchStop, Stage, Warning};

use crate::support::{Sample, compute_score, fit_checked};

/// Asks once to stop, when the search has completed `fraction` of its trials.
pub(crate) fn interrupt_at(fraction: f64) -> Observer {
    interrupt_once(move |progress| {
        progress.stage == Stage::Search && progress.fraction_complete >= fraction
    })
}

fn interrupt_once(is_due: impl Fn(&Progress) -> bool + Send + Sync + 'static) -> Observer {
    let has_interrupted = AtomicBool::new(false);
    Observer::new(move |progress| {
        let is_first = is_due(progress) && !has_interrupted.swap(true, Ordering::Relaxed);
        if is_first { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })
}

#[test]
fn no_time_at_all_still_trains_a_sensible_model() {
    let sample = Sample::generate_disc(300, 1);
    for prune in [PruningPolicy::Auto, PruningPolicy::On] {
        let pipeline = Pipeline::new().time_limit(Duration::ZERO).prune(prune).probabilities(true);
        let model = fit_checked(&pipeline, &sample.to_classification());
        assert_eq!(model.training().search_stop, SearchStop::TimeLimit);
        assert_eq!(model.training().cv_score, None);
        assert!(compute_score(&model, &sample.to_classification()) > 0.9);
    }
}

#[test]
fn an_interrupted_search_trains_its_best_trial() {
    let sample = Sample::generate_disc(300, 2);
    let whole = fit_checked(&Pipeline::new(), &sample.to_classification());
    let model =
        fit_checked(&Pipeline::new().observer(interrupt_at(0.01)), &sample.to_classification());
    let training = model.training();
    assert_eq!(training.search_stop, SearchStop::Interrupted);
    assert!((1..whole.training().trials.len()).contains(&training.trials.len()));
    assert!(
        training.trials.iter().any(|trial| Some(trial.candidate) == training.best_parameters())
    );
    assert!(compute_score(&model, &sample.to_classification()) > 0.9);
}

#[test]
fn an_interrupted_final_fit_falls_back_to_a_sample() {
    let sample = Sample::generate_disc(4000, 4);
    let observer = interrupt_once(|progress| progress.stage == Stage::Train);
    let model = fit_checked(
        &Pipeline::new().c(8.0).gamma(4.0).observer(observer),
        &sample.to_classification(),
    );
    assert_eq!(model.training().warnings, [Warning::Subsampled { available_count: 4000 }]);
    assert!(model.training().row_count < 2100);
    assert!(compute_score(&model, &sample.to_classification()) > 0.9);
}

#[test]
fn an_observer_that_keeps_stopping_cancels_the_fit() {
    let pipeline = Pipeline::new().observer(Observer::new(|_| ControlFlow::Break(())));
    assert_matches!(
        pipeline.fit_dataset(&Sample::generate_disc(100, 3).to_classification()),
        Err(Error::Cancelled)
    );
}
