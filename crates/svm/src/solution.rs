//! Dual solutions, without the rows that they refer to.

use crate::kernel::Kernel;
use crate::report::ProblemReport;

/// One decision function, f(x) = Σ coefficient · K(row, x) + bias.
#[derive(Debug, Clone, Default)]
pub(crate) struct DualSolution {
    /// (row, coefficient)
    pub(crate) terms: Vec<(u32, f64)>,
    pub(crate) bias: f64,
    /// The bound on the coefficient of a row of unit weight.
    pub(crate) bound: f64,
    pub(crate) report: ProblemReport,
}

impl DualSolution {
    /// The L2 norm of the coefficients, to which rounding errors are proportional.
    pub(crate) fn compute_norm(&self) -> f64 {
        self.terms.iter().map(|(_, coefficient)| coefficient * coefficient).sum::<f64>().sqrt()
    }
}

/// A fit's dual coefficients, indexed by the caller's rows. It can score the rows of a
/// [`TrainingSet`](crate::TrainingSet), or [warm-start](crate::Svm::warm_start) another fit.
#[derive(Debug, Clone)]
pub struct Solution {
    pub(crate) kernel: Kernel,
    pub(crate) duals: Vec<DualSolution>,
}

impl Solution {
    /// The report of each quadratic program. Duplicate rows count once here.
    pub fn problems(&self) -> impl Iterator<Item = &ProblemReport> {
        self.duals.iter().map(|dual| &dual.report)
    }
}
