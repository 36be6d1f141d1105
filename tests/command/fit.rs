//! `fit`: its search, summary and saved model.

use serde_json::{Value, json};

use crate::assertions::assert_contains_all;
use crate::datasets::{
    generate_bands, generate_churn, generate_disc, generate_table, generate_wave,
};
use crate::parsing::{get_column, get_number, parse_column};
use crate::sandbox::Sandbox;

fn get_trials(fit: &Value) -> impl Iterator<Item = &Value> {
    fit["trials"].as_array().unwrap().iter()
}

#[test]
fn test_score_matches_saved_model_predictions() {
    let test = generate_disc(200, 2);
    let sandbox = Sandbox::with_files([("train", &generate_disc(300, 1)), ("test", &test)]);
    let fit = sandbox.run_json("fit train --test test --model m");
    assert_eq!([&fit["rows"], &fit["features"], &fit["classes"]], [300, 3, 2]);
    for key in ["c", "gamma", "cv_score", "support_vectors", "seconds"] {
        assert!(get_number(&fit[key]) > 0.0, "{key}");
    }

    let predictions = sandbox.run_ok("widemargin predict m test");
    let pairs = get_column(&predictions, 0).into_iter().zip(get_column(&test, 3));
    let correct_count = pairs.filter(|(predicted, actual)| predicted == actual).count();
    assert!(correct_count > 180);
    assert_eq!(fit["test_score"], correct_count as f64 / 200.0);
    assert_eq!(sandbox.run_json("evaluate m test")["confusion"], fit["test"]["confusion"]);
}

#[test]
fn default_holdout_is_20_percent_and_refit_uses_all_rows() {
    let sandbox = Sandbox::with_files([("churn.csv", &generate_churn(300, 1))]);
    let output = sandbox.run("widemargin fit churn.csv --target left --model 'my model'");
    assert_contains_all(&output.stderr, &["column \"id\"", "15 missing values in column \"age\""]);
    assert_contains_all(
        &output.stdout,
        &["target \"left\"", "on 60 rows (95% CI", "Baseline", "C = "],
    );
    assert_contains_all(&output.stdout, &["True \\ predicted", "Recall", "on all 300 rows"]);
    assert_contains_all(&output.stdout, &["widemargin predict 'my model' "]);
    assert_eq!(
        sandbox.run_json("fit churn.csv --target left --holdout 0")["test_score"],
        Value::Null
    );
}

#[test]
fn model_file_is_independent_of_thread_count() {
    let files = [
        ("disc", &*generate_disc(400, 1)),
        ("bands", &generate_bands(200, 1)),
        ("wave", &generate_wave(150, 1)),
    ];
    let sandbox = Sandbox::with_files(files).link_directory("xtask/data");
    for arguments in [
        "xtask/data/spambase.csv.gz --effort fast --trials 4 --particles 4",
        "disc --effort thorough",
        "disc --prune on",
        "bands --probabilities --holdout 0.2",
        "bands --learner perceptron",
        "wave --task regression --holdout 0.2",
        "disc --solver partitioned --effort fast",
        "wave --task anomaly",
    ] {
        let [serial, parallel] = [1, 2].map(|threads| {
            sandbox.run_ok(&format!("widemargin fit {arguments} --threads {threads} --model m"));
            sandbox.read_file("m")
        });
        assert!(serial == parallel, "{arguments}");
    }
}

#[test]
fn localized_spreadsheet_export_gives_same_model() {
    let clean = generate_disc(100, 1);
    let localized = clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n");
    let sandbox = Sandbox::with_files([
        ("clean", &clean),
        ("export", &format!("\u{feff}Export\r\n\r\n{localized}")),
    ]);
    sandbox.run_ok("widemargin fit clean --holdout 0 -m a && gzip < export | widemargin fit - --holdout 0 -m b && cmp a b");
}

#[test]
fn regression_mae_is_in_target_units() {
    let test = generate_wave(100, 2);
    let sandbox = Sandbox::with_files([("train", &generate_wave(200, 1)), ("test", &test)]);
    let fit = sandbox.run_json("fit train --task regression --test test --model m");
    let predictions = sandbox.run_ok("widemargin predict m test");
    let errors = parse_column(&predictions, 0)
        .into_iter()
        .zip(parse_column(&test, 2))
        .map(|(predicted, actual)| (predicted - actual).abs());
    let mae = errors.sum::<f64>() / 100.0;
    assert!(mae < 0.5 && (get_number(&fit["test"]["mae"]) - mae).abs() < 1e-9, "{mae}");
}

#[test]
fn perceptron_converges_only_on_separable_data() {
    let format_row = |_, [a, b, _]: [f64; 3]| format!("{},{b},{}", a + a.signum(), a >= 0.0);
    let sandbox = Sandbox::with_files([
        ("separable", &generate_table("a,b,label", 100, 1, format_row)),
        ("disc", &generate_disc(100, 1)),
    ]);
    assert_eq!(sandbox.run_json("fit separable --learner perceptron --model m")["converged"], true);
    assert_eq!(sandbox.run_json("evaluate m separable")["accuracy"], 1.0);
    let summary = sandbox.run_ok("widemargin fit disc --learner perceptron --epochs 7");
    assert_contains_all(&summary, &["not converged after 7 epochs"]);
}

