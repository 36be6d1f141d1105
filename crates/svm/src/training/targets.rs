//! The targets of a training set.

use widemargin_data::DataError;
use widemargin_data::table::MAX_CLASSES;

use crate::error::SvmError;

/// The target of each of the caller's rows.
#[derive(Debug, Clone, Copy)]
pub enum Targets<'a> {
    /// For classification.
    Classes {
        /// The class index of each row.
        indices: &'a [u32],
        /// The number of classes, at least two. Some may have no rows.
        count: usize,
    },
    /// For regression.
    Continuous(&'a [f64]),
    /// For the one-class SVM.
    None,
}

impl Targets<'_> {
    pub(super) fn validate(self, row_count: usize) -> Result<(), SvmError> {
        match self {
            Self::None => Ok(()),
            Self::Continuous(values) => {
                DataError::check_length("targets", values.len(), row_count)?;
                match values.iter().position(|value| !value.is_finite()) {
                    Some(row) => {
                        Err(DataError::BadTarget { row, value: values[row].to_string() }.into())
                    }
                    None => Ok(()),
                }
            }
            Self::Classes { count, .. } if count > MAX_CLASSES => {
                Err(SvmError::TooManyClasses { found: count, limit: MAX_CLASSES })
            }
            Self::Classes { indices, count } => {
                DataError::check_length("labels", indices.len(), row_count)?;
                if count < 2 || indices.iter().any(|&class| class as usize >= count) {
                    return Err(SvmError::Mismatch(
                        "the class count must be at least 2, and above every class index",
                    ));
                }
                Ok(())
            }
        }
    }

    /// 1 if the targets are not classes.
    pub(super) fn class_count(self) -> usize {
        if let Self::Classes { count, .. } = self { count } else { 1 }
    }

    pub(super) fn get_class(self, row: u32) -> usize {
        if let Self::Classes { indices, .. } = self { indices[row as usize] as usize } else { 0 }
    }

    /// The continuous target, with -0 normalised to 0, or the class index.
    pub(super) fn get_value(self, row: u32) -> f64 {
        if let Self::Continuous(values) = self {
            values[row as usize] + 0.0
        } else {
            self.get_class(row) as f64
        }
    }
}
