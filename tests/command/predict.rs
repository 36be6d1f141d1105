//! The CSV that `predict` writes.

use std::io::{BufRead, BufReader, Write};

use crate::assertions::assert_contains_all;
use crate::datasets::{generate_bands, generate_churn, generate_disc, generate_table};
use crate::parsing::get_column;
use crate::sandbox::Sandbox;

fn create_disc_sandbox() -> Sandbox {
    let sandbox = Sandbox::with_files([("disc", &generate_disc(100, 1))]);
    sandbox.run_ok("widemargin fit disc --effort fast --holdout 0 --model m");
    sandbox
}

fn create_churn_sandbox() -> Sandbox {
    let sandbox = Sandbox::with_files([("churn", &generate_churn(200, 1))]);
    sandbox.run_ok("widemargin fit churn --target left --holdout 0 --model m");
    sandbox
}

#[test]
fn columns_match_by_name_and_passthrough_text_is_verbatim() {
    let sandbox = create_churn_sandbox();
    sandbox
        .write_file("new", "Age,id,plan,joined\n78,007,basic,2024-03-10\n22,1e3,pro,2024-03-10\n");
    let predictions = sandbox.run_ok("widemargin predict m - --carry id < new");
    assert_eq!(predictions, "id,prediction\n007,yes\n1e3,no\n");
    sandbox.write_file("new", "age,joined\n78,2024-03-10\n");
    sandbox.assert_error(
        "predict m new",
        1,
        "new: the model needs columns that are not here: \"plan\"",
    );
}

#[test]
fn missing_values_and_unseen_categories_are_predicted_with_notes() {
    let sandbox = create_churn_sandbox();
    sandbox.write_file("new", "joined,plan,age\n2024-03-10,gold,30\n2024-03-10,pro,\n");
    let output = sandbox.run("widemargin predict m new");
    assert_eq!(output.stdout.lines().count(), 3);
    assert_contains_all(&output.stderr, &["1 missing value in column \"age\"", "such as \"gold\""]);
    assert_eq!(sandbox.run("widemargin predict m new --quiet").stderr, "");
}

#[test]
fn model_stores_custom_missing_value_markers() {
    let standard = generate_churn(100, 1);
    let custom = standard.replacen("NA", "-999.0", 3).replace("NA", "-");
    let sandbox = Sandbox::with_files([("standard", &standard), ("custom", &custom)]);
    sandbox.assert_error(
        "fit custom --target left --strict",
        1,
        "\"-\" is not a number; correct it, name it in --missing",
    );
    let predict = |file, flags| {
        sandbox.run_ok(&format!(
            "widemargin fit {file} -t left --holdout 0 --probabilities -m m {flags}"
        ));
        sandbox.run_ok(&format!("widemargin predict m {file}"))
    };
    assert_eq!(predict("custom", "--missing -999,-"), predict("standard", ""));
}

