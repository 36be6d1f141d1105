//! The parameters of a fit.

use std::marker::PhantomData;
use std::time::Duration;

use widemargin_data::{ClassWeights, Observer};

use super::kind::{C, Classification, Nu, Regression};
use crate::kernel::{GammaRule, Kernel};
use crate::model::TieBreaking;
use crate::solution::Solution;
use crate::training::{CalibrationFolds, Formulation, SolverParameters};

/// The builder behind [`Svc`](crate::Svc), [`NuSvc`](crate::NuSvc), [`Svr`](crate::Svr),
/// [`NuSvr`](crate::NuSvr) and [`OneClass`](crate::OneClass). Start from one of those.
#[derive(Debug, Clone)]
#[must_use]
pub struct Svm<Task, Parameterization> {
    pub(super) parameters: SolverParameters,
    pub(super) class_weights: ClassWeights,
    pub(super) calibration_folds: Option<CalibrationFolds>,
    pub(super) weighted_sigmoids: bool,
    pub(super) tie_breaking: TieBreaking,
    kind: PhantomData<(Task, Parameterization)>,
}

impl<Task, Parameterization> Svm<Task, Parameterization> {
    pub(super) fn with_formulation(formulation: Formulation) -> Self {
        Self {
            parameters: SolverParameters::new(formulation),
            class_weights: ClassWeights::Equal,
            calibration_folds: None,
            weighted_sigmoids: true,
            tie_breaking: TieBreaking::Margin,
            kind: PhantomData,
        }
    }

    /// The kernel. The default is RBF, with γ from [`GammaRule::Variance`].
    pub fn kernel(mut self, kernel: Kernel) -> Self {
        self.parameters.kernel = Some(kernel);
        self
    }

    /// Derives γ from the training rows, overriding the kernel's own.
    pub fn gamma_rule(mut self, rule: GammaRule) -> Self {
        self.parameters.gamma_rule = Some(rule);
        self
    }

    /// The KKT violation at which to stop; 0.001 by default. ν-SVC and the one-class SVM
    /// continue if their decision values are too small to resolve at that tolerance.
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.parameters.tolerance = tolerance;
        self
    }

    /// The memory limit for cached kernel values, in bytes, for all threads together; 1 GiB by default.
    /// It affects speed, and never the result. A fit also needs a working copy of the rows, about 100
    /// bytes per row, and at least 24 kernel rows of a working set.
    pub fn memory(mut self, bytes: usize) -> Self {
        self.parameters.memory = bytes;
        self
    }

    /// The limit on SMO iterations per pair of classes, or per fit without classes. The default is ten
    /// million, or 100 per row if that is more.
    pub fn max_iterations(mut self, iterations: u64) -> Self {
        self.parameters.max_iterations = Some(iterations);
        self
    }

    /// Stops after `limit`, and returns the current model.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.parameters.time_limit = Some(limit);
        self
    }

    /// Receives progress, and may cancel the fit, which then returns the current model.
    pub fn observer(mut self, observer: Observer) -> Self {
        self.parameters.observer = observer;
        self
    }

    /// Starts from the `solution` of a fit with the same row indices and classes. The result is the same
    /// within the tolerance, and is reached sooner if the parameters are similar.
    pub fn warm_start(mut self, solution: Solution) -> Self {
        self.parameters.warm_start = Some(solution);
        self
    }
}

impl<Task> Svm<Task, Nu> {
    /// ν: a lower bound on the fraction of support vectors, and an upper bound on the fraction of margin
    /// errors. It lies in (0, 1]; 0.5 by default.
    pub fn nu(mut self, nu: f64) -> Self {
        self.parameters.nu = nu;
        self
    }
}

impl Svm<Classification, C> {
    /// The regularisation parameter C, the cost of a margin error; 1 by default. A larger C fits the
    /// training rows more closely. [`f64::INFINITY`] requests a hard margin: if the classes are not
    /// separable, the fit returns an error or reports that it did not converge.
    pub fn c(mut self, c: f64) -> Self {
        self.parameters.c = c;
        self
    }
}

impl<Parameterization> Svm<Regression, Parameterization> {
    /// The regularisation parameter C, the cost of an error beyond ε; 1 by default. A larger C fits the
    /// training rows more closely. [`f64::INFINITY`] allows no such error.
    pub fn c(mut self, c: f64) -> Self {
        self.parameters.c = c;
        self
    }
}

impl Svm<Regression, C> {
    /// ε: errors up to this size have no cost; 0.1 by default.
    pub fn epsilon(mut self, epsilon: f64) -> Self {
        self.parameters.epsilon = epsilon;
        self
    }
}

impl<Parameterization> Svm<Classification, Parameterization> {
    /// The misclassification cost of each class; equal by default. Costs move the decision boundary, but
    /// not the probabilities.
    pub fn class_weights(mut self, weights: ClassWeights) -> Self {
        self.class_weights = weights;
        self
    }

    /// Also calibrates probabilities, on decision values that are cross-validated in `folds`.
    pub fn probabilities(mut self, folds: CalibrationFolds) -> Self {
        self.calibration_folds = Some(folds);
        self
    }

    /// Whether a model with probabilities takes weights into account, as it does by default: row weights
    /// as frequencies in the calibration, and class weights as costs in the label. With `false`, as in
    /// LIBSVM, the sigmoids are unweighted and the label is the most probable class.
    pub fn weighted_sigmoids(mut self, weighted: bool) -> Self {
        self.weighted_sigmoids = weighted;
        self
    }

    /// The rule for tied votes among three or more classes.
    pub fn ties(mut self, rule: TieBreaking) -> Self {
        self.tie_breaking = rule;
        self
    }
}
