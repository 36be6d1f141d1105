use widemargin_data::table::{DropReason, Labelled, Note, Roles, Schema, Task};
use widemargin_io::ReadOptions;

use crate::{
    CLEAN, TestResult, Trained, assert_error, build_file, names, read, read_with, train, try_train,
};

fn train_as(text: &str, roles: Roles) -> TestResult<Trained> {
    Trained::new(&read(text), &roles)
}

fn target(name: &str) -> Roles {
    Roles { target: Some(name.into()), ..Roles::default() }
}

/// A measurement that never repeats.
fn get_measurement(row: usize) -> f64 {
    (row * 37 % 101) as f64 + 0.5
}

#[test]
fn target_is_selected_by_name_or_is_the_unambiguous_last_column() {
    let chosen = |header: &str, row: fn(usize) -> String| {
        try_train(build_file(header, 12, row)).map(|trained| trained.schema.target().to_owned())
    };
    let class_first = |row| format!("{},{},{}", ["a", "b"][row % 2], get_measurement(row), row % 3);
    let class_last =
        |row| format!("{},{},{}", get_measurement(row), get_measurement(row + 20), row % 2);
    assert_eq!(chosen(" Class,size,year", class_first).unwrap(), "Class");
    assert_eq!(chosen("1.5,5.5,0", class_last).unwrap(), "column_3");
    assert_error(chosen("a,5.5,0", class_first), &["Roles::target", "\"column_1\", \"column_3\""]);
    assert_eq!(chosen("width,height,sold", class_last).unwrap(), "sold");
    assert_eq!(chosen("x,y,label", class_last).unwrap(), "label");
    assert_error(
        chosen("species,size,year", class_first),
        &["Roles::target", "\"species\", \"year\""],
    );
}

#[test]
fn a_column_is_given_by_name_or_position_and_has_one_role() {
    for name in ["city", "CITY", "3"] {
        assert_eq!(train_as(CLEAN, target(name)).unwrap().schema.target(), "city");
    }
    assert_error(train_as(CLEAN, target("town")), &["no column \"town\"", "\"age\", \"income\""]);
    assert_error(
        train_as(CLEAN, Roles { ignore: names(&["3"]), ..target("city") }),
        &["both the target and ignored"],
    );
    assert_error(train_as("a,a,b\n1,2,3\n", target("a")), &["several columns"]);
}

#[test]
fn invalid_class_target_is_rejected_with_a_hint() {
    let text = build_file("name,kind,price", 30, |row| {
        format!("n{row},{},{}", row % 2, get_measurement(row))
    });
    assert_error(train_as(&text, target("price")), &["continuous", "Roles::task", "\"kind\""]);
    assert_error(train_as(&text, target("name")), &["identifier", "\"kind\""]);
    let regression = train_as(&text, Roles { task: Task::Regression, ..target("price") }).unwrap();
    assert_eq!(regression.labels()[..2], ["0.5", "37.5"]);
    assert_error(try_train("x,label\n1,a\n2,a\n"), &["column \"label\"", "two classes"]);
    assert_error(try_train("x,label\n1,0\n2,1\n3,oops\n"), &["line 4", "\"oops\""]);
}

#[test]
fn spellings_of_one_label_are_one_class_and_are_reported() {
    let text = "x,label\n1,yes\n2,Yes\n3, yes \n4,no\n5,no.\n0,no\n";
    let trained = train(text);
    assert_eq!(trained.labels(), ["yes", "yes", "yes", "no", "no", "no"]);
    let merged =
        Note::Merged { column: "label".into(), spelling: "Yes".into(), label: "yes".into() };
    assert!(trained.labelled.notes.contains(&merged));
    let exact = train_as(text, Roles { categorical: names(&["label"]), ..Roles::default() });
    assert_eq!(exact.unwrap().labels()[..3], ["yes", "Yes", "yes"]);
    assert_eq!(train("x,label\n1,AA\n2,Aa\n3,aa\n").labels(), ["AA", "Aa", "aa"]);
    assert_eq!(train("x,label\n1,e\u{301}\n2,é\n3,b\n").labels(), ["é", "é", "b"]);
    assert_eq!(train("x,label\n1,1\n2,1.0\n3,02\n").labels(), ["1", "1", "02"]);
}

#[test]
fn a_row_without_a_target_is_skipped_and_counted() {
    let trained = train("x,label\n1,a\n2,\n3,NA\n4,b\n");
    assert_eq!((trained.values(), &trained.labelled.rows), (vec![1.0, 4.0], &vec![0, 3]));
    assert_eq!(
        trained.labelled.notes,
        [Note::Skipped { rows: 2 }, Note::MissingLabels { rows: 1, marker: "NA".into() }]
    );
}

#[test]
fn imputation_values_and_categories_come_from_the_training_rows_alone() {
    let table = read("x,city,label\n1,Oslo,a\n9,Rome,b\n2,Rome,a\n500,Bern,b\n600,Bern,a\n,,b\n");
    let labelled = Labelled::new(&table, &Roles::default()).unwrap();
    let encoded =
        Schema::fit(&table, &labelled, &[0, 1, 2]).unwrap().encode(&table, &[5, 3]).unwrap();
    assert_eq!(encoded.rows.values(), [2.0, 0.0, 0.0, 500.0, 0.0, 0.0]);
    let filled = |column: &str| Note::Filled { column: column.into(), cells: 1 };
    let unseen = Note::Unseen { column: "city".into(), cells: 2, example: "".into() };
    assert_eq!(encoded.notes, [filled("x"), unseen]);
}

