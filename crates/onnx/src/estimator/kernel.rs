//! Kernel matrices. ONNX's own SVM operators are `f32` and lack the Laplacian kernels.

use widemargin::Kernel;

use crate::ExportError;
use crate::graph::Tensor;
use crate::proto::DataType;

/// A [`Kernel`] that has a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KernelFormula {
    Linear,
    Polynomial { gamma: f64, coef0: f64, degree: u32 },
    Sigmoid { gamma: f64, coef0: f64 },
    Rbf { gamma: f64 },
    Exponential { gamma: f64 },
    Laplacian { gamma: f64 },
}

impl KernelFormula {
    pub(super) fn new(kernel: &Kernel) -> Result<Self, ExportError> {
        Ok(match *kernel {
            // The support vectors of a precomputed kernel are unit vectors.
            Kernel::Linear | Kernel::Precomputed => Self::Linear,
            Kernel::Polynomial { gamma, coef0, degree } => {
                Self::Polynomial { gamma, coef0, degree }
            }
            Kernel::Sigmoid { gamma, coef0 } => Self::Sigmoid { gamma, coef0 },
            Kernel::Rbf { gamma } => Self::Rbf { gamma },
            Kernel::Exponential { gamma } => Self::Exponential { gamma },
            Kernel::Laplacian { gamma } => Self::Laplacian { gamma },
            _ => return Err(ExportError::Unsupported { part: "a custom kernel" }),
        })
    }

    /// K(x, z), of shape [rows, support vectors].
    pub(super) fn compute_matrix<'g>(
        self,
        rows: Tensor<'g>,
        support_vectors: Tensor<'g>,
    ) -> Tensor<'g> {
        let columns = support_vectors.transpose([1, 0]);
        match self {
            Self::Linear => rows.matmul(columns),
            Self::Polynomial { gamma, coef0, degree } => {
                (rows.matmul(columns) * gamma + coef0).pow(f64::from(degree))
            }
            Self::Sigmoid { gamma, coef0 } => (rows.matmul(columns) * gamma + coef0).tanh(),
            Self::Rbf { gamma } => (compute_squared_distances(rows, columns) * -gamma).exp(),
            Self::Exponential { gamma } => {
                (compute_squared_distances(rows, columns).sqrt() * -gamma).exp()
            }
            Self::Laplacian { gamma } => (compute_l1_distances(rows, columns) * -gamma).exp(),
        }
    }
}

/// ‖x‖² + ‖z‖² − 2x·z. Both are centered first, or the terms would cancel far from the origin.
fn compute_squared_distances<'g>(rows: Tensor<'g>, columns: Tensor<'g>) -> Tensor<'g> {
    let column_count = columns.shape().gather(1, 0).cast(DataType::Double);
    let center = columns.reduce_sum(1) / column_count;
    let columns = columns - center;
    let rows = rows - center.transpose([1, 0]);
    let norms = (rows * rows).reduce_sum(1) + (columns * columns).reduce_sum(0);
    (norms - rows.matmul(columns * 2.0)).max(0.0)
}

/// Adds one feature at a time, so that memory is that of the kernel matrix.
fn compute_l1_distances<'g>(rows: Tensor<'g>, columns: Tensor<'g>) -> Tensor<'g> {
    let shape = columns.shape();
    let zeros = rows.create_zeros(shape.gather(1, 0));
    let [distances] = rows.graph.repeat(shape.gather(0, 0), [zeros], |feature, [sums]| {
        let differences = rows.gather(feature, 1).unsqueeze(1) - columns.gather(feature, 0);
        [sums + differences.abs()]
    });
    distances
}
