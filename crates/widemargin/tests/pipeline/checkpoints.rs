//! A search resumes from its file to the same result.

use std::fs;

use widemargin::{Effort, Pipeline, SearchStop, Worker};

use crate::stopping::interrupt_at;
use crate::support::{Sample, fit_checked, get_fit_error, to_json};

#[test]
fn a_search_resumes_from_any_point_to_the_same_model() {
    let (sample, directory) = (Sample::generate_disc(200, 1), tempfile::tempdir().unwrap());
    let thorough = Pipeline::new().effort(Effort::Thorough).trials(8);
    let cases = [(thorough, sample.to_classification()), (Pipeline::new(), sample.to_regression())];
    for (index, (pipeline, data)) in cases.into_iter().enumerate() {
        let whole = to_json(&fit_checked(&pipeline, &data));
        let pipeline = pipeline.checkpoint(directory.path().join(index.to_string()));
        for fraction in [0.0, 0.01, 0.15] {
            let part = fit_checked(&pipeline.clone().observer(interrupt_at(fraction)), &data);
            assert_eq!(part.training().search_stop, SearchStop::Interrupted);
        }
        assert!(to_json(&fit_checked(&pipeline, &data)) == whole);
        let replayed = pipeline.fit_with(&data, |_| unreachable!("every trial is in the file"));
        assert!(to_json(&replayed.unwrap()) == whole);
    }
}

#[test]
fn a_search_that_failed_keeps_its_finished_generations() {
    let (sample, directory) = (Sample::generate_disc(200, 2), tempfile::tempdir().unwrap());
    let (pipeline, data) =
        (Pipeline::new().checkpoint(directory.path().join("search")), sample.to_classification());
    let (mut worker, mut done) = (Worker::new(&pipeline, data.clone()).unwrap(), Vec::new());
    let failed = pipeline.fit_with(&data, |requests| {
        if !done.is_empty() {
            return Err(widemargin::Error::Executor("the cluster is down".into()));
        }
        done = requests.to_vec();
        worker.run(requests)
    });
    assert!(failed.is_err());
    let resumed = pipeline.fit_with(&data, |requests| {
        assert_ne!(requests, done);
        worker.run(requests)
    });
    assert!(to_json(&resumed.unwrap()) == to_json(&fit_checked(&Pipeline::new(), &data)));
}

#[test]
fn a_checkpoint_of_something_else_is_rejected_and_left_alone() {
    let (mut sample, directory) = (Sample::generate_disc(60, 3), tempfile::tempdir().unwrap());
    let path = directory.path().join("search");
    let pipeline = Pipeline::new().checkpoint(&path);
    fit_checked(&pipeline, &sample.to_classification());
    let saved = fs::read(&path).unwrap();
    fit_checked(&pipeline.clone().memory(1 << 26), &sample.to_classification());
    let weighted = sample.to_classification().weighted(vec![2.0; 60]).unwrap();
    let mut messages = vec![
        get_fit_error(&pipeline.clone().seed(1), &sample.to_classification()),
        get_fit_error(&pipeline, &weighted),
    ];
    sample.rows[59][2] += 1e-9;
    messages.push(get_fit_error(&pipeline, &sample.to_classification()));
    assert!(
        messages.iter().all(|message| message.contains("other data or settings")),
        "{messages:?}"
    );
    assert_eq!(fs::read(&path).unwrap(), saved);

    fs::write(&path, &saved[..saved.len() / 2]).unwrap();
    assert!(get_fit_error(&pipeline, &sample.to_classification()).contains("damaged"));
}
