//! The results of one round, and the local searches that start from them.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

use super::local_stage::{LocalSearch, LocalStage};
use super::round::{Refinement, compute_base_size};
use super::schedule::Schedule;
use crate::context::Context;
use crate::limits::DEFAULT_EVALUATIONS_PER_DIMENSION;
use crate::local::{CmaEs, Lbfgs, ResponseSurface, Sample, SeparableSearch, Sqp, TrustRegion};
use crate::score::{Score, argmin};
use crate::space::Subspace;

/// A gradient method that has not converged in this many evaluations per dimension is too slow.
const LBFGS_BUDGET_PER_DIMENSION: u64 = 300;
const SQP_BUDGET_PER_DIMENSION: u64 = 200;
/// The trust-region method finds the basin, and L-BFGS then converges faster.
const TRUST_REGION_BUDGET_PER_DIMENSION: u64 = 3;
const MIN_TRUST_REGION_BUDGET: u64 = 40;
/// The separable search leaves a tenth of the budget for L-BFGS, if that is a few gradients.
const MIN_POLISH_BUDGET_PER_DIMENSION: u64 = 3;
/// The fraction of the remaining budget, or of the default budget if that is smaller, for a response
/// surface. L-BFGS needs the rest.
const RESPONSE_SURFACE_FRACTION: f64 = 0.85;
/// The initial σ of a local CMA-ES, and of a global one relative to the spread of the elite.
const LOCAL_SIGMA: f64 = 0.08;
const GLOBAL_SIGMA_FACTOR: f64 = 0.6;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct RoundState {
    queue: VecDeque<Refinement>,
    /// The best cost of the earlier rounds, or infinity.
    pub(super) incumbent_cost: f64,
    pub(super) best_position: Vec<f64>,
    pub(super) best_score: Score,
    /// The better half of the final swarm, as columns.
    pub(super) elite: DMatrix<f64>,
    /// The evaluations so far, while the trust-region method is queued.
    samples: Vec<Sample>,
}

impl RoundState {
    pub(super) fn new(refinements: Vec<Refinement>, incumbent_score: Score) -> Self {
        Self {
            queue: refinements.into(),
            incumbent_cost: incumbent_score.cost().unwrap_or(f64::INFINITY),
            best_position: Vec::new(),
            best_score: Score::FAILED,
            elite: DMatrix::zeros(0, 0),
            samples: Vec::new(),
        }
    }

    /// Records concatenated positions with their scores.
    pub(super) fn record(&mut self, positions: &[f64], scores: &[Score]) {
        let dimension_count = positions.len() / scores.len();
        let best_index = argmin(scores);
        if scores[best_index] < self.best_score || self.best_position.is_empty() {
            let position = &positions[best_index * dimension_count..][..dimension_count];
            position.clone_into(&mut self.best_position);
            self.best_score = scores[best_index];
        }
        if dimension_count <= TrustRegion::MAX_DIMENSIONS
            && self.queue.contains(&Refinement::TrustRegion)
        {
            for (position, score) in positions.chunks(dimension_count).zip(scores) {
                self.samples.extend(score.cost().map(|cost| (position.to_vec().into(), cost)));
            }
        }
    }

    pub(super) fn cancel(&mut self, refinement: Refinement) {
        self.queue.retain(|queued| *queued != refinement);
        self.samples.clear();
    }

    /// Returns the next refinement that applies, with its budget.
    pub(super) fn create_next_stage(
        &mut self,
        schedule: &Schedule,
        context: &mut Context,
    ) -> Option<(LocalStage, u64)> {
        while let Some(refinement) = self.queue.pop_front() {
            let origin = match refinement {
                Refinement::IntegerNeighbour { index, score } if schedule.is_constrained => {
                    self.select_integer_neighbour(index, score, context)
                }
                Refinement::IncumbentCmaEs => schedule.incumbent().map(<[f64]>::to_vec),
                _ => Some(self.best_position.clone()),
            };
            let Some(origin) = origin else { continue };
            let subspace = Subspace::new(origin.clone(), context.space.continuous.clone());
            let start = subspace.extract(&origin);
            let search = if schedule.is_constrained && start.len() <= Sqp::MAX_DIMENSIONS {
                create_sqp(refinement, start, &subspace, context)
            } else {
                self.create_unconstrained_search(refinement, start, schedule, context)
            };
            if let Some((search, budget)) = search {
                return Some((LocalStage::new(search, subspace), budget));
            }
        }
        None
    }