#[test]
fn predicted_class_has_highest_probability() {
    let sandbox =
        Sandbox::with_files([("bands", &generate_bands(150, 1)), ("new", &generate_bands(300, 2))]);
    let csv = sandbox.run_ok(
        "widemargin fit bands --holdout 0 --probabilities -m m >&2; widemargin predict m new",
    );
    assert!(csv.starts_with("prediction,probability_-1,probability_0,probability_1\n"));
    for line in csv.lines().skip(1) {
        let cells: Vec<f64> = line.split(',').map(|cell| cell.parse().unwrap()).collect();
        let probabilities = &cells[1..];
        let highest = probabilities[(cells[0] + 1.0) as usize];
        assert!(probabilities.iter().all(|&other| (0.0..=highest).contains(&other)), "{line}");
        assert!((probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-9, "{line}");
    }
}

#[test]
fn spreadsheet_formulas_are_escaped() {
    let labels = ["=1+1", "@SUM(A1)", "-1", "+"];
    let format_row = |row: usize, [a, ..]: [f64; 3]| {
        format!("{},{}", a + 9.0 * (row % 4) as f64, labels[row % 4])
    };
    let new = "x,=note\n0,-2+3\n9,plain\n18,-0.5\n27,+cmd\n";
    let sandbox = Sandbox::with_files([
        ("train", &generate_table("x,label", 40, 1, format_row)),
        ("new", new),
    ]);
    sandbox
        .run_ok("widemargin fit train --holdout 0 --model m && widemargin predict m new --carry =note -o out");
    let expected = "'=note,prediction\n'-2+3,'=1+1\nplain,'@SUM(A1)\n-0.5,-1\n'+cmd,+\n";
    assert_eq!(sandbox.read_file("out"), expected);
}

#[test]
fn unbounded_input_streams_and_broken_pipe_is_not_an_error() {
    let sandbox = create_disc_sandbox();
    let output =
        sandbox.run("yes 0,0,0 2>&- | widemargin predict m - | head -3; exit ${PIPESTATUS[1]}");
    assert_eq!(
        (output.status, &*output.stdout, &*output.stderr),
        (Some(0), "prediction\nin\nin\n", "")
    );

    for command in
        ["fit disc -c 1 -g 1", "fit disc -c 1 -g 1 --json", "inspect m", "completions bash"]
    {
        let mut child = sandbox.spawn(&format!("widemargin {command}"));
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{command}: {output:?}");
    }
}

#[test]
fn multi_batch_output_is_complete_or_absent() {
    let sandbox = create_disc_sandbox();
    // Padding spreads few rows over several batches.
    let format_row = |row: usize| format!("{row},{},0,0,{:x<500}\n", row % 2, "");
    let long = format!("id,a,b,noise,padding\n{}", (0..20_000).map(format_row).collect::<String>());
    sandbox.write_file("long", &long);
    let predictions = sandbox.run_ok("widemargin predict m long --carry id");
    assert!(get_column(&predictions, 0) == get_column(&long, 0));
    assert!(get_column(&predictions, 1) == ["in", "out"].repeat(10_000));

    sandbox.write_file("long", &(long + "0,invalid,0,0,\n"));
    sandbox.assert_error(
        "predict m long --strict --output out",
        1,
        "long, line 20002, column \"a\"",
    );
    assert_eq!(sandbox.list_files(), ["disc", "long", "m"]);
}

#[test]
fn thousands_separator_from_training_is_not_read_as_decimal_point() {
    let format_row = |index: usize| {
        let weight = 200 + index * 37 % 2800;
        let (thousands, class) = if weight < 1000 {
            ("".into(), "small")
        } else {
            (format!("{}.", weight / 1000), "big")
        };
        format!("{thousands}{:03},5\t{class}\n", weight % 1000)
    };
    let sandbox = Sandbox::with_files([(
        "eu",
        &format!("w\tlabel\n{}", String::from_iter((0..150).map(format_row))),
    )]);
    sandbox.run_ok("widemargin fit eu --holdout 0 --model m");
    let predict = |rows: &str, flags: &str| {
        sandbox.write_file("new", &format!("w\tother\n{rows}"));
        sandbox.run_ok(&format!("widemargin predict m new {flags}"))
    };
    assert_eq!(predict("2.500\t1\n", "--decimal comma"), "prediction\nbig\n");
    assert_eq!(predict("2.500\t1\n300,5\t1\n", ""), "prediction\nbig\nsmall\n");
    assert_eq!(predict("2500.25\t1\n300.125\t1\n", ""), "prediction\nbig\nsmall\n");
    sandbox.write_file("new", "w\tother\n2.500\t0.5\n");
    sandbox.assert_error("predict m new", 1, "\"2.500\" can be read in two ways; pass --decimal");
}

#[test]
fn model_without_schema_matches_columns_by_position() {
    let rows: Vec<[f64; 2]> =
        (0..80).map(|index| [f64::from(index), f64::from(index % 7)]).collect();
    let labels: Vec<f64> = rows.iter().map(|row| f64::from(row[0] >= 40.0)).collect();
    let sandbox =
        Sandbox::with_files([("new", "a,b\n3,2\n75,3\n"), ("known", "3,2,0.0\n75,3,1\n")]);
    widemargin::Pipeline::new().fit(&rows, &labels).unwrap().save(sandbox.get_path("m")).unwrap();
    assert_eq!(sandbox.run_ok("widemargin predict m new"), "prediction\n0\n1\n");
    assert_eq!(sandbox.run_json("evaluate m known")["score"], 1.0);
    sandbox.write_file("new", "3,2\nNA,3\n");
    sandbox.assert_error("predict m new", 1, "line 2, column \"column_1\": the value is missing");
}

#[test]
fn out_of_range_values_and_unknown_classes_are_reported() {
    let sandbox = create_churn_sandbox();
    sandbox.write_file(
        "new",
        "joined,plan,age,left\n2024-03-10,pro,30,no\n2024-03-10,pro,9000,maybe\n",
    );
    let range_note = "column \"age\" has 1 value far outside its range";
    assert_contains_all(&sandbox.run("widemargin predict m new").stderr, &[range_note]);
    let class_note = "does not know the class of 1 row, such as \"maybe\"";
    assert_contains_all(&sandbox.run("widemargin evaluate m new").stderr, &[class_note]);
    sandbox.assert_error("predict m new --output out.xlsx", 2, "plain text, not xlsx");
}

#[test]
fn output_to_standard_stream_does_not_replace_log() {
    let sandbox = create_churn_sandbox();
    let predictions = sandbox.run_ok("widemargin predict m churn");
    for (path, descriptor) in [("/dev/stderr", 2), ("/dev/stdout", 1), ("/dev/fd/3", 3)] {
        sandbox.write_file("log", "before\n");
        sandbox.run_ok(&format!(
            "exec {descriptor}>> log; widemargin predict m churn --quiet --output {path} \
             && echo after >&{descriptor}"
        ));
        assert_eq!(sandbox.read_file("log"), format!("before\n{predictions}after\n"), "{path}");
    }
}

#[test]
fn each_row_is_answered_before_stdin_closes() {
    let sandbox = create_disc_sandbox();
    // `timeout` turns a deadlock into end-of-file.
    let mut child = sandbox.spawn_with_stdin("exec timeout 120 widemargin predict m -");
    let mut stdin = child.stdin.take().unwrap();
    let mut responses = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    stdin.write_all(b"a,b,noise\n0,0,0\n").unwrap();
    assert_eq!(Vec::from_iter(responses.by_ref().take(2)), ["prediction", "in"]);
    for (row, expected) in [("1,1,0\n", "out"), ("0.1,0,0\n", "in")] {
        stdin.write_all(row.as_bytes()).unwrap();
        assert_eq!(responses.next().as_deref(), Some(expected));
    }
    drop(stdin);
    assert!(child.wait().unwrap().success());
}

#[test]
fn json_lines_are_read_and_written() {
    let sandbox = create_disc_sandbox();
    sandbox.write_file("new", "{\"id\":\"=1\",\"a\":0,\"b\":0,\"noise\":0}\n");
    let expected = "{\"id\":\"=1\",\"prediction\":\"in\"}\n";
    assert_eq!(
        sandbox.run_ok("widemargin predict m new --carry id --output-format jsonl"),
        expected
    );
    sandbox.run_ok("widemargin predict m new --carry id --output out.jsonl");
    assert_eq!(sandbox.read_file("out.jsonl"), expected);
    assert_eq!(sandbox.run_json("inspect new")["rows"], 1);
}
