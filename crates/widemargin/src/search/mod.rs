//! The hyperparameter search.
//!
//! The `plan` says which `families` are screened and tuned, and on how many rows. A `sampler`
//! proposes points of the `space`. The `driver` turns them into [`TrialRequest`]s with the
//! thresholds of `racing`, has an [`Executor`] run them or a `checkpoint` replay them, and records
//! the results in a `history`. A [`Worker`] cross-validates each request.

mod checkpoint;
mod cost_model;
mod driver;
mod ensemble;
mod executor;
mod families;
mod history;
mod local_search;
mod memo;
mod options;
mod plan;
mod racing;
mod sample;
mod sampler;
mod selection;
mod space;
mod trial;
mod worker;

pub(crate) use checkpoint::Checkpoint;
pub(crate) use cost_model::CostModel;
pub use executor::Executor;
pub(crate) use executor::TrialFunction;
pub(crate) use options::{DEFAULT_PARTICLE_COUNT, SearchOptions};
pub use options::{Effort, ParameterRange, Strategy};
pub(crate) use plan::run_search;
pub use trial::{Trial, TrialRequest, TrialResult};
pub use worker::Worker;
pub(crate) use worker::WorkerSettings;
