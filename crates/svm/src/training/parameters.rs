//! The parameters that all formulations share.

use std::time::Duration;

use widemargin_data::{Observer, Rows};

use crate::error::SvmError;
use crate::kernel::{GammaRule, Kernel};
use crate::solution::Solution;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Formulation {
    Svc,
    NuSvc,
    Svr,
    NuSvr,
    OneClass,
}

#[derive(Debug, Clone)]
pub(crate) struct SolverParameters {
    pub(crate) formulation: Formulation,
    pub(crate) c: f64,
    pub(crate) nu: f64,
    pub(crate) epsilon: f64,
    pub(crate) kernel: Option<Kernel>,
    pub(crate) gamma_rule: Option<GammaRule>,
    pub(crate) tolerance: f64,
    pub(crate) memory: usize,
    pub(crate) max_iterations: Option<u64>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) observer: Observer,
    pub(crate) warm_start: Option<Solution>,
}

impl SolverParameters {
    pub(crate) fn new(formulation: Formulation) -> Self {
        Self {
            formulation,
            c: 1.0,
            nu: 0.5,
            epsilon: 0.1,
            kernel: None,
            gamma_rule: None,
            tolerance: 1e-3,
            memory: 1 << 30,
            max_iterations: None,
            time_limit: None,
            observer: Observer::default(),
            warm_start: None,
        }
    }

    /// Validates all parameters, and returns the kernel with its γ.
    pub(crate) fn resolve_kernel(
        &self,
        rows: &Rows,
        weights: Option<&[f64]>,
    ) -> Result<Kernel, SvmError> {
        if !self.is_hard_margin() {
            SvmError::check("C", self.c, self.c > 0.0, "above 0")?;
        }
        SvmError::check("nu", self.nu, self.nu > 0.0 && self.nu <= 1.0, "above 0 and at most 1")?;
        SvmError::check("epsilon", self.epsilon, self.epsilon >= 0.0, "finite and at least 0")?;
        SvmError::check_positive("the tolerance", self.tolerance)?;
        let rule = self.gamma_rule.or(self.kernel.is_none().then_some(GammaRule::Variance));
        let mut kernel = self.kernel.clone().unwrap_or(Kernel::Rbf { gamma: 0.0 });
        if let (Some(rule), Some(_)) = (rule, kernel.gamma()) {
            let gamma = rule.compute_gamma(kernel.geometry(), rows, weights)?;
            kernel = kernel.with_gamma(gamma);
        }
        kernel.validate().map(|()| kernel)
    }

    pub(super) fn is_hard_margin(&self) -> bool {
        self.c == f64::INFINITY
    }

    pub(super) fn is_classification(&self) -> bool {
        matches!(self.formulation, Formulation::Svc | Formulation::NuSvc)
    }
}
