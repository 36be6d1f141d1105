//! What LIBSVM would misread is an error, and no file is changed.

use crate::files::MODEL;
use crate::sandbox::{Sandbox, Tools, decode_output};

const VALID_DATA: &str = "1 1:1\n-1 1:-1\n";

/// Checks that a command fails with a message, and leaves every file as it was.
#[track_caller]
fn assert_rejected(data: &str, line: &str, message: &str) {
    let sandbox = Sandbox::new();
    let files = [("data", data), ("model", MODEL), ("out", "earlier")];
    files.iter().for_each(|(name, contents)| sandbox.write_file(name, contents));
    let output = sandbox.run_unchecked(&Tools::widemargin(), line);
    assert_eq!(output.status.code(), Some(1), "{line}");
    assert!(
        decode_output(&output.stderr).contains(message),
        "{line}: {}",
        decode_output(&output.stderr)
    );
    assert_eq!(sandbox.list_files(), ["data", "model", "out"]);
    files.iter().for_each(|(name, contents)| assert_eq!(sandbox.read_file(name), *contents));
}

#[test]
fn invalid_numbers_are_rejected_with_their_line_by_every_tool() {
    for row in ["1 1:nan", "1 1:1e999", "1 1:0,5", "1 2:.", "1 4294967297:1", "1 2:1 1:1", "x 1:1"]
    {
        for line in ["svm-train data out", "svm-predict data model out", "svm-scale -s out data"] {
            assert_rejected(&format!("{VALID_DATA}{row}\n"), line, "data, line 3");
        }
    }
}

#[test]
fn invalid_row_after_many_batches_leaves_no_partial_predictions() {
    let data = VALID_DATA.repeat(200_000) + "1 1:x\n";
    assert_rejected(&data, "svm-predict data model out", "data, line 400001");
}

#[test]
fn classes_must_be_integers() {
    assert_rejected("1 1:1\n\n0.5 1:2\n", "svm-train data", "data, line 3: the class 0.5 is not");
    assert_rejected("0.5 1:2\n", "svm-train data", "for regression, use -s 3 or -s 4");
    assert_rejected("1 1:1\n3e9 1:2\n", "svm-train -v 2 data", "data, line 2: the class");
}

#[test]
fn precomputed_rows_need_a_serial_and_every_value() {
    let train = "svm-train -t 4 data";
    assert_rejected("1 0:1 1:1 2:0\n2 0:3 1:0 2:1\n", train, "line 2: the first column must be");
    assert_rejected("1 0:1 1:1 2:0\n2 0:2 2:1\n", train, "line 2: index 1 is missing");
}

#[test]
fn invalid_options_are_named() {
    for (line, message) in [
        ("svm-train -c 1O data", "-c takes a number, not \"1O\""),
        ("svm-train -c 0 data", "C is 0"),
        ("svm-train -g -1 data", "gamma is -1"),
        ("svm-train -s 5 data", "-s takes an integer from 0 to 4"),
        ("svm-train -d 2.5 data", "-d takes an integer"),
        ("svm-train -v 1 data", "-v takes an integer from 2"),
        ("svm-train -w 1 data", "\"-w\" must end in a label"),
        ("svm-train -w1 0 data", "two classes must have a weight above 0"),
        ("svm-train -z 1 data", "Unknown option: -z"),
        ("svm-train data -c 10", "\"-c\" must come before the files"),
        ("svm-train absent", "absent: cannot read it"),
        ("svm-train data absent/model", "absent/model: cannot write it"),
        ("svm-predict data data out", "data, line 1: \"1\" is not a key"),
        ("svm-scale -l 1 data", "a lower limit must be below"),
        ("svm-scale -r model -s out data", "cannot be used together"),
        ("svm-scale data out", "there is one data file"),
    ] {
        assert_rejected(VALID_DATA, line, message);
    }
}

#[test]
fn input_is_never_overwritten() {
    for line in ["svm-train data data", "svm-predict data model model", "svm-scale -s data data"] {
        assert_rejected(VALID_DATA, line, "also an input");
    }
}

#[test]
fn impossible_requests_are_rejected() {
    assert_rejected("", "svm-train data", "data: there are no rows");
    assert_rejected("1 1:1\n2 1:2\n2 1:3\n2 1:4\n", "svm-train -s 1 -n 0.9 data", "infeasible");
    assert_rejected(
        "1 1:-1e308\n1 1:1e308\n1 1:5\n",
        "svm-scale data",
        "line 3: scaling overflows",
    );
}
