use widemargin_data::table::Value;

use crate::{CLEAN, assert_clean, assert_error, read, train, try_train};

const HEADER: &str = "@relation r\n@attribute x numeric\n@attribute kind {a,b}\n@data\n";

#[test]
fn arff_reads_as_the_same_table_dense_or_sparse() {
    let head = "% it's a comment\n@RELATION 'a b'\n@attribute 'age' integer\n@attribute income\tREAL\n\
                @attribute city{ 'Oslo', Rome }\n@attribute label {yes,no}\n\n@data\n";
    let schema = train(CLEAN).schema;
    let dense = "31,1200.5,'Oslo',yes\n% don't\n45, 3400.25, \"Rome\", no\n27,800,Oslo,'yes'\n";
    let sparse = "{0 31, 1 1200.5}\n{0 45,1 3400.25,2 'Rome',3 no}\n{0 27, 1 800}\n";
    for rows in [dense, sparse] {
        assert_eq!(assert_clean(format!("{head}{rows}")).schema, schema);
    }
}

#[test]
fn arff_keeps_its_declared_kinds_and_escapes() {
    let text = "@relation r\n@attribute n {1,2}\n@attribute class string\n@data\n1,'it\\'s, ok'\n2,b\n?,b\n";
    let trained = train(text);
    assert_eq!(trained.features(), ["n=1", "n=2", "n is missing"]);
    assert_eq!(trained.labels(), ["it's, ok", "b", "b"]);
}

#[test]
fn only_an_unquoted_question_mark_is_missing() {
    let text = "@relation r\n@attribute x {NA,'?',EU}\n@attribute class {NA,b}\n@data\nNA,NA\n'?',b\nEU,b\n?,NA\n";
    let trained = train(text);
    assert_eq!(trained.features(), ["x=?", "x=EU", "x=NA", "x is missing"]);
    assert_eq!(trained.labels(), ["NA", "b", "b", "NA"]);
    assert_eq!(trained.predicted("x\nNA\n"), [0.0, 0.0, 1.0, 0.0]);
}

#[test]
fn separators_comments_and_weights_follow_weka() {
    let trained =
        train(format!("{HEADER}1\ta % checked\n2 b {{5}}\n3,a,{{0.5}}\n{{0 4, 1 b}}, {{2}}\n"));
    assert_eq!(trained.values(), [1.0, 2.0, 3.0, 4.0]);
    assert_eq!(trained.labels(), ["a", "b", "a", "b"]);
    assert_eq!(trained.labelled.weights.unwrap(), [1.0, 5.0, 0.5, 2.0]);
    assert_error(try_train(format!("{HEADER}1,a,{{-1}}\n")), &["line 5", "weight"]);
    assert_error(try_train(format!("{HEADER}1,a\n2,a,b\n")), &["line 6", "one value for each"]);
}

#[test]
fn the_declared_date_pattern_is_used() {
    // 1971-02-03 is day 365 + 31 + 2.
    for (pattern, cell, expected) in [
        ("yyyyMMdd", "19710203", 398.0),
        ("yy-MM-dd", "71-02-03", 398.0),
        ("\"yyyy-MM-dd'T'HH:mm:ss\"", "1971-02-03T18:00:00", 398.75),
        ("'dd MMM yyyy HH'", "'03 Feb 1971 06'", 398.25),
        ("yyyy", "1971", 365.0),
    ] {
        let table = read(format!("@relation r\n@attribute d date {pattern}\n@data\n{cell}\n"));
        assert_eq!(table.value(0, 0), Value::Number(expected), "{pattern}");
    }
}

#[test]
fn the_target_is_the_last_attribute() {
    let text =
        "@relation r\n@attribute y {p,q}\n@attribute play {a,b}\n@data\np,a\nq,b\np,b\nq,a\n";
    assert_eq!(train(text).schema.target(), "play");
}
