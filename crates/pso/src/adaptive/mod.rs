//! The default search: a portfolio of restarted swarms and local searches.

mod local_stage;
mod perturbation;
mod portfolio;
mod refinements;
mod relaxation;
mod round;
mod schedule;
mod success_history;
mod surrogate;
mod swarm;

pub(crate) use portfolio::Portfolio;
