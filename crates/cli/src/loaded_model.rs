//! A model file in either format: widemargin's or LIBSVM's.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use widemargin::Model;
use widemargin_libsvm::Model as LibsvmModel;

use crate::failure::UsageError;

/// How many bytes are searched for the key `format_version`.
const MAX_PREFIX_LENGTH: u64 = 1 << 16;

pub(crate) enum LoadedModel {
    Native(Box<Model>),
    Libsvm(Box<LibsvmModel>),
}

impl LoadedModel {
    pub(crate) fn load(path: &Path) -> anyhow::Result<Self> {
        Ok(if LibsvmModel::is_model_file(path) {
            Self::Libsvm(LibsvmModel::load(path)?.into())
        } else {
            Self::Native(Model::load(path)?.into())
        })
    }

    /// Loads a model, with a usage error if the model and data arguments are swapped.
    pub(crate) fn load_for_data(model_path: &Path, data_path: &Path) -> anyhow::Result<Self> {
        let result = Self::load(model_path);
        if result.is_err() && !Self::is_model(model_path) && Self::is_model(data_path) {
            let message = format!("the model, {}, must come before the data", data_path.display());
            return Err(UsageError(message).into());
        }
        result
    }

    /// Whether a file starts like a model. It does not consume a pipe.
    pub(crate) fn is_model(path: &Path) -> bool {
        has_format_version(path) || LibsvmModel::is_model_file(path)
    }
}

/// Tells a model from JSON Lines data, which also starts with a JSON object.
fn has_format_version(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let mut prefix = Vec::new();
    let result =
        File::open(path).and_then(|file| file.take(MAX_PREFIX_LENGTH).read_to_end(&mut prefix));
    let text = String::from_utf8_lossy(&prefix);
    let is_object = text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
    result.is_ok() && is_object && text.contains("\"format_version\"")
}
