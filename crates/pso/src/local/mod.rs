//! Local searches that refine a swarm's result.
//!
//! Each works in its own unit cube, and has the same two methods: `create_batch` returns the
//! concatenated positions to evaluate, and `advance` takes their results and returns whether to
//! continue.

mod cma_es;
mod lbfgs;
mod metric;
mod model_step;
mod parabola;
mod response_surface;
mod separable;
mod sqp;
mod trust_region;

pub(crate) use cma_es::CmaEs;
pub(crate) use lbfgs::Lbfgs;
pub(crate) use response_surface::ResponseSurface;
pub(crate) use separable::SeparableSearch;
pub(crate) use sqp::Sqp;
pub(crate) use trust_region::{Sample, TrustRegion};
