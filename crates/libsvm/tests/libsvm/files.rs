//! Reading and writing model and range files.

use widemargin_libsvm::{Model, Range};

use crate::sandbox::{Sandbox, decode_output};

/// f(x) = 2x₁ − x₂ − 0.5, and a positive score means 4.
pub(crate) const MODEL: &str = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\n\
    rho 0.5\nlabel 4 -9\nprobA -2\nprobB 0\nnr_sv 1 1\nSV\n2 1:1 \n-1 2:1 \n";
const RANGE: &str = "y\n0 1\n-3 5\nx\n-1 1\n1 0 0.10000000000000001\n7 -2 2\n";

fn serialize_model(model: &Model) -> String {
    let mut bytes = Vec::new();
    model.write_to(&mut bytes).unwrap();
    decode_output(&bytes)
}

#[test]
fn model_predicts_by_its_formula() {
    let model = Model::parse("m", MODEL.as_bytes()).unwrap();
    // A score of exactly zero goes to the later label.
    let rows = [[0.0, 1.0, 0.5], [0.0, 0.0, 1.0], [0.0, 0.25, 0.0]];
    assert_eq!(model.predict(&rows).unwrap(), [4.0, -9.0, -9.0]);
    let first = model.probabilities(&rows).unwrap().values[0];
    assert!((first - 1.0 / (1.0 + (-2.0_f64).exp())).abs() < 1e-15);
}

#[test]
fn recorded_models_are_written_back_unchanged_except_for_the_sign_of_zero() {
    for (recording, part) in [
        (include_str!("recorded/c-svc"), 4),
        (include_str!("recorded/nu-svc"), 4),
        (include_str!("recorded/epsilon-svr"), 4),
        (include_str!("recorded/nu-svr"), 4),
        (include_str!("recorded/one-class-probabilities"), 0),
    ] {
        let file = recording.split("~~~~\n").nth(part).unwrap();
        assert_eq!(
            serialize_model(&Model::parse("m", file.as_bytes()).unwrap()),
            file.replace("-0 ", "0 ")
        );
    }
}

#[test]
fn values_with_more_than_eight_digits_survive_saving() {
    let sandbox = Sandbox::new();
    let file = MODEL.replace("1:1 ", "1:20000001.5 ");
    Model::parse("m", file.as_bytes()).unwrap().save(sandbox.get_path("model")).unwrap();
    assert_eq!(sandbox.read_file("model"), file);
    sandbox.write_file("range", RANGE);
    let is_model =
        ["model", "range", "absent"].map(|name| Model::is_model_file(sandbox.get_path(name)));
    assert_eq!(is_model, [true, false, false]);
}

#[test]
fn encodings_and_line_endings_do_not_change_the_contents() {
    let utf16 = |file: &str| {
        [0xfeff].into_iter().chain(file.encode_utf16()).flat_map(u16::to_le_bytes).collect()
    };
    let edits: [fn(&str) -> Vec<u8>; 6] = [
        |file| file.replace('\n', "\r\n").into(),
        |file| file.replace('\n', "\r").into(),
        |file| file.replace('\n', "\n\n ").into(),
        |file| file.replace(' ', "\t").into(),
        |file| format!("\u{feff}{file}").into(),
        utf16,
    ];
    for edit in edits {
        assert_eq!(serialize_model(&Model::parse("m", &edit(MODEL)).unwrap()), MODEL);
        assert_eq!(Range::parse("r", &edit(RANGE)).unwrap().to_string(), RANGE);
    }
}

#[test]
fn model_truncated_anywhere_is_rejected() {
    for length in 0..MODEL.len() {
        assert!(Model::parse("m", &MODEL.as_bytes()[..length]).is_err(), "{length}");
    }
}

#[test]
fn corrupt_model_is_rejected_with_its_line() {
    for (original, replacement, message) in [
        ("c_svc", "svc", "m, line 1: \"svc\" is not an SVM type"),
        ("linear", "rbf", "m: there is no gamma line"),
        ("nr_class 2", "nr_class 4000000000", "line 5: expected 7999999998000000000 numbers"),
        ("nr_class 2", "nr_class 0", "line 3: c_svc cannot have nr_class 0"),
        ("total_sv 2", "total_sv 3", "line 4: total_sv is 3, but the file has 2"),
        ("rho 0.5", "rho nan", "line 5: \"nan\" is not a finite number"),
        ("rho 0.5", "bias 0.5", "line 5: \"bias\" is not a key"),
        ("rho 0.5", "rho 1\nrho 2", "line 6: rho is given twice"),
        ("4 -9", "4 4", "line 6: the label 4 is given twice"),
        ("probB 0\n", "", "m: there is no probB line"),
        ("nr_sv 1 1", "nr_sv 1 2", "line 9: nr_sv adds up to 3"),
        ("-1 2:1", "2:1", "line 12: expected 1 coefficients, found 0"),
        ("-1 2:1", "\n-1 2:x", "line 13, column \"2\": \"x\" is not a finite number"),
        ("linear", "precomputed", "line 11: expected 0:serial"),
    ] {
        let error = Model::parse("m", MODEL.replace(original, replacement).as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn corrupt_range_is_rejected_with_its_line() {
    for (original, replacement, message) in [
        ("x\n", "z\n", "r, line 4: found \"z\" where a range file has \"x\""),
        ("7 -2 2", "7 -2", "line 7: expected 2 numbers, found 1"),
        ("7 -2 2", "1 -2 2", "line 7: the index 1 follows 1"),
        ("7 -2 2", "7 -2 2,5", "line 7: \"2,5\" is not a finite number"),
        ("7 -2 2", "4000000000 -2 2", "line 7: the index is above the limit"),
        (RANGE, "", "r: the file ends before the limits of x"),
    ] {
        let error = Range::parse("r", RANGE.replace(original, replacement).as_bytes())
            .unwrap_err()
            .to_string();
        assert!(error.contains(message), "{error}");
    }
}
