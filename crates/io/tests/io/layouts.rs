use widemargin_data::table::{Note, Table};
use widemargin_io::{Quoting, ReadOptions};

use crate::{CLEAN, assert_clean, assert_error, build_file, read, read_with, train};

fn headerless() -> &'static str {
    CLEAN.split_once('\n').unwrap().1
}

fn header(table: &Table) -> Option<Vec<&str>> {
    table.has_header().then(|| table.columns().iter().map(|column| column.name.as_str()).collect())
}

#[test]
fn every_delimiter_and_line_end_gives_the_same_schema_and_rows() {
    for text in [CLEAN, headerless()] {
        let schema = train(text).schema;
        for delimiter in [",", ";", "\t", "|", " ", "   ", " , ", ";\t", " | "] {
            for end in ["\n", "\r\n", "\r", "\n\n", "\n \n", "\r\r\n"] {
                let saved = text.replace(',', delimiter).replace('\n', end);
                assert_eq!(assert_clean(&saved).schema, schema);
                assert_eq!(assert_clean(saved.trim_end()).schema, schema);
            }
        }
    }
}

#[test]
fn spreadsheet_artifacts_do_not_change_the_table() {
    for text in [CLEAN, headerless()] {
        let quoted =
            format!("\"{}\"", text.trim_end().replace(',', "\", \"").replace('\n', "\"\n\""));
        let decimal_commas = text.replace(',', ";").replace('.', ",");
        // The schema remembers these points, so only the rows are the same.
        assert_clean(decimal_commas.replace("1200,5", "1.200,5"));
        for saved in [
            format!("\u{feff}{text}"),
            format!("sep=;\n{decimal_commas}"),
            format!("{text},,,\n,,,\n\u{1a}"),
            format!("Sales report\n\n{text}"),
            format!("Sales report,,,\n,,,\n{text}"),
            format!("# made by a program\n# on Monday\n{text}"),
            format!("{}{text}", "# a long, long licence\n".repeat(150)),
            text.replace('\n', ",\n"),
            text.replace("1200.5", "\"1,200.5\""),
            decimal_commas.replace("3400", "3\u{a0}400"),
            decimal_commas.replace(';', " "),
            decimal_commas,
            quoted,
        ] {
            assert_eq!(assert_clean(saved).schema, train(text).schema);
        }
    }
}

#[test]
fn a_title_is_reported_and_lines_still_count_from_the_top() {
    let table = read(format!("Report,,,\nExported:,2024-05-01,,\n\n{CLEAN}"));
    assert_eq!(table.notes(), [Note::Title { lines: 3 }]);
    assert_eq!((table.len(), table.line(0), table.line(2)), (3, 5, 7));
}

#[test]
fn headers_of_pandas_numpy_and_r_are_recognised() {
    let rows = "0.5,1.5,2.5,1\n0.25,3.5,1.5,0\n";
    for (top, names) in [
        ("0,1,2,3", ["0", "1", "2", "3"]),
        ("2019,2021,2022,label", ["2019", "2021", "2022", "label"]),
        ("# a,b,c,d", ["a", "b", "c", "d"]),
        (",b,c,d", ["column_1", "b", "c", "d"]),
    ] {
        assert_eq!(header(&read(format!("{top}\n{rows}"))).unwrap(), names);
    }
    let table = read("\"x\" \"y\"\n\"1\" 0.5 \"a\"\n\"2\" 0.7 \"b\"\n");
    assert_eq!(header(&table).unwrap(), ["column_1", "x", "y"]);
}

#[test]
fn a_first_row_of_data_is_never_taken_for_a_header_or_a_title() {
    for text in [
        "1,2,3,a\n5,1,9,b\n",
        "0,1,2\n4,4,0\n",
        "?,?,a\n1,2,b\n3,4,a\n",
        "7,,,,a\n1,2,3,5,b\n2,2,3,4,a\n",
    ] {
        let table = read(text);
        assert_eq!((table.has_header(), table.len()), (false, text.lines().count()), "{text:?}");
    }
}

