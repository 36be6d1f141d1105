//! A covariance matrix that is learned online, with its lazily updated eigendecomposition.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

/// Above this, a full covariance takes more evaluations to learn than a budget has, and its O(d²)
/// cost per point is significant. Only the diagonal is learned then.
const MAX_FULL_DIMENSIONS: usize = 100;
/// The smallest ratio of two eigenvalues that is not rounding noise.
const MIN_EIGENVALUE_RATIO: f64 = 1e-15;
/// The eigendecomposition costs O(d³), so it is deferred until this fraction of the matrix is new.
const MAX_STALE_FRACTION: f64 = 0.05;

/// C = B·D²·Bᵀ.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Covariance {
    /// C, or its diagonal as one column if there is no basis.
    matrix: DMatrix<f64>,
    /// B, with an eigenvector in each column; `None` is the identity.
    basis: Option<DMatrix<f64>>,
    /// The diagonal of D: the standard deviation along each eigenvector.
    scales: DVector<f64>,
    /// The fraction of C that has been replaced since B and D were computed.
    stale_fraction: f64,
}

impl Covariance {
    pub(crate) fn identity(dimension_count: usize) -> Self {
        let is_full = dimension_count <= MAX_FULL_DIMENSIONS;
        let basis = is_full.then(|| DMatrix::identity(dimension_count, dimension_count));
        let matrix = basis.clone().unwrap_or_else(|| DMatrix::repeat(dimension_count, 1, 1.0));
        Self { matrix, basis, scales: DVector::repeat(dimension_count, 1.0), stale_fraction: 0.0 }
    }

    pub(crate) fn basis(&self) -> Option<&DMatrix<f64>> {
        self.basis.as_ref()
    }

    pub(crate) fn scales(&self) -> &DVector<f64> {
        &self.scales
    }

    /// Returns B·z for each column z.
    pub(crate) fn apply_basis(&self, columns: DMatrix<f64>) -> DMatrix<f64> {
        match &self.basis {
            Some(basis) => basis * columns,
            None => columns,
        }
    }

    /// Returns B·D·z for each column z, which maps N(0, I) to N(0, C).
    pub(crate) fn apply_square_root(&self, mut columns: DMatrix<f64>) -> DMatrix<f64> {
        columns.column_iter_mut().for_each(|mut column| column.component_mul_assign(&self.scales));
        self.apply_basis(columns)
    }

    /// C ← decay·C + Σ wᵢ·yᵢ·yᵢᵀ over the columns yᵢ of `steps`.
    pub(crate) fn update(&mut self, decay: f64, steps: &DMatrix<f64>, weights: &[f64]) {
        let mut weighted = steps.clone();
        weighted.column_iter_mut().zip(weights).for_each(|(mut column, &weight)| column *= weight);
        if self.basis.is_some() {
            self.matrix.gemm(1.0, &weighted, &steps.transpose(), decay);
        } else {
            self.matrix *= decay;
            self.matrix += weighted.component_mul(steps).column_sum();
        }
        self.stale_fraction += weights.iter().filter(|&&weight| weight > 0.0).sum::<f64>();
        if self.stale_fraction > MAX_STALE_FRACTION {
            self.update_eigendecomposition();
        }
    }

    fn update_eigendecomposition(&mut self) {
        self.stale_fraction = 0.0;
        let eigenvalues = match &mut self.basis {
            None => self.matrix.column(0).into_owned(),
            Some(basis) => {
                let Some(eigen) = decompose_symmetric(self.matrix.clone()) else { return };
                *basis = eigen.eigenvectors;
                eigen.eigenvalues
            }
        };
        let min_eigenvalue = (eigenvalues.max() * MIN_EIGENVALUE_RATIO).max(f64::MIN_POSITIVE);
        self.scales = eigenvalues.map(|eigenvalue| eigenvalue.max(min_eigenvalue).sqrt());
    }
}

/// Returns the eigendecomposition, or `None` if it does not converge, as with a NaN entry.
pub(crate) fn decompose_symmetric(
    matrix: DMatrix<f64>,
) -> Option<SymmetricEigen<f64, nalgebra::Dyn>> {
    let max_iterations = 100 * matrix.nrows();
    SymmetricEigen::try_new(matrix, f64::EPSILON, max_iterations)
}
