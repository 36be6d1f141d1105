//! `svm-scale` gives LIBSVM's bytes.

use rand::RngExt;
use widemargin_data::seeded_rng;

use crate::sandbox::{Sandbox, Tools, decode_output, load_recording};

/// Features of every size, with absent entries, explicit zeros, a constant one and one that never occurs.
fn generate_rows(count: usize, feature_count: i32, seed: u64) -> String {
    let mut rng = seeded_rng(seed);
    let mut text = String::new();
    for _ in 0..count {
        text += &format!("{}", f64::from(rng.random_range(-50..50)) / 10.0);
        for index in 0..feature_count {
            let digits = rng.random_range(-99_999..99_999);
            let kind = rng.random_range(0..8);
            text += &match (index, kind) {
                (0, _) if seed % 2 == 1 => continue,
                (2, _) => " 2:7".into(),
                (3, _) | (_, 0 | 1) => continue,
                (4, 2) => " 4:-0".into(),
                (4, _) => format!(" 4:{kind}"),
                (_, 2) => format!(" {index}:0"),
                _ => format!(" {index}:{digits}e{}", 3 * index - 25),
            };
        }
        text.push('\n');
    }
    text
}

fn collect_outputs(tools: &Tools, count: usize, seed: u64) -> Vec<String> {
    let sandbox = Sandbox::new();
    sandbox.write_file("train", generate_rows(count, 10, seed));
    sandbox.write_file("wider", generate_rows(count, 12, seed + 2));
    sandbox.write_file("narrower", generate_rows(count, 6, seed + 4));
    let run_scenario = |flags| {
        let scale = |line: &str| sandbox.run(tools, &format!("svm-scale {line}"));
        let saved = scale(&format!("{flags} -s range train")) + &sandbox.read_file("range");
        saved + &scale("-l -7 -r range wider") + &scale("-y 2 3 -r range narrower")
    };
    // Debian's build rounds limits to `f32`, which leaves these as they are.
    ["", "-l 0", "-l 0.0625 -u 3e7 -y -1 0.75"].map(run_scenario).into()
}

#[test]
fn output_and_range_are_libsvms_to_the_byte() {
    let Some(libsvm) = Tools::find_libsvm() else { return };
    for (count, seed) in [(0, 1), (2, 1), (3, 2), (40, 3), (40, 4), (4000, 5)] {
        assert_eq!(
            collect_outputs(&Tools::widemargin(), count, seed),
            collect_outputs(libsvm, count, seed)
        );
    }
}

#[test]
fn output_and_range_are_the_bytes_recorded_from_libsvm() {
    assert_eq!(
        collect_outputs(&Tools::widemargin(), 6, 1),
        load_recording("scale", |libsvm| collect_outputs(libsvm, 6, 1))
    );
}

#[test]
fn dropped_features_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.write_file("range", "x\n0 1\n1 0 4\n");
    sandbox.write_file("data", "1 1:1 5:2 8:1\n2 1:8\n");
    let output = sandbox.run_unchecked(&Tools::widemargin(), "svm-scale -r range data");
    assert_eq!(decode_output(&output.stdout), "1 1:0.25 \n2 1:2 \n");
    assert!(decode_output(&output.stderr).contains("dropped: 2, from index 5"));
}

#[test]
fn closed_pipe_is_not_an_error() {
    let sandbox = Sandbox::new();
    sandbox.write_file("data", generate_rows(50, 10, 1));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox
        .build_command(&Tools::widemargin(), "svm-scale data")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(output.status.success() && !decode_output(&output.stderr).contains("ERROR"));
}

/// Asserts the output of our `svm-scale`, and of LIBSVM's if it is installed.
#[track_caller]
fn assert_scaled(sandbox: &Sandbox, arguments: &str, expected: &str) {
    for tools in [&Tools::widemargin()].into_iter().chain(Tools::find_libsvm()) {
        assert_eq!(sandbox.run(tools, &format!("svm-scale {arguments}")), expected);
    }
}

#[test]
fn range_with_only_a_y_section_scales_features_by_the_data() {
    let sandbox = Sandbox::new();
    sandbox.write_file("range", "y\n0 1\n-1 3\n");
    sandbox.write_file("data", "1 1:2 2:3\n3 1:1 2:4\n2 1:0\n");
    assert_scaled(&sandbox, "-l 0 -r range data", "0.5 1:1 2:0.75 \n1 1:0.5 2:1 \n0.75 \n");
}

#[test]
fn index_may_have_a_plus_sign_and_value_a_leading_space() {
    let sandbox = Sandbox::new();
    sandbox.write_file("data", "1 1: 2 2:\t3\n-1 +1:1 +2: 4\n1 1:0 2:1\n");
    assert_scaled(&sandbox, "data", "1 1:1 2:0.333333 \n-1 2:1 \n1 1:-1 2:-1 \n");
}

#[test]
fn multi_label_rows_keep_their_first_label_with_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write_file("data", "1,2 1:2 2:3\n3 1:1 2:4\n2,3,1 1:0\n");
    assert_scaled(&sandbox, "data", "1 1:1 2:0.5 \n3 2:1 \n2 1:-1 2:-1 \n");
    let output = sandbox.run_unchecked(&Tools::widemargin(), "svm-scale data");
    assert!(decode_output(&output.stderr).contains("first label: 2"));
    assert!(!sandbox.run_unchecked(&Tools::widemargin(), "svm-train data").status.success());
}
