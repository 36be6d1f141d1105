//! The QP solver: a decomposition method around SMO, in mixed precision.

mod budget;
mod cache;
mod decomposition;
mod mixed_precision;
mod monitor;
mod problem;
mod schedule;
mod smo;
mod state;
mod variable;
mod working_set;

pub(crate) use budget::Budget;
pub(crate) use cache::CacheBuffer;
pub(crate) use mixed_precision::{QpSolution, solve_qp};
pub(crate) use monitor::StopMonitor;
pub(crate) use problem::Problem;
pub(crate) use schedule::MAX_WORKING_SET_SIZE;
pub(crate) use variable::merge_terms;
