//! The gradient of the decision functions with respect to the input.
//!
//! Each kernel's gradient is a scalar factor w(x, z) times a direction: z for the inner-product
//! kernels, x − z for the L2 kernels and sign(x − z) for the L1 kernel. Writing the direction as
//! d(x, 0) − [d(x, 0) − d(x, z)] leaves a sum over the non-zero features of z alone. The input rows
//! are the SIMD lanes.

use rayon::prelude::*;
use widemargin_data::{Row, Rows};
use widemargin_simd::{Aligned, GradientTerm, KernelTransform, Level, Pairing, Panels, Real};

use super::parameters::ModelParameters;
use crate::error::SvmError;
use crate::kernel::{
    FeatureLayout, Geometry, Kernel, KernelMatrix, Points, Precision, QUERY_BATCH_SIZE,
    find_sample_medians,
};
use crate::output::{allocate_output, are_all_finite};

/// Input rows per task.
const WIDTH: usize = Panels::<f32>::WIDTH;

pub(super) fn compute_gradients<T: Real>(
    parameters: &ModelParameters,
    rows: &Rows,
) -> Result<Vec<f64>, SvmError> {
    let feature_count = parameters.support_vectors.features();
    if !rows.is_sparse() {
        rows.check_features(feature_count)?;
    }
    let width = parameters.biases.len().saturating_mul(feature_count);
    let mut gradients = allocate_output(rows.len(), width)?;
    let evaluator = GradientEvaluator::<T>::new(parameters)?;
    let indices = Vec::from_iter(0..rows.len() as u32);
    let outputs = gradients.par_chunks_mut(width.saturating_mul(WIDTH).max(1));
    outputs.zip(indices.par_chunks(WIDTH)).for_each(|(output, batch)| {
        evaluator.evaluate_batch(rows, batch, output);
    });
    if are_all_finite(&gradients) { Ok(gradients) } else { Err(SvmError::Overflow) }
}

/// A support vector relative to the origin, with its non-zero coefficients.
#[derive(Default)]
struct SupportVector<T> {
    features: Vec<u32>,
    values: Vec<T>,
    /// (decision function, coefficient)
    coefficients: Vec<(usize, T)>,
}

struct GradientEvaluator<'a, T: Real> {
    parameters: &'a ModelParameters,
    kernel: &'a Kernel,
    layout: FeatureLayout,
    /// `None` where the tile's cancellation error is too large.
    points: Option<Points<T>>,
    origin: Vec<f64>,
    support: Vec<SupportVector<T>>,
}

impl<'a, T: Real> GradientEvaluator<'a, T> {
    fn new(parameters: &'a ModelParameters) -> Result<Self, SvmError> {
        let kernel = parameters.get_effective_kernel();
        if kernel.is_opaque() {
            return Err(SvmError::NotDifferentiable);
        }
        let vectors = &parameters.support_vectors;
        let indices = Vec::from_iter(0..vectors.len() as u32);
        let layout = FeatureLayout::new(vectors, &indices, kernel.geometry());
        let points = Points::<T>::new(&layout, vectors, &indices, true);
        // The L2 Laplacian's factor divides by the distance, so zero must be exact.
        let is_inexact_at_zero = kernel.geometry() == Geometry::Euclidean
            && layout.pairing() != Pairing::SquaredDifference;
        let is_tiled = points.compute_statistics().select_precision(kernel)? != Precision::Direct
            && !is_inexact_at_zero;

        let is_centered = kernel.geometry().is_distance() && !layout.is_indexed();
        let origin = if is_centered {
            find_sample_medians(vectors, &indices)
        } else {
            vec![0.0; vectors.features()]
        };
        let convert = |row: Row| {
            let (features, values) = if is_centered {
                let values = row.to_vec(origin.len());
                let centered =
                    values.iter().zip(&origin).map(|(z, origin)| T::from_f64(z - origin));
                (0..).zip(centered).filter(|&(_, z)| z != T::default()).unzip()
            } else {
                row.nonzeros().map(|(feature, z)| (feature as u32, T::from_f64(z))).unzip()
            };
            SupportVector { features, values, coefficients: Vec::new() }
        };
        let mut support: Vec<_> = vectors.iter().map(convert).collect();
        for (function, terms) in parameters.iter_terms().enumerate() {
            for (index, coefficient) in terms {
                support[index].coefficients.push((function, T::from_f64(coefficient)));
            }
        }
        Ok(Self { parameters, kernel, layout, points: is_tiled.then_some(points), origin, support })
    }

    /// Writes the gradients at up to `WIDTH` rows.
    fn evaluate_batch(&self, rows: &Rows, batch: &[u32], output: &mut [f64]) {
        let level = Level::best();
        let geometry = self.kernel.geometry();
        let feature_count = self.origin.len();
        let inputs = self.transpose_inputs(rows, batch);
        // Per decision function, a line for each feature and one for the sum of the weights.
        let height = feature_count + 1;
        let mut sums = Aligned::<T>::zeroed(self.parameters.biases.len() * height * WIDTH);
        let sums = sums.as_chunks_mut::<WIDTH>().0;
        self.for_each_factor_line(rows, batch, |vector, factors| {
            let SupportVector { features, values, coefficients } = vector;
            for &(function, coefficient) in coefficients {
                let term = GradientTerm { coefficient, factors, features, values };
                let sums = &mut sums[function * height..][..height];
                if geometry == Geometry::Manhattan {
                    level.add_sign_term(term, &inputs, sums);
                } else {
                    level.add_linear_term(term, sums);
                }
            }
        });

        let scale = self.constant_factor();
        let row_outputs = output.chunks_mut(output.len() / batch.len());
        for (lane, row_output) in row_outputs.enumerate() {
            for (gradient, sums) in row_output.chunks_mut(feature_count).zip(sums.chunks(height)) {
                let weight_sum = sums[feature_count][lane].to_f64();
                for ((partial, sum), [x, sign]) in gradient.iter_mut().zip(sums).zip(&inputs) {
                    let direction_at_origin = match geometry {
                        Geometry::InnerProduct => 0.0,
                        Geometry::Manhattan => sign[lane].to_f64(),
                        Geometry::Euclidean | Geometry::SquaredEuclidean => x[lane].to_f64(),
                    };
                    *partial = scale * (sum[lane].to_f64() - weight_sum * direction_at_origin);
                }
            }
        }
    }

