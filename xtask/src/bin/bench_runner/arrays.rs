//! Rows as the benchmarks pass them: a directory of raw little-endian arrays.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use widemargin::Rows;

/// The training rows and the test rows.
pub(crate) struct Split {
    pub(crate) train: LabelledRows,
    pub(crate) test: LabelledRows,
}

impl Split {
    pub(crate) fn load(directory: &Path) -> Result<Self> {
        let train = LabelledRows::load(&directory.join("train"))?;
        let test = LabelledRows::load(&directory.join("test"))?;
        Ok(Self { train, test })
    }
}

pub(crate) struct LabelledRows {
    pub(crate) rows: Rows<'static>,
    pub(crate) targets: Vec<f64>,
}

impl LabelledRows {
    fn load(directory: &Path) -> Result<Self> {
        let decode_size = |bytes| u64::from_le_bytes(bytes) as usize;
        let feature_count = read_array(&directory.join("shape"), decode_size)?[1];
        let values = read_array(&directory.join("values"), f64::from_le_bytes)?;
        let rows = if directory.join("offsets").exists() {
            let offsets = read_array(&directory.join("offsets"), decode_size)?;
            let indices = read_array(&directory.join("indices"), u32::from_le_bytes)?;
            Rows::sparse(offsets, indices, values, feature_count)?
        } else {
            Rows::dense(values, feature_count)?
        };
        let targets = read_array(&directory.join("targets"), f64::from_le_bytes)?;
        Ok(Self { rows, targets })
    }

    pub(crate) fn to_class_indices(&self) -> Vec<u32> {
        self.targets.iter().map(|&class| class as u32).collect()
    }
}

/// Streams the file, since a second copy of it would count towards the peak memory.
fn read_array<T, const SIZE: usize>(path: &Path, decode: fn([u8; SIZE]) -> T) -> Result<Vec<T>> {
    let file = File::open(path).with_context(|| path.display().to_string())?;
    let value_count = usize::try_from(file.metadata()?.len())? / SIZE;
    let mut reader = BufReader::new(file);
    let mut values = Vec::with_capacity(value_count);
    let mut bytes = [0; SIZE];
    for _ in 0..value_count {
        reader.read_exact(&mut bytes)?;
        values.push(decode(bytes));
    }
    Ok(values)
}
