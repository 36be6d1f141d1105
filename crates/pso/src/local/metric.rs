//! The shape of a trust region or a sampling distribution. It adapts to a model's Hessian, as the
//! metric of BFGS does, so that ill-conditioned functions become well conditioned in its coordinates.

use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};

/// The limit on each centred log-eigenvalue, which makes an update robust to a poor model.
const MAX_LOG_RATIO: f64 = 2.0;

/// A linear map with determinant ±1 from the model's coordinates to offsets in the cube.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Metric {
    pub(super) transform: DMatrix<f64>,
    pub(super) inverse: DMatrix<f64>,
}

impl Metric {
    pub(super) fn identity(dimension_count: usize) -> Self {
        let transform = DMatrix::identity(dimension_count, dimension_count);
        Self { inverse: transform.clone(), transform }
    }

    /// T ← T·V·diag(|λ|^(−rate/2)), normalised. Returns the Hessian in the new coordinates.
    pub(super) fn adapt(&mut self, hessian: &SymmetricEigen<f64, Dyn>, rate: f64) -> DMatrix<f64> {
        let SymmetricEigen { eigenvectors, eigenvalues } = hessian;
        let centre = |values: DVector<f64>| values.add_scalar(-values.mean());
        let logs = centre(eigenvalues.map(|value| value.abs().max(f64::MIN_POSITIVE).ln()));
        let logs = centre(logs.map(|log| log.clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO)));
        let scales = logs.map(|log| (-rate * log / 2.0).exp());
        self.transform *= eigenvectors * DMatrix::from_diagonal(&scales);
        let inverse_scales = DMatrix::from_diagonal(&scales.map(f64::recip));
        self.inverse = inverse_scales * eigenvectors.transpose() * &self.inverse;
        DMatrix::from_diagonal(&eigenvalues.zip_map(&scales, |value, scale| value * scale * scale))
    }
}
