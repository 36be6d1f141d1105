//! A saved model is exact, and a damaged one is refused or harmless.

use serde_json::{Value, json};
use widemargin::perceptron::Perceptron;
use widemargin::{Dataset, FORMAT_VERSION, Kernel, Model, Pipeline, Scaling};

use crate::support::{self, Sample, build_column, fit_checked};

fn fit_models(sample: &Sample) -> [Model; 7] {
    let fixed = Pipeline::new().c(4.0).gamma(1.0);
    [
        fit_checked(&fixed.clone().probabilities(true), &sample.to_classification()),
        fit_checked(&fixed.epsilon(5.0).scaling(Scaling::Rank), &sample.to_regression()),
        fit_checked(&Pipeline::new().c(1.0).kernel(Kernel::Linear), &sample.to_classification()),
        fit_checked(
            &Pipeline::new().c(1.0).linear_svm().probabilities(true),
            &sample.to_classification(),
        ),
        fit_checked(
            &Pipeline::new().c(4.0).gamma(1.0).solver(widemargin::Solver::Partitioned),
            &sample.to_classification(),
        ),
        Pipeline::new().fit_anomaly(&sample.rows).unwrap(),
        fit_checked(&Pipeline::new().perceptron(Perceptron::new()), &sample.to_classification()),
    ]
}

fn generate_sample() -> Sample {
    Sample::generate_disc(12, 1).split_at(&[1020.0, 1045.0])
}

#[test]
fn close_large_values_stay_apart_after_saving() {
    let rows = build_column([20_000_001.0, 20_000_001.4]);
    for scaling in [Scaling::MinMax, Scaling::None] {
        let pipeline = Pipeline::new().scaling(scaling);
        let model = fit_checked(&pipeline, &Dataset::classes(&rows, &["a", "b"]).unwrap());
        assert_eq!(model.predict(&rows).unwrap(), ["a", "b"]);
    }
}

#[test]
fn a_file_that_is_truncated_inconsistent_or_newer_says_which() {
    let text = support::to_json(&fit_models(&generate_sample())[0]);
    let get_load_error = |text: &str| Model::from_json(text).map(drop).unwrap_err().to_string();
    for end in (0..text.len()).step_by(7) {
        assert!(
            get_load_error(&text[..end]).contains("truncated"),
            "{}",
            get_load_error(&text[..end])
        );
    }
    let mut value: Value = serde_json::from_str(&text).unwrap();
    *value.pointer_mut("/members/0/estimator/kernel/biases").unwrap() = json!([0.0]);
    assert!(get_load_error(&value.to_string()).contains("expected 3 biases, found 1"));
    value["format_version"] = json!(FORMAT_VERSION + 1);
    assert!(get_load_error(&value.to_string()).contains("upgrade"));
}

/// The path of every part of a document, with only the ends of its lists.
fn collect_paths(value: &Value, path: String, all: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, field)| collect_paths(field, format!("{path}/{name}"), all));
        }
        Value::Array(items) if !items.is_empty() => {
            for index in [0, items.len() - 1] {
                collect_paths(&items[index], format!("{path}/{index}"), all);
            }
        }
        _ => {}
    }
    all.push(path);
}

fn list_corruptions(part: &Value) -> Vec<Value> {
    let mut all = vec![json!(null), json!(0), json!(-1), json!(u32::MAX), json!(u64::MAX)];
    all.extend([json!(1e308), json!(-1e308), json!(""), json!([])]);
    if let Some(items @ [first, rest @ ..]) = part.as_array().map(Vec::as_slice) {
        let longer: Vec<_> = items.iter().chain([first]).collect();
        all.extend([json!(rest), json!(longer), json!(items.iter().rev().collect::<Vec<_>>())]);
    }
    all
}

#[test]
fn damage_to_any_part_is_rejected_or_leaves_a_model_that_answers_every_row() {
    let (sample, mut refused) = (generate_sample(), 0);
    for model in fit_models(&sample) {
        let (whole, mut paths) = (serde_json::to_value(&model).unwrap(), Vec::new());
        collect_paths(&whole, String::new(), &mut paths);
        for path in paths {
            for damage in list_corruptions(whole.pointer(&path).unwrap()) {
                let (mut value, what) = (whole.clone(), format!("{path} = {damage}"));
                *value.pointer_mut(&path).unwrap() = damage;
                let Ok(model) = Model::from_json(&value.to_string()) else {
                    refused += 1;
                    continue;
                };
                let rows = &sample.rows;
                assert!(model.predict(rows).map_or(true, |labels| labels.len() == 12), "{what}");
                for numbers in [model.decision_function(rows), model.probabilities(rows)] {
                    assert!(numbers.iter().flatten().all(|x| !x.is_nan()), "{what}");
                }
                drop(model.evaluate(&sample.to_classification()));
            }
        }
    }
    assert!(refused > 1000, "{refused}");
}
