//! Seeded properties: whatever the bytes, an answer or a one-line error.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use widemargin_data::table::{Schema, Value};
use widemargin_io::ReadOptions;

use crate::containers::{bzip2, gzip};
use crate::{CLEAN, open, read, train, try_train};

const SAMPLES: [&str; 7] = [
    CLEAN,
    "sep=;\nTitle\n\"a\";b;day;y\r\n1,5;\"x\"\"\ny\";01/02/2024 10:30;p\r\n2.000,5;é;13/02/2024;q\r\n",
    "{\"x\":1.5,\"t\":{\"a\":[true,\"2 kg\"]},\"y\":\"p\"}\n{\"x\":null,\"y\":\"q\"}\n",
    "mass,time,label\n1.5 kg,14:56,a\n2 kg,1h 5m,b\n,PT3M,a\n",
    "# a b c\n1 2 0\n3  4 1\n",
    "# top\n+1 qid:1 0:1 3:2.5e3 # note\n-1 2:.5\n",
    "% c\n@relation r\n@attribute 'a b' real\n@attribute class {p,'q r'}\n@data\n1,p\n{0 2, 1 'q r'}\n",
];
const PIECES: [&str; 24] = [
    "",
    "",
    "\"",
    "'",
    ",",
    ";",
    "\t",
    " ",
    "\n",
    "\r",
    ":",
    "#",
    "%",
    "\\",
    "{",
    "}",
    "-",
    ".",
    "é",
    "\0",
    "NA",
    "1e999",
    "99999999999999999999",
    "1048576",
];

/// Each edit replaces up to three bytes, somewhere, by a piece of punctuation or any byte.
fn edits() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let piece = prop_oneof![9 => select(&PIECES[..]).prop_map(Vec::from), 1 => any::<u8>().prop_map(|byte| vec![byte])];
    prop::collection::vec((any::<Index>(), 0..4usize, piece), 1..8)
}

fn apply_edits(bytes: impl Into<Vec<u8>>, edits: &[(Index, usize, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = bytes.into();
    for (index, length, piece) in edits {
        let index = index.index(bytes.len() + 1);
        bytes.splice(index..(index + length).min(bytes.len()), piece.iter().copied());
    }
    bytes
}

fn check_training(bytes: &[u8]) {
    match try_train(bytes) {
        Ok(trained) => assert!(trained.encoded.rows.values().iter().all(|value| value.is_finite())),
        Err(message) => {
            assert!(message.starts_with("f:") || message.starts_with("f,"), "{message:?}");
            assert!(!message.contains(char::is_control), "{message:?} is not one plain line");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

    #[test]
    fn malformed_text_is_read_or_rejected(sample in select(&SAMPLES[..]), edits in edits()) {
        let bytes = apply_edits(sample, &edits);
        check_training(&bytes);
        if let Err(message) = train(sample).predict(&bytes) {
            prop_assert!(message.starts_with('f'));
        }
        if let Ok((table, original)) = open(&bytes, &ReadOptions::default()).unwrap().read_with_original() {
            let mut written = Vec::new();
            original.write(&(0..table.len()).collect::<Vec<_>>(), &mut written).unwrap();
            prop_assert_eq!(written.trim_ascii_end(), bytes.trim_ascii_end());
        }
    }

    #[test]
    fn malformed_archives_are_read_or_rejected(edits in edits()) {
        check_training(&apply_edits(gzip(CLEAN.as_bytes()), &edits));
        check_training(&apply_edits(bzip2(CLEAN.as_bytes()), &edits));
    }

    #[cfg(feature = "xlsx")]
    #[test]
    fn malformed_workbooks_are_read_or_rejected(edits in edits(), inside: bool) {
        let sheet_edits = if inside { &edits[..1] } else { &[] };
        let bytes = crate::workbooks::workbook(&["x,when,y\n1,d45000,p\n2.5,d45001.5,q"], |xml| apply_edits(xml, sheet_edits));
        check_training(&if inside { bytes } else { apply_edits(bytes, &edits[..1]) });
    }

    #[cfg(feature = "npy")]
    #[test]
    fn malformed_arrays_are_read_or_rejected(edits in edits()) {
        check_training(&apply_edits(crate::npy::build_npy("<f4", "False", "(3, 2)", &[0; 24]), &edits[..1]));
    }

    #[cfg(feature = "parquet")]
    #[test]
    fn malformed_parquet_is_read_or_rejected(index: Index, byte: u8) {
        let compression = parquet::basic::Compression::UNCOMPRESSED;
        let mut bytes = crate::parquet::write_parquet(crate::parquet::build_columns(), compression);
        *index.get_mut(&mut bytes) = byte;
        check_training(&bytes);
    }

    #[test]
    fn a_malformed_schema_is_rejected_or_works(sample in select(&SAMPLES[..]), edits in edits()) {
        let saved = serde_json::to_vec(&train(sample).schema).unwrap();
        if let Ok(schema) = serde_json::from_slice::<Schema>(&apply_edits(saved, &edits[..1]))
            && let Ok(encoded) = schema.encode_all(&read(sample))
        {
            prop_assert_eq!(encoded.rows.features(), schema.feature_count());
        }
    }

    #[test]
    fn numbers_parse_to_the_same_bits_as_in_the_standard_library(
        cells in prop::collection::vec("-?[0-9]{1,9}(\\.[0-9]{1,20})?([eE]-?[0-9]{1,2})?|-?[0-9]\\.[0-9]{15,18}", 32),
    ) {
        let table = read(format!("{}\n{}\n", ["x"; 32].join(","), cells.join(",")));
        for (column, cell) in cells.iter().enumerate() {
            prop_assert_eq!(table.value(0, column), Value::Number(cell.parse().unwrap()));
        }
    }
}
