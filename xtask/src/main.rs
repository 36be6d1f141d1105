//! `cargo xtask`: builds what a task needs, in the profile that it needs, and runs it.

mod checks;
mod process;
mod venv;

use std::ffi::OsString;
use std::process::{Command, ExitCode};

use anyhow::Result;

use process::{create_cargo_command, run_command, target_directory, workspace_root};
use venv::Venv;

const USAGE: &str = "\
Usage: cargo xtask TASK [ARGUMENT]...

  test          Formatting, lints, docs, and all the Rust and Python tests
  bench         Measures widemargin beside its peers
  experiments   Reproduces the article's and the paper's experiments

`bench` and `experiments` take --help.";

/// The benchmark suites that import our Python package, and so need its wheel.
const WHEEL_SUITES: [&str; 6] = ["all", "cluster", "conformance", "embeddings", "linear", "python"];

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().skip(1);
    let task = arguments.next().unwrap_or_default();
    let task_arguments = Vec::from_iter(arguments);
    let result = match task.to_str() {
        Some("test") if task_arguments.is_empty() => checks::run_checks(),
        Some("bench") => run_benchmarks(&task_arguments),
        Some("experiments") => run_experiments(&task_arguments),
        Some("help" | "--help" | "-h") => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("{USAGE}");
            return ExitCode::from(2);
        }
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_benchmarks(arguments: &[OsString]) -> Result<()> {
    let venv_directory = target_directory().join("bench").join("venv");
    let venv = Venv::install(venv_directory, "xtask/bench/requirements.txt")?;
    let contains_any = |words: &[&str]| words.iter().any(|word| arguments.contains(&word.into()));
    if !contains_any(&["--help", "-h"]) {
        let build = "build --release --workspace --bins --features xtask/bench-runner";
        run_command(&mut create_cargo_command(build))?;
        if contains_any(&WHEEL_SUITES) {
            venv.install_widemargin("release")?;
        }
    }

    // This keeps the caller's working directory, so that a relative --data path resolves.
    let mut command = Command::new(venv.executable_path("python"));
    command.arg(workspace_root().join("xtask/bench/main.py"));
    command.arg("--target").arg(target_directory()).args(arguments);
    // These would restrict the peers' BLAS to the kernels of an older CPU.
    run_command(command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE"))
}

fn run_experiments(arguments: &[OsString]) -> Result<()> {
    let run = "run --release --package xtask --features experiments --bin experiments --";
    let output_directory = target_directory().join("experiments");
    run_command(create_cargo_command(run).arg("--output").arg(output_directory).args(arguments))
}
