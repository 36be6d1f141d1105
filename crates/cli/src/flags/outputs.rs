//! Validation of output paths, before any expensive work.

use std::path::{Path, PathBuf};

use anyhow::bail;
use widemargin::io::{AtomicFile, check_not_input};

use crate::failure::UsageError;

const BINARY_EXTENSIONS: [&str; 6] = ["xlsx", "xls", "gz", "bz2", "zip", "parquet"];

/// Fails if an output is also an input or another output, or is not writable.
pub(crate) fn check_outputs(outputs: &[&Path], inputs: &[&Path]) -> anyhow::Result<()> {
    if inputs.iter().filter(|&&input| input == "-").count() > 1 {
        bail!(UsageError("standard input can be read only once".into()));
    }
    let mut canonical_paths = Vec::new();
    for &output in outputs {
        if output == "-" {
            bail!(UsageError(
                "the summary goes to standard output, so - cannot be an output".into()
            ));
        }
        check_not_input(output, inputs)?;
        // Opening and closing a named pipe would send end-of-file to its reader.
        if output.exists() && !output.is_file() && !output.is_dir() {
            continue;
        }
        drop(AtomicFile::create(output)?);
        let canonical_path = canonicalize_output(output).unwrap_or_else(|| output.into());
        if canonical_paths.contains(&canonical_path) {
            bail!("{}: two outputs have the same path", output.display());
        }
        canonical_paths.push(canonical_path);
    }
    Ok(())
}

/// Resolves symbolic links in a path whose last component may not exist yet.
fn canonicalize_output(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let path = std::path::absolute(path).ok()?;
        let directory = path.parent()?.canonicalize().ok()?;
        Some(directory.join(path.file_name()?))
    })
}

/// Fails if the extension of a plain-text output implies a binary format.
pub(crate) fn check_plain_text(output: &Path) -> Result<(), UsageError> {
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if BINARY_EXTENSIONS.contains(&extension.as_str()) {
        let path = output.display();
        return Err(UsageError(format!("{path}: the output is plain text, not {extension}")));
    }
    Ok(())
}
