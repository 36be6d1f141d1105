//! The inner product or distance that a kernel is a function of.

/// Kernels of the same geometry share converted points and stored Gram matrices.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Geometry {
    /// x·z
    InnerProduct,
    /// ‖x − z‖₂²
    SquaredEuclidean,
    /// ‖x − z‖₂
    Euclidean,
    /// ‖x − z‖₁
    Manhattan,
}

impl Geometry {
    /// Whether it is invariant under translation.
    pub(crate) fn is_distance(self) -> bool {
        self != Self::InnerProduct
    }
}
