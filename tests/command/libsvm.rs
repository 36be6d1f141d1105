//! `export`, and interoperability with LIBSVM's tools.

use crate::assertions::{assert_contains_all, assert_tables_close};
use crate::datasets::{generate_bands, generate_churn, generate_disc};
use crate::parsing::{get_column, get_number};
use crate::sandbox::{Sandbox, is_installed};

fn strip_header(table: &str) -> &str {
    table.split_once('\n').unwrap().1
}

#[test]
fn svm_predict_matches_exported_model() {
    if !is_installed("svm-predict") {
        return;
    }
    let sandbox =
        Sandbox::with_files([("train", &generate_bands(150, 1)), ("new", &generate_bands(100, 2))]);
    for flags in [
        "",
        "--scale standard --kernel polynomial",
        "--scale none",
        "--task regression --c 4",
        "--probabilities",
    ] {
        sandbox.run_ok(&format!(
            "widemargin fit train -m m.json --effort fast --holdout 0 {flags} \
             && widemargin export m.json --format libsvm -o m.model --range m.range \
             && svm-scale -r m.range new > scaled && svm-predict scaled m.model out"
        ));
        let actual = sandbox.run_ok("widemargin predict m.json new | cut -d, -f1");
        assert_tables_close(strip_header(&actual), &sandbox.read_file("out"), 0.005);
    }

    // With -b 1, LIBSVM's label follows the probabilities. Where the vote differs, widemargin
    // keeps the vote and adjusts the probabilities instead.
    sandbox.run_ok("svm-predict -b 1 scaled m.model probable");
    let [votes, expected] = ["out", "probable"].map(|name| sandbox.read_file(name));
    let actual = sandbox.run_ok("widemargin predict m.json new");
    let rows = actual.lines().zip(expected.lines()).skip(1).zip(votes.lines());
    let agreeing_rows =
        rows.filter(|((_, expected), vote)| expected.split(' ').next() == Some(vote));
    assert!(agreeing_rows.clone().count() >= 95);
    for ((actual, expected), _) in agreeing_rows {
        // LIBSVM couples probabilities only to within 0.005.
        assert_tables_close(actual, expected, 0.005);
    }
}

#[test]
fn export_indexes_columns_and_classes_in_order() {
    if !is_installed("svm-predict") {
        return;
    }
    let sandbox =
        Sandbox::with_files([("train", &generate_disc(150, 1)), ("new", &generate_disc(100, 2))]);
    let summary =
        sandbox.run_ok("widemargin fit train --effort fast --holdout 0 -m m >&2 && widemargin export m -o svm --range range");
    assert_contains_all(&summary, &["1  in\n", "2  out\n", "svm-scale -r range"]);
    sandbox.run_ok("awk -F, 'NR > 1 { print 0, \"1:\" $1, \"2:\" $2, \"3:\" $3 }' new > sparse");
    sandbox.run_ok("svm-scale -r range sparse > scaled && svm-predict scaled svm out");
    let expected = sandbox.read_file("out").replace('1', "in").replace('2', "out");
    assert_eq!(
        get_column(&sandbox.run_ok("widemargin predict m new"), 0),
        Vec::from_iter(expected.lines())
    );
}

#[test]
fn export_lists_one_hot_features_and_rejects_unsupported_models() {
    let sandbox = Sandbox::with_files([("churn", &generate_churn(60, 1))]);
    let fit = |flags| {
        sandbox
            .run_ok(&format!("widemargin fit churn -t left --effort fast --holdout 0 -m m {flags}"))
    };
    fit("--scale rank");
    sandbox.assert_error(
        "export m",
        1,
        "m: LIBSVM cannot express this model: its features are scaled by rank",
    );
    for (flags, message) in [
        ("--learner perceptron", "a perceptron; fit it with --effort fast"),
        ("--kernel laplacian", "RBF or sigmoid; fit it with --effort fast"),
        ("--solver partitioned", "a partitioned SVM; fit it with --effort fast --solver exact"),
    ] {
        fit(flags);
        sandbox.assert_error("export m", 1, message);
    }
    assert_eq!(sandbox.list_files(), ["churn", "m"]);
    fit("");
    assert_contains_all(&sandbox.run_ok("widemargin export m"), &["2  plan=basic\n", "4  age\n"]);
}

#[test]
fn imported_model_matches_svm_predict() {
    if !is_installed("svm-train") {
        return;
    }
    let sandbox =
        Sandbox::with_files([("train", &generate_bands(150, 1)), ("new", &generate_bands(100, 2))]);
    for (flags, option) in [("-s 2", ""), ("-s 3", ""), ("-b 1", "-b 1"), ("-s 1", "")] {
        sandbox.run_ok(&format!(
            "svm-train -g 0.001 {flags} train m && svm-predict {option} new m out"
        ));
        let (actual, expected) =
            (sandbox.run_ok("widemargin predict m new"), sandbox.read_file("out"));
        let expected = if option.is_empty() { &expected } else { strip_header(&expected) };
        assert_tables_close(
            strip_header(&actual),
            expected,
            if option.is_empty() { 1e-9 } else { 0.005 },
        );
    }
    let accuracy_percent = 100.0 * get_number(&sandbox.run_json("evaluate m new")["accuracy"]);
    assert_contains_all(
        &sandbox.run_ok("svm-predict new m out"),
        &[&format!("({accuracy_percent:.0}/100)")],
    );
    let model = sandbox.run_json("inspect m");
    assert_eq!([&model["svm_type"], &model["kernel"]], ["nu_svc", "rbf"]);
    assert_contains_all(
        &sandbox.read_file("m"),
        &[&format!("total_sv {}\n", model["support_vectors"])],
    );
}

#[test]
fn export_overwrites_only_files_named_by_flags() {
    let sandbox = Sandbox::with_files([("data", &generate_disc(60, 1))]);
    sandbox.run_ok("widemargin fit data --effort fast --holdout 0 --model m.json");
    for (existing, flags, flag) in [
        ("m.model", "", "--output"),
        ("m.range", "", "--range"),
        ("other.range", "--output other.model", "--range"),
    ] {
        sandbox.write_file(existing, "unrelated");
        let message = format!("{existing}: the file already exists; pass {flag} {existing} ");
        sandbox.assert_error(&format!("export m.json {flags}"), 1, &message);
        assert_eq!(sandbox.read_file(existing), "unrelated");
        assert_eq!(sandbox.list_files().len(), 3);

        sandbox.run_ok(&format!("widemargin export m.json {flags} {flag} {existing}"));
        assert_ne!(sandbox.read_file(existing), "unrelated");
        // Identical contents are not an overwrite.
        sandbox.run_ok(&format!("widemargin export m.json {flags} && rm *.model *.range"));
    }
}