#[test]
fn in_a_file_of_text_the_header_is_the_row_that_never_recurs() {
    let text = build_file("colour,edible", 12, |row| {
        format!("{},{}", ["red", "tan", "blue"][row % 3], ["y", "n"][row % 2])
    });
    assert_eq!(header(&read(&text)).unwrap(), ["colour", "edible"]);
    assert_eq!(header(&read(text.split_once('\n').unwrap().1)), None);
}

#[test]
fn options_override_what_is_detected() {
    let options = ReadOptions {
        header: Some(true),
        delimiter: ":".parse().ok(),
        skip_lines: Some(1),
        ..Default::default()
    };
    let table = read_with("9:9:9\n5:3\n1:2\n", &options).unwrap();
    assert_eq!((header(&table).unwrap(), table.len(), table.line(0)), (vec!["5", "3"], 1, 3));
    let options = ReadOptions { header: Some(false), ..Default::default() };
    assert_eq!(read_with("a,b\nc,d\n", &options).unwrap().len(), 2);
}

#[test]
fn quotes_and_line_numbers_hold_across_the_blocks_of_a_large_file() {
    let note = |row: usize| format!("5' 7\" tall,\r\n\"no. {}\"", row % 977);
    let text = build_file("x,size,note", 120_000, |row| {
        format!("{row},3\" disk, \"{}\"\r", note(row).replace('"', "\"\""))
    });
    let table = read(text);
    assert_eq!(table.len(), 120_000);
    for row in 0..table.len() {
        assert_eq!(
            (table.text(row, 0), table.text(row, 2)),
            (row.to_string().into(), note(row).into())
        );
        assert_eq!(table.line(row), 2 + 2 * row as u64);
    }
}

#[test]
fn a_repeated_header_is_skipped_and_counted() {
    let numbers = build_file("x,z,label", 20, |row| format!("{row}.5,0.{row},{}", row % 2));
    let words = build_file("colour,sold", 20, |row| {
        format!("{},{}", ["red", "tan"][row % 2], ["y", "n", "n"][row % 3])
    });
    for part in [numbers, words] {
        let table = read(format!("{part}\u{feff}{part}{part}"));
        assert_eq!((table.has_header(), table.len()), (true, 60));
        assert_eq!(table.notes(), [Note::RepeatedHeaders { rows: 2 }]);
    }
}

#[test]
fn remarks_under_blank_header_cells_are_ignored_and_counted() {
    for remark_row in [3, 500] {
        let format_row = |row| {
            format!("{},{row}.5,{}", row % 2, if row == remark_row { "checked,twice" } else { "," })
        };
        let table = read(build_file("label,x,,", 600, format_row));
        assert_eq!(header(&table).unwrap(), ["label", "x"]);
        assert_eq!(table.notes(), [Note::UnnamedCells { cells: 2 }]);
    }
    let shifted = read_with("x,label,\n1,a,\n2,5,b,\n3,a,\n4,b,\n", &ReadOptions::default());
    assert_error(shifted, &["line 3", "4 cells"]);
}

#[test]
fn quoting_is_detected_in_the_head_and_given_for_the_rest() {
    for (delimiter, cell, expected, quoting) in [
        (',', r#""pipe 3\" wide""#, "pipe 3\" wide", Quoting::Backslash),
        ('\t', "\"Best\" nail", "\"Best\" nail", Quoting::None),
        ('\t', "\"open", "\"open", Quoting::None),
    ] {
        let build = |quoted_row| {
            let format_row = |row| {
                format!("{}{delimiter}{row}.5", if row == quoted_row { cell } else { "nail" })
            };
            build_file(&format!("item{delimiter}x"), 300, format_row)
        };
        assert_eq!(read(build(80)).text(80, 0), expected);
        assert_error(read_with(build(200), &ReadOptions::default()), &["line 202", "quoting"]);
        let options = ReadOptions { quoting: Some(quoting), ..Default::default() };
        assert_eq!(read_with(build(200), &options).unwrap().text(200, 0), expected);
    }
}

#[test]
fn consecutive_years_are_a_header() {
    let table = read("2019,2020,2021\n0.5,1.25,0.75\n2.5,0.25,1.5\n");
    assert_eq!((table.has_header(), table.len()), (true, 2));
}
