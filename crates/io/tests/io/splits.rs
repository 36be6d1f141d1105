//! Identifiers, groups and time columns.

use widemargin_data::table::{Roles, SplitColumn};

use crate::{Trained, assert_error, build_file, read, train};

fn build_table(name: &str, row_count: usize, format_cell: impl Fn(usize) -> String) -> String {
    build_file(&format!("x,{name},label"), row_count, |row| {
        format!("{}.5,{},{}", row % 7, format_cell(row), row % 2)
    })
}

fn format_day(day: usize) -> String {
    format!("2024-{:02}-{:02}", day / 28 + 1, day % 28 + 1)
}

#[test]
fn an_identifier_that_repeats_is_the_group() {
    for name in ["patient_id", "SubjectID", "CUSTOMERID", "id", "Customer No", "farmid", "speaker"]
    {
        for prefix in ["", "P"] {
            let trained = train(build_table(name, 120, |row| format!("{prefix}{}", row % 20)));
            assert_eq!(trained.features(), ["x"], "{name}");
            assert_eq!(
                trained.labelled.group_column,
                Some(SplitColumn { name: name.into(), is_detected: true })
            );
            let groups = trained.labelled.groups.unwrap();
            assert!((0..120).all(|row| (groups[row] == groups[0]) == (row % 20 == 0)));
        }
    }
}

#[test]
fn an_ordinary_category_or_measurement_is_a_feature() {
    for (name, level_count) in
        [("region_id", 6), ("subject", 8), ("town", 30), ("uric_acid", 30), ("paid", 30)]
    {
        let trained = train(build_table(name, 120, |row| (row % level_count).to_string()));
        assert_eq!((trained.features().len(), trained.labelled.groups), (2, None), "{name}");
    }
}

#[test]
fn serial_numbers_and_codes_are_left_out() {
    let shuffled = |row: usize| 1000 + row * 739 % 2003;
    assert_eq!(train(build_table("zz", 400, |row| shuffled(row).to_string())).features(), ["x"]);
    assert_eq!(
        train(build_table("InvoiceNo", 40, |row| shuffled(row).to_string())).features(),
        ["x"]
    );
    let format_ticket = |row: usize| format!("{}{}", ["", "", "K/"][row % 3], shuffled(row % 45));
    assert_eq!(train(build_table("fare", 60, format_ticket)).features(), ["x"]);
}

#[test]
fn a_sorted_measurement_and_a_year_are_features() {
    let areas =
        build_file("area,label", 60, |row| format!("{},{}", 500 + row * 40 + row % 7, row % 2));
    assert_eq!(
        train(areas.replace(",", ",0.5,").replacen("0.5", "x", 1)).features(),
        ["area", "x"]
    );
    let trained = train(build_table("year", 60, |row| (1960 + row).to_string()));
    assert_eq!((trained.features().len(), trained.labelled.times), (2, None));
}

#[test]
fn a_table_in_date_order_has_times() {
    let orders: [fn(usize) -> usize; 3] = [|row| row, |row| 99 - row, |row| row ^ 3];
    for get_day in orders {
        let labelled = train(build_table("when", 100, |row| format_day(get_day(row)))).labelled;
        assert_eq!(
            labelled.time_column,
            Some(SplitColumn { name: "when".into(), is_detected: true })
        );
        let times = labelled.times.unwrap();
        assert!((1..100).all(|row| (times[row] > times[0]) == (get_day(row) > get_day(0))));
    }
    let timestamps = build_table("timestamp", 100, |row| (1_700_000_000 + row).to_string());
    assert!(train(timestamps).labelled.times.is_some());
}

#[test]
fn a_table_in_another_order_has_times_only_if_they_are_given() {
    let orders: [fn(usize) -> usize; 2] = [|row| row * 37 % 100, |row| row % 5 * 20 + row / 5];
    for get_day in orders {
        let text = build_table("when", 100, |row| format_day(get_day(row)));
        assert_eq!(train(&text).labelled.times, None);
        let roles = Roles { time: Some("when".into()), ..Roles::default() };
        let labelled = Trained::new(&read(&text), &roles).unwrap().labelled;
        assert_eq!(
            labelled.time_column,
            Some(SplitColumn { name: "when".into(), is_detected: false })
        );
        assert_error(
            Trained::new(&read(text.replace("2024-01-01", "")), &roles),
            &["line 2", "time is missing"],
        );
    }
}

#[test]
fn series_that_follow_one_another_are_ordered_by_time() {
    let panel = train(build_table("day", 120, |row| format_day(row % 30)));
    assert_eq!(
        panel.labelled.time_column,
        Some(SplitColumn { name: "day".into(), is_detected: true })
    );
    let shuffled = train(build_table("day", 120, |row| format_day(row * 11 % 30)));
    assert_eq!(shuffled.labelled.time_column, None);
}
