#![doc = include_str!("../README.md")]

mod adaptive;
mod classic;
mod constraints;
mod context;
mod covariance;
mod driver;
mod epsilon_level;
mod error;
mod evaluation;
mod limits;
mod local;
mod pareto;
mod particles;
mod progress;
mod quadratic_fit;
mod quadratic_program;
mod score;
mod settings;
mod single;
mod space;
mod stall;

pub use classic::{Boundary, Classic, Inertia, Topology};
pub use driver::{Batch, Candidate, Trial};
pub use error::Error;
pub use evaluation::{Evaluation, Goal, Outcome};
pub use pareto::{ParetoEvaluation, ParetoFront, ParetoSolution, ParetoSwarm};
pub use progress::{Progress, Stop};
pub use settings::Pso;
pub use single::{Solution, Swarm};
pub use space::Axis;

/// A named generator, not `SmallRng`, so that a seed gives the same stream in every `rand` release.
type Rng = rand::rngs::Xoshiro256PlusPlus;
