//! Running cargo and other programs in the workspace.

use std::env::{var_os, vars_os};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

pub(crate) fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a directory of the workspace")
}

pub(crate) fn target_directory() -> PathBuf {
    workspace_root().join(var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// Creates a command that runs in the workspace root. `arguments` are separated by spaces.
pub(crate) fn create_command(program: impl AsRef<Path>, arguments: &str) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(workspace_root()).args(arguments.split_whitespace());
    // `cargo run` describes this package in variables that some build scripts watch. If inherited,
    // they would make a task and a plain `cargo build` invalidate each other's artifacts.
    for (name, _) in vars_os() {
        let name = name.to_string_lossy();
        if name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&*name);
        }
    }
    command
}

pub(crate) fn create_cargo_command(arguments: &str) -> Command {
    create_command(var_os("CARGO").unwrap_or_else(|| "cargo".into()), arguments)
}

/// Prints `command`, runs it, and fails unless it exits with status 0.
pub(crate) fn run_command(command: &mut Command) -> Result<()> {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words = [program].into_iter().chain(command.get_args());
    let command_line = Vec::from_iter(words.map(|word| word.to_string_lossy())).join(" ");
    eprintln!("$ {command_line}");
    let status = command.status().with_context(|| format!("could not start `{command_line}`"))?;
    ensure!(status.success(), "`{command_line}` failed with {status}");
    Ok(())
}
