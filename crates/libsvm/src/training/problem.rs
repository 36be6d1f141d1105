//! Settings and examples, validated and converted for `widemargin_svm`.

use widemargin_data::{DataError, Rows};
use widemargin_io::libsvm::Examples;
use widemargin_svm::{FitReport, Kernel, KernelExpansion, NuSvc, NuSvr, OneClass, Svc, Svm, Svr};

use super::settings::Training;
use super::summary::Summary;
use crate::error::LibsvmError;
use crate::kernel::{get_kernel_type, replace_support_vectors};
use crate::model::to_integer_label;
use crate::precomputed::{build_gram_matrix, build_support_vectors};

pub(super) struct TrainingProblem<'a> {
    pub(super) settings: &'a Training,
    pub(super) examples: &'a Examples,
    pub(super) kernel: Kernel,
    /// The solver's input: the examples' rows, or the Gram matrix of a precomputed kernel.
    pub(super) rows: Rows<'a>,
    /// With a precomputed kernel, each row's serial number.
    serials: Option<Vec<u32>>,
}

impl<'a> TrainingProblem<'a> {
    pub(super) fn new(settings: &'a Training, examples: &'a Examples) -> Result<Self, LibsvmError> {
        let Examples { labels, rows, .. } = examples;
        DataError::check_length("labels", labels.len(), rows.len())?;
        if rows.is_empty() {
            return Err(DataError::NoRows.into());
        }
        if settings.svm_type.is_classification()
            && let Some(row) = labels.iter().position(|&label| to_integer_label(label).is_none())
        {
            let label = labels[row];
            let cause =
                format!("the class {label:?} is not a 32-bit integer, as classification requires");
            return Err(LibsvmError::Row { row, cause });
        }
        let mut kernel = settings.kernel.clone();
        if get_kernel_type(&kernel).is_none() {
            let cause = "LIBSVM's kernels are linear, polynomial, RBF, sigmoid and precomputed";
            return Err(LibsvmError::InvalidTraining(cause));
        }
        if kernel.gamma() == Some(0.0) && rows.features() > 1 {
            kernel = kernel.with_gamma(1.0 / (rows.features() - 1) as f64);
        }
        if matches!(kernel, Kernel::Precomputed) {
            let (rows, serials) = build_gram_matrix(rows)?;
            return Ok(Self { settings, examples, kernel, rows, serials: Some(serials) });
        }
        Ok(Self { settings, examples, kernel, rows: rows.view(), serials: None })
    }

    pub(super) fn list_rows(&self) -> Vec<usize> {
        (0..self.rows.len()).collect()
    }

    /// A weight for every row: the class weight for `training_rows`, and zero for the others.
    pub(super) fn build_weights(&self, training_rows: &[usize]) -> Vec<f64> {
        let mut weights = vec![0.0; self.rows.len()];
        for &row in training_rows {
            weights[row] = self.settings.class_weight(self.examples.labels[row] as i32);
        }
        weights
    }

    /// Converts a fitted expansion to one that applies to the rows of a data file.
    pub(super) fn convert_expansion(
        &self,
        expansion: &KernelExpansion,
        report: &FitReport,
    ) -> Result<KernelExpansion, LibsvmError> {
        let Some(serials) = &self.serials else { return Ok(expansion.clone()) };
        let serials = report.support_indices.iter().map(|&row| serials[row]).collect();
        Ok(replace_support_vectors(expansion, build_support_vectors(serials)?)?)
    }

    pub(super) fn summarize_fit(
        &self,
        labels: &[i32],
        expansion: &KernelExpansion,
        report: &FitReport,
    ) -> Summary {
        let rho = expansion.biases().iter().map(|&bias| self.settings.svm_type.convert_bias(bias));
        Summary {
            labels: labels.into(),
            problems: report.problems.iter().copied().zip(rho).collect(),
            support_vector_count: expansion.support_vectors().len(),
        }
    }

    fn configure_svm<Task, Form>(&self, svm: Svm<Task, Form>) -> Svm<Task, Form> {
        let Training { tolerance, memory, .. } = *self.settings;
        svm.kernel(self.kernel.clone()).tolerance(tolerance).memory(memory)
    }

    pub(super) fn build_c_svc(&self) -> Svc {
        self.configure_svm(Svc::new().c(self.settings.c))
    }

    pub(super) fn build_nu_svc(&self) -> NuSvc {
        self.configure_svm(NuSvc::new().nu(self.settings.nu))
    }

    pub(super) fn build_one_class(&self) -> OneClass {
        self.configure_svm(OneClass::new().nu(self.settings.nu))
    }

    pub(super) fn build_epsilon_svr(&self) -> Svr {
        self.configure_svm(Svr::new().c(self.settings.c).epsilon(self.settings.epsilon))
    }

    pub(super) fn build_nu_svr(&self) -> NuSvr {
        self.configure_svm(NuSvr::new().c(self.settings.c).nu(self.settings.nu))
    }
}
