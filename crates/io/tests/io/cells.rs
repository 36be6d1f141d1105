use widemargin_data::table::{ColumnType, DateOrder, Roles, Value};
use widemargin_io::{Decimal, ReadOptions};

use crate::{
    Trained, assert_error, build_file, read, read_with, train, try_train, try_train_strictly,
};

fn column_file(cells: &[&str]) -> String {
    build_file("x;label", cells.len(), |row| format!("{};{}", cells[row], ["a", "b"][row % 2]))
}

fn column(cells: &[&str]) -> Vec<f64> {
    train(column_file(cells)).values()
}

fn column_with(cells: &[&str], options: &ReadOptions) -> Vec<f64> {
    Trained::new(&read_with(column_file(cells), options).unwrap(), &Roles::default())
        .unwrap()
        .values()
}

#[test]
fn localized_numbers_are_parsed() {
    let cells = [
        "+1.5",
        "-.5",
        "1E3",
        "1,234,567.5",
        "$-2",
        "(3.50)",
        "12.5%",
        "−4",
        "１２",
        "007",
        "1'000",
    ];
    assert_eq!(
        column(&cells),
        [1.5, -0.5, 1e3, 1_234_567.5, -2.0, -3.5, 0.125, -4.0, 12.0, 7.0, 1e3]
    );
    assert_eq!(column(&["1,5", "1.234", "2,5e-1", "3 000,25 €"]), [1.5, 1234.0, 0.25, 3000.25]);
}

#[test]
fn ambiguous_number_needs_evidence_or_the_option() {
    assert_error(
        try_train(column_file(&["7", "1,234"])),
        &["line 3", "\"1,234\"", "ReadOptions::decimal"],
    );
    assert_error(try_train(column_file(&["7", "1.234"])), &["line 3", "ReadOptions::decimal"]);
    let with = |decimal| {
        column_with(&["7", "1,234"], &ReadOptions { decimal: Some(decimal), ..Default::default() })
    };
    assert_eq!((with(Decimal::Point)[1], with(Decimal::Comma)[1]), (1234.0, 1.234));
    assert_eq!(train("x;z;label\n1,234;0,5;a\n7;1;b\n").values(), [1.234, 0.5, 7.0, 1.0]);
    assert_eq!(train("x,label\n1.234,a\n7,b\n").values(), [1.234, 7.0]);
}

#[test]
fn format_evidence_in_late_rows_is_used() {
    let mut cells = vec!["1.234"; 500];
    cells.push("2,5");
    assert_eq!(column(&cells)[499..], [1234.0, 2.5]);
}

#[test]
fn dates_become_days_since_1970() {
    // 54 years with 13 leap days, and 30 more days.
    let day = f64::from(54 * 365 + 13 + 30);
    for date in [
        "2024-01-31",
        "2024/01/31",
        "31.01.2024",
        "31/01/2024",
        "1/31/24",
        "31 Jan 2024",
        "January 31, 2024",
    ] {
        assert_eq!(column(&[date, "1970-01-02"]), [day, 1.0], "{date}");
    }
    let times = [
        "2024-01-31 06:00",
        "2024-01-31T18:00:00Z",
        "2024-01-31T13:00:00+01:00",
        "1/31/2024 6:00 PM",
    ];
    assert_eq!(column(&times), [day + 0.25, day + 0.75, day + 0.5, day + 0.75]);
}

#[test]
fn ambiguous_date_needs_evidence_or_the_option() {
    let cells = ["01/02/1970", "03/01/1970"];
    assert_error(try_train(column_file(&cells)), &["line 2", "ReadOptions::dates"]);
    let with =
        |order| column_with(&cells, &ReadOptions { dates: Some(order), ..Default::default() });
    assert_eq!(
        (with(DateOrder::DayFirst), with(DateOrder::MonthFirst)),
        (vec![31.0, 2.0], vec![1.0, 59.0])
    );
    assert_eq!(column(&["01/02/1970", "13/01/1970"]), [31.0, 12.0]);
    assert_error(
        try_train_strictly(column_file(&["2024-02-28", "2024-02-30"])),
        &["line 3", "not a date"],
    );
}

#[test]
fn each_marker_is_missing_but_none_is_a_category() {
    let table = read(column_file(&["1", "", "NA", "?", "NaN", "null", "n/a", "#N/A", "2"]));
    assert!((1..8).all(|row| table.value(row, 0) == Value::Missing));
    assert_eq!(train(column_file(&["None", "Some", "None"])).features(), ["x=None", "x=Some"]);
}

#[test]
fn a_summary_gives_type_missing_count_value_counts_and_range() {
    let table = read("n,city,label\n5,Oslo,a\n,oslo,b\n-2,Rome,a\ninf,NA,a\n");
    let [numbers, cities, _] = &table.summarize()[..] else { panic!("expected three columns") };
    assert_eq!((numbers.column_type, numbers.missing_count), (ColumnType::Number, 1));
    assert_eq!(numbers.extreme_rows, Some((2, 0)));
    assert_eq!(numbers.error.as_ref().unwrap().location.line, Some(5));
    assert_eq!(
        (cities.column_type, cities.missing_count, &cities.error),
        (ColumnType::Text, 1, &None)
    );
    assert_eq!(cities.value_counts, Some(vec![("oslo".into(), 2), ("Rome".into(), 1)]));
}

#[test]
fn a_cell_outside_the_table_is_missing() {
    let table = read("x,label\n1,a\n2,b\n");
    assert_eq!((table.value(2, 0), table.value(0, 2)), (Value::Missing, Value::Missing));
    assert_eq!(table.text(9, 9), "");
}

#[test]
fn amounts_with_a_currency_a_rate_or_a_magnitude_are_numbers() {
    assert_eq!(column(&["1,350.5 sq ft", "900 sq ft"]), [1350.5, 900.0]);
    assert_eq!(column(&["R$ 3.185,25", "R$ 12,50"]), [3185.25, 12.5]);
    assert_eq!(column(&["CHF 3’185.25", "CHF 12.50"]), [3185.25, 12.5]);
    assert_eq!(column(&["$3,185.50/mo", "$80/mo"]), [3185.5, 80.0]);
    assert_eq!(column(&["6.5/10", "8/10"]), [6.5, 8.0]);
    assert_eq!(column(&["583.25-", "12.50"]), [-583.25, 12.5]);
    assert_eq!(column(&["€3.5M", "€450K", "€0", "€1.5bn"]), [3.5e6, 4.5e5, 0.0, 1.5e9]);
}

#[test]
fn long_and_compact_dates_equal_their_iso_form() {
    let expected = column(&["2022-08-20 15:49:30", "2022-08-01"]);
    for cells in [
        ["Saturday, August 20, 2022 3:49:30 PM", "Monday, August 01, 2022"],
        ["Sat, 20 Aug 2022 15:49:30 GMT", "Aug 2022"],
        ["20/Aug/2022:16:49:30 +0100", "01AUG2022"],
        ["2022-08-20 15:49:30 PST", "2022. 8. 1."],
    ] {
        assert_eq!(column(&cells), expected, "{cells:?}");
    }
}
