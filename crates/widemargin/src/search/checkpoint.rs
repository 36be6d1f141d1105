//! A search is deterministic, so its checkpoint is just the results so far: resuming replays them.

use serde::{Deserialize, Serialize};

use super::{TrialRequest, TrialResult};
use crate::Error;

/// The default one records nothing.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Checkpoint {
    /// A hash of the data, the settings and this crate's version.
    fingerprint: u64,
    generations: Vec<(Vec<TrialRequest>, Vec<TrialResult>)>,
    #[serde(skip)]
    position: usize,
    #[cfg(feature = "io")]
    #[serde(skip)]
    path: Option<std::path::PathBuf>,
}

impl Checkpoint {
    /// The next generation's results, if they were saved.
    pub(super) fn replay(
        &mut self,
        requests: &[TrialRequest],
    ) -> Result<Option<Vec<TrialResult>>, Error> {
        let Some((saved_requests, results)) = self.generations.get(self.position) else {
            return Ok(None);
        };
        if saved_requests != requests || results.len() != requests.len() {
            return Err(Error::InvalidCheckpoint { cause: "is of another search".into() });
        }
        self.position += 1;
        Ok(Some(results.clone()))
    }

    #[cfg(not(feature = "io"))]
    pub(super) fn record(&mut self, _: &[TrialRequest], _: &[TrialResult]) -> Result<(), Error> {
        Ok(())
    }
}

#[cfg(feature = "io")]
impl Checkpoint {
    /// Reads the file at `path` if it exists. `settings` are all that affect the trials.
    pub(crate) fn open(
        path: &std::path::Path,
        settings: &impl Serialize,
        data: &crate::Dataset,
    ) -> Result<Self, Error> {
        let to_error = |cause: String| Error::in_file(path, Error::InvalidCheckpoint { cause });
        let fingerprint = compute_fingerprint(settings, data)?;
        let saved = match std::fs::read(path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| {
                to_error(format!("is damaged, or is another kind of file ({error})"))
            })?,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Self { fingerprint, ..Self::default() }
            }
            Err(error) => return Err(Error::in_file(path, error)),
        };
        if saved.fingerprint != fingerprint {
            return Err(to_error("was made for other data or settings".into()));
        }
        Ok(Self { path: Some(path.into()), ..saved })
    }

    pub(super) fn record(
        &mut self,
        requests: &[TrialRequest],
        results: &[TrialResult],
    ) -> Result<(), Error> {
        let Some(path) = &self.path else { return Ok(()) };
        self.generations.push((requests.to_vec(), results.to_vec()));
        self.position += 1;
        let bytes = serde_json::to_vec(self).map_err(|error| Error::in_file(path, error))?;
        Ok(widemargin_io::write_atomically(path, bytes)?)
    }
}

/// XXH3 of JSON and little-endian numbers, none of which change between Rust releases.
#[cfg(feature = "io")]
fn compute_fingerprint(settings: &impl Serialize, data: &crate::Dataset) -> Result<u64, Error> {
    use widemargin_data::table::Targets;

    let targets = match &data.targets {
        Targets::Classes { classes, indices } => (Some((classes, indices)), None),
        Targets::Continuous(values) => (None, Some(values)),
    };
    let folds: Vec<_> = data.folds.iter().flatten().map(|fold| (&fold.train, &fold.test)).collect();
    let columns = (targets, &data.weights, &data.groups, &data.times, folds, data.rows.features());
    let description = serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), settings, columns))
        .map_err(|_| Error::Inapplicable { setting: "a checkpoint", context: "a custom kernel" })?;
    let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
    hasher.update(&description);
    for (index, row) in data.rows.iter().enumerate() {
        row.nonzeros().for_each(|(feature, value)| {
            let words = [index as u64, feature as u64, value.to_bits()];
            hasher.update(words.map(u64::to_le_bytes).as_flattened());
        });
    }
    Ok(hasher.digest())
}
