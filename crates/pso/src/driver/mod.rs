//! The ask-and-tell protocol that single-objective and multi-objective searches share: decoding,
//! linear constraints, budgets, trials told out of order, and checkpoints.

mod batch;
#[cfg(feature = "serde")]
pub(crate) mod checkpoint;
mod evaluator;
mod search;
mod state;
mod stopwatch;
mod trial;

pub use batch::{Batch, Candidate};
#[cfg(feature = "rayon")]
pub(crate) use evaluator::evaluate_in_parallel;
pub(crate) use evaluator::evaluate_serially;
pub(crate) use search::Search;
pub(crate) use state::Driver;
pub use trial::Trial;