    fn create_unconstrained_search(
        &mut self,
        refinement: Refinement,
        start: DVector<f64>,
        schedule: &Schedule,
        context: &mut Context,
    ) -> Option<(LocalSearch, u64)> {
        let remaining = schedule.count_remaining(context);
        let dimension_count = start.len();
        let scale_budget = |per_dimension: u64| per_dimension * dimension_count as u64;
        let allows_cma_es = !schedule.prefers_swarm(context);
        Some(match refinement {
            Refinement::Separable if dimension_count <= SeparableSearch::MAX_DIMENSIONS => {
                let search = SeparableSearch::new(start.data.into(), self.best_score.cost()?);
                let can_polish = remaining / 10 >= scale_budget(MIN_POLISH_BUDGET_PER_DIMENSION);
                let reserve = if can_polish { remaining / 10 } else { 0 };
                (LocalSearch::Separable(search), remaining - reserve)
            }
            Refinement::TrustRegion if dimension_count <= TrustRegion::MAX_DIMENSIONS => {
                let samples = std::mem::take(&mut self.samples);
                let search = TrustRegion::new(start, self.best_score.cost()?, samples);
                let budget = scale_budget(TRUST_REGION_BUDGET_PER_DIMENSION);
                (LocalSearch::TrustRegion(search), budget.max(MIN_TRUST_REGION_BUDGET))
            }
            Refinement::Gradient => {
                let search = Lbfgs::new(start, self.best_score.cost()?);
                (LocalSearch::Lbfgs(search), scale_budget(LBFGS_BUDGET_PER_DIMENSION))
            }
            Refinement::ResponseSurface => {
                let available = remaining.min(scale_budget(DEFAULT_EVALUATIONS_PER_DIMENSION));
                let budget = (RESPONSE_SURFACE_FRACTION * available as f64) as usize;
                let is_smooth = schedule.is_smooth == Some(true);
                let search =
                    ResponseSurface::new(dimension_count, budget, is_smooth, &mut context.rng);
                (LocalSearch::ResponseSurface(search), remaining)
            }
            Refinement::LocalCmaEs if schedule.defers_local_cma_es(context) => return None,
            Refinement::LocalCmaEs | Refinement::IncumbentCmaEs
                if allows_cma_es && schedule.is_smooth != Some(true) =>
            {
                let size =
                    schedule.resolve_cma_es_size(compute_base_size(dimension_count), context);
                let search = CmaEs::new(start, LOCAL_SIGMA, size, &mut context.rng);
                (LocalSearch::CmaEs(search), remaining)
            }
            Refinement::GlobalCmaEs { population_size } if allows_cma_es => {
                let size = schedule.resolve_cma_es_size(population_size, context);
                let sigma = GLOBAL_SIGMA_FACTOR * self.elite.column_variance().mean().sqrt();
                let search = CmaEs::new(self.elite.column_mean(), sigma, size, &mut context.rng);
                (LocalSearch::CmaEs(search), remaining)
            }
            _ => return None,
        })
    }

    /// First-improvement local search over the integers: returns the best position with one integer
    /// changed by ±1, and queues the next neighbour. An improvement on `score` restarts the scan.
    fn select_integer_neighbour(
        &mut self,
        index: usize,
        score: Score,
        context: &Context,
    ) -> Option<Vec<f64>> {
        let index = if self.best_score.is_significantly_below(score) { 0 } else { index };
        let &(dimension, spacing) = context.space.integer.get(index / 2)?;
        let next = Refinement::IntegerNeighbour { index: index + 1, score: self.best_score };
        self.queue.push_front(next);
        let mut position = self.best_position.clone();
        position[dimension] += if index.is_multiple_of(2) { -spacing } else { spacing };
        (0.0..=1.0).contains(&position[dimension]).then_some(position)
    }
}

fn create_sqp(
    refinement: Refinement,
    start: DVector<f64>,
    subspace: &Subspace,
    context: &Context,
) -> Option<(LocalSearch, u64)> {
    let budget = SQP_BUDGET_PER_DIMENSION * start.len() as u64;
    matches!(refinement, Refinement::Gradient | Refinement::IntegerNeighbour { .. })
        .then(|| (LocalSearch::Sqp(Sqp::new(start, subspace, context)), budget))
}
