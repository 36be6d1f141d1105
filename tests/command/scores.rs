//! How `fit` validates, and what it reports about that.

use serde_json::{Value, json};

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_disc, generate_rare_class, generate_table, generate_wave};
use crate::parsing::{get_column, get_number, parse_column};
use crate::sandbox::Sandbox;

const FIXED: &str = "--c 4 --gamma 2";

#[test]
fn small_table_gets_nested_cross_validation_that_matches_its_predictions() {
    let data = generate_disc(60, 1);
    let sandbox = Sandbox::with_files([("disc", &data)]);
    let fit = sandbox.run_json(&format!("fit disc {FIXED} --predictions out"));
    let test = &fit["test"];
    assert_eq!(test["source"], "nested_cross_validation");
    assert_eq!([&test["rows"], &test["folds"], &test["repeats"]], [60, 5, 3]);
    let class_rows = test["per_class"].as_array().unwrap().iter();
    assert_eq!(class_rows.map(|class| get_number(&class["rows"])).sum::<f64>(), 60.0);

    let csv = sandbox.read_file("out");
    assert!(csv.starts_with("line,repeat,actual,prediction,score_in,score_out\n2,1,"), "{csv}");
    let labels = get_column(&data, 3).into_iter().flat_map(|label| [label; 3]);
    assert_eq!(get_column(&csv, 2), Vec::from_iter(labels));
    let pairs = Vec::from_iter(get_column(&csv, 2).into_iter().zip(get_column(&csv, 3)));
    for repeat in 0..3 {
        let correct = pairs[repeat..].iter().step_by(3).filter(|pair| pair.0 == pair.1);
        assert_eq!(test["repeat_scores"][repeat], correct.count() as f64 / 60.0);
    }
    let summary = sandbox.run_ok(&format!("widemargin fit disc {FIXED} --repeats 2"));
    assert_contains_all(&summary, &["Nested CV score", "on 60 rows", "2 repeats scored from"]);
}

#[test]
fn summary_names_split_and_its_reason() {
    let visits = generate_table("patient_id,a,day,label", 300, 1, |row, [a, b, _]| {
        format!("p{},{a},{b},{}", row * 7 % 60, a > 0.0)
    });
    let prices = generate_table("date,a,label", 300, 1, |row, [a, ..]| {
        format!("2024-{:02}-{:02},{a},{}", 1 + row / 25, 1 + row % 25, a > 0.0)
    });
    let sandbox = Sandbox::with_files([("visits", &visits), ("prices", &prices)]);
    for (arguments, expected) in [
        ("visits", json!(["group", "patient_id", true])),
        ("visits --group-column patient_id", json!(["group", "patient_id", false])),
        ("visits --time-column day", json!(["time", "day", false])),
        ("visits --split random", json!(["random", null, null])),
        ("prices --predictions out", json!(["time", "date", true])),
    ] {
        let fit = sandbox.run_json(&format!("fit {arguments} {FIXED}"));
        let actual = json!([fit["split"], fit["split_column"], fit["split_column_detected"]]);
        assert_eq!(actual, expected, "{arguments}");
    }
    let last_lines = Vec::from_iter((242..=301).map(f64::from));
    assert_eq!(parse_column(&sandbox.read_file("out"), 0), last_lines);
    let summary = sandbox.run_ok(&format!("widemargin fit prices {FIXED}"));
    assert_contains_all(&summary, &["forward in time: the rows are sorted by \"date\" (detected)"]);
}

#[test]
fn rare_class_defaults_to_f1_with_baseline_in_f1() {
    let data = generate_rare_class(400, 1);
    let sandbox = Sandbox::with_files([("rare", &data)]);
    let fit = sandbox.run_json(&format!("fit rare {FIXED} --test rare"));
    assert_eq!([&fit["metric"], &fit["positive"]], ["f1", "rare"]);
    assert_contains_all(fit["metric_reason"].as_str().unwrap(), &["under 10%"]);
    let prevalence = data.matches("rare").count() as f64 / 400.0;
    let constant_f1 = 2.0 * prevalence / (1.0 + prevalence);
    assert!((get_number(&fit["test"]["score_baseline"]) - constant_f1).abs() < 1e-12);
    assert!((get_number(&fit["test"]["baseline"]) - (1.0 - prevalence)).abs() < 1e-12);
}

