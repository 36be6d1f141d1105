//! The `schema` value of a model file.

use widemargin_data::table::Schema;
use widemargin_io::ReadOptions;

use crate::{CLEAN, TestResult, assert_error, build_file, open, train};

const VERSION_1: &str = r#"{"has_header":true,"columns":[
    {"name":"age","use":{"number":{"fill":43.0}}},
    {"name":"joined","use":{"date":{"fill":9.0,"order":"day_first"}}},
    {"name":"plan","use":{"category":{"fill":1,"levels":{"exact":false,"known":[
        {"label":"Basic","key":"basic"},{"label":"pro","key":"pro"}]}}}},
    {"name":"id","use":"nothing"},
    {"name":"price","use":"value"}]}"#;

fn load(json: &str) -> TestResult<Schema> {
    serde_json::from_str(json).map_err(|error| error.to_string())
}

fn encode(schema: &Schema, text: &str) -> TestResult<Vec<f64>> {
    let table =
        open(text, &ReadOptions::default())?.read_for(schema).map_err(|error| error.to_string())?;
    Ok(schema.encode_all(&table).map_err(|error| error.to_string())?.rows.values().to_vec())
}

#[test]
fn version_1_encodes_as_it_did_also_after_saving() {
    let original = load(VERSION_1).unwrap();
    let saved = serde_json::to_string(&original).unwrap();
    assert!(saved.starts_with(r#"{"version":2"#));
    for schema in [original, load(&saved).unwrap()] {
        let rows = encode(&schema, "age,joined,plan\n,,NA\n7,01/02/71,BASIC\n").unwrap();
        assert_eq!(rows, [43.0, 9.0, 0.0, 1.0, 7.0, 396.0, 1.0, 0.0]);
        assert_error(encode(&schema, "age,joined,plan\n1,,pro\n2,,pro\nold,,pro\n"), &["line 4"]);
    }
}

#[test]
fn every_encoding_round_trips() {
    let trained = train(build_file("mass,when,city,note,label", 40, |row| {
        let city = ["Oslo", "OSLO", ""][row % 3];
        format!("{row}.5 kg,{}/01/2024,{city},some words here {row},{}", row % 28 + 1, row % 2)
    }));
    let loaded = load(&serde_json::to_string(&trained.schema).unwrap()).unwrap();
    assert_eq!(loaded.input_columns().count(), 4);
    assert!(loaded.input_columns().eq(trained.schema.input_columns()));
}

#[test]
fn an_inconsistent_schema_is_rejected() {
    assert_error(load(&VERSION_1.replace("\"fill\":1,", "\"fill\":2,")), &["the schema"]);
    for (text, valid, invalid) in [
        (CLEAN, "\"version\":2", "\"version\":3"),
        (CLEAN, "{\"numeric\":{\"impute\":31.0}}", "\"numeric_target\""),
        (CLEAN, "\"impute\":31.0", "\"impute\":31.0,\"clamp\":[2,1]"),
        ("1 2:1\n-1 1:1\n", "\"last\":2", "\"last\":0"),
    ] {
        let schema = train(text).schema;
        let saved = serde_json::to_string(&schema).unwrap();
        assert_eq!(load(&saved).unwrap(), schema);
        assert_error(load(&saved.replace(valid, invalid)), &["the schema"]);
    }
}
