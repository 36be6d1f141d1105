//! Invalid input produces a one-line error with its location, and modifies no file.

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_churn, generate_disc, generate_wave};
use crate::sandbox::Sandbox;

#[test]
fn invalid_data_leaves_existing_model_unchanged() {
    let sandbox = Sandbox::with_files([("model", "previous")]);
    let valid = generate_disc(30, 1);
    for (text, flags, message) in [
        (String::new(), "", "data: the file is empty"),
        (valid.replace("out", "in"), "", "data, column \"label\": every row has the class \"in\""),
        (format!("{valid}1,2,in\n"), "", "data, line 32: "),
        (
            format!("{valid}1,text,3,in\n"),
            "",
            "data, line 32, column \"b\": \"text\" is not a number",
        ),
        (
            format!("{valid}inf,2,3,in\n"),
            "",
            "data, line 32, column \"a\": \"inf\" is not a finite",
        ),
        (
            valid.clone(),
            "--target kind",
            "data: there is no column \"kind\"; the columns are \"a\"",
        ),
        (
            valid.clone(),
            "--positive up",
            "data: no row has the class \"up\"; the classes are \"in\"",
        ),
        (valid.clone(), "--test absent", "absent: cannot read it"),
        (valid.clone(), "--task regression", "data, column \"label\": regression needs"),
        (generate_wave(30, 1), "", "data, column \"height\": the target has 30 distinct numbers"),
        (
            generate_churn(30, 1),
            "",
            "(likely targets: \"plan\", \"left\"); name the target with --target",
        ),
    ] {
        sandbox.write_file("data", &text);
        sandbox.assert_error(&format!("fit data --strict --model model {flags}"), 1, message);
        assert_eq!(sandbox.read_file("model"), "previous");
        assert_eq!(sandbox.list_files(), ["data", "model"]);
    }
}

#[test]
fn corrupt_model_error_names_file_and_cause() {
    let sandbox = Sandbox::with_files([("data", &generate_disc(30, 1)), ("out", "previous")]);
    sandbox.run_ok("widemargin fit data --effort fast --holdout 0 --model model");
    let model = sandbox.read_file("model");
    for (text, message) in [
        (model[..model.len() / 2].to_owned(), "it is truncated"),
        (model.replace("\"format_version\":2", "\"format_version\":99"), "format version 99"),
        (model.replace("\"biases\":[", "\"biases\":[0,"), "expected 1 biases, found 2"),
        ("{\"format_version\": 2}".into(), "missing field"),
    ] {
        sandbox.write_file("corrupt", &text);
        for command in [
            "predict corrupt data -o out",
            "evaluate corrupt data",
            "inspect corrupt",
            "export corrupt -o out",
        ] {
            sandbox.assert_error(command, 1, "error: corrupt: ");
            sandbox.assert_error(command, 1, message);
        }
    }
    assert_eq!(sandbox.read_file("out"), "previous");
    sandbox.assert_error("predict data model", 2, "the model, model, must come before the data");
}

#[test]
fn output_never_overwrites_input() {
    let data = generate_disc(30, 1);
    let sandbox = Sandbox::with_files([("data", &data), ("test", &data)]);
    sandbox.run_ok(
        "widemargin fit data --effort fast --holdout 0 --model model && cp model copy && ln -s data soft && ln data hard",
    );
    for command in [
        "fit data --model ./data",
        "fit data --report soft",
        "fit data --checkpoint hard",
        "fit data --predictions data",
        "fit data --test data --test-labels test --model test",
        "fit data --test test --model test",
        "fit data --labels test --predictions test",
        "predict model data --labels test --output test",
        "prune data --labels test --output test",
        "fit - --model data < data",
        "predict model data --output model",
        "predict model soft --output data",
        "prune data --output data",
        "export model --output model",
        "export model --range model",
    ] {
        sandbox.assert_error(command, 1, "it is also an input");
    }
    sandbox.assert_error(
        "fit data --model new --report ./new",
        1,
        "two outputs have the same path",
    );
    assert_eq!([sandbox.read_file("data"), sandbox.read_file("test")], [data.clone(), data]);
    assert_eq!(sandbox.read_file("model"), sandbox.read_file("copy"));
}

#[test]
fn unwritable_output_fails_before_data_is_read() {
    Sandbox::with_files([]).assert_error(
        "fit absent --model no/such/directory",
        1,
        "no/such/directory: cannot write",
    );
}

#[test]
fn usage_errors_exit_with_status_2() {
    let sandbox = Sandbox::with_files([("data", &generate_disc(30, 1))]);
    for (command, message) in [
        ("fit data --c -1", "C is -1"),
        ("fit data --gamma 4..2", "gamma is 4 to 2"),
        ("fit data --folds 1", "the number of folds is 1"),
        ("fit data --degree 2", "--degree requires --kernel polynomial"),
        ("fit data --epochs 3", "require --learner perceptron"),
        ("fit data --learner perceptron --c 1", "C does not apply"),
        ("fit data --learner perceptron --learning-rate -2", "is -2"),
        ("fit data --min-pts 3 --low-pts 9", "low_pts is 9"),
        ("fit data --learner linear --gamma 1", "gamma does not apply"),
        ("fit data --metric mae", "does not apply to classification"),
        ("fit data --contamination 0.1", "does not apply to a supervised fit"),
        ("fit data --task anomaly --contamination 0.9", "is 0.9"),
        ("fit data --task anomaly --holdout 0.2", "--holdout does not apply to --task anomaly"),
        ("fit data --holdout 0 --importances", "--importances does not apply to --holdout 0"),
        ("fit data --split group", "does not apply to rows without groups"),
        ("fit data --repeats 0", "the number of repeats is 0"),
        ("fit data --model -", "cannot be an output"),
        ("fit - --test -", "standard input can be read only once"),
        ("prune data --output kept --epsilon -1", "is -1"),
    ] {
        sandbox.assert_error(command, 2, message);
    }
    for flags in
        ["--holdout 1", "--memory 500", "--threads 0", "--metric unknown", "--time-limit invalid"]
    {
        let output = sandbox.run(&format!("widemargin fit data {flags}"));
        assert_eq!(output.status, Some(2));
        assert_contains_all(&output.stderr, &flags.split(' ').collect::<Vec<_>>());
    }
}
