use widemargin_data::table::{Note, Roles};
use widemargin_io::ReadOptions;

use crate::{CLEAN, Trained, assert_error, build_file, labels, names, open, read, train};

#[test]
fn columns_match_by_name_and_a_missing_one_is_named() {
    let trained = train("age,income,label\n31,1200,a\n45,900,b\n");
    assert_eq!(trained.predicted("income,id,age\n700,x1,20\n"), [20.0, 700.0]);
    assert_eq!(trained.predicted("Report\n\n INCOME ;Age\n700,5;20\n"), [20.0, 700.5]);
    assert_error(trained.predict("income,id\n700,x1\n"), &["not here: \"age\""]);
    assert_error(trained.predict("salary,years\n700,20\n"), &["\"age\", \"income\""]);
    assert_error(trained.predict("1 1:700\n"), &["LIBSVM format"]);
}

#[test]
fn a_headerless_file_may_come_with_or_without_its_target() {
    let roles = Roles { target: Some("1".into()), ..Roles::default() };
    let trained = Trained::new(&read("a,1,2\nb,3,5\n"), &roles).unwrap();
    assert_eq!(trained.predicted("a,7,8\n"), [7.0, 8.0]);
    assert_eq!(trained.predicted("7,8\n"), [7.0, 8.0]);
    assert_error(trained.predict("7,8,9,10\n"), &["there are 4", "trained on 3"]);
    assert_error(trained.predict("7,8,\n"), &["empty last cell"]);
    assert_eq!(train(CLEAN).predicted("20,5,Rome\n"), [20.0, 5.0, 0.0, 1.0]);
    assert_eq!(train(CLEAN).predicted("20,5,\n"), [20.0, 5.0, 0.0, 0.0]);
}

#[test]
fn one_row_of_text_is_data_unless_it_has_the_models_names() {
    let trained = train("colour,size,label\nred,big,a\ntan,small,b\nred,small,b\nred,big,a\n");
    assert_eq!(trained.predicted("tan,big\n"), [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(trained.predicted("size,colour\nbig,tan\n"), [0.0, 1.0, 1.0, 0.0]);
}

#[test]
fn schema_determines_column_types_in_every_batch() {
    let trained = train(
        "code,day,x,label\n007,13/01/1970,1,a\nA1,14/01/1970,2,b\nB2,15/01/1970,5,b\nB2,15/01/1970,5,a\n7,16/01/1970,3,a\n",
    );
    assert_eq!(trained.features()[..4], ["code=007", "code=7", "code=A1", "code=B2"]);
    assert_eq!(
        trained.predicted("code,day,x\n007,15/01/1970,4\n"),
        [1.0, 0.0, 0.0, 0.0, 14.0, 4.0]
    );
    assert_eq!(trained.predicted("code,day,x\n7.0,,4\n"), [0.0, 1.0, 0.0, 0.0, 14.0, 4.0]);
    assert_error(
        trained.predict("code,day,x\n7,01/02/1970,many\n"),
        &["line 2", "\"many\" is not a number"],
    );
    assert_error(trained.predict("code,day,x\n7,45306,1\n"), &["line 2", "not a date"]);
}

#[test]
fn batches_cover_every_row_and_keep_the_spelling_of_carried_columns() {
    let trained = train(CLEAN);
    let id = |row: usize| {
        [format!("{row:07}"), format!("{row}.50"), "NA".into(), "1e5".into()][row % 4].clone()
    };
    let text = build_file("id,city,income,age", 150_000, |row| format!("{},Bern,,{row}", id(row)));
    let options = ReadOptions { spelled: names(&["id"]), ..Default::default() };
    let (mut rows, mut batches, mut notes) = (0, 0, Vec::new());
    for batch in open(text, &options).unwrap().batches(&trained.schema).unwrap() {
        let batch = batch.unwrap();
        let encoded = trained.schema.encode_all(&batch).unwrap();
        for (index, row) in encoded.rows.iter().enumerate() {
            assert_eq!(
                (batch.text(index, 0), &*row.values().to_f64()),
                (id(rows).into(), [rows as f64, 1200.5, 0.0, 0.0].as_slice())
            );
            rows += 1;
        }
        Note::accumulate(&mut notes, encoded.notes);
        batches += 1;
    }
    assert!(rows == 150_000 && batches > 1);
    let unseen = Note::Unseen { column: "city".into(), cells: rows, example: "Bern".into() };
    assert_eq!(notes, [Note::Filled { column: "income".into(), cells: rows }, unseen]);
}

#[test]
fn test_labels_are_spelled_as_in_training() {
    let schema = train(CLEAN).schema;
    let labelled = |text: &str| {
        let table = open(text, &ReadOptions::default()).unwrap().read_for(&schema).unwrap();
        schema.labelled(&table).map_err(|error| error.to_string())
    };
    let found =
        labelled("label,age,income,city\nYES,1,2,Oslo\n,1,2,Oslo\nmaybe,1,2,Oslo\n").unwrap();
    assert_eq!((labels(&found), found.rows), (names(&["yes", "maybe"]), vec![0, 2]));
    assert_error(
        labelled("age,income,city\n1,2,Oslo\n"),
        &["needs the target's column, \"label\""],
    );
}

#[test]
fn an_empty_record_is_a_row_to_predict() {
    let trained = train("x,z,label\n1,5,a\n2,6,b\n3,9,a\n");
    assert_eq!(trained.predicted("x,z\n7,7\n,\n\n8,8\n"), [7.0, 7.0, 2.0, 6.0, 8.0, 8.0]);
    let trained = train("x,label\n1,a\n2,b\n3,a\n");
    assert_eq!(trained.predicted("x\r\n7\r\n\r\n\"\"\r\n8\r\n"), [7.0, 2.0, 2.0, 8.0]);
}

#[test]
fn the_training_order_of_day_and_month_holds() {
    let trained = train("day,label\n13/01/1970,a\n14/03/1970,b\n");
    assert_eq!(trained.predicted("day\n01/02/1970\n"), [31.0]);
    assert_error(trained.predict("day\n01/02/1970\n02/13/1970\n"), &["line 3", "opposite order"]);
}

#[test]
fn a_two_digit_year_takes_the_century_of_the_training_dates() {
    let trained = train("built,label\n1/13/1950,a\n1/13/1990,b\n");
    assert_eq!(
        trained.predicted("built\n6/15/55\n6/15/85\n"),
        trained.predicted("built\n1955-06-15\n1985-06-15\n")
    );
    assert!(trained.predicted("built\n6/15/55\n")[0] < 0.0);
}

#[test]
fn any_spelling_of_a_boolean_matches_its_level() {
    let trained = train("member,label\nTrue,a\nFalse,b\n");
    let expected = trained.predicted("member\nTrue\nFalse\n");
    assert_eq!(expected, [0.0, 1.0, 1.0, 0.0]);
    assert_eq!(trained.predicted("member\n1\n0\n"), expected);
    assert_eq!(trained.predicted("member\nyes\nN\n"), expected);
}
