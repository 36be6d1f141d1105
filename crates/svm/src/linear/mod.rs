//! Linear SVMs, whose model is a weight vector and whose training time is linear in the rows.
//!
//! ```
//! use widemargin_svm::linear::{LinearSvc, Penalty};
//!
//! let rows = [[0.0, 0.3], [1.0, 0.1], [4.0, 0.2], [5.0, 0.4]];
//! let labels = ["low", "low", "high", "high"];
//! let classifier = LinearSvc::new().penalty(Penalty::L1).fit(&rows, &labels)?;
//!
//! assert_eq!(classifier.predict(&[[0.5, 0.2], [4.5, 0.2]])?, ["low", "high"]);
//! // The L1 penalty drops the uninformative feature.
//! assert_eq!(classifier.model().weights().row(0).get(1), 0.0);
//! # Ok::<(), widemargin_svm::SvmError>(())
//! ```
//!
//! [`LinearSvc`] and [`LinearSvr`] minimise the objective of LIBLINEAR and scikit-learn,
//!
//! R(w, b / s) + C · Σᵢ weightᵢ · loss(yᵢ, w·xᵢ + b),
//!
//! where R is ½‖·‖² or ‖·‖₁ and s is the intercept scaling. Unlike in [`Svc`](crate::Svc), the bias
//! is penalised. A fit has converged when its duality gap proves that the objective is within the
//! tolerance of the optimum.
//!
//! The algorithm follows from the shape of the data. Few features get a semismooth Newton method
//! with an explicit Hessian, which also converges on unscaled features. Many features get dual
//! coordinate descent, and Newton's method with conjugate gradients if that converges slowly.

mod classifier;
mod format;
mod model;
mod regressor;
mod report;
mod settings;
mod solver;
mod svc;
mod svr;
mod training;

pub use classifier::LinearClassifier;
pub use model::LinearModel;
pub use regressor::LinearRegressor;
pub use report::LinearReport;
pub use solver::Penalty;
pub use svc::{ClassificationLoss, LinearSvc};
pub use svr::{LinearSvr, RegressionLoss};
