//! Model files from earlier versions load losslessly and predict the same.

use std::fs;

use widemargin::{FORMAT_VERSION, Model};

use crate::assertions::assert_tables_close;
use crate::sandbox::{Sandbox, get_repository_root};

/// The names of the models that are saved in a format `version`.
fn list_models(version: u64) -> Vec<String> {
    let directory = get_repository_root().join(format!("tests/models/{version}"));
    let files = directory.read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    let names: Vec<String> =
        files.filter_map(|file| Some(file.to_str()?.strip_suffix(".json")?.into())).collect();
    assert!(names.len() >= 6, "found only {names:?}");
    names
}

/// Asserts that `model` gives the predictions that were saved for the model `name`.
#[track_caller]
fn assert_saved_predictions(sandbox: &Sandbox, model: &str, version: u64, name: &str) {
    let directory = format!("tests/models/{version}");
    let data = match name {
        "sparse" => "sparse.txt",
        "text" => "reviews.tsv",
        _ => "table.csv",
    };
    let actual = sandbox.run_ok(&format!("widemargin predict {model} {directory}/{data}"));
    assert_tables_close(&actual, &sandbox.read_file(&format!("{directory}/{name}.csv")), 1e-3);
}

#[test]
fn every_format_version_reproduces_saved_predictions_before_and_after_saving() {
    let sandbox = Sandbox::with_files([]).link_directory("tests/models");
    for version in 1..=FORMAT_VERSION {
        for name in list_models(version) {
            let path = format!("tests/models/{version}/{name}.json");
            assert_saved_predictions(&sandbox, &path, version, &name);

            let model = Model::load(sandbox.get_path(&path)).unwrap();
            model.save(sandbox.get_path("saved")).unwrap();
            assert!(sandbox.read_file("saved").contains(&format!("_version\":{FORMAT_VERSION},")));
            assert_saved_predictions(&sandbox, "saved", version, &name);
            assert_eq!(
                sandbox.run_json("inspect saved"),
                sandbox.run_json(&format!("inspect {path}"))
            );
        }
    }
}

#[test]
fn model_file_round_trips_exactly() {
    for name in list_models(FORMAT_VERSION) {
        let path = get_repository_root().join(format!("tests/models/{FORMAT_VERSION}/{name}.json"));
        let saved = fs::read_to_string(&path).unwrap();
        assert_eq!(Model::load(&path).unwrap().to_json().unwrap(), saved.trim_end(), "{name}");
    }
}
