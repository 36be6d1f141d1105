//! `inspect`, on data and on models.

use serde_json::{Value, json};

use crate::assertions::assert_contains_all;
use crate::datasets::generate_churn;
use crate::parsing::get_column;
use crate::sandbox::Sandbox;

fn get_column_field(summary: &Value, key: &str) -> Value {
    summary["columns"].as_array().unwrap().iter().map(|column| column[key].clone()).collect()
}

#[test]
fn data_summary_lists_types_roles_missing_values_and_classes() {
    let data = generate_churn(100, 1);
    let sandbox = Sandbox::with_files([("churn", &data)]);
    let summary = sandbox.run_json("inspect churn --target left --ignore joined");
    assert_eq!(
        get_column_field(&summary, "kind"),
        json!(["number", "date", "text", "number", "text"])
    );
    assert_eq!(get_column_field(&summary, "missing"), json!([0, 0, 0, 5, 0]));
    let roles = json!(["identifier", "left out", "feature", "feature", "target"]);
    assert_eq!((get_column_field(&summary, "use"), &summary["features"]), (roles, &json!(4)));
    let yes_count = get_column(&data, 4).into_iter().filter(|&left| left == "yes").count();
    let counts =
        json!([{ "label": "no", "rows": 100 - yes_count }, { "label": "yes", "rows": yes_count }]);
    assert_eq!(summary["class_counts"], counts);
}

#[test]
fn fit_errors_are_reported_as_warnings() {
    let sandbox =
        Sandbox::with_files([("churn", &(generate_churn(100, 1) + "9999,someday,pro,old,no\n"))]);
    let output = sandbox.run("widemargin inspect churn --strict");
    assert_eq!(output.status, Some(0));
    assert_contains_all(&output.stdout, &["101 rows, 5 columns"]);
    assert_contains_all(
        &output.stderr,
        &["\"someday\" is not a date", "\"old\" is not a number", "--target"],
    );
    sandbox.assert_error("inspect churn --target absent", 1, "there is no column \"absent\"");
}

#[test]
fn model_summary_matches_fit_summary() {
    let sandbox = Sandbox::with_files([("churn", &generate_churn(100, 1))]);
    let fit = sandbox.run_json("fit churn --target left --keep joined --effort fast --model m");
    let saved = sandbox.run_json("inspect m");
    assert_eq!(saved["inputs"], json!(["joined", "plan", "age"]));
    for (key, value) in saved.as_object().unwrap() {
        assert_eq!(value, &fit[key], "{key}");
    }
    assert_contains_all(
        &sandbox.run_ok("widemargin inspect m"),
        &["RBF kernel", "joined, plan, age"],
    );
}
