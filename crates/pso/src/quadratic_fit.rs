//! Least-squares regression of a full quadratic.

use nalgebra::{DMatrix, DVector};

/// The ridge penalty, which keeps the fit defined when the points are degenerate.
const RIDGE: f64 = 1e-9;

/// m(z) = c + g·z + ½·zᵀHz.
pub(crate) struct QuadraticFit {
    pub(crate) gradient: DVector<f64>,
    pub(crate) hessian: DMatrix<f64>,
    pub(crate) residual_sum_of_squares: f64,
}

impl QuadraticFit {
    /// Solves the ridge normal equations, given a row of `offsets` for each of `costs`. Both should
    /// be of order 1. Returns `None` if the solution is not finite.
    pub(crate) fn new(offsets: &DMatrix<f64>, costs: &DVector<f64>) -> Option<Self> {
        let (sample_count, d) = offsets.shape();
        let mut design = DMatrix::repeat(sample_count, count_coefficients(d), 1.0);
        design.columns_mut(1, d).copy_from(offsets);
        for (column, (i, j)) in (1 + d..).zip(iter_index_pairs(d)) {
            design.set_column(column, &offsets.column(i).component_mul(&offsets.column(j)));
        }
        let transposed = design.transpose();
        let ridge = DMatrix::from_diagonal_element(design.ncols(), design.ncols(), RIDGE);
        let coefficients = (&transposed * &design + ridge).cholesky()?.solve(&(transposed * costs));
        if !coefficients.iter().all(|coefficient| coefficient.is_finite()) {
            return None;
        }

        let mut hessian = DMatrix::zeros(d, d);
        for ((i, j), coefficient) in iter_index_pairs(d).zip(coefficients.iter().skip(1 + d)) {
            hessian[(i, j)] += coefficient;
            hessian[(j, i)] += coefficient;
        }
        let gradient = coefficients.rows(1, d).into_owned();
        let residual_sum_of_squares = (design * coefficients - costs).norm_squared();
        Some(Self { gradient, hessian, residual_sum_of_squares })
    }
}

pub(crate) fn count_coefficients(dimension_count: usize) -> usize {
    (dimension_count + 1) * (dimension_count + 2) / 2
}

/// Returns the index pairs of the monomials zᵢ·zⱼ.
fn iter_index_pairs(dimension_count: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..dimension_count).flat_map(|i| (0..=i).map(move |j| (i, j)))
}
