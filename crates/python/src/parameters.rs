//! Typed access to an estimator's parameters, read directly from its attributes.
//!
//! This module validates types, and the crate that receives a parameter validates its range.
//! scikit-learn's parameter validation would take longer than a small fit.

use std::time::Duration;

use pyo3::prelude::*;

use crate::value_error;

const BYTES_PER_MEGABYTE: f64 = (1 << 20) as f64;

#[derive(FromPyObject)]
pub(crate) struct Parameters<'py>(Bound<'py, PyAny>);

impl<'py> Parameters<'py> {
    pub(crate) fn py(&self) -> Python<'py> {
        self.0.py()
    }

    /// Extracts the parameter `name` as a `T`. `expected` describes `T` in the error message.
    pub(crate) fn get<T: FromPyObjectOwned<'py>>(&self, name: &str, expected: &str) -> PyResult<T> {
        self.0.getattr(name)?.extract().map_err(|_| self.build_error(name, expected))
    }

    pub(crate) fn get_float(&self, name: &str) -> PyResult<f64> {
        self.get(name, "a number")
    }

    pub(crate) fn get_count<T: FromPyObjectOwned<'py>>(&self, name: &str) -> PyResult<T> {
        self.get(name, "a non-negative integer")
    }

    pub(crate) fn get_bool(&self, name: &str) -> PyResult<bool> {
        self.get(name, "True or False")
    }

    /// Reads a size in megabytes and returns it in bytes.
    pub(crate) fn get_size_in_bytes(&self, name: &str) -> PyResult<usize> {
        match self.get_float(name)? {
            size if size > 0.0 && size.is_finite() => Ok((size * BYTES_PER_MEGABYTE) as usize),
            _ => Err(self.build_error(name, "a finite number greater than 0")),
        }
    }

    pub(crate) fn get_duration(&self, name: &str) -> PyResult<Duration> {
        Duration::try_from_secs_f64(self.get_float(name)?)
            .map_err(|_| self.build_error(name, "a non-negative number of seconds"))
    }

    /// Returns the value in `options` whose key equals the string parameter `name`.
    pub(crate) fn get_choice<T: Clone>(&self, name: &str, options: &[(&str, T)]) -> PyResult<T> {
        let requested: Option<String> = self.0.getattr(name)?.extract().ok();
        match options.iter().find(|(key, _)| Some(*key) == requested.as_deref()) {
            Some((_, value)) => Ok(value.clone()),
            None => {
                let keys: Vec<_> = options.iter().map(|(key, _)| format!("'{key}'")).collect();
                Err(self.build_error(name, &format!("one of {}", keys.join(", "))))
            }
        }
    }

    pub(crate) fn is_none(&self, name: &str) -> PyResult<bool> {
        Ok(self.0.getattr(name)?.is_none())
    }

    pub(crate) fn is_callable(&self, name: &str) -> PyResult<bool> {
        Ok(self.0.getattr(name)?.is_callable())
    }

    /// Passes the parameter `name`, read by `getter`, to a builder's `setter` unless it is `None`.
    pub(crate) fn apply_if_set<Builder, T>(
        &self,
        builder: Builder,
        setter: impl FnOnce(Builder, T) -> Builder,
        name: &str,
        getter: impl FnOnce(&Self, &str) -> PyResult<T>,
    ) -> PyResult<Builder> {
        if self.is_none(name)? {
            return Ok(builder);
        }
        Ok(setter(builder, getter(self, name)?))
    }

    /// Builds the `ValueError` that quotes the parameter's value and says what is `expected`.
    pub(crate) fn build_error(&self, name: &str, expected: &str) -> PyErr {
        match self.0.getattr(name) {
            Ok(value) => value_error(format!("{name} is {value:?}, but must be {expected}")),
            Err(error) => error,
        }
    }
}
