//! The five formulations behind one interface, so that a property is stated once for all.

use widemargin_svm::{
    FitReport, Kernel, KernelExpansion, NuSvc, NuSvr, OneClass, Solution, Svc, SvmError, Svr,
};

use crate::samples::Sample;

pub(crate) const NU: f64 = 0.5;
pub(crate) const EPSILON: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Formulation {
    Svc,
    NuSvc,
    Svr,
    NuSvr,
    OneClass,
}

pub(crate) const FORMULATIONS: [Formulation; 5] = [
    Formulation::Svc,
    Formulation::NuSvc,
    Formulation::Svr,
    Formulation::NuSvr,
    Formulation::OneClass,
];

impl Formulation {
    pub(crate) fn has_c(self) -> bool {
        !matches!(self, Self::NuSvc | Self::OneClass)
    }

    pub(crate) fn with(self, kernel: Kernel) -> FitConfig {
        let tolerance = 1e-3;
        let memory = 1 << 30;
        let max_iterations = 10_000_000;
        FitConfig { formulation: self, kernel, c: 1.0, tolerance, memory, max_iterations }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct FitConfig {
    pub(crate) formulation: Formulation,
    pub(crate) kernel: Kernel,
    pub(crate) c: f64,
    pub(crate) tolerance: f64,
    pub(crate) memory: usize,
    pub(crate) max_iterations: u64,
}

pub(crate) struct Fitted {
    pub(crate) machine: KernelExpansion,
    pub(crate) report: FitReport,
    pub(crate) solution: Solution,
}

impl FitConfig {
    /// The same, with a tolerance at which all fits of one problem give the same decisions.
    pub(crate) fn with_tight_tolerance(self) -> Self {
        Self { tolerance: 1e-7, ..self }
    }

    pub(crate) fn fit(&self, sample: &Sample) -> Fitted {
        self.try_fit(sample, None).unwrap_or_else(|error| panic!("{self:?}: {error}"))
    }

    pub(crate) fn try_fit(
        &self,
        sample: &Sample,
        start: Option<Solution>,
    ) -> Result<Fitted, SvmError> {
        macro_rules! fit {
            ($svm:expr $(, $targets:expr)?) => {{
                let mut svm = $svm.kernel(self.kernel.clone()).tolerance(self.tolerance);
                svm = svm.memory(self.memory).max_iterations(self.max_iterations);
                if let Some(start) = start {
                    svm = svm.warm_start(start);
                }
                let model = svm.fit_weighted(&sample.to_rows(), $($targets,)? &sample.weights)?;
                let machine = model.machine().clone();
                let report = model.report().clone();
                Ok(Fitted { machine, report, solution: model.solution() })
            }};
        }
        match self.formulation {
            Formulation::Svc => fit!(Svc::new().c(self.c), &sample.labels),
            Formulation::NuSvc => fit!(NuSvc::new().nu(NU), &sample.labels),
            Formulation::Svr => fit!(Svr::new().c(self.c).epsilon(EPSILON), &sample.values),
            Formulation::NuSvr => fit!(NuSvr::new().c(self.c).nu(NU), &sample.values),
            Formulation::OneClass => fit!(OneClass::new().nu(NU)),
        }
    }
}

impl Fitted {
    pub(crate) fn decisions(&self, sample: &Sample) -> Vec<f64> {
        self.machine.decision_function(&sample.to_rows()).unwrap()
    }

    /// The serialised model, for bitwise comparison.
    pub(crate) fn serialize(&self) -> String {
        serde_json::to_string(&(&self.machine, &self.report)).unwrap()
    }
}
