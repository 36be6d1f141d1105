use std::io::Write;

use widemargin_io::ReadOptions;
use widemargin_io::limits::ALWAYS_ALLOWED_BYTES;

use crate::{CLEAN, assert_clean, assert_error, read_with, try_train};

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub(crate) fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn every_stream_of_a_compressed_file_is_read() {
    let (first, second) = CLEAN.as_bytes().split_at(30);
    for compress in [gzip, bzip2] {
        assert_clean([compress(first), compress(second)].concat());
    }
}

#[test]
fn truncated_compressed_file_is_an_error() {
    for compress in [gzip, bzip2] {
        let compressed = compress(CLEAN.as_bytes());
        assert_error(try_train(&compressed[..compressed.len() - 5]), &["cannot read"]);
    }
}

#[test]
fn a_file_that_decompresses_without_bound_is_rejected() {
    let megabyte = gzip(&[b' '; 1 << 20]);
    let bomb = [gzip(CLEAN.as_bytes()), megabyte.repeat(2 * (ALWAYS_ALLOWED_BYTES >> 20) as usize)]
        .concat();
    assert_error(try_train(bomb), &["decompresses to more than"]);
}

#[test]
fn utf16_is_read_by_its_mark_or_by_the_option() {
    let marked = format!("\u{feff}{CLEAN}");
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_clean(&little);
    assert_clean(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>());
    assert_error(try_train(&little[2..]), &["utf-16le"]);
    let options = ReadOptions { encoding: Some("utf-16le".into()), ..Default::default() };
    assert_eq!(read_with(&little[2..], &options).unwrap().text(1, 2), "Rome");
}

#[test]
fn another_encoding_is_never_guessed() {
    let bytes = b"x,city\n1,Oslo\n2,Malm\xf6\n";
    assert_error(try_train(bytes), &["f, line 3", "ReadOptions::encoding"]);
    let with = |name: &str| {
        read_with(bytes, &ReadOptions { encoding: Some(name.into()), ..Default::default() })
    };
    assert_eq!(with("latin1").unwrap().text(1, 1), "Malmö");
    assert_error(with("klingon"), &["\"klingon\" is not an encoding"]);
}
