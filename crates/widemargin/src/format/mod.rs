//! The model file: one JSON document, whose layout docs/model-file.md specifies.
//!
//! Each version has file types of its own, so renaming something in memory cannot change a file.

mod report;
mod v1;
mod v2;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, Model};

/// The version of the model file that this crate writes. It reads this one and all earlier ones.
pub const FORMAT_VERSION: u64 = 2;

/// Nothing else in a model can fail to be serialized.
const CUSTOM_KERNEL_ERROR: Error =
    Error::Inapplicable { setting: "saving", context: "a model with a custom kernel" };

#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

impl Model {
    /// The model as JSON. Reading it back gives the same decisions, to the bit.
    pub fn to_json(&self) -> Result<String, Error> {
        serde_json::to_string(self).map_err(|_| CUSTOM_KERNEL_ERROR)
    }

    /// Reads a model of any format version from JSON, and checks that its parts agree.
    pub fn from_json(json: &str) -> Result<Self, Error> {
        // An editor may have added a byte-order mark.
        let json = json.trim_start_matches('\u{feff}');
        if json.trim_start().starts_with(|first| first != '{') {
            return Err(Error::InvalidModel { cause: "it is not a JSON object".into() });
        }
        // The current version is tried first, so that a large file is parsed once.
        let current = parse::<v2::ModelFile>(json);
        let version = match &current {
            Ok(file) => file.format_version,
            Err(_) => parse::<Header>(json)?.format_version,
        };
        match version {
            0 | 1 => parse::<v1::ModelFile>(json)?.migrate(),
            FORMAT_VERSION => current?.into_model(),
            found => Err(Error::NewerModel { found, known: FORMAT_VERSION }),
        }
    }

    /// Writes the model to a file, atomically.
    #[cfg(feature = "io")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        use std::io::Write;

        // Streamed, since the text of a large model takes more memory than its rows.
        let mut file = widemargin_io::AtomicFile::create(path)?;
        match serde_json::to_writer(&mut file, self) {
            Err(error) if error.is_io() => return Err(file.error(error.into()).into()),
            outcome => outcome.map_err(|_| CUSTOM_KERNEL_ERROR)?,
        }
        writeln!(file).map_err(|error| file.error(error))?;
        Ok(file.commit()?)
    }

    /// Reads a model from a file.
    #[cfg(feature = "io")]
    pub fn load(path: impl AsRef<std::path::Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| Error::in_file(path, error))?;
        let json = String::from_utf8(bytes)
            .map_err(|_| Error::InvalidModel { cause: "it is not UTF-8 text".into() });
        json.and_then(|json| Self::from_json(&json)).map_err(|error| Error::in_file(path, error))
    }
}

fn parse<'a, File: Deserialize<'a>>(json: &'a str) -> Result<File, Error> {
    let is_unclosed = !json.trim_end().ends_with('}');
    serde_json::from_str(json).map_err(|error| Error::InvalidModel {
        cause: if error.is_eof() || is_unclosed {
            format!("it is truncated ({error})")
        } else {
            error.to_string()
        },
    })
}

impl Serialize for Model {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        v2::ModelFile::new(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Model {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let document = serde_json::Value::deserialize(deserializer)?;
        Self::from_json(&document.to_string()).map_err(D::Error::custom)
    }
}
