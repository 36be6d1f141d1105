//! Runs shell commands in a temporary directory, with `widemargin` on the `PATH`.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;

use crate::assertions::assert_contains_all;

pub(crate) fn get_repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// If `program` is not on the `PATH`, this reports the test as skipped, or fails it in CI.
pub(crate) fn is_installed(program: &str) -> bool {
    let search_path = env::var_os("PATH").unwrap();
    let is_found = env::split_paths(&search_path).any(|directory| directory.join(program).exists());
    if !is_found {
        assert!(env::var_os("CI").is_none(), "CI must install {program}");
        let test_name = std::thread::current().name().unwrap_or_default().to_owned();
        // The test harness would capture `eprintln!`.
        _ = writeln!(std::io::stderr(), "skipped {test_name}: could not find {program}");
    }
    is_found
}

#[derive(Debug)]
pub(crate) struct CommandOutput {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

pub(crate) struct Sandbox(tempfile::TempDir);

impl Sandbox {
    /// A working directory with these (name, contents) pairs as its files.
    pub(crate) fn with_files<const N: usize>(files: [(&str, &str); N]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        let bin_directory = sandbox.0.path().join("bin");
        fs::create_dir(&bin_directory).unwrap();
        fs::create_dir(sandbox.get_path("")).unwrap();
        let executable = env!("CARGO_BIN_EXE_widemargin-under-test");
        symlink(executable, bin_directory.join("widemargin")).unwrap();
        for (name, contents) in files {
            sandbox.write_file(name, contents);
        }
        sandbox
    }

    /// Links a directory of the repository at the same relative path.
    pub(crate) fn link_directory(self, directory: &str) -> Self {
        fs::create_dir_all(self.get_path(directory).parent().unwrap()).unwrap();
        symlink(get_repository_root().join(directory), self.get_path(directory)).unwrap();
        self
    }

    pub(crate) fn get_path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub(crate) fn write_file(&self, name: &str, contents: &str) {
        fs::write(self.get_path(name), contents).unwrap();
    }

    pub(crate) fn read_file(&self, name: &str) -> String {
        fs::read_to_string(self.get_path(name)).unwrap()
    }

    pub(crate) fn list_files(&self) -> Vec<String> {
        self.run_ok("LC_ALL=C ls -A").lines().map(String::from).collect()
    }

    /// Starts a bash command line. Prefix it with `exec` to send signals to the command itself.
    pub(crate) fn spawn(&self, line: &str) -> Child {
        self.build_command(line).stdin(Stdio::null()).spawn().unwrap()
    }

    pub(crate) fn spawn_with_stdin(&self, line: &str) -> Child {
        self.build_command(line).stdin(Stdio::piped()).spawn().unwrap()
    }

    pub(crate) fn run(&self, line: &str) -> CommandOutput {
        let output = self.spawn(line).wait_with_output().unwrap();
        CommandOutput {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts that `line` succeeds, and returns its standard output.
    #[track_caller]
    pub(crate) fn run_ok(&self, line: &str) -> String {
        let output = self.run(line);
        assert_eq!(output.status, Some(0), "{line}: {}", output.stderr);
        output.stdout
    }

    /// Parses the output of `widemargin ARGUMENTS --json`.
    #[track_caller]
    pub(crate) fn run_json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run_ok(&format!("widemargin {arguments} --json"))).unwrap()
    }

    /// Asserts that `widemargin ARGUMENTS` exits with `status` and one line containing `message`.
    #[track_caller]
    pub(crate) fn assert_error(&self, arguments: &str, status: i32, message: &str) {
        let output = self.run(&format!("widemargin --quiet {arguments}"));
        let actual = (output.status, output.stdout.as_str(), output.stderr.lines().count());
        assert_eq!(actual, (Some(status), "", 1), "{arguments}: {}", output.stderr);
        assert!(output.stderr.starts_with("error: "), "{arguments}: {}", output.stderr);
        assert_contains_all(&output.stderr, &[message]);
    }

    fn build_command(&self, line: &str) -> Command {
        let search_path = format!("{}/bin:{}", self.0.path().display(), env::var("PATH").unwrap());
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", line]);
        command.current_dir(self.get_path("")).env("PATH", search_path);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        for colour_variable in ["NO_COLOR", "CLICOLOR", "CLICOLOR_FORCE"] {
            command.env_remove(colour_variable);
        }
        command
    }
}
