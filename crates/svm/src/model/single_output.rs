//! The models with a single decision function.

use widemargin_data::AsRows;

use super::expansion::KernelExpansion;
use super::predictor::Predictor;
use crate::error::SvmError;
use crate::report::FitReport;
use crate::solution::Solution;

macro_rules! single_output_model {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone)]
        pub struct $name {
            expansion: KernelExpansion,
            report: FitReport,
        }

        impl $name {
            /// Wraps an expansion that has no classes.
            pub fn new(expansion: KernelExpansion) -> Result<Self, SvmError> {
                SvmError::check_count("class sizes", expansion.class_sizes().len(), 1)?;
                Ok(Self { expansion, report: FitReport::default() })
            }

            pub(crate) fn with_report(self, report: FitReport) -> Self {
                Self { report, ..self }
            }

            /// The kernel, support vectors and coefficients.
            pub fn machine(&self) -> &KernelExpansion {
                &self.expansion
            }

            /// The convergence report.
            pub fn report(&self) -> &FitReport {
                &self.report
            }

            /// The dual coefficients, for a [`warm_start`](crate::Svm::warm_start).
            pub fn solution(&self) -> Solution {
                self.expansion.extract_solution(&self.report)
            }

            /// A scorer of one row at a time, without allocation or threads.
            pub fn predictor(&self) -> Predictor<'_> {
                self.expansion.predictor()
            }
        }
    };
}

single_output_model! {
    /// A fitted [`Svr`](crate::Svr) or [`NuSvr`](crate::NuSvr). Their pages have examples.
    Regressor
}

single_output_model! {
    /// A fitted [`OneClass`](crate::OneClass), whose page has an example.
    NoveltyDetector
}

impl Regressor {
    /// The regressor that predicts `factor` · f(x) + `shift`, which inverts a scaling of the target.
    pub fn rescaled(self, factor: f64, shift: f64) -> Result<Self, SvmError> {
        Ok(Self { expansion: self.expansion.rescale(factor, shift)?, ..self })
    }

    /// Each row's predicted value.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        self.expansion.decision_function(rows)
    }
}

impl NoveltyDetector {
    /// Each row's score: positive for an inlier, negative for an outlier.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        self.expansion.decision_function(rows)
    }

    /// Whether each row is an inlier.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<bool>, SvmError> {
        Ok(self.decision_function(rows)?.into_iter().map(|score| score > 0.0).collect())
    }
}
