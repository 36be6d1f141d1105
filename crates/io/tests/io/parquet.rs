use std::sync::Arc;

use arrow_array::types::Int8Type;
use arrow_array::{
    ArrayRef, BinaryArray, BooleanArray, DictionaryArray, Float64Array, Int64Array, RecordBatch,
    StringArray, Time32SecondArray, TimestampMillisecondArray,
};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use widemargin_data::table::{DropReason, Note};

use crate::{assert_error, read, train, try_train};

const CSV: &str = "size,count,city,plan,member,joined,wait,label
1.5,3,Oslo,pro,true,1970-01-02 06:00:00.250,06:00,a
,4,,NA,false,1969-12-31 18:00:00,18:00,b
2.5,,Rome,pro,true,,,a
";

pub(crate) fn write_parquet(columns: Vec<(&str, ArrayRef)>, compression: Compression) -> Vec<u8> {
    let batch = RecordBatch::try_from_iter(columns).unwrap();
    let properties = WriterProperties::builder().set_compression(compression).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties)).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap()
}

pub(crate) fn build_columns() -> Vec<(&'static str, ArrayRef)> {
    vec![
        ("size", Arc::new(Float64Array::from(vec![1.5, f64::NAN, 2.5]))),
        ("count", Arc::new(Int64Array::from(vec![Some(3), Some(4), None]))),
        ("city", Arc::new(StringArray::from(vec![Some("Oslo"), None, Some("Rome")]))),
        (
            "plan",
            Arc::new(DictionaryArray::<Int8Type>::from_iter([Some("pro"), None, Some("pro")])),
        ),
        ("member", Arc::new(BooleanArray::from(vec![true, false, true]))),
        (
            "joined",
            Arc::new(TimestampMillisecondArray::from(vec![
                Some(108_000_250),
                Some(-21_600_000),
                None,
            ])),
        ),
        ("wait", Arc::new(Time32SecondArray::from(vec![Some(21_600), Some(64_800), None]))),
        ("label", Arc::new(StringArray::from(vec!["a", "b", "a"]))),
    ]
}

#[test]
fn every_type_and_codec_gives_the_schema_and_rows_of_csv() {
    let expected = train(CSV);
    let codecs = [
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::ZSTD(Default::default()),
    ];
    for compression in codecs {
        let bytes = write_parquet(build_columns(), compression);
        let actual = train(&bytes);
        assert_eq!((&actual.schema, &actual.encoded), (&expected.schema, &expected.encoded));
        assert_eq!(expected.predicted(&bytes), expected.values());
    }
}

#[test]
fn rows_keep_their_order_and_numbers_across_batches() {
    let numbers = Float64Array::from_iter_values((0..300_000).map(|row| f64::from(row) + 0.5));
    let names = StringArray::from_iter_values((0..300_000).map(|row| format!("n{}", row % 977)));
    let table = read(write_parquet(
        vec![("x", Arc::new(numbers)), ("name", Arc::new(names))],
        Compression::SNAPPY,
    ));
    assert_eq!(table.len(), 300_000);
    for row in (0..table.len()).step_by(37) {
        assert_eq!(table.text(row, 0), format!("{row}.5"));
        assert_eq!(
            (table.text(row, 1), table.line(row)),
            (format!("n{}", row % 977).into(), row as u64 + 1)
        );
    }
}

#[test]
fn a_binary_column_is_left_out_and_a_truncated_file_is_rejected() {
    let mut columns = build_columns();
    columns.push(("image", Arc::new(BinaryArray::from(vec![b"x".as_slice(); 3]))));
    let bytes = write_parquet(columns, Compression::SNAPPY);
    assert_eq!(
        read(&bytes).notes(),
        [Note::Dropped { column: "image".into(), reason: DropReason::UnsupportedType }]
    );
    assert_error(try_train(&bytes[..bytes.len() - 9]), &["not a readable Parquet"]);
}
