//! The file types of a kernel and a kernel expansion.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use widemargin_data::Rows;

use crate::error::SvmError;
use crate::kernel::Kernel;
use crate::model::KernelExpansion;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Kernel", rename_all = "snake_case")]
enum KernelFile {
    Linear,
    Polynomial { gamma: f64, coef0: f64, degree: u32 },
    Rbf { gamma: f64 },
    Sigmoid { gamma: f64, coef0: f64 },
    Precomputed,
    // New variants go last, because some encodings store the variant's index.
    Laplacian { gamma: f64 },
    Exponential { gamma: f64 },
}

serialize_as!(Kernel, KernelFile);

impl TryFrom<&Kernel> for KernelFile {
    type Error = &'static str;

    fn try_from(kernel: &Kernel) -> Result<Self, Self::Error> {
        Ok(match *kernel {
            Kernel::Linear => Self::Linear,
            Kernel::Polynomial { gamma, coef0, degree } => {
                Self::Polynomial { gamma, coef0, degree }
            }
            Kernel::Rbf { gamma } => Self::Rbf { gamma },
            Kernel::Sigmoid { gamma, coef0 } => Self::Sigmoid { gamma, coef0 },
            Kernel::Precomputed => Self::Precomputed,
            Kernel::Laplacian { gamma } => Self::Laplacian { gamma },
            Kernel::Exponential { gamma } => Self::Exponential { gamma },
            Kernel::Custom(_) => return Err("a custom kernel cannot be serialised"),
        })
    }
}

impl From<KernelFile> for Kernel {
    fn from(file: KernelFile) -> Self {
        match file {
            KernelFile::Linear => Self::Linear,
            KernelFile::Polynomial { gamma, coef0, degree } => {
                Self::Polynomial { gamma, coef0, degree }
            }
            KernelFile::Rbf { gamma } => Self::Rbf { gamma },
            KernelFile::Sigmoid { gamma, coef0 } => Self::Sigmoid { gamma, coef0 },
            KernelFile::Precomputed => Self::Precomputed,
            KernelFile::Laplacian { gamma } => Self::Laplacian { gamma },
            KernelFile::Exponential { gamma } => Self::Exponential { gamma },
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "KernelExpansion")]
struct ExpansionFile<'a> {
    kernel: Kernel,
    support_vectors: Cow<'a, Rows<'static>>,
    class_sizes: Cow<'a, [usize]>,
    coefficients: Cow<'a, [f64]>,
    biases: Cow<'a, [f64]>,
}

serialize_as!(KernelExpansion, ExpansionFile);

impl<'a> From<&'a KernelExpansion> for ExpansionFile<'a> {
    fn from(expansion: &'a KernelExpansion) -> Self {
        Self {
            kernel: expansion.kernel().clone(),
            support_vectors: Cow::Borrowed(expansion.support_vectors()),
            class_sizes: expansion.class_sizes().into(),
            coefficients: expansion.coefficients().into(),
            biases: expansion.biases().into(),
        }
    }
}

impl TryFrom<ExpansionFile<'_>> for KernelExpansion {
    type Error = SvmError;

    fn try_from(file: ExpansionFile) -> Result<Self, SvmError> {
        Self::new(
            file.kernel,
            file.support_vectors.into_owned(),
            file.class_sizes.into_owned(),
            file.coefficients.into_owned(),
            file.biases.into_owned(),
        )
    }
}
