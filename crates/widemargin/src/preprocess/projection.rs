//! A full metric, as the linear map that makes it Euclidean.

use nalgebra::DMatrix;
use rayon::prelude::*;
use widemargin_data::Rows;

use crate::Error;

/// The linear map x ↦ Ax of scaled rows. The learned distance is ‖A(x − z)‖₂.
#[derive(Debug, Clone, PartialEq)]
pub struct Projection {
    matrix: DMatrix<f64>,
}

impl Projection {
    /// A square matrix from its values in column-major order.
    pub(crate) fn from_columns(values: Vec<f64>, feature_count: usize) -> Result<Self, Error> {
        let expected = feature_count.saturating_mul(feature_count);
        Error::check_model_count("the projection", "values", values.len(), expected)?;
        Ok(Self { matrix: DMatrix::from_vec(feature_count, feature_count, values) })
    }

    /// The square matrix A in column-major order: the image of each scaled feature in turn.
    pub fn columns(&self) -> &[f64] {
        self.matrix.as_slice()
    }

    /// The map x ↦ `outer` · `inner`(x).
    pub(super) fn compose(outer: DMatrix<f64>, inner: Option<&Self>) -> Self {
        Self { matrix: inner.map_or_else(|| outer.clone(), |inner| &outer * &inner.matrix) }
    }

    pub(super) fn multiply(&mut self, factor: f64) {
        self.matrix *= factor;
    }

    /// Sums in feature order, unlike a blocked matrix product, so that a row's image does not depend
    /// on the rows that come with it.
    pub(super) fn apply(&self, rows: &Rows) -> Result<Rows<'static>, Error> {
        let width = self.matrix.nrows();
        let mut values = vec![0.0; rows.len() * width];
        let outputs =
            values.par_chunks_exact_mut(width).with_min_len((1 << 18) / (width * width) + 1);
        outputs.enumerate().for_each(|(index, output)| {
            rows.row(index).nonzeros().for_each(|(feature, value)| {
                let column = &self.columns()[feature * width..][..width];
                output.iter_mut().zip(column).for_each(|(sum, entry)| *sum += value * entry);
            });
        });
        Ok(Rows::dense(values, width)?)
    }
}
