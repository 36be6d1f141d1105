//! A local search, embedded in the unit cube.

use crate::context::Context;
use crate::evaluation::Evaluation;
use crate::local::{CmaEs, Lbfgs, ResponseSurface, SeparableSearch, Sqp, TrustRegion};
use crate::score::Score;
use crate::space::Subspace;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum LocalSearch {
    Separable(SeparableSearch),
    Lbfgs(Lbfgs),
    CmaEs(CmaEs),
    Sqp(Sqp),
    TrustRegion(TrustRegion),
    ResponseSurface(ResponseSurface),
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LocalStage {
    pub(super) search: LocalSearch,
    subspace: Subspace,
    /// The current batch, as positions of the whole cube.
    pub(super) positions: Vec<f64>,
}

impl LocalStage {
    pub(super) fn new(search: LocalSearch, subspace: Subspace) -> Self {
        let mut stage = Self { search, subspace, positions: Vec::new() };
        stage.update_positions();
        stage
    }

    /// Computes the next batch. Returns false once the search has terminated.
    pub(super) fn advance(
        &mut self,
        evaluations: &[Evaluation],
        scores: &[Score],
        incumbent_cost: f64,
        context: &mut Context,
    ) -> bool {
        let should_continue = match &mut self.search {
            LocalSearch::Separable(search) => search.advance(scores),
            LocalSearch::TrustRegion(search) => search.advance(scores),
            LocalSearch::Lbfgs(search) => search.advance(scores, incumbent_cost),
            LocalSearch::CmaEs(search) => search.advance(scores, incumbent_cost, &mut context.rng),
            LocalSearch::ResponseSurface(search) => search.advance(scores, &mut context.rng),
            LocalSearch::Sqp(search) => {
                let first_position = self.subspace.extract(&self.positions);
                search.advance(first_position, evaluations, &self.subspace, context)
            }
        };
        if should_continue {
            self.update_positions();
        }
        should_continue
    }

    fn update_positions(&mut self) {
        self.positions = self.subspace.embed(match &self.search {
            LocalSearch::Separable(search) => search.create_batch(),
            LocalSearch::Lbfgs(search) => search.create_batch(),
            LocalSearch::CmaEs(search) => search.create_batch(),
            LocalSearch::Sqp(search) => search.create_batch(),
            LocalSearch::TrustRegion(search) => search.create_batch(),
            LocalSearch::ResponseSurface(search) => search.create_batch(),
        });
    }
}
