//! The serialised form of a search.
//!
//! The state is encoded by postcard, which stores no field names, and saved as one Base64 string
//! with a checksum. No serde format can then round its numbers (as `serde_json` does by default) or
//! lose its infinities, and a corrupted file is rejected rather than indexed out of bounds.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::batch::Batch;

/// Increment this whenever the layout or the meaning of the state changes.
const FORMAT: u32 = 3;

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    format: u32,
    /// The type of search. Format 1 lacks it, and must parse as far as its version.
    #[serde(default)]
    kind: String,
    checksum: u32,
    state: String,
}

/// Serialises a [`Batch`] without giving callers a way to deserialise an invalid one.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Batch")]
pub(super) struct BatchFormat {
    axis_count: usize,
    points: Vec<f64>,
    cutoffs: Vec<f64>,
    issued_count: usize,
}

/// 32-bit FNV-1a.
fn compute_checksum(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

pub(crate) fn serialize<S: Serializer>(
    state: &impl Serialize,
    kind: &str,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let state = BASE64_STANDARD.encode(postcard::to_vec(state).map_err(ser::Error::custom)?);
    let checksum = compute_checksum(&state);
    Checkpoint { format: FORMAT, kind: kind.to_owned(), checksum, state }.serialize(serializer)
}

pub(crate) fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    expected_kind: &str,
    deserializer: D,
) -> Result<T, D::Error> {
    let Checkpoint { format, kind, checksum, state } = Checkpoint::deserialize(deserializer)?;
    let problem = if format != FORMAT {
        format!("the checkpoint has format {format}, but this version reads format {FORMAT}")
    } else if kind != expected_kind {
        format!("the checkpoint is of a {kind}, not a {expected_kind}")
    } else if checksum != compute_checksum(&state) {
        "the checkpoint is corrupted: its checksum does not match".to_owned()
    } else {
        let bytes = BASE64_STANDARD.decode(state).map_err(de::Error::custom)?;
        return postcard::from_bytes_exact(&bytes).map_err(de::Error::custom);
    };
    Err(de::Error::custom(problem))
}
