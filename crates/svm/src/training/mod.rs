//! From rows and parameters to solved QPs, and from those to a model.

mod assembly;
mod calibration;
mod driver;
mod formulation;
mod parameters;
mod set;
mod sources;
mod targets;

pub use calibration::CalibrationFolds;
pub(crate) use calibration::fit_calibration;
pub(crate) use driver::Trainer;
pub(crate) use parameters::{Formulation, SolverParameters};
pub use set::TrainingSet;
pub use sources::GramCacheOptions;
pub use targets::Targets;
