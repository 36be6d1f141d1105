//! Serialization of Rust state for pickle. MessagePack is lossless and half the size of JSON.

use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::value_error;

/// The return value of `__reduce__`: a callable and its single `bytes` argument.
pub(crate) type Reduced<'py> = (Bound<'py, PyAny>, (Vec<u8>,));

/// Pickles `state` as a call of the class's `restore`.
pub(crate) fn reduce<'py>(
    class: Bound<'py, PyType>,
    state: &impl Serialize,
) -> PyResult<Reduced<'py>> {
    Ok((class.getattr("restore")?, (encode(state)?,)))
}

pub(crate) fn encode(value: &impl Serialize) -> PyResult<Vec<u8>> {
    rmp_serde::to_vec_named(value).map_err(value_error)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    rmp_serde::from_slice(bytes).map_err(|error| {
        value_error(format!(
            "the pickle is corrupt, or from an incompatible version of widemargin: {error}"
        ))
    })
}
