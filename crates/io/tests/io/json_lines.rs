use crate::{CLEAN, assert_clean, assert_error, train, try_train};

#[test]
fn objects_read_as_the_same_table() {
    let text = r#"{"age":31,"income":1200.5,"city":"Oslo","label":"yes"}

        {"label":"no","city":"R\u006fme","income":3400.25,"age":45}
        {"age":27,"income":8e2,"city":"Oslo","label":"yes"}"#;
    assert_eq!(assert_clean(text).schema, train(CLEAN).schema);
}

#[test]
fn nested_values_are_columns_and_absent_keys_are_missing() {
    let early = "{\"v\":[1.5,2],\"label\":true}\n".repeat(20_000);
    let trained = train(early + "{\"v\":[3,null],\"user\":{\"age\":7},\"label\":false}\n");
    assert_eq!(
        trained.features(),
        ["v.0", "v.1", "v.1 is missing", "user.age", "user.age is missing"]
    );
    assert_eq!(trained.values()[5 * 19_999..], [1.5, 2.0, 0.0, 7.0, 1.0, 3.0, 2.0, 1.0, 7.0, 0.0]);
}

#[test]
fn a_malformed_line_is_named() {
    for line in ["{\"x\":2,", "[1]", "{\"x\":1,\"x\":2}", "{\"x\":2} {\"x\":3}"] {
        assert_error(
            try_train(format!("{{\"x\":1,\"y\":0}}\n{line}\n")),
            &["line 2", "JSON Lines"],
        );
    }
}
