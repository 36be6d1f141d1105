//! Where trials and leaves are run.

use rayon::prelude::*;

use super::{TrialRequest, TrialResult};
use crate::{Error, LeafRequest, LeafResult};

/// Runs a fit's independent tasks on other processes or machines. Requests and results are serde
/// types. See [`Pipeline::fit_on`](crate::Pipeline::fit_on).
pub trait Executor {
    /// Returns what a [`Worker`](crate::Worker) with the same data and settings gives for each
    /// request, in order.
    fn run_trials(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error>;

    /// Returns what [`LeafRequest::run`] gives for each request, in order. By default they run on
    /// this machine.
    fn fit_leaves(&mut self, requests: &[LeafRequest]) -> Result<Vec<LeafResult>, Error> {
        requests.par_iter().with_max_len(1).map(LeafRequest::run).collect()
    }
}

/// An executor of trials alone.
pub(crate) struct TrialFunction<Function>(pub(crate) Function);

impl<Function> Executor for TrialFunction<Function>
where
    Function: FnMut(&[TrialRequest]) -> Result<Vec<TrialResult>, Error>,
{
    fn run_trials(&mut self, requests: &[TrialRequest]) -> Result<Vec<TrialResult>, Error> {
        (self.0)(requests)
    }
}
