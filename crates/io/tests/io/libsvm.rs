use std::io::Cursor;

use widemargin_data::table::Note;
use widemargin_io::libsvm::{Examples, Reader};

use crate::{assert_error, build_file, train, try_train};

fn reader(text: &str) -> Reader {
    Reader::new("f", Cursor::new(text.to_owned())).unwrap()
}

#[test]
fn comments_queries_tabs_and_bare_labels_are_read() {
    let trained = train("# top\n+1 qid:3 1:.5\t 3:2e1 # note\r\n\n-1\n1.0 2:-3#\n");
    assert_eq!(trained.values(), [0.5, 0.0, 20.0, 0.0, 0.0, 0.0, 0.0, -3.0, 0.0]);
    assert_eq!(trained.labels(), ["1", "-1", "1"]);
}

#[test]
fn the_index_base_is_decided_once() {
    assert_eq!(train("1 0:4 1:7\n-1 0:1\n").predicted("1 1:7"), [0.0, 7.0]);
    assert_eq!(train("1 1:4 2:7\n-1 1:1\n").predicted("1 1:7"), [7.0, 0.0]);
}

#[test]
fn unseen_features_are_reported_and_absent_ones_are_zero() {
    let trained = train("1 1:1\n-1 1:-1\n");
    let encoded = trained.predict("1 1:1 2:30\n1 0:5\n").unwrap();
    assert_eq!(encoded.rows.to_dense().values(), [1.0, 0.0]);
    assert_eq!(encoded.notes, [Note::UnseenFeatures { entries: 2, example: 2 }]);
    assert_eq!(trained.predicted("1\n"), [0.0]);
    assert_eq!(trained.predicted("1:4\n"), [4.0]);
}

#[test]
fn far_apart_indices_take_no_more_features_than_occur() {
    let trained = train("1 3:1 99000000:2\n-1 70000000:5\n");
    assert_eq!(trained.features(), ["feature 3", "feature 70000000", "feature 99000000"]);
    assert_eq!(trained.values(), [1.0, 0.0, 2.0, 0.0, 5.0, 0.0]);
}

#[test]
fn a_bad_entry_is_named_with_its_line_and_column() {
    for entry in ["2:.", "1:0,5", "1:nan", "1:1e999", "4294967297:1", "3:", "2:1x"] {
        let column = format!("column \"{}\"", entry.split_once(':').unwrap().0);
        assert_error(try_train(format!("1 1:1\n-1 {entry}\n")), &["f, line 2", &column]);
        assert_error(try_train(format!("-1 {entry}\n")), &["f, line 1", &column]);
    }
    for (line, cause) in [
        ("1 5:1 2:1", "rising"),
        ("1 2:1 2:1", "rising"),
        ("1 -1:2", "index:value"),
        ("1 1:2 3", "index:value"),
        ("1,0 1:2", "multi-label"),
        ("cat 1:2", "label \"cat\""),
        ("nan 1:2", "label \"nan\""),
    ] {
        assert_error(try_train(format!("1 1:1\n{line}\n")), &["line 2", cause]);
    }
    assert_error(
        reader("1:2\n").read().map_err(|error| error.to_string()),
        &["line 1", "no label"],
    );
}

#[test]
fn a_time_of_day_is_not_an_index_and_a_value() {
    assert_eq!(
        train("2024-01-05 10:30,1,a\n2024-01-06 11:45,2,b\n").features(),
        ["column_1", "column_2"]
    );
}

#[test]
fn raw_examples_keep_index_zero_and_listed_zeros() {
    let Examples { labels, rows, .. } = reader("2.5 0:1 1:0 2:4\n").read().unwrap();
    assert_eq!(
        (labels, rows.features(), &*rows.values().to_f64()),
        (vec![2.5], 3, [1.0, 0.0, 4.0].as_slice())
    );
    assert!(reader("").read().unwrap().rows.is_empty());
}

#[test]
fn batches_hold_every_row_once_and_end_at_an_error() {
    let text =
        build_file("# top", 200_000, |row| format!("{row} {}:{row}.5", row % 9)) + "oops\n1 1:1\n";
    let mut batches: Vec<_> = reader(&text).collect();
    assert_error(batches.pop().unwrap().map_err(|error| error.to_string()), &["line 200002"]);
    let whole = text.split_once("oops").unwrap().0;
    let batches: Vec<Examples> = reader(whole).map(Result::unwrap).collect();
    assert!(batches.len() > 1);
    for parts in [batches, vec![reader(whole).read().unwrap()]] {
        let rows =
            parts.iter().flat_map(|part| (0..part.labels.len()).map(move |index| (part, index)));
        let found = rows.enumerate().map(|(row, (part, index))| {
            (part.labels[index], part.rows.row(index).get(row % 9), part.lines.get(index))
        });
        assert!(found.eq((0..200_000).map(|row| (row as f64, row as f64 + 0.5, row + 2))));
    }
}

#[test]
fn signed_indices_spaced_values_and_first_labels_are_read() {
    let (examples, multi_label_count) =
        reader("3,1 +1:2 2: 5\n4 1:1\n").read_first_labels().unwrap();
    assert_eq!((examples.labels, multi_label_count), (vec![3.0, 4.0], 1));
    assert_eq!(examples.rows.row(0).to_vec(3), [0.0, 2.0, 5.0]);
    assert!(reader("1 1: 2:3\n").read().is_err());
}