#[test]
fn evaluate_matches_metrics_computed_from_predicted_probabilities() {
    let test = generate_disc(100, 2);
    let sandbox = Sandbox::with_files([("train", &generate_disc(100, 1)), ("test", &test)]);
    sandbox.run_ok(&format!("widemargin fit train {FIXED} --metric log-loss --holdout 0 -m m"));
    let probabilities = parse_column(&sandbox.run_ok("widemargin predict m test"), 2);
    let select = |class: &str| -> Vec<f64> {
        let rows = get_column(&test, 3).into_iter().zip(&probabilities);
        rows.filter(|row| row.0 == class).map(|row| *row.1).collect()
    };
    let (positives, negatives) = (select("out"), select("in"));
    let true_class = positives.iter().copied().chain(negatives.iter().map(|value| 1.0 - value));
    let count_below = |value: &f64| negatives.iter().filter(|other| *other < value).count();
    let ordered_pair_count: usize = positives.iter().map(count_below).sum();
    let precision_at = |value: &f64| {
        let count_above = |values: &[f64]| values.iter().filter(|other| *other >= value).count();
        count_above(&positives) as f64 / count_above(&probabilities) as f64
    };

    let scores = sandbox.run_json("evaluate m test");
    for (key, expected) in [
        ("log_loss", true_class.clone().map(|value| -value.ln()).sum::<f64>() / 100.0),
        ("brier_score", true_class.map(|value| (1.0 - value).powi(2)).sum::<f64>() / 100.0),
        ("auc", ordered_pair_count as f64 / (positives.len() * negatives.len()) as f64),
        (
            "average_precision",
            positives.iter().map(precision_at).sum::<f64>() / positives.len() as f64,
        ),
    ] {
        assert!((get_number(&scores[key]) - expected).abs() < 1e-6, "{key}: {scores}");
    }
    assert_eq!(scores["score"], scores["log_loss"]);
}

#[test]
fn regression_metric_is_the_test_score() {
    let sandbox = Sandbox::with_files([("wave", &generate_wave(100, 1))]);
    for metric in ["mae", "rmse"] {
        let fit = sandbox.run_json(&format!(
            "fit wave --task regression {FIXED} --holdout 0.3 --metric {metric}"
        ));
        assert_eq!(fit["test_score"], fit["test"][metric]);
        assert!(get_number(&fit["test_score"]) < get_number(&fit["test"]["score_baseline"]));
    }
}

#[test]
fn importances_are_computed_on_request_and_rank_noise_last() {
    let sandbox =
        Sandbox::with_files([("disc", &generate_disc(300, 1)), ("test", &generate_disc(200, 2))]);
    assert_eq!(sandbox.run_json(&format!("fit disc {FIXED}"))["importances"], Value::Null);
    for flags in ["--importances", "--importances --test test", "--report page"] {
        let fit = sandbox.run_json(&format!("fit disc {FIXED} {flags}"));
        let [_, second, last] = &fit["importances"].as_array().unwrap()[..] else {
            panic!("{fit}")
        };
        assert_eq!(last["column"], "noise", "{flags}");
        assert!(get_number(&second["loss"]) > 0.1 && get_number(&last["loss"]) < 0.05, "{flags}");
        assert!(get_number(&second["deviation"]) > 0.0, "{flags}");
        // No line separates a disc from its surroundings.
        let linear_score = fit["linear_score"].as_f64();
        assert_eq!(linear_score.is_some_and(|score| score < 0.7), flags == "--report page");
    }
}

#[test]
fn test_labels_come_from_their_own_file() {
    let sandbox =
        Sandbox::with_files([("train", &generate_disc(100, 1)), ("test", &generate_disc(50, 2))]);
    sandbox.run_ok("for f in train test; do cut -d, -f-3 $f > $f.x; cut -d, -f4 $f > $f.y; done");
    let joined = sandbox.run_json(&format!("fit train --test test {FIXED}"));
    let separate = sandbox.run_json(&format!(
        "fit train.x --labels train.y --test test.x --test-labels test.y {FIXED}"
    ));
    assert_eq!(separate["test"], joined["test"]);
}
