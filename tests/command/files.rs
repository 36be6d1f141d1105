//! Reading files: the flags, and the wording of hints.

use crate::assertions::assert_contains_all;
use crate::sandbox::Sandbox;

fn build_file(header: &str, row_count: usize, format_row: impl Fn(usize) -> String) -> String {
    (0..row_count).fold(format!("{header}\n"), |text, row| text + &format_row(row) + "\n")
}

#[test]
fn errors_name_the_flag_that_resolves_them() {
    let regions =
        build_file("x,label", 30, |row| format!("{}.5,{}", row % 3, ["EU", "NA", "APAC"][row % 3]));
    let marks = build_file("x,mark", 230, |row| format!("{}.5,{}", row % 23, row % 23));
    let quotes = build_file("item\tx\tlabel", 300, |row| {
        format!("{}\t{}.5\t{}", if row == 200 { "\"Best\" nail" } else { "nail" }, row % 2, row % 2)
    });
    for (text, hint, flags) in [
        (regions, "name the column in --categorical", "--categorical label"),
        (marks, "pass --task regression", "--task regression"),
        (quotes, "--quoting none", "--quoting none"),
    ] {
        let sandbox = Sandbox::with_files([("data", &text)]);
        sandbox.assert_error("fit data", 1, hint);
        assert_eq!(
            sandbox.run_json(&format!("inspect data {flags}"))["problems"],
            serde_json::json!([])
        );
    }
}

#[test]
fn an_unreadable_cell_is_reported_or_with_strict_an_error() {
    let text = build_file("x,label", 40, |row| {
        format!("{},{}", if row == 7 { "oops".into() } else { format!("{row}.5") }, row / 20)
    });
    let sandbox = Sandbox::with_files([("data", &text)]);
    assert_contains_all(
        &sandbox.run("widemargin inspect data").stderr,
        &["1 unreadable cell", "line 9"],
    );
    sandbox.assert_error("fit data --strict", 1, "line 9, column \"x\": \"oops\" is not a number");
}

#[test]
fn inspect_names_the_group_and_time_columns() {
    let text = build_file("patient_id,visit,x,label", 60, |row| {
        format!(
            "P{},2024-{:02}-{:02},{}.5,{}",
            row % 20,
            row / 20 + 1,
            row % 20 + 1,
            row % 7,
            row % 2
        )
    });
    let sandbox = Sandbox::with_files([("data", &text)]);
    let summary = sandbox.run_json("inspect data");
    assert_eq!([&summary["group_column"], &summary["time_column"]], ["patient_id", "visit"]);
    assert_eq!(sandbox.run_json("inspect data --time-column x")["time_column"], "x");
}

#[test]
fn json_lines_and_csv_give_the_same_model() {
    let get_cells = |row: usize| (row as f64 * 0.37, ["Oslo", "Rome"][row % 2], row / 20);
    let csv = build_file("x,city,label", 40, |row| {
        let (size, city, label) = get_cells(row);
        format!("{size},{city},{label}")
    });
    let json = build_file("", 40, |row| {
        let (size, city, label) = get_cells(row);
        format!("{{\"x\":{size},\"city\":\"{city}\",\"label\":{label}}}")
    });
    let sandbox = Sandbox::with_files([("csv", &csv), ("jsonl", &json)]);
    sandbox.run_ok("widemargin fit csv -m first && widemargin fit jsonl -m second");
    assert_eq!(sandbox.read_file("first"), sandbox.read_file("second"));
}
