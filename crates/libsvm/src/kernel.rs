//! The kernels that LIBSVM supports, and their expansions.

use widemargin_data::Rows;
use widemargin_svm::{Kernel, KernelExpansion, SvmError};

/// The value of a model file's `kernel_type`, or `None` for a kernel that LIBSVM lacks.
pub(crate) fn get_kernel_type(kernel: &Kernel) -> Option<&'static str> {
    match kernel {
        Kernel::Linear => Some("linear"),
        Kernel::Polynomial { .. } => Some("polynomial"),
        Kernel::Rbf { .. } => Some("rbf"),
        Kernel::Sigmoid { .. } => Some("sigmoid"),
        Kernel::Precomputed => Some("precomputed"),
        _ => None,
    }
}

pub(crate) fn replace_support_vectors(
    expansion: &KernelExpansion,
    support_vectors: Rows<'static>,
) -> Result<KernelExpansion, SvmError> {
    KernelExpansion::new(
        expansion.kernel().clone(),
        support_vectors,
        expansion.class_sizes().into(),
        expansion.coefficients().into(),
        expansion.biases().into(),
    )
}
