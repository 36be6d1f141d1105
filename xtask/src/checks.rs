//! `cargo xtask test`. The fastest checks run first.

use anyhow::Result;

use crate::process::{create_cargo_command, create_command, run_command, target_directory};
use crate::venv::Venv;

/// Each is type-checked separately, since its modules import their siblings by bare name.
const SCRIPT_DIRECTORIES: [&str; 3] =
    ["xtask/bench", "crates/pso/bench", "crates/python/conformance"];
/// These must also build without their default features.
const PACKAGES_WITH_OPTIONAL_FEATURES: [&str; 2] = ["widemargin", "widemargin-pso"];

pub(crate) fn run_checks() -> Result<()> {
    run_command(&mut create_cargo_command("fmt --all --check"))?;

    let venv_directory = target_directory().join("python").join("venv");
    let venv = Venv::install(venv_directory, "crates/python/requirements.txt")?;
    lint_python(&venv)?;
    lint_rust(&venv)?;

    let rust_tests =
        "test --workspace --no-fail-fast --features xtask/experiments,widemargin/ndarray";
    run_command(&mut create_cargo_command(rust_tests))?;
    venv.install_widemargin("dev")?;
    run_command(&mut venv.create_command("python", "-m pytest crates/python"))?;
    eprintln!("All checks passed.");
    Ok(())
}

fn lint_python(venv: &Venv) -> Result<()> {
    run_command(&mut venv.create_command("ruff", "check ."))?;
    run_command(&mut venv.create_command("ruff", "format --check --extend-exclude *.md ."))?;

    let create_mypy = || venv.create_command("mypy", "--config-file crates/python/pyproject.toml");
    run_command(create_mypy().arg("crates/python/python"))?;
    for directory in SCRIPT_DIRECTORIES {
        // These scripts run only on Linux, and their peers are not in this environment.
        let flags = ["--platform=linux", "--ignore-missing-imports", "--exclude=/target/"];
        run_command(create_mypy().args(flags).arg(directory))?;
    }
    Ok(())
}

fn lint_rust(venv: &Venv) -> Result<()> {
    let python_path = venv.executable_path("python");
    let clippy = "clippy --workspace --all-targets --all-features -- -D warnings";
    run_command(create_cargo_command(clippy).env("PYO3_PYTHON", &python_path))?;
    for package in PACKAGES_WITH_OPTIONAL_FEATURES {
        let clippy = format!("clippy --package {package} --no-default-features -- -D warnings");
        run_command(&mut create_cargo_command(&clippy))?;
    }

    // With the features of the first clippy run, rustdoc reuses its checked dependencies.
    let mut rustdoc = create_cargo_command("doc --workspace --all-features --no-deps");
    run_command(rustdoc.env("PYO3_PYTHON", &python_path).env("RUSTDOCFLAGS", "-D warnings"))?;

    // The swarm's benchmarks are a separate workspace, whose build script assumes Linux.
    if cfg!(target_os = "linux") {
        run_command(&mut create_command("sh", "crates/pso/bench/run.sh lint"))?;
    }
    Ok(())
}
