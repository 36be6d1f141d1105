//! Anomaly detection.

use std::io::Cursor;

use widemargin::io::Reader;
use widemargin::{Model, Pipeline};

use crate::support::generate_rows;

#[test]
fn the_contamination_rate_is_the_fraction_of_rows_that_are_flagged() {
    let [train, test] = [1, 2].map(|seed| generate_rows(1000, 3, seed));
    let model = Pipeline::new().contamination(0.1).fit_anomaly(&train).unwrap();
    let count_anomalies =
        |rows| model.detect_anomalies(rows).unwrap().iter().filter(|row| row.0).count();
    assert!((99..=100).contains(&count_anomalies(&train)));
    assert!((60..150).contains(&count_anomalies(&test)));
}

#[test]
fn a_more_distant_row_has_a_higher_score_after_saving_too() {
    let model = Pipeline::new().fit_anomaly(&generate_rows(300, 2, 3)).unwrap();
    let probes = [[0.0, 0.0], [1.5, 0.0], [3.0, 0.0], [6.0, 6.0]];
    let results = model.detect_anomalies(&probes).unwrap();
    assert!(results.is_sorted_by(|a, b| a.1 < b.1), "{results:?}");
    assert!(results.iter().map(|row| row.0).eq([false, true, true, true]));
    let loaded = Model::from_json(&model.to_json().unwrap()).unwrap();
    assert_eq!(loaded.detect_anomalies(&probes).unwrap(), results);
    assert!(model.predict(&probes).is_err());
}

#[test]
fn a_setting_for_a_supervised_fit_is_rejected() {
    let rows = generate_rows(20, 2, 4);
    for pipeline in [
        Pipeline::new().c(1.0),
        Pipeline::new().probabilities(true),
        Pipeline::new().contamination(0.9),
    ] {
        assert!(pipeline.fit_anomaly(&rows).is_err(), "{pipeline:?}");
    }
}

#[test]
fn a_coordinate_named_y_is_a_feature_and_a_left_out_label_is_reported() {
    let format_row = |row: Vec<f64>| format!("{},{},{}\n", row[0], row[1], row[2] > 0.0);
    let lines: String = generate_rows(100, 3, 4).into_iter().map(format_row).collect();
    for (header, expected_inputs, expected_note_count) in
        [("x,y,flag", &["x", "y", "flag"][..], 0), ("x,y,label", &["x", "y"], 1)]
    {
        let text = Cursor::new(format!("{header}\n{lines}"));
        let table = Reader::new("points.csv", text, &Default::default()).unwrap().read().unwrap();
        let (model, notes) =
            Pipeline::new().fit_anomaly_table(&table, &Default::default()).unwrap();
        assert_eq!(Vec::from_iter(model.columns().inputs()), expected_inputs);
        assert_eq!(notes.len(), expected_note_count);
    }
}

#[test]
fn new_rows_are_flagged_at_about_the_contamination_rate_in_many_dimensions() {
    let model = Pipeline::new().fit_anomaly(&generate_rows(300, 30, 4)).unwrap();
    let results = model.detect_anomalies(&generate_rows(2000, 30, 5)).unwrap();
    let flagged_count = results.iter().filter(|row| row.0).count();
    assert!((40..240).contains(&flagged_count), "{flagged_count} of 2000");
}

#[test]
fn a_deviation_in_a_constant_feature_is_an_anomaly() {
    let mut rows = generate_rows(300, 3, 6);
    rows.iter_mut().for_each(|row| row[2] = 0.0);
    let model = Pipeline::new().fit_anomaly(&rows).unwrap();
    let results = model.detect_anomalies(&[[0.0, 0.0, 0.0], [0.0, 0.0, 1000.0]]).unwrap();
    assert_eq!([results[0].0, results[1].0], [false, true]);
}
