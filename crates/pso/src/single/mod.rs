//! Single-objective search.

mod run;
mod search;
mod solution;
mod steady_state;
mod swarm;

pub use solution::Solution;
pub use swarm::Swarm;