#[test]
fn search_flags_take_effect() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let fit = sandbox.run_json("fit disc --c 2^3 --gamma 0.5..4 --folds 3 --scale rank --seed 9");
    assert!(get_trials(&fit).count() > 1);
    for candidate in get_trials(&fit).map(|trial| &trial["candidate"]) {
        assert_eq!((&candidate["c"], &candidate["scaling"]), (&json!(8.0), &json!("rank")));
        assert!((0.5..=4.0).contains(&get_number(&candidate["gamma"])));
    }
    assert_eq!([&fit["folds"], &fit["seed"]], [3, 9]);

    let grid = sandbox
        .run_json("fit disc --search grid -c 1..16 -g 1..16 --trials 25 --exhaustive --prune off");
    let is_on_grid = |value: &Value| (get_number(value).log2() + 1e-9).fract() < 1e-6;
    let grid_trials = get_trials(&grid)
        .filter(|trial| ["c", "gamma"].iter().all(|key| is_on_grid(&trial["candidate"][key])));
    assert_eq!(grid_trials.filter(|trial| trial["folds"] == 5).count(), 25);
    assert_eq!(sandbox.run_json("fit disc -c 1 -g 1 --metric auc")["test"]["metric"], "auc");
    let linear = sandbox.run_json("fit disc --kernel linear --effort fast --memory 16MB");
    assert_eq!((&linear["kernel"], &linear["gamma"]), (&json!("linear"), &Value::Null));

    let f1 = sandbox.run_json("fit disc --metric f1 --positive in --c 0.5 --gamma 1");
    assert_eq!(f1["test_score"], f1["test"]["per_class"][0]["f1"]);
    let biased = sandbox.run_json("fit disc --class-weight in=0.001 --c 1 --gamma 1");
    assert_eq!(biased["test"]["per_class"][0]["recall"], 0.0);
}

#[test]
fn zero_weight_equals_row_removal() {
    let format_row =
        |row: usize, [a, b, _]: [f64; 3]| format!("{a},{b},{},{}", u8::from(row < 80), a > b);
    let sandbox =
        Sandbox::with_files([("all", &generate_table("a,b,w,label", 100, 1, format_row))]);
    sandbox.run_ok("head -81 all > subset");
    let [all, subset] = ["all", "subset"]
        .map(|file| sandbox.run_json(&format!("fit {file} --weight-column w --effort fast")));
    for key in ["rows", "features", "c", "gamma", "cv_score", "test", "support_vectors"] {
        assert_eq!(all[key], subset[key], "{key}");
    }
}

#[test]
fn time_limit_stops_search_with_usable_model() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(200, 1))]);
    let output = sandbox.run("widemargin fit disc --time-limit 0 --model m");
    assert_contains_all(&output.stderr, &["warning: the search reached its time limit"]);
    assert!(get_number(&sandbox.run_json("evaluate m disc")["accuracy"]) > 0.8);
}

#[test]
fn positive_class_defaults_to_minority_and_ignores_case() {
    let format_row = |index: usize| {
        format!(
            "{},{}\n",
            index * 13 % 50,
            if index.is_multiple_of(4) { "churned" } else { "stayed" }
        )
    };
    let sandbox = Sandbox::with_files([(
        "data",
        &format!("x,label\n{}", String::from_iter((0..100).map(format_row))),
    )]);
    for (flags, class) in [("", 0), ("--positive Stayed --class-weight Churned=2", 1)] {
        let fit = sandbox.run_json(&format!(
            "fit data --effort fast --holdout 0.2 --split random --metric f1 {flags}"
        ));
        assert_eq!(fit["test_score"], fit["test"]["per_class"][class]["f1"]);
        assert_ne!(fit["test_score"], fit["test"]["per_class"][1 - class]["f1"]);
    }
    assert!(
        sandbox
            .run_ok("widemargin fit data --effort fast --holdout 0.2 --split random --metric f1")
            .contains(" for \"churned\" on 20 rows")
    );
}

#[test]
fn totals_row_and_continuous_integer_target_are_errors() {
    let format_row = |index: usize| {
        format!("{},{},{}\n", ["a", "b"][index % 2], index * 7 % 31, 2700 + 25 * (index % 40))
    };
    let table = format!("kind,x,grams\n{}", String::from_iter((0..120).map(format_row)));
    let sandbox = Sandbox::with_files([
        ("data", &table),
        ("with_totals", &format!("{table}Total,1800,382500\n")),
    ]);
    sandbox.assert_error("fit data --target grams", 1, "looks continuous; pass --task regression");
    for flags in ["--target kind", "--target grams --task regression"] {
        sandbox.assert_error(
            &format!("fit with_totals {flags}"),
            1,
            "line 122, column \"kind\": this looks like a row of totals",
        );
    }
}

#[test]
fn model_flags_take_effect() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(120, 1))]);
    for (flags, key, expected, description) in [
        ("--kernel laplacian --effort fast", "kernel", "laplacian", "Laplacian kernel"),
        ("--kernel exponential --effort fast", "kernel", "exponential", "exponential kernel"),
        ("--scale robust --effort fast", "scaling", "robust", "robust"),
        ("--scale unit-norm --effort fast", "scaling", "unit_norm", "unit-norm"),
        ("--learner linear", "learner", "linear", "linear SVM"),
        ("--solver partitioned --effort fast", "solver", "partitioned", "partitioned SVM"),
    ] {
        let fit = sandbox.run_json(&format!("fit disc --holdout 0 --model m {flags}"));
        assert_eq!(fit[key], expected, "{flags}");
        assert_contains_all(&sandbox.run_ok("widemargin inspect m"), &[description]);
    }
}

#[test]
fn learned_metric_gives_noise_the_lowest_weight() {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(300, 1))]);
    let fit = sandbox.run_json("fit disc --holdout 0 --model m");
    assert_eq!(fit["column_weights"][2]["column"], "noise");
    assert_contains_all(&sandbox.run_ok("widemargin inspect m"), &["a learned", "Column weights"]);
    let unweighted = sandbox.run_json("fit disc --holdout 0 --no-metric-learning");
    assert_eq!(unweighted["column_weights"], json!([]));
}
