//! The contents of a model file, and prediction by LIBSVM's conventions.

mod density;
mod header;
mod read;
mod svm_type;
mod write;

use widemargin_data::one_vs_rest::select_class;
use widemargin_data::{AsRows, Classes, Rows};
use widemargin_svm::{Calibration, Classifier, Kernel, KernelExpansion, SvmError, TieBreaking};

use crate::error::LibsvmError;
use crate::precomputed;
pub(crate) use density::DensityMarks;
pub use svm_type::SvmType;
pub(crate) use svm_type::{to_integer_label, to_one_class_label};

/// The contents of a LIBSVM model file.
///
/// In its rows, feature `i` is a data file's index `i`, as [`Reader`](crate::Reader) returns them.
/// Feature 0 is therefore usually empty. Predictions are computed in `f64`.
///
/// ```
/// use widemargin_libsvm::Model;
///
/// // f(x) = 3 · x₁ − 1
/// let file = "svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 1\nSV\n3 1:1\n";
/// let model = Model::parse("example", file.as_bytes())?;
/// assert_eq!(model.predict(&[[0.0, 2.0]])?, [5.0]);
/// # Ok::<(), widemargin_libsvm::LibsvmError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Model {
    svm_type: SvmType,
    /// Empty in regression.
    labels: Vec<i32>,
    estimator: Estimator,
    /// Whether feature values are written with only eight digits, as LIBSVM writes them.
    pub(crate) rounds_values: bool,
}

#[derive(Debug, Clone)]
enum Estimator {
    /// Its classes are indices into `labels`.
    Classifier(Classifier<usize>),
    /// A classifier whose training data had a single class.
    Constant {
        expansion: KernelExpansion,
        has_probabilities: bool,
    },
    OneClass {
        expansion: KernelExpansion,
        marks: Option<DensityMarks>,
    },
    Regressor {
        expansion: KernelExpansion,
        laplace_scale: Option<f64>,
    },
}

/// The output of `svm-predict -b 1`.
#[derive(Debug, Clone, PartialEq)]
pub struct Probabilities {
    /// Each row's label. In classification it is the most probable one, which may not win the vote.
    pub predictions: Vec<f64>,
    /// Each row's probability of each of the model's [`labels`](Model::labels), in row-major order.
    pub values: Vec<f64>,
}

impl Model {
    pub(crate) fn new_classifier(
        svm_type: SvmType,
        labels: Vec<i32>,
        expansion: KernelExpansion,
        calibration: Option<Calibration>,
    ) -> Result<Self, SvmError> {
        let estimator = if labels.len() == 1 {
            Estimator::Constant { expansion, has_probabilities: calibration.is_some() }
        } else {
            let (classes, _) = Classes::encode(&(0..labels.len()).collect::<Vec<_>>())?;
            let classifier =
                Classifier::new(classes, expansion.in_f64(), TieBreaking::First, calibration)?;
            Estimator::Classifier(classifier)
        };
        Ok(Self { svm_type, labels, estimator, rounds_values: false })
    }

    pub(crate) fn new_one_class(expansion: KernelExpansion, marks: Option<DensityMarks>) -> Self {
        let estimator = Estimator::OneClass { expansion: expansion.in_f64(), marks };
        Self { svm_type: SvmType::OneClass, labels: vec![1, -1], estimator, rounds_values: false }
    }

    pub(crate) fn new_regressor(
        svm_type: SvmType,
        expansion: KernelExpansion,
        laplace_scale: Option<f64>,
    ) -> Self {
        let estimator = Estimator::Regressor { expansion: expansion.in_f64(), laplace_scale };
        Self { svm_type, labels: Vec::new(), estimator, rounds_values: false }
    }

    /// The formulation.
    pub fn svm_type(&self) -> SvmType {
        self.svm_type
    }

    /// The labels that it can predict, in the file's order: 1 (normal) and −1 (outlier) for the
    /// one-class SVM, and none in regression.
    pub fn labels(&self) -> &[i32] {
        &self.labels
    }

    /// The kernel, support vectors and coefficients. In classification its signs are the opposite of
    /// the file's, so that a positive score means the later of two [`labels`](Self::labels).
    pub fn machine(&self) -> &KernelExpansion {
        match &self.estimator {
            Estimator::Classifier(classifier) => classifier.machine(),
            Estimator::Constant { expansion, .. }
            | Estimator::OneClass { expansion, .. }
            | Estimator::Regressor { expansion, .. } => expansion,
        }
    }

    /// Whether [`probabilities`](Self::probabilities) are available.
    pub fn has_probabilities(&self) -> bool {
        match &self.estimator {
            Estimator::Classifier(classifier) => classifier.calibration().is_some(),
            Estimator::Constant { has_probabilities, .. } => *has_probabilities,
            Estimator::OneClass { marks, .. } => marks.is_some(),
            Estimator::Regressor { .. } => false,
        }
    }

    /// For regression trained with `-b 1`, the scale of the Laplace distribution of its residuals.
    pub fn laplace_scale(&self) -> Option<f64> {
        match self.estimator {
            Estimator::Regressor { laplace_scale, .. } => laplace_scale,
            _ => None,
        }
    }

    /// Each row's label or value, as `svm-predict` gives it. Rows may have any number of features.
    pub fn predict(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, LibsvmError> {
        let rows = rows.as_rows()?;
        let rows = self.prepare_rows(&rows)?;
        Ok(match &self.estimator {
            Estimator::Classifier(classifier) => {
                let get_label = |class: u32| self.labels[class as usize].into();
                classifier.vote(&rows)?.into_iter().map(get_label).collect()
            }
            Estimator::Constant { .. } => vec![self.labels[0].into(); rows.len()],
            Estimator::OneClass { expansion, .. } => {
                expansion.decision_function(&rows)?.into_iter().map(to_one_class_label).collect()
            }
            Estimator::Regressor { expansion, .. } => expansion.decision_function(&rows)?,
        })
    }

    /// Each row's label and probabilities, as `svm-predict -b 1` gives them.
    pub fn probabilities(
        &self,
        rows: &(impl AsRows + ?Sized),
    ) -> Result<Probabilities, LibsvmError> {
        let rows = rows.as_rows()?;
        let rows = self.prepare_rows(&rows)?;
        match &self.estimator {
            Estimator::Classifier(classifier) => {
                let values = classifier.probabilities(&rows)?;
                let select_label = |row: &[f64]| f64::from(self.labels[select_class(row) as usize]);
                let predictions = values.chunks(self.labels.len()).map(select_label).collect();
                Ok(Probabilities { predictions, values })
            }
            Estimator::Constant { has_probabilities: true, .. } => Ok(Probabilities {
                predictions: self.predict(&rows)?,
                values: vec![1.0; rows.len()],
            }),
            Estimator::OneClass { expansion, marks: Some(marks) } => {
                let scores = expansion.decision_function(&rows)?;
                let normal = scores.iter().map(|&score| marks.estimate_probability(score));
                let values = normal.flat_map(|normal| [normal, 1.0 - normal]).collect();
                let predictions = scores.into_iter().map(to_one_class_label).collect();
                Ok(Probabilities { predictions, values })
            }
            _ => Err(SvmError::NoProbabilities.into()),
        }
    }

    /// Validates the rows, and returns them in the sparse layout, which allows any feature count.
    fn prepare_rows<'a>(&self, rows: &'a Rows) -> Result<Rows<'a>, LibsvmError> {
        if matches!(self.machine().kernel(), Kernel::Precomputed) {
            precomputed::validate_rows(rows, self.machine().support_vectors().features() - 1)?;
        }
        Ok(rows.to_sparse())
    }
}
