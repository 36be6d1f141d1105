//! The five formulations, and LIBSVM's conventions for their signs and labels.

use std::fmt;

/// A formulation. The order is that of `svm-train -s`, and `Display` gives the model file's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SvmType {
    /// C-support vector classification.
    CSvc,
    /// ν-support vector classification.
    NuSvc,
    /// The one-class SVM, for novelty detection.
    OneClass,
    /// ε-support vector regression.
    EpsilonSvr,
    /// ν-support vector regression.
    NuSvr,
}

impl SvmType {
    /// Every formulation, indexed by its value of `-s`.
    pub const ALL: [Self; 5] =
        [Self::CSvc, Self::NuSvc, Self::OneClass, Self::EpsilonSvr, Self::NuSvr];

    /// Whether it learns classes from the labels.
    pub fn is_classification(self) -> bool {
        matches!(self, Self::CSvc | Self::NuSvc)
    }

    /// Whether it predicts a continuous value.
    pub fn is_regression(self) -> bool {
        matches!(self, Self::EpsilonSvr | Self::NuSvr)
    }

    /// The factor between the file's coefficients and those of a `KernelExpansion`. For a pair of
    /// classes, a positive score means the first in LIBSVM, and the second in widemargin.
    pub(crate) fn coefficient_sign(self) -> f64 {
        if self.is_classification() { -1.0 } else { 1.0 }
    }

    /// Converts a bias to LIBSVM's `rho`, or the reverse. Adding zero turns −0 into 0.
    pub(crate) fn convert_bias(self, bias: f64) -> f64 {
        -self.coefficient_sign() * bias + 0.0
    }
}

impl fmt::Display for SvmType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::CSvc => "c_svc",
            Self::NuSvc => "nu_svc",
            Self::OneClass => "one_class",
            Self::EpsilonSvr => "epsilon_svr",
            Self::NuSvr => "nu_svr",
        })
    }
}

/// Returns the class label if it is a 32-bit integer, as LIBSVM requires.
pub(crate) fn to_integer_label(label: f64) -> Option<i32> {
    Some(label as i32).filter(|&integer| f64::from(integer) == label)
}

/// 1 for a normal row, and −1 for an outlier.
pub(crate) fn to_one_class_label(score: f64) -> f64 {
    if score > 0.0 { 1.0 } else { -1.0 }
}
