//! The options of `svm-train`.

use widemargin_svm::Kernel;

use crate::model::SvmType;

/// The settings of `svm-train`, with its defaults. Each formulation ignores those of the others.
///
/// ```
/// use widemargin_libsvm::{Reader, Training};
///
/// let examples = Reader::new("example", "1 1:1\n-1 1:-1\n".as_bytes())?.read()?;
/// let (model, _) = Training { c: 10.0, ..Training::default() }.train(&examples)?;
/// assert_eq!(model.predict(&examples.rows)?, [1.0, -1.0]);
/// # Ok::<(), widemargin_libsvm::LibsvmError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Training {
    /// `-s`: the formulation.
    pub svm_type: SvmType,
    /// `-t`, `-d`, `-g` and `-r`. A γ of zero means 1 / the largest feature index.
    pub kernel: Kernel,
    /// `-c`: the regularization parameter C.
    pub c: f64,
    /// `-n`: ν.
    pub nu: f64,
    /// `-p`: the ε of the ε-insensitive loss.
    pub epsilon: f64,
    /// `-e`: the KKT violation at which to stop.
    pub tolerance: f64,
    /// `-m`: the size of the kernel cache, in bytes.
    pub memory: usize,
    /// `-b`: whether to fit probability estimates.
    pub probabilities: bool,
    /// `-w`: labels, each with a factor on C. Factors of the same label multiply.
    pub weights: Vec<(i32, f64)>,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            svm_type: SvmType::CSvc,
            kernel: Kernel::Rbf { gamma: 0.0 },
            c: 1.0,
            nu: 0.5,
            epsilon: 0.1,
            tolerance: 1e-3,
            memory: 100 << 20,
            probabilities: false,
            weights: Vec::new(),
        }
    }
}

impl Training {
    /// The factor on C for a class. It is 1 except in C-SVC.
    pub fn class_weight(&self, label: i32) -> f64 {
        if self.svm_type != SvmType::CSvc {
            return 1.0;
        }
        let matching = self.weights.iter().filter(|&&(other, _)| other == label);
        matching.map(|&(_, factor)| factor).product()
    }
}
