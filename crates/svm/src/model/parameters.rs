//! The numbers that define a kernel expansion.

use widemargin_data::Rows;

use crate::error::SvmError;
use crate::kernel::Kernel;
use crate::output::are_all_finite;
use crate::pairs::{class_pairs, count_coefficient_rows, count_pairs};

/// The accessors of [`KernelExpansion`](crate::KernelExpansion) document the layouts.
#[derive(Debug, Clone)]
pub(super) struct ModelParameters {
    pub(super) kernel: Kernel,
    pub(super) support_vectors: Rows<'static>,
    pub(super) class_sizes: Vec<usize>,
    pub(super) coefficients: Vec<f64>,
    pub(super) biases: Vec<f64>,
}

impl ModelParameters {
    pub(super) fn validate(&self) -> Result<(), SvmError> {
        self.kernel.validate()?;
        let class_count = self.class_sizes.len();
        let support_count = self.support_vectors.len();
        let size_sum =
            self.class_sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
        let coefficient_count = count_coefficient_rows(class_count).saturating_mul(support_count);
        SvmError::check_count("classes", class_count, class_count.max(1))?;
        SvmError::check_count("support vectors", support_count, size_sum)?;
        SvmError::check_count("coefficients", self.coefficients.len(), coefficient_count)?;
        SvmError::check_count("biases", self.biases.len(), count_pairs(class_count).max(1))?;
        if !(are_all_finite(&self.coefficients) && are_all_finite(&self.biases)) {
            return Err(SvmError::InvalidModel("a coefficient or bias is not finite".into()));
        }
        Ok(())
    }

    /// The kernel between a query and a support vector. A precomputed kernel's support vectors are unit
    /// vectors, so it acts as the linear kernel.
    pub(super) fn get_effective_kernel(&self) -> &Kernel {
        match &self.kernel {
            Kernel::Precomputed => &Kernel::Linear,
            kernel => kernel,
        }
    }

    /// For each decision function, its non-zero (support vector, coefficient) terms.
    pub(super) fn iter_terms(&self) -> impl Iterator<Item = Vec<(usize, f64)>> {
        let class_count = self.class_sizes.len();
        let support_count = self.support_vectors.len();
        let mut ends = self.class_sizes.clone();
        (1..class_count).for_each(|class| ends[class] += ends[class - 1]);
        let iter_class_terms = move |class: usize, row: usize| {
            let indices = ends[class] - self.class_sizes[class]..ends[class];
            let terms =
                indices.map(move |index| (index, self.coefficients[row * support_count + index]));
            terms.filter(|&(_, coefficient)| coefficient != 0.0)
        };
        let single_function = (class_count == 1).then(|| iter_class_terms(0, 0).collect());
        let collect_pair_terms =
            move |(i, j)| iter_class_terms(i, j - 1).chain(iter_class_terms(j, i)).collect();
        single_function.into_iter().chain(class_pairs(class_count).map(collect_pair_terms))
    }

    /// Adds Σ coefficient · support vector over `terms` to every `stride`-th element of `weights`.
    pub(super) fn add_linear_weights(
        &self,
        terms: &[(usize, f64)],
        weights: &mut [f64],
        stride: usize,
    ) {
        for &(index, coefficient) in terms {
            let entries = self.support_vectors.row(index).entries();
            entries.for_each(|(feature, value)| weights[feature * stride] += coefficient * value);
        }
    }
}
