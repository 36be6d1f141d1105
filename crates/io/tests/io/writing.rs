use std::fs;
use std::io::{self, Write};

use widemargin_io::{AtomicFile, CsvWriter, ReadOptions, check_not_input, write_atomically};

use crate::open;

#[test]
fn file_changes_only_on_commit_and_leaves_no_temporary_file() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("model.json");
    write_atomically(&path, "old").unwrap();
    let mut abandoned = AtomicFile::create(&path).unwrap();
    abandoned.write_all(b"half").and_then(|()| abandoned.flush()).unwrap();
    // A signal at this point would leave nothing behind.
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    drop(abandoned);
    assert_eq!(fs::read(&path).unwrap(), b"old");
    write_atomically(&path, "new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    for bad in [directory.path().into(), directory.path().join("absent/model.json")] {
        let message = write_atomically(&bad, "x").unwrap_err().to_string();
        assert!(message.starts_with(&format!("{}: cannot write", bad.display())), "{message}");
    }
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive_a_rewrite() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = tempfile::tempdir().unwrap();
    let (path, link) = (directory.path().join("real"), directory.path().join("link"));
    symlink("real", &link).unwrap();
    write_atomically(&link, "old").unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
    write_atomically(&link, "new").unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_descriptor_is_appended_to() {
    use std::os::fd::AsRawFd;
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(b"earlier\n").unwrap();
    write_atomically(format!("/proc/self/fd/{}", log.as_raw_fd()), "later\n").unwrap();
    assert_eq!(fs::read(log.path()).unwrap(), b"earlier\nlater\n");
}

#[test]
fn input_is_detected_under_any_path() {
    let directory = tempfile::tempdir().unwrap();
    let [input, link, other] = ["data", "link", "other"].map(|name| directory.path().join(name));
    fs::write(&input, "1").and(fs::hard_link(&input, &link)).unwrap();
    assert!(check_not_input(&link, [&other, &input]).is_err());
    assert!(check_not_input(&other, [&input]).is_ok());
    fs::write(&other, "1").unwrap();
    assert!(check_not_input(&other, [&input]).is_ok());
}

fn written(text: &str) -> String {
    let mut csv = CsvWriter::new(Vec::new());
    csv.text(text).and_then(|()| csv.end_row()).unwrap();
    String::from_utf8(csv.finish().unwrap()).unwrap().trim_end().into()
}

#[test]
fn text_is_never_a_formula_and_numbers_stay_as_they_are() {
    for formula in ["=A1", "+A1", "-1+1", "@SUM(A1)", " =A1"] {
        assert_eq!(written(formula), format!("'{formula}"));
    }
    for harmless in ["-1", "+1", "-2.5e-3", "-", "+", "a=b", "<=50K", "007"] {
        assert_eq!(written(harmless), harmless);
    }
    assert_eq!(written("a;=B1"), "a;'=B1");
    assert_eq!(written("say \"a, b\""), "\"say \"\"a, b\"\"\"");
}

#[test]
fn broken_pipe_keeps_its_error_kind() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let error = CsvWriter::new(writer).text(&"x".repeat(1 << 20)).unwrap_err();
    assert_eq!(error.kind(), io::ErrorKind::BrokenPipe);
}

#[test]
fn chosen_rows_are_written_back_as_they_were() {
    for (text, expected) in [
        (
            "Title\r\nx;label\r\n1,50;\"a\nb\"\r\n2;c\r\n007 ;c",
            "Title\r\nx;label\r\n1,50;\"a\nb\"\r\n007 ;c\n",
        ),
        ("# top\n+1 1:1.0\n-1 1:2\n+1 2:3 # why\n", "# top\n+1 1:1.0\n+1 2:3 # why\n"),
    ] {
        let (_, original) =
            open(text, &ReadOptions::default()).unwrap().read_with_original().unwrap();
        let mut written = Vec::new();
        original.write(&[0, 2], &mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), expected);
    }
}
