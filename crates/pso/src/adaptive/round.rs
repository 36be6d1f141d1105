//! The kinds of round: the size and budget of a swarm, and the refinements that follow it.
//!
//! The constants were chosen on BBOB instances 4 to 15 in 2 to 20 dimensions.

use crate::limits::DEFAULT_EVALUATIONS_PER_DIMENSION;
use crate::score::Score;

/// The largest swarm or CMA-ES population that a round chooses.
pub(super) const MAX_POPULATION_SIZE: usize = 2000;
/// The fewest particles that still have a choice of leaders and differences.
const MIN_PARTICLE_COUNT: usize = 5;

pub(super) struct Round {
    pub(super) initial_size: usize,
    pub(super) final_size: usize,
    /// The evaluations for the swarm.
    pub(super) swarm_budget: u64,
    pub(super) refinements: Vec<Refinement>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Refinement {
    Separable,
    TrustRegion,
    /// L-BFGS, or SQP if the problem is constrained.
    Gradient,
    /// Regression of the function's trend over the whole cube.
    ResponseSurface,
    /// CMA-ES from the round's best position, unless the function has proved smooth.
    LocalCmaEs,
    /// The same from the best position of all rounds.
    IncumbentCmaEs,
    /// CMA-ES from the better half of the swarm.
    GlobalCmaEs {
        population_size: usize,
    },
    /// SQP from a neighbour in the integers of the best position, which had `score` when the scan of
    /// the neighbours reached `index`.
    IntegerNeighbour {
        index: usize,
        score: Score,
    },
}

impl Refinement {
    pub(super) const INTEGER_SCAN: Self = Self::IntegerNeighbour { index: 0, score: Score::FAILED };
}

/// Returns 4 + 3·ln d, the smallest population that makes steady progress in d dimensions.
pub(super) fn compute_base_size(dimension_count: usize) -> usize {
    (4.0 + 3.0 * (dimension_count as f64).ln()).max(6.0) as usize
}

impl Round {
    /// A swarm of constant size, followed by a gradient method.
    pub(super) fn with_short_swarm(size: usize, generation_count: u64) -> Self {
        let swarm_budget = generation_count * size as u64;
        let refinements = vec![Refinement::Gradient];
        Self { initial_size: size, final_size: size, swarm_budget, refinements }
    }

    /// A response surface, and a gradient method from its minimum. On a budget that is too short for
    /// another global round, CMA-ES takes what they leave.
    pub(super) fn with_response_surface(is_budget_short: bool) -> Self {
        let mut refinements = vec![Refinement::ResponseSurface, Refinement::Gradient];
        refinements.extend(is_budget_short.then_some(Refinement::IncumbentCmaEs));
        Self { refinements, ..Self::with_short_swarm(2, 1) }
    }

    /// A shrinking swarm that runs until it converges. The square root divides a larger budget evenly
    /// between more particles and more generations.
    pub(super) fn with_long_swarm(dimension_count: usize, remaining: u64, growth: u64) -> Self {
        let default_budget = DEFAULT_EVALUATIONS_PER_DIMENSION * dimension_count as u64;
        let swarm_budget = remaining.min(default_budget * growth);
        let max_size = 30 * compute_base_size(dimension_count);
        let size = (swarm_budget.isqrt() as usize * 2 / 5).clamp(MIN_PARTICLE_COUNT + 1, max_size);
        let refinements = Vec::new();
        Self { initial_size: size, final_size: MIN_PARTICLE_COUNT, swarm_budget, refinements }
    }

    /// A short swarm and CMA-ES, with the largest population that leaves it the generations to
    /// converge: a larger one smooths more of a multimodal function.
    pub(super) fn with_cma_es(dimension_count: usize, remaining: u64, growth: u64) -> Self {
        let generation_count = 100 + 15 * dimension_count as u64;
        let min_size = compute_base_size(dimension_count) as u64;
        let size = (remaining / generation_count).clamp(min_size, 10 * min_size * growth);
        let size = size.min(MAX_POPULATION_SIZE as u64) as usize;
        Self {
            initial_size: size,
            final_size: size,
            swarm_budget: (8 * size as u64).min(remaining / 3),
            refinements: vec![
                Refinement::GlobalCmaEs { population_size: size },
                Refinement::Gradient,
            ],
        }
    }
}
