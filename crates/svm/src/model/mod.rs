//! Fitted models, and prediction.

mod blocked;
mod classifier;
mod distinct;
mod evaluator;
mod expansion;
mod gradient;
mod parameters;
mod predictor;
mod selection;
mod single_output;
mod voting;

pub(crate) use blocked::{BlockedExpansion, Coefficients, Reducer, Workspace};
pub use classifier::{Classifier, ClassifierPredictor};
pub use expansion::KernelExpansion;
pub use predictor::Predictor;
pub use single_output::{NoveltyDetector, Regressor};
pub use voting::TieBreaking;
