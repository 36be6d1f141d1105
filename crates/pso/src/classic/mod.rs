//! The standard particle swarm with an inertia weight (Shi and Eberhart).

mod boundary;
mod settings;
mod swarm;
mod topology;

pub use boundary::Boundary;
pub use settings::{Classic, Inertia};
pub(crate) use swarm::ClassicSwarm;
pub use topology::Topology;
