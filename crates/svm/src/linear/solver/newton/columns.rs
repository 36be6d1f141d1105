//! A Hessian H that coordinate descent reads one column at a time.

use nalgebra::DMatrix;
use widemargin_simd::Level;

use crate::linear::solver::problem::Problem;

/// Gives the entries of H·d from an *image* of d, which is linear in d and cheap to update.
pub(super) trait Columns {
    /// The factor by which a subproblem's KKT violation should fall, and the rounds allowed for that.
    /// Accuracy is cheap when H is explicit.
    const TOLERANCE: f64;
    const MAX_ROUNDS: usize;

    fn image_length(&self) -> usize;

    fn diagonal_entry(&self, column: usize) -> f64;

    /// Updates `image` for an increase of `step` in one coordinate of d.
    fn add_step(&self, column: usize, step: f64, image: &mut [f64]);

    /// One entry of H·d.
    fn compute_product(&self, column: usize, image: &[f64]) -> f64;

    /// The rows and columns of H at `indices`, if H is stored explicitly.
    fn select_submatrix(&self, _indices: &[usize]) -> Option<DMatrix<f64>> {
        None
    }
}

/// The image is H·d itself.
impl Columns for DMatrix<f64> {
    const TOLERANCE: f64 = 1e-3;
    const MAX_ROUNDS: usize = 20;

    fn image_length(&self) -> usize {
        self.nrows()
    }

    fn diagonal_entry(&self, column: usize) -> f64 {
        self[(column, column)].max(0.0)
    }

    fn add_step(&self, column: usize, step: f64, image: &mut [f64]) {
        let values = &self.as_slice()[column * self.nrows()..][..self.nrows()];
        Level::best().add_scaled(step, values, image);
    }

    fn compute_product(&self, column: usize, image: &[f64]) -> f64 {
        image[column]
    }

    fn select_submatrix(&self, indices: &[usize]) -> Option<DMatrix<f64>> {
        Some(self.select_columns(indices).select_rows(indices))
    }
}

/// H = AᵀA, where A holds the free rows, each scaled by the square root of its curvature, in
/// compressed sparse columns. The image is A·d.
pub(super) struct FactoredHessian {
    row_count: usize,
    columns: Vec<(Vec<u32>, Vec<f64>)>,
    level: Level,
}

impl FactoredHessian {
    /// Column k is the feature `working_set[k]`.
    pub(super) fn new(
        problem: &Problem,
        free_rows: &[usize],
        curvature: f64,
        working_set: &[usize],
    ) -> Self {
        let mut positions = vec![u32::MAX; problem.matrix.column_count()];
        (0..).zip(working_set).for_each(|(position, &feature)| positions[feature] = position);
        let mut columns = vec![(Vec::new(), Vec::new()); working_set.len()];
        for (index, &row) in (0..).zip(free_rows) {
            let scale = (curvature * problem.losses[row].cost).sqrt();
            problem.matrix.for_each_entry(row, |feature, value| {
                if let Some((indices, values)) = columns.get_mut(positions[feature] as usize) {
                    indices.push(index);
                    values.push(scale * value);
                }
            });
        }
        Self { row_count: free_rows.len(), columns, level: problem.matrix.level() }
    }

    pub(super) fn to_matrix(&self) -> DMatrix<f64> {
        let size = self.columns.len();
        let mut matrix = DMatrix::zeros(size, size);
        let mut image = vec![0.0; self.row_count];
        for column in 0..size {
            self.add_step(column, 1.0, &mut image);
            for row in column..size {
                matrix[(row, column)] = self.compute_product(row, &image);
            }
            self.add_step(column, -1.0, &mut image);
        }
        matrix.fill_upper_triangle_with_lower_triangle();
        matrix
    }
}

impl Columns for FactoredHessian {
    const TOLERANCE: f64 = 0.1;
    const MAX_ROUNDS: usize = 5;

    fn image_length(&self) -> usize {
        self.row_count
    }

    fn diagonal_entry(&self, column: usize) -> f64 {
        let (_, values) = &self.columns[column];
        self.level.dot(values, values)
    }

    fn add_step(&self, column: usize, step: f64, image: &mut [f64]) {
        let (indices, values) = &self.columns[column];
        self.level.sparse_add_scaled(step, indices, values, image);
    }

    fn compute_product(&self, column: usize, image: &[f64]) -> f64 {
        let (indices, values) = &self.columns[column];
        self.level.sparse_dot(indices, values, image)
    }
}
