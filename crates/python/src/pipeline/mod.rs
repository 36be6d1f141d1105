//! Bindings for the pipeline: its search, locally or on joblib workers, and its fitted model.

mod columns;
mod executor;
mod fit;
mod frame;
mod model;
mod options;
mod problem;
mod report;
mod settings;

pub(crate) use executor::{Worker, fit_leaf};
pub(crate) use fit::{fit_anomaly_detector, fit_pipeline};
pub(crate) use model::Model;
