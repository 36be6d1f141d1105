//! Python virtual environments.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::process::{create_command, run_command};

const SYSTEM_PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };
const EXECUTABLE_DIRECTORY: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub(crate) struct Venv {
    directory: PathBuf,
}

impl Venv {
    /// Creates or updates the environment. pip needs no network if it is already up to date.
    pub(crate) fn install(directory: PathBuf, requirements_path: &str) -> Result<Self> {
        let venv = Self { directory };
        if !venv.executable_path("pip").exists() {
            run_command(create_command(SYSTEM_PYTHON, "-m venv").arg(&venv.directory))
                .context("Python 3.11 or later is required")?;
        }
        run_command(venv.create_pip_install("--requirement").arg(requirements_path))?;
        Ok(venv)
    }

    /// Builds our wheel with the cargo profile `profile`, and installs it.
    pub(crate) fn install_widemargin(&self, profile: &str) -> Result<()> {
        let wheel_directory = self.directory.with_file_name("wheels");
        // pip would prefer a stale wheel with a higher version.
        if wheel_directory.exists() {
            fs::remove_dir_all(&wheel_directory)?;
        }
        let mut build =
            self.create_command("maturin", "build --manifest-path crates/python/Cargo.toml");
        build.args(["--profile", profile, "--interpreter"]).arg(self.executable_path("python"));
        run_command(build.arg("--out").arg(&wheel_directory))?;
        let arguments = "--force-reinstall --no-deps --no-index widemargin --find-links";
        run_command(self.create_pip_install(arguments).arg(&wheel_directory))
    }

    pub(crate) fn executable_path(&self, program: &str) -> PathBuf {
        self.directory.join(EXECUTABLE_DIRECTORY).join(format!("{program}{EXE_SUFFIX}"))
    }

    pub(crate) fn create_command(&self, program: &str, arguments: &str) -> Command {
        create_command(self.executable_path(program), arguments)
    }

    fn create_pip_install(&self, arguments: &str) -> Command {
        let arguments = format!("-m pip install --quiet --disable-pip-version-check {arguments}");
        self.create_command("python", &arguments)
    }
}
