//! Multi-objective search.

mod archive;
mod equality_model;
mod evaluation;
mod front;
mod leaders;
mod operators;
mod search;
mod selection;
mod swarm;

pub use evaluation::ParetoEvaluation;
pub use front::{ParetoFront, ParetoSolution};
pub use swarm::ParetoSwarm;