    /// For each feature, the batch's values relative to the origin, and their signs.
    fn transpose_inputs(&self, rows: &Rows, batch: &[u32]) -> Vec<[[T; WIDTH]; 2]> {
        /// Distance kernels vanish long before this, and it is finite in `f32`.
        const MAX_F32_MAGNITUDE: f64 = 1e15;
        let limit = if size_of::<T>() == 4 { MAX_F32_MAGNITUDE } else { f64::MAX.sqrt() };
        let mut inputs = vec![[[T::default(); WIDTH]; 2]; self.origin.len()];
        let mut values = vec![0.0; self.origin.len()];
        for (lane, &row) in batch.iter().enumerate() {
            rows.row(row as usize).write_to(&mut values);
            for (([x, sign], value), origin) in inputs.iter_mut().zip(&values).zip(&self.origin) {
                x[lane] = T::from_f64((value - origin).clamp(-limit, limit));
                sign[lane] = T::from_f64(if x[lane] == T::default() {
                    0.0
                } else {
                    x[lane].to_f64().signum()
                });
            }
        }
        inputs
    }

    /// Calls `visit` with each support vector and its factor w(x, z) for each row of the batch.
    fn for_each_factor_line(
        &self,
        rows: &Rows,
        batch: &[u32],
        mut visit: impl FnMut(&SupportVector<T>, &[T; WIDTH]),
    ) {
        let Some(points) = &self.points else {
            let vectors = self.parameters.support_vectors.iter();
            for (vector, z) in self.support.iter().zip(vectors) {
                let mut factors = [T::default(); WIDTH];
                for (factor, &row) in factors.iter_mut().zip(batch) {
                    *factor = T::from_f64(self.compute_distance_factor(rows.row(row as usize), z));
                }
                visit(vector, &factors);
            }
            return;
        };
        let level = Level::best();
        let layout = &self.layout;
        let inputs = Points::<T>::new(layout, rows, batch, false).without_ternary_packing();
        let columns =
            KernelMatrix::Tiled { layout, points: &inputs, transform: KernelTransform::Identity }
                .prepare_columns(&Vec::from_iter(0..batch.len() as u32));
        let matrix = KernelMatrix::Tiled { layout, points, transform: KernelTransform::Identity };
        let indices = Vec::from_iter(0..self.support.len() as u32);
        let mut tile = Aligned::zeroed(QUERY_BATCH_SIZE * WIDTH);
        for group in indices.chunks(QUERY_BATCH_SIZE) {
            matrix.fill(level, &matrix.prepare_queries(group), &columns, &mut tile);
            for (&index, line) in group.iter().zip(tile.as_chunks_mut::<WIDTH>().0) {
                self.convert_to_factors(level, line);
                visit(&self.support[index as usize], line);
            }
        }
    }

    /// Replaces a line of tile sums by w(x, z), up to the [constant](Self::constant_factor).
    fn convert_to_factors(&self, level: Level, line: &mut [T; WIDTH]) {
        let sums = *line;
        let transform = match *self.kernel {
            Kernel::Polynomial { gamma, coef0, degree } => KernelTransform::Polynomial {
                slope: gamma,
                shift: coef0,
                degree: degree.saturating_sub(1),
            },
            _ => self.kernel.transform(self.layout.pairing()),
        };
        level.apply_transform(transform, line);
        match self.kernel {
            Kernel::Linear => line.fill(T::from_f64(1.0)),
            Kernel::Sigmoid { .. } => line.iter_mut().for_each(|k| *k = T::from_f64(1.0) - *k * *k),
            Kernel::Exponential { .. } => {
                for (value, squared_distance) in line.iter_mut().zip(sums) {
                    *value =
                        T::from_f64(divide_by_distance(value.to_f64(), squared_distance.to_f64()));
                }
            }
            _ => {}
        }
    }

    /// w(x, z) of a distance kernel in scalar `f64`, up to the [constant](Self::constant_factor).
    fn compute_distance_factor(&self, x: Row, z: Row) -> f64 {
        let value = self.kernel.value(x, z);
        match self.kernel {
            Kernel::Exponential { .. } => divide_by_distance(value, x.squared_distance(z)),
            _ => value,
        }
    }

    /// The constant in the magnitude of w(x, z).
    fn constant_factor(&self) -> f64 {
        match *self.kernel {
            Kernel::Rbf { gamma } => 2.0 * gamma,
            Kernel::Polynomial { gamma, degree, .. } => gamma * f64::from(degree),
            _ => self.kernel.gamma().unwrap_or(1.0),
        }
    }
}

#[inline]
fn divide_by_distance(value: f64, squared_distance: f64) -> f64 {
    if squared_distance > 0.0 { value / squared_distance.sqrt() } else { 0.0 }
}
