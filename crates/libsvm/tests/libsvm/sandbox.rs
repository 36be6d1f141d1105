//! Runs our tools and LIBSVM's in a directory of their own.

use std::env::{split_paths, var_os};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

/// A directory that holds the three tools.
pub(crate) struct Tools(pub(crate) PathBuf);

impl Tools {
    pub(crate) fn widemargin() -> Self {
        Self(Path::new(env!("CARGO_BIN_EXE_svm-train")).with_file_name(""))
    }

    /// LIBSVM's, from the directory `LIBSVM_TOOLS` or else the `PATH`.
    pub(crate) fn find_libsvm() -> Option<&'static Self> {
        static FOUND: OnceLock<Option<Tools>> = OnceLock::new();
        let is_libsvm = |directory: &PathBuf| {
            let usage = Command::new(directory.join("svm-train"))
                .output()
                .map(|output| decode_output(&output.stdout));
            usage.is_ok_and(|usage| usage.contains("Usage") && !usage.contains("widemargin"))
        };
        let find = || {
            if let Some(directory) = var_os("LIBSVM_TOOLS").map(PathBuf::from) {
                assert!(is_libsvm(&directory), "LIBSVM_TOOLS does not hold LIBSVM's svm-train");
                return Some(Self(directory));
            }
            split_paths(&var_os("PATH")?).find(is_libsvm).map(Self)
        };
        FOUND.get_or_init(find).as_ref().or_else(|| skip_test("LIBSVM's tools"))
    }
}

/// Reports that a test is skipped because `requirement` is missing. In CI it fails the test.
pub(crate) fn skip_test<T>(requirement: &str) -> Option<T> {
    assert!(var_os("CI").is_none(), "CI must install {requirement}");
    // The test harness would capture `eprintln!`.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    _ = writeln!(std::io::stderr(), "skipped {test}: could not find {requirement}");
    None
}

pub(crate) fn decode_output(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into()
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write_file(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.get_path(name), contents).unwrap();
    }

    pub(crate) fn read_file(&self, name: &str) -> String {
        std::fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub(crate) fn list_files(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn build_command(&self, tools: &Tools, line: &str) -> Command {
        let mut arguments = line.split_whitespace();
        let mut command = Command::new(tools.0.join(arguments.next().unwrap()));
        command.args(arguments).current_dir(&self.0);
        command
    }

    pub(crate) fn run_unchecked(&self, tools: &Tools, line: &str) -> Output {
        self.build_command(tools, line).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    pub(crate) fn run(&self, tools: &Tools, line: &str) -> String {
        let output = self.run_unchecked(tools, line);
        assert!(output.status.success(), "{line}: {}", decode_output(&output.stderr));
        decode_output(&output.stdout)
    }
}

/// The recorded outputs of LIBSVM 3.37. With `LIBSVM_RECORD` set, `record` first regenerates them.
pub(crate) fn load_recording(
    name: &str,
    record: impl FnOnce(&Tools) -> Vec<String>,
) -> Vec<String> {
    const SEPARATOR: &str = "~~~~\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/libsvm/recorded").join(name);
    if var_os("LIBSVM_RECORD").is_some() {
        std::fs::write(&path, record(Tools::find_libsvm().unwrap()).join(SEPARATOR)).unwrap();
    }
    std::fs::read_to_string(path).unwrap().split(SEPARATOR).map(String::from).collect()
}

/// Asserts that two texts are equal, including whitespace, except for small errors in numbers.
#[track_caller]
pub(crate) fn assert_close(actual: &str, expected: &str, tolerance: f64, context: &str) {
    let is_close = |(a, b): (&str, &str)| match (a.parse::<f64>(), b.parse::<f64>()) {
        (Ok(x), Ok(y)) => a == b || (x - y).abs() <= tolerance * y.abs().max(1.0),
        _ => a == b,
    };
    for (actual_line, expected_line) in actual.split('\n').zip(expected.split('\n')) {
        let [a, b] = [actual_line, expected_line].map(|line| line.split([' ', ',', '=']));
        let is_match = a.clone().count() == b.clone().count() && a.zip(b).all(is_close);
        assert!(is_match, "{context}:\n  actual: {actual_line}\nexpected: {expected_line}");
    }
    assert_eq!(actual.split('\n').count(), expected.split('\n').count(), "{context}: lines");
}
