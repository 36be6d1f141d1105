use widemargin_data::table::Roles;
use widemargin_io::ReadOptions;

use crate::{TestResult, Trained, assert_error, read_with, try_train};

pub(crate) fn build_npy(dtype: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{dtype}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

fn train_with_labels(features: &[u8], labels: &[u8]) -> TestResult<Trained> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, labels).unwrap();
    let options = ReadOptions { labels: Some(file.path().into()), ..Default::default() };
    Trained::new(&read_with(features, &options)?, &Roles::default())
}

#[test]
fn a_matrix_in_either_order_takes_labels_from_a_second_file() {
    let row_major = build_npy(
        "<f4",
        "False",
        "(2, 3)",
        [1f32, 2., 3., 4., 5., 6.].map(f32::to_le_bytes).as_flattened(),
    );
    let column_major = build_npy(
        ">i2",
        "True",
        "(2, 3)",
        [1i16, 4, 2, 5, 3, 6].map(i16::to_be_bytes).as_flattened(),
    );
    let label_files = [
        build_npy("|u1", "False", "(2,)", &[7, 3]),
        build_npy("<U1", "False", "(2,)", b"7\0\0\x003\0\0\0"),
        b"7\n3\n".into(),
        b"digit\n7\n3\n".into(),
    ];
    for features in [row_major, column_major] {
        for labels in &label_files {
            let trained = train_with_labels(&features, labels).unwrap();
            assert_eq!(trained.values(), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
            assert_eq!(trained.labels(), ["7", "3"]);
            assert_eq!(trained.predicted(&features), trained.values());
        }
        assert_error(try_train(&features), &["no target column", "labels"]);
        assert_error(train_with_labels(&features, b"7\n"), &["2 labels"]);
    }
}

#[test]
fn a_truncated_oversized_or_pickled_array_is_rejected() {
    assert_error(try_train(build_npy("<f8", "False", "(9, 2)", &[0; 20])), &["not a readable npy"]);
    assert_error(try_train(build_npy("<f8", "False", "(99999999999, 9)", &[])), &["more values"]);
    assert_error(try_train(build_npy("<f8", "False", "(2, 2, 2)", &[0; 64])), &["dimensions"]);
    assert_error(try_train(build_npy("|O", "False", "(2,)", &[0; 16])), &["cannot be read"]);
}
