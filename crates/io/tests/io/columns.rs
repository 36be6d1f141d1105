//! What becomes of each kind of column.

use widemargin_data::table::{DropReason, Note, Roles, Schema, Task};
use widemargin_io::ReadOptions;

use crate::{
    TestResult, Trained, assert_error, build_file, names, read, read_with, train, try_train,
    try_train_strictly,
};

/// A file with the column `name`, and alternating labels.
fn build_column(name: &str, row_count: usize, format_cell: impl Fn(usize) -> String) -> String {
    build_file(&format!("{name};label"), row_count, |row| {
        format!("{};{}", format_cell(row), ["a", "b"][row % 2])
    })
}

fn cycle(cells: &[&str], row_count: usize) -> String {
    build_column("x", row_count, |row| cells[row % cells.len()].into())
}

fn build_labels(labels: &[&str], row_count: usize) -> String {
    build_file("x,label", row_count, |row| format!("{row}.5,{}", labels[row % labels.len()]))
}

fn train_categorical(text: &str, column: &str) -> TestResult<Trained> {
    let options = ReadOptions { spelled: names(&[column]), ..Default::default() };
    Trained::new(
        &read_with(text, &options)?,
        &Roles { categorical: names(&[column]), ..Roles::default() },
    )
}

#[test]
fn a_missing_category_is_a_level() {
    let trained = train(cycle(&["Y", ""], 4));
    assert_eq!(trained.features(), ["x=Y", "x is missing"]);
    assert_eq!(trained.values()[..4], [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn a_missing_number_is_the_median_with_an_indicator() {
    let trained = train(cycle(&["1", "NA", "5", "9"], 4));
    assert_eq!(trained.features(), ["x", "x is missing"]);
    assert_eq!(trained.values(), [1.0, 0.0, 5.0, 1.0, 5.0, 0.0, 9.0, 0.0]);
}

#[test]
fn na_is_a_value_among_codes_or_when_declared() {
    assert_eq!(train(cycle(&["EU", "NA", ""], 6)).features(), ["x=EU", "x=NA", "x is missing"]);
    assert_eq!(train(cycle(&["male", "NA", ""], 6)).features(), ["x=male", "x is missing"]);
    let text = build_labels(&["EU", "NA", "APAC"], 9);
    assert_error(try_train(&text), &["\"NA\" in 3 rows", "Roles::categorical"]);
    let trained = train_categorical(&text, "label").unwrap();
    assert_eq!(trained.labels()[..3], ["EU", "NA", "APAC"]);
    assert_eq!(trained.schema.labelled(&read(&text)).unwrap().targets, trained.labelled.targets);
    let options = ReadOptions { missing: names(&["NA"]), ..Default::default() };
    let trained = Trained::new(&read_with(&text, &options).unwrap(), &Roles::default()).unwrap();
    assert_eq!(trained.labelled.rows.len(), 6);
}

#[test]
fn categorical_labels_stay_as_spelled() {
    let labels = ["1.1", "1.10", "1", "1.0", "01"];
    assert_eq!(train_categorical(&build_labels(&labels, 5), "label").unwrap().labels(), labels);
}

#[test]
fn letter_case_separates_frequent_classes_but_not_typos_or_booleans() {
    let trained = train(build_labels(&["hid", "hId", "had"], 60) + "0.5,HAD\n");
    assert_eq!(trained.labels()[..3], ["hid", "hId", "had"]);
    assert_eq!(trained.labels()[60], "had");
    assert_eq!(train(build_labels(&["yes", "Yes", "no"], 60)).labels()[..3], ["yes", "yes", "no"]);
}

#[test]
fn few_distinct_numbers_and_words_are_categories() {
    let text = cycle(&["0", "1", "2", "0", "1", "3+"], 30);
    assert_eq!(train(&text).features(), ["x=0", "x=1", "x=2", "x=3+"]);
    assert_error(try_train_strictly(&text), &["line 7", "\"3+\" is not a number"]);
    assert_eq!(train(cycle(&["2", "3", "4", "5more"], 20)).features().len(), 4);
}

#[test]
fn a_few_unreadable_cells_are_missing_and_reported() {
    let text =
        build_column("x", 50, |row| if row % 20 == 3 { "oops".into() } else { format!("{row}.5") });
    let trained = train(&text);
    assert_eq!(trained.features(), ["x", "x is missing"]);
    let note = Note::Unreadable {
        column: "x".into(),
        cells: 3,
        example: "oops".into(),
        lines: vec![5, 25, 45],
    };
    assert!(!note.redacted().contains("oops"));
    assert_eq!(trained.encoded.notes, [note]);
    assert_error(try_train_strictly(&text), &["line 5"]);
    let roles = Roles { task: Task::Regression, target: Some("x".into()), ..Roles::default() };
    assert_error(Trained::new(&read(&text), &roles), &["line 5", "\"oops\""]);
}

#[test]
fn quantities_times_and_durations_are_numbers() {
    let trained = train(cycle(&["12.3 kg", "7kg", "1,200.5 KG"], 3));
    assert_eq!(trained.values(), [12.3, 7.0, 1200.5]);
    assert_eq!(trained.predicted("x\n4 kg\n5\n"), [4.0, 5.0]);
    assert_error(trained.predict("x\n4 lb\n"), &["\"4 lb\" is not a number"]);
    let durations = ["06:00", "6:00 PM", "36:00:00", "1 days 06:00:00", "2h 60m", "PT12H"];
    assert_eq!(train(cycle(&durations, 6)).values(), [0.25, 0.75, 1.5, 1.25, 0.125, 0.5]);
    assert_eq!(train(cycle(&["1A", "2A", "1B"], 9)).features(), ["x=1A", "x=1B", "x=2A"]);
}

#[test]
fn every_category_has_a_feature_and_many_are_stored_sparsely() {
    let trained = train(build_column("town", 1200, |row| format!("t{}", row % 400)));
    assert_eq!(trained.schema.feature_count(), 400);
    assert!(trained.encoded.rows.is_sparse());
    assert_eq!(trained.encoded.rows.values(), [1.0; 1200]);
}

#[test]
fn free_text_becomes_normalised_tf_idf() {
    let trained = train(build_column("x", 6, |row| {
        format!("{} word{row} z{row} and", ["Good good ok", "bad bad ok"][row / 4])
    }));
    assert_eq!(
        trained.features(),
        ["and", "ok", "good", "bad"].map(|term| format!("x has \"{term}\""))
    );
    // Of 6 documents, "ok" is in all and "good" in 4.
    let good = (1.0 + 2f64.ln()) * (1.0 + (7.0f64 / 5.0).ln());
    let norm = good.hypot(1.0);
    let actual = trained.predicted("x\n\"GOOD, good: ok unseen!\"\n");
    let expected = [0.0, 1.0 / norm, good / norm, 0.0];
    assert!(
        actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < 1e-15),
        "{actual:?}"
    );
}

#[test]
fn date_is_clamped_and_gives_its_informative_cycles() {
    // 1 January 2024 is a Monday.
    let build = |is_positive: fn(usize) -> bool| {
        build_file("when,label", 280, |row| {
            let (day, hour) = (row * 11 % 28, row / 28);
            format!("2024-01-{:02} {hour:02}:00,{}", day + 1, is_positive(day))
        })
    };
    let trained = train(build(|day| day % 7 >= 5));
    assert_eq!(trained.features(), ["when", "sin(weekday of when)", "cos(weekday of when)"]);
    let last = trained.predicted("when\n2024-01-28 09:00\n")[0];
    assert_eq!(trained.predicted("when\n2029-01-01\n"), [last, 0.0, 1.0]);
    assert_eq!(train(build(|day| day < 14)).features(), ["when"]);
}

#[test]
fn many_integer_classes_need_confirmation() {
    let text = build_file("x,mark", 230, |row| format!("{row}.5,{}", row % 23));
    assert_error(try_train(&text), &["23 distinct integers", "regression"]);
    assert!(train_categorical(&text, "mark").is_ok());
    assert!(try_train(text.replace("mark", "label")).is_ok());
}

#[test]
fn a_schema_without_a_target_encodes_every_other_column() {
    let table = read("x,city,label\n1,Oslo,a\n5,Rome,a\n");
    let schema = Schema::fit_without_target(&table, &Roles::default()).unwrap();
    assert!(!schema.has_target());
    assert_eq!(schema.encode_all(&table).unwrap().rows.values(), [1.0, 1.0, 0.0, 5.0, 0.0, 1.0]);
    let note = Note::Dropped { column: "label".into(), reason: DropReason::TargetName };
    assert_eq!(schema.notes(), [note]);
    let loaded: Schema = serde_json::from_str(&serde_json::to_string(&schema).unwrap()).unwrap();
    assert!(!loaded.has_target());
    assert_eq!(loaded.encode_all(&table).unwrap().rows, schema.encode_all(&table).unwrap().rows);
}

#[test]
fn a_date_that_predicts_nothing_is_left_out_unless_kept() {
    // Every day has as many rows of each class.
    let text = build_file("x,when,label", 280, |row| {
        format!("{}.5,2024-01-{:02},{}", row % 2, row / 2 * 11 % 28 + 1, row % 2)
    });
    assert_eq!(train(&text).features(), ["x"]);
    let roles = Roles { keep: names(&["when"]), ..Roles::default() };
    assert_eq!(Trained::new(&read(&text), &roles).unwrap().features(), ["x", "when"]);
}

#[test]
fn two_dates_are_kept_if_the_interval_between_them_predicts_the_target() {
    let format_day = |day: usize| format!("{}-{:02}-01", 1900 + day / 12, day % 12 + 1);
    let build_table = |get_delay: fn(usize) -> usize| {
        build_file("x,ordered,delivered,label", 400, |row| {
            let ordered = row / 2 * 77 % 200 * 7;
            let dates = [ordered, ordered + get_delay(row)].map(format_day).join(",");
            format!("{}.5,{dates},{}", row % 3, row % 2)
        })
    };
    assert_eq!(train(build_table(|row| 1 + row % 2 * 3)).features()[..2], ["x", "ordered"]);
    assert_eq!(train(build_table(|_| 0)).features(), ["x"]);
}
