//! No information leaks from the scored rows into the model.

use crate::datasets::{generate_disc, generate_table};
use crate::parsing::get_number;
use crate::sandbox::Sandbox;

fn list_flag_combinations() -> impl Iterator<Item = String> {
    let add_pruning_flags =
        |effort| ["auto", "on", "off"].map(|mode| format!("--effort {effort} --prune {mode}"));
    ["standard", "thorough"].into_iter().flat_map(add_pruning_flags)
}

#[test]
fn test_file_does_not_affect_model() {
    let shifted =
        generate_table("a,b,noise,label", 30, 3, |_, [a, b, _]| format!("{},{b},,new", 1e6 * a));
    let sandbox = Sandbox::with_files([
        ("train", &generate_disc(150, 1)),
        ("similar", &generate_disc(50, 2)),
        ("shifted", &shifted),
    ]);
    for flags in list_flag_combinations() {
        let [similar, shifted, expected] =
            ["--test similar", "--test shifted", "--holdout 0"].map(|test| {
                sandbox.run_ok(&format!("widemargin fit train {test} {flags} --model m"));
                sandbox.read_file("m")
            });
        assert!(similar == expected && shifted == expected, "{flags}");
    }
}

#[test]
fn random_labels_score_at_chance_level() {
    let format_row = |row: usize, [a, b, c]: [f64; 3]| format!("{a},{b},{c},{}", row % 2);
    let sandbox =
        Sandbox::with_files([("noise", &generate_table("a,b,c,label", 400, 1, format_row))]);
    for flags in list_flag_combinations() {
        // With γ this large, the model memorises its training rows.
        let fit =
            sandbox.run_json(&format!("fit noise --holdout 0.5 --gamma 200..800 --c 10 {flags}"));
        // Four standard errors of a proportion over 200 holdout rows.
        assert!(
            (get_number(&fit["test_score"]) - 0.5).abs() < 0.14,
            "{flags}: {}",
            fit["test_score"]
        );
    }
}

#[test]
fn group_is_never_split_across_folds_or_holdout() {
    let format_visits = |row: usize, [a, b, c]: [f64; 3]| {
        vec![format!("p{row},{a},{b},{c},{}", row % 2); 5].join("\n")
    };
    let sandbox = Sandbox::with_files([(
        "visits",
        &generate_table("patient,a,b,c,label", 150, 1, format_visits),
    )]);
    let compute_scores = |flags| {
        let fit = sandbox.run_json(&format!("fit visits --holdout 0.4 --gamma 500 --c 10 {flags}"));
        ["cv_score", "test_score"].map(|key| get_number(&fit[key]))
    };
    assert!(compute_scores("--ignore patient --split random").iter().all(|&score| score > 0.85));
    // Without the column, the visits of a patient are still copies of one row.
    for flags in ["--group-column patient", "--ignore patient"] {
        assert!(compute_scores(flags).iter().all(|&score| score < 0.7), "{flags}");
    }
}

#[test]
fn row_number_in_sorted_file_does_not_leak_class() {
    let format_row = |row: usize, [a, ..]: [f64; 3]| format!("{row},{a},{}", row < 200);
    let sandbox =
        Sandbox::with_files([("sorted", &generate_table("n,a,label", 400, 1, format_row))]);
    assert!(get_number(&sandbox.run_json("fit sorted --effort fast --c 1")["test_score"]) < 0.7);
    assert!(
        get_number(&sandbox.run_json("fit sorted --effort fast --c 1 --keep n")["test_score"])
            > 0.9
    );
}
