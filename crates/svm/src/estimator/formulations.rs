//! The five estimators.

use super::builder::Svm;
use super::kind::{C, Classification, Novelty, Nu, Regression};
use crate::training::Formulation;

macro_rules! define_estimators {
    ($($(#[$doc:meta])* $name:ident = <$task:ident, $parameterization:ident>;)*) => {$(
        $(#[$doc])*
        pub type $name = Svm<$task, $parameterization>;

        impl $name {
            /// The default parameters.
            pub fn new() -> Self {
                Self::with_formulation(Formulation::$name)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }
    )*};
}

define_estimators! {
    /// C-support vector classification: the standard soft-margin SVM. It fits a
    /// [`Classifier`](crate::Classifier).
    ///
    /// ```
    /// use widemargin_svm::{Kernel, Svc};
    ///
    /// let rows = [[0.0, 0.0], [0.2, 0.1], [1.0, 1.0], [0.9, 1.2]];
    /// let labels = ["low", "low", "high", "high"];
    /// let model = Svc::new().c(10.0).kernel(Kernel::Rbf { gamma: 0.5 }).fit(&rows, &labels)?;
    /// assert_eq!(model.predict(&[[0.8, 0.9]])?, ["high"]);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    Svc = <Classification, C>;

    /// ν-support vector classification, in which ν replaces C. It fits a
    /// [`Classifier`](crate::Classifier).
    ///
    /// ```
    /// use widemargin_svm::NuSvc;
    ///
    /// let rows = [[0.0], [1.0], [2.0], [5.0], [6.0], [7.0]];
    /// let model = NuSvc::new().nu(0.5).fit(&rows, &[0, 0, 0, 1, 1, 1])?;
    /// assert_eq!(model.predict(&[[1.5], [5.5]])?, [0, 1]);
    /// // At least half of the rows are support vectors.
    /// assert!(model.report().support_indices.len() >= 3);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    NuSvc = <Classification, Nu>;

    /// ε-support vector regression. It fits a [`Regressor`](crate::Regressor).
    ///
    /// ```
    /// use widemargin_svm::Svr;
    ///
    /// let rows: Vec<[f64; 1]> = (0..30).map(|step| [f64::from(step) / 10.0]).collect();
    /// let targets: Vec<f64> = rows.iter().map(|[x]| x.sin()).collect();
    /// let model = Svr::new().c(10.0).epsilon(0.01).fit(&rows, &targets)?;
    /// assert!((model.predict(&[[1.25]])?[0] - 1.25_f64.sin()).abs() < 0.02);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    Svr = <Regression, C>;

    /// ν-support vector regression, which determines ε from ν. It fits a
    /// [`Regressor`](crate::Regressor).
    ///
    /// ```
    /// use widemargin_svm::{Kernel, NuSvr};
    ///
    /// let rows = [[0.0], [1.0], [2.0], [3.0]];
    /// let svr = NuSvr::new().nu(0.5).c(10.0).kernel(Kernel::Linear);
    /// let model = svr.fit(&rows, &[1.0, 3.0, 5.0, 7.0])?;
    /// assert!((model.predict(&[[4.0]])?[0] - 9.0).abs() < 0.01);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    NuSvr = <Regression, Nu>;

    /// The one-class SVM, which encloses all but a fraction ν of the rows. It fits a
    /// [`NoveltyDetector`](crate::NoveltyDetector).
    ///
    /// ```
    /// use widemargin_svm::{Kernel, OneClass};
    ///
    /// let rows: Vec<[f64; 1]> = (0..50).map(|step| [f64::from(step) / 50.0]).collect();
    /// let model = OneClass::new().nu(0.1).kernel(Kernel::Rbf { gamma: 1.0 }).fit(&rows)?;
    /// assert_eq!(model.predict(&[[0.5], [3.0]])?, [true, false]);
    /// # Ok::<(), widemargin_svm::SvmError>(())
    /// ```
    OneClass = <Novelty, Nu>;
}
