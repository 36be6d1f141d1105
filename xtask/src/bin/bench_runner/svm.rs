//! An SVM's fit and prediction, configured by scikit-learn's parameter names.

use anyhow::{Result, bail};
use serde::Deserialize;
use widemargin::svm::kind::{Classification, Regression};
use widemargin::svm::{CalibrationFolds, Kernel, NuSvc, NuSvr, OneClass, Svc, Svm, Svr};

use crate::arrays::Split;
use crate::timer::{ModelMeasurement, Timer};

#[derive(Deserialize)]
pub(crate) struct SvmSettings {
    formulation: String,
    kernel: String,
    c: f64,
    gamma: f64,
    nu: f64,
    epsilon: f64,
    degree: u32,
    coef0: f64,
    probability: bool,
}

impl SvmSettings {
    pub(crate) fn measure_svm(&self, timer: Timer, split: &Split) -> Result<ModelMeasurement> {
        let Self { c, nu, epsilon, .. } = *self;
        let kernel = self.parse_kernel()?;
        match self.formulation.as_str() {
            "SVC" => self.measure_classifier(Svc::new().c(c).kernel(kernel), timer, split),
            "NuSVC" => self.measure_classifier(NuSvc::new().nu(nu).kernel(kernel), timer, split),
            "SVR" => {
                measure_regressor(Svr::new().c(c).epsilon(epsilon).kernel(kernel), timer, split)
            }
            "NuSVR" => measure_regressor(NuSvr::new().c(c).nu(nu).kernel(kernel), timer, split),
            "OneClassSVM" => {
                let svm = OneClass::new().nu(nu).kernel(kernel);
                let fit = || svm.fit(&split.train.rows);
                timer.measure_model(fit, |model| model.predict(&split.test.rows))
            }
            unknown => bail!("unknown formulation {unknown:?}"),
        }
    }

    fn parse_kernel(&self) -> Result<Kernel> {
        let Self { gamma, degree, coef0, .. } = *self;
        Ok(match self.kernel.as_str() {
            "linear" => Kernel::Linear,
            "poly" => Kernel::Polynomial { gamma, coef0, degree },
            "rbf" => Kernel::Rbf { gamma },
            "sigmoid" => Kernel::Sigmoid { gamma, coef0 },
            "precomputed" => Kernel::Precomputed,
            unknown => bail!("unknown kernel {unknown:?}"),
        })
    }

    fn measure_classifier<Parameterization>(
        &self,
        mut svm: Svm<Classification, Parameterization>,
        timer: Timer,
        Split { train, test }: &Split,
    ) -> Result<ModelMeasurement> {
        if self.probability {
            svm = svm.probabilities(CalibrationFolds::Seeded(0));
        }
        let classes = train.to_class_indices();
        timer.measure_model(|| svm.fit(&train.rows, &classes), |model| model.predict(&test.rows))
    }
}

fn measure_regressor<Parameterization>(
    svm: Svm<Regression, Parameterization>,
    timer: Timer,
    Split { train, test }: &Split,
) -> Result<ModelMeasurement> {
    timer.measure_model(|| svm.fit(&train.rows, &train.targets), |model| model.predict(&test.rows))
}
