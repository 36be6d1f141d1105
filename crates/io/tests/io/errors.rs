use std::io::Read;

use widemargin_io::limits::MAX_COLUMNS;
use widemargin_io::{ReadOptions, Reader};

use crate::{CLEAN, assert_error, build_file, try_train, try_train_strictly};

#[test]
fn file_without_rows_is_an_error() {
    assert_error(try_train(""), &["f: the file is empty"]);
    assert_error(try_train("\u{feff} \n\n"), &["f: the file is empty"]);
    assert_error(try_train("age,label\n"), &["f: there are no rows"]);
    assert_error(
        widemargin_io::read("no/such.csv").map_err(|error| error.to_string()),
        &["no/such.csv: cannot read"],
    );
}

#[test]
fn a_ragged_row_is_named_wherever_it_is() {
    for (line, row) in CLEAN.lines().enumerate().skip(1) {
        let location = format!("line {}", line + 1);
        assert_error(
            try_train(CLEAN.replace(row, &format!("{row},9"))),
            &[&location, "5 cells", "4 columns"],
        );
        assert_error(try_train(CLEAN.replace(row, &row[3..])), &[&location, "3 cells"]);
    }
    assert_error(try_train("1,2\n1,2,a\n3,4,b\n5,6,a\n"), &["line 1", "2 cells"]);
    assert_error(try_train("x,label\n1,5,a\n2,5,b\n7,5,b\n"), &["line 2", "3 cells"]);
}

#[test]
fn strict_reading_reports_an_invalid_number_wherever_it_is() {
    for (invalid, cause) in [
        ("n/a?", "not a number"),
        ("12,5", "not a number"),
        ("-inf", "finite"),
        ("1e999", "finite"),
    ] {
        for bad in [0, 3, 40_000] {
            let cell = |row| if row == bad { invalid.into() } else { format!("{}.5", row % 90) };
            let text = build_file("age\tx\tlabel", bad + 5, |row| {
                format!("{}\t0\t{}", cell(row), row % 2)
            });
            assert_error(
                try_train_strictly(text),
                &[&format!("f, line {}, column \"age\": \"{invalid}\"", bad + 2), cause],
            );
        }
    }
}

#[test]
fn unclosed_quote_is_an_error() {
    assert_error(try_train(CLEAN.replace(",no", ",\"no")), &["line 3", "never closes"]);
    assert_error(try_train(CLEAN.replace(",yes", ",\"yes")), &["line 2", "quote"]);
}

#[test]
fn control_codes_in_a_message_are_escaped() {
    assert_error(try_train_strictly("x,label\n1,a\n2,b\n\"\u{1b}[2J\n\",a\n"), &["line 4", "[2J"]);
}

#[test]
fn exceeding_a_limit_is_an_error() {
    let endless = "a,b\n1,".as_bytes().chain(std::io::repeat(b'7'));
    let table = Reader::new("f", endless, &ReadOptions::default()).and_then(Reader::read);
    assert_error(table.map_err(|error| error.to_string()), &["line 2", "longer than the limit"]);
    assert_error(try_train("1,".repeat(MAX_COLUMNS + 1)), &["more columns than the limit"]);
    let classes = build_file("x,label", 3003, |row| format!("0,c{}", row % 1001));
    assert_error(try_train(classes), &["1001 classes", "limit"]);
}

#[test]
fn other_formats_are_rejected_by_name() {
    assert_error(try_train("[{\"format\": 1}]"), &["JSON"]);
    assert_error(try_train(b"\xd0\xcf\x11\xe0\xa1\xb1"), &["xls"]);
    assert_error(try_train("@relation r\n@attribute bag relational\n@data\n"), &["line 2", "ARFF"]);
}