#[test]
fn weights_count_as_repeats_and_are_no_features() {
    let text = "x,city,w,g,label\n1,Oslo,1,p,a\n2,Oslo,1,q,b\n7,Rome,3,p,a\n9,Bern,0,r,b\n";
    let roles = Roles { weight: Some("w".into()), group: Some("g".into()), ..Roles::default() };
    let trained = train_as(text, roles.clone()).unwrap();
    assert_eq!(trained.features(), ["x", "city=Oslo", "city=Rome"]);
    assert_eq!(trained.predicted("x,city\nNA,NA\n"), [7.0, 0.0, 0.0]);
    assert_eq!(trained.labelled.weights.unwrap(), [1.0, 1.0, 3.0, 0.0]);
    assert_eq!(trained.labelled.groups.unwrap(), [0, 1, 0, 2]);
    assert_error(
        train_as(&text.replace(",3,", ",-3,"), roles.clone()),
        &["line 4", "not a weight"],
    );
    assert_error(train_as(&text.replace(",q,", ",,"), roles), &["line 3", "group is missing"]);
}

#[test]
fn a_number_that_keeps_its_spelling_keeps_its_value() {
    let options = ReadOptions { spelled: names(&["x"]), ..ReadOptions::default() };
    let table = read_with("x,label\n1.230,a\n2.345,b\n", &options).unwrap();
    assert_eq!(table.text(0, 0), "1.230");
    assert_eq!(Trained::new(&table, &Roles::default()).unwrap().values(), [1.23, 2.345]);
}

#[test]
fn a_row_of_totals_does_not_hide_an_identifier() {
    let row = |row| {
        format!(
            "{},{},{},{},{}",
            row * 13 % 41 + 1000,
            row + 1,
            row * 17 % 43,
            get_measurement(row),
            row / 20
        )
    };
    let text = build_file(",n,order id,x,label", 40, row) + "Total,,,1234.5,\n";
    assert_eq!(train(text).features(), ["x"]);
}

#[test]
fn identifiers_are_left_out_unless_kept_or_alone() {
    let row = |row| {
        format!(
            "{},u{row},{},{},{},,{}",
            row + 1,
            row % 3,
            row * 13 % 40,
            get_measurement(row),
            row / 20
        )
    };
    let text = build_file("n,user,ID,shuffled,x,blank,label", 40, row);
    let trained = train(&text);
    assert_eq!(trained.features(), ["x"]);
    let dropped = |column: &str, reason| Note::Dropped { column: column.into(), reason };
    let (counts, names_rows) = (DropReason::RowNumber, DropReason::Identifier);
    let notes = [
        ("n", counts),
        ("user", names_rows),
        ("ID", names_rows),
        ("shuffled", counts),
        ("blank", DropReason::Empty),
    ];
    assert_eq!(trained.schema.notes(), notes.map(|(column, reason)| dropped(column, reason)));
    let kept = Roles { keep: names(&["n"]), ignore: names(&["x"]), ..Roles::default() };
    assert_eq!(train_as(&text, kept).unwrap().features(), ["n"]);
    assert_eq!(
        train(build_file("n,label", 40, |row| format!("{row},{}", row / 20))).features(),
        ["n"]
    );
}

#[test]
fn a_first_column_of_serial_numbers_is_left_out_where_it_has_no_name() {
    let text = build_file("salary,x,label", 40, |row| {
        format!("{},{},{}", 80_000 + row * 37 % 101 * 59, get_measurement(row), row % 2)
    });
    assert_eq!(train(&text).features(), ["salary", "x"]);
    assert_eq!(train(text.split_once('\n').unwrap().1).features(), ["column_2"]);
}

#[test]
fn categorical_and_ignore_resolve_an_invalid_cell() {
    let text = "doors,x,label\n2,1,a\n1.10,5,b\n1.1,2,b\n5more,4,a\n";
    let options = ReadOptions { spelled: names(&["doors"]), ..Default::default() };
    let roles = Roles { categorical: names(&["doors"]), ..Roles::default() };
    let trained = Trained::new(&read_with(text, &options).unwrap(), &roles).unwrap();
    assert_eq!(trained.features(), ["doors=1.1", "doors=1.10", "doors=2", "doors=5more", "x"]);
    assert_eq!(
        train_as(text, Roles { ignore: names(&["1"]), ..Roles::default() }).unwrap().features(),
        ["x"]
    );
}

#[test]
fn a_row_that_sums_the_others_is_rejected_whatever_its_label() {
    let table = build_file("x,city,label", 10, |row| format!("{}.5,Oslo,{}", row + 1, row % 2));
    // 1.5 + 2.5 + … + 10.5 = 60.
    assert_error(
        try_train(format!("{table}60,Summe,1\n,Source: census,\n")),
        &["line 12", "totals"],
    );
    assert_eq!(train(format!("{table}61,Oslo,1\n")).labels().len(), 11);
}

#[test]
fn declared_classes_that_are_equal_as_numbers_stay_distinct() {
    let text =
        "@relation r\n@attribute x real\n@attribute v {3.1,3.10}\n@data\n1.5,3.1\n2.5,3.10\n";
    assert_eq!(train(text).labels(), ["3.1", "3.10"]);
}
