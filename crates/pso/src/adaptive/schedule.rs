//! The division of the budget into rounds.

use super::round::{MAX_POPULATION_SIZE, Refinement, Round, compute_base_size};
use crate::context::Context;
use crate::evaluation::Evaluation;
use crate::local::ResponseSurface;
use crate::score::Score;
use crate::settings::Pso;

/// The limit on particles × dimensions in a swarm of the default size.
const MAX_COORDINATES: usize = 5_000_000;
/// The smallest CMA-ES population that has a better and a worse half.
const MIN_CMA_ES_SIZE: usize = 4;
/// Budgets that a swarm uses better alone, when it has to run for several generations anyway. One
/// of a fixed size has fewer generations to spare than one that is sized to the budget.
const TINY_GENERATION_LIMIT: u64 = 20;
const TINY_EVALUATION_LIMIT: u64 = 60;
const TINY_EVALUATION_LIMIT_AT_FIXED_SIZE: u64 = 150;
/// Evaluations per dimension below which a global round cannot converge on a rugged function, and
/// below which it cannot compete with restarts on a smooth one.
const SHORT_BUDGET: u64 = 400;
const VERY_SHORT_BUDGET: u64 = 100;
/// Above this dimension, the surrogate comes first only with this many evaluations per dimension.
const MAX_CHEAP_SURROGATE_DIMENSIONS: usize = 6;
const MIN_SURROGATE_BUDGET: u64 = 25;
/// Below this many times its smallest window, a response surface converges more slowly than CMA-ES.
const MIN_RESPONSE_SURFACE_WINDOWS: usize = 7;
/// The fraction of the evaluations for local rounds while they hold the incumbent, and otherwise.
const LOCAL_FRACTION_WHEN_AHEAD: f64 = 0.7;
const LOCAL_FRACTION_WHEN_BEHIND: f64 = 0.12;
/// The fraction of the budget for restarts of SQP, before the first long swarm.
const CONSTRAINED_LOCAL_FRACTION: f64 = 0.4;
/// A scan of the integer neighbours runs SQP twice for each, so local rounds scan only this many.
const MAX_LOCALLY_SCANNED_INTEGERS: usize = 8;

#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum RoundKind {
    /// A small sample and a gradient method: cheap, so that many basins can be tried.
    Local,
    /// A large population: slow, but it follows the trend of a multimodal function.
    Global,
}

/// The totals of the rounds of one kind.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct RoundStatistics {
    round_count: u32,
    evaluation_count: u64,
    best_score: Score,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Schedule {
    particle_count: Option<usize>,
    uses_refinement: bool,
    /// Whether the first round is sequential and model-based, with no swarm of its own.
    uses_surrogate: bool,
    has_starting_points: bool,
    /// Whether there are linear constraints, or the first batch returned constraint values.
    pub(super) is_constrained: bool,
    /// Whether the first L-BFGS run reached a stationary point.
    pub(super) is_smooth: Option<bool>,
    /// Whether the first L-BFGS run was still descending at the end of its budget.
    is_descent_unfinished: bool,
    /// The best position of all rounds.
    incumbent: Vec<f64>,
    current_kind: RoundKind,
    statistics: [RoundStatistics; 2],
}

impl Schedule {
    pub(super) fn new(settings: &Pso, context: &Context) -> Self {
        let Context { limits, space, .. } = context;
        let uses_surrogate = settings.particle_count.is_none()
            && limits.generations.is_none()
            && settings.refine != Some(false)
            && !space.has_discrete_dimension();
        let tiny_limit = match settings.particle_count {
            Some(_) => TINY_EVALUATION_LIMIT_AT_FIXED_SIZE,
            None => TINY_EVALUATION_LIMIT,
        };
        let is_tiny = limits.generations.is_some_and(|limit| limit <= TINY_GENERATION_LIMIT)
            || limits.evaluations.is_some_and(|limit| limit <= tiny_limit);
        let is_requested = settings.refine.unwrap_or(uses_surrogate || !is_tiny);
        let empty =
            RoundStatistics { round_count: 0, evaluation_count: 0, best_score: Score::FAILED };
        Self {
            particle_count: settings.particle_count,
            uses_refinement: is_requested && !space.continuous.is_empty(),
            uses_surrogate,
            has_starting_points: !settings.starting_points.is_empty(),
            is_constrained: context.polytope.is_some(),
            is_smooth: None,
            is_descent_unfinished: false,
            incumbent: Vec::new(),
            current_kind: RoundKind::Local,
            statistics: [empty; 2],
        }
    }

    /// Whether the first position should be the centre of the cube, which is nearest on average to
    /// an unknown optimum.
    pub(super) fn starts_at_centre(&self) -> bool {
        self.uses_surrogate && !self.has_starting_points
    }

    /// Returns the evaluations that remain. Stage budgets are differences of this count, so it also
    /// decreases, from a very high value, when only time is limited.
    pub(super) fn count_remaining(&self, Context { limits, progress, space, .. }: &Context) -> u64 {
        let base_size = || compute_base_size(space.dimension_count());
        let batch_size = self.particle_count.unwrap_or_else(base_size);
        let remaining = limits.count_remaining(progress, batch_size).unwrap_or(u64::MAX);
        remaining.min(u64::MAX - progress.evaluations)
    }

    /// Records a batch, and the best position and score of the round so far.
    pub(super) fn record(
        &mut self,
        evaluations: &[Evaluation],
        best_position: &[f64],
        best_score: Score,
    ) {
        // Until a point has a score, no cutoff can have made the objective omit its constraints.
        if self.best_score() == Score::FAILED {
            let has_constraints = |evaluation: &Evaluation| !evaluation.constraints.is_empty();
            self.is_constrained |= evaluations.iter().any(has_constraints);
        }
        if best_score < self.best_score() {
            best_position.clone_into(&mut self.incumbent);
        }
        let statistics = &mut self.statistics[self.current_kind as usize];
        statistics.evaluation_count += evaluations.len() as u64;
        if best_score < statistics.best_score {
            statistics.best_score = best_score;
        }
    }

    /// Classifies the function by the first L-BFGS run, and ignores the later ones.
    pub(super) fn record_lbfgs_outcome(&mut self, is_stationary: bool, has_terminated: bool) {
        if self.is_smooth.is_none() {
            self.is_smooth = Some(is_stationary);
            self.is_descent_unfinished = !has_terminated;
        }
    }

    /// The best position of all rounds, unless every evaluation has failed.
    pub(super) fn incumbent(&self) -> Option<&[f64]> {
        (!self.incumbent.is_empty()).then_some(&self.incumbent)
    }

    /// The best score of all rounds.
    pub(super) fn best_score(&self) -> Score {
        let [local, global] = self.statistics.map(|statistics| statistics.best_score);
        if global < local { global } else { local }
    }

    /// Whether a swarm does better than CMA-ES, which cannot change a category, freezes integers once
    /// its steps are small, and adapts slowly to a constraint.
    pub(super) fn prefers_swarm(&self, context: &Context) -> bool {
        self.is_constrained || context.space.has_discrete_dimension()
    }

    /// Whether a response surface should run before the first round's CMA-ES. It does not replace the
    /// search near a starting point.
    pub(super) fn defers_local_cma_es(&self, context: &Context) -> bool {
        !self.has_starting_points && self.allows_response_surface(context)
    }

    /// A descent that outlasts L-BFGS's budget indicates a ridge and not local minima. A quadratic
    /// fits that poorly, and CMA-ES does better.
    fn allows_response_surface(&self, context: &Context) -> bool {
        let dimension_count = context.space.dimension_count();
        let compute_min_budget =
            || MIN_RESPONSE_SURFACE_WINDOWS * ResponseSurface::compute_min_window(dimension_count);
        self.uses_surrogate
            && !self.is_descent_unfinished
            && dimension_count <= ResponseSurface::MAX_DIMENSIONS
            && self.count_remaining(context) >= compute_min_budget() as u64
    }

    /// Returns the size of a CMA-ES population: the caller's swarm size, or else `default_size`.
    pub(super) fn resolve_cma_es_size(&self, default_size: usize, context: &Context) -> usize {
        self.resolve_size(default_size, context).max(MIN_CMA_ES_SIZE)
    }

    fn resolve_size(&self, default_size: usize, context: &Context) -> usize {
        let max_size = MAX_POPULATION_SIZE.min(MAX_COORDINATES / context.space.dimension_count());
        self.particle_count.unwrap_or(default_size.min(max_size))
    }

    pub(super) fn create_next_round(&mut self, context: &Context) -> Round {
        let dimension_count = context.space.dimension_count();
        let remaining = self.count_remaining(context);
        self.current_kind = self.select_kind(context);
        let statistics = &mut self.statistics[self.current_kind as usize];
        let is_first_of_kind = statistics.round_count == 0;
        // Each round may be twice as large as the last, so an open-ended search keeps growing.
        let growth = 1 << statistics.round_count.min(20);
        statistics.round_count = statistics.round_count.saturating_add(1);

        let mut round = match self.current_kind {
            _ if !self.uses_refinement => {
                Round::with_long_swarm(dimension_count, remaining, growth)
            }
            RoundKind::Local => self.create_local_round(context),
            RoundKind::Global if self.prefers_swarm(context) => Round {
                refinements: vec![Refinement::Gradient, Refinement::INTEGER_SCAN],
                ..Round::with_long_swarm(dimension_count, remaining - remaining / 10, growth)
            },
            RoundKind::Global if is_first_of_kind && self.allows_response_surface(context) => {
                Round::with_response_surface(self.is_budget_below(SHORT_BUDGET, context))
            }
            RoundKind::Global => Round::with_cma_es(dimension_count, remaining, growth),
        };
        round.initial_size = self.resolve_size(round.initial_size, context);
        round.final_size = self.resolve_size(round.final_size, context);
        round
    }

    /// Returns the position that the current round perturbs, if it is a step of basin hopping. Once a
    /// global round has run, every other local round is.
    pub(super) fn get_hop_origin(&self, context: &Context) -> Option<&[f64]> {
        let [local, global] = self.statistics;
        let is_hop = matches!(self.current_kind, RoundKind::Local)
            && global.round_count > 0
            && local.round_count.is_multiple_of(2)
            && !self.prefers_swarm(context);
        self.incumbent().filter(|_| is_hop)
    }

    fn create_local_round(&self, context: &Context) -> Round {
        let dimension_count = context.space.dimension_count();
        let base_size = compute_base_size(dimension_count);
        let is_first = context.progress.evaluations == 0;
        let mut round = if is_first && self.uses_surrogate || self.get_hop_origin(context).is_some()
        {
            Round::with_short_swarm(2, 1)
        } else if is_first {
            let swarm_budget =
                (self.count_remaining(context) / 10).min(50 * dimension_count as u64);
            Round { swarm_budget, ..Round::with_short_swarm(base_size * 3 / 2, 1) }
        } else if self.prefers_swarm(context) {
            Round::with_short_swarm(base_size * 3 / 2, 3)
        } else {
            Round::with_short_swarm(2 * base_size, 1)
        };
        // The refinements that test the function's structure need one finite cost to start from.
        if self.best_score() == Score::FAILED {
            round.refinements = vec![Refinement::Separable, Refinement::Gradient];
            if self.uses_surrogate {
                // Where the surrogate would take most of the budget, it only backs up L-BFGS.
                let is_affordable = dimension_count <= MAX_CHEAP_SURROGATE_DIMENSIONS
                    || !self.is_budget_below(MIN_SURROGATE_BUDGET, context);
                let index = if is_affordable { 1 } else { 2 };
                round.refinements.insert(index, Refinement::TrustRegion);
            }
            if self.has_starting_points || self.is_budget_below(SHORT_BUDGET, context) {
                round.refinements.push(Refinement::LocalCmaEs);
            }
        }
        if context.space.integer.len() <= MAX_LOCALLY_SCANNED_INTEGERS {
            round.refinements.push(Refinement::INTEGER_SCAN);
        }
        round
    }

    fn is_budget_below(&self, evaluations_per_dimension: u64, context: &Context) -> bool {
        let dimension_count = context.space.dimension_count() as u64;
        self.count_remaining(context) < evaluations_per_dimension * dimension_count
    }

    fn select_kind(&self, context: &Context) -> RoundKind {
        let [local, global] = self.statistics;
        let is_ahead =
            global.round_count > 0 && local.best_score.is_significantly_below(global.best_score);
        let fraction =
            if is_ahead { LOCAL_FRACTION_WHEN_AHEAD } else { LOCAL_FRACTION_WHEN_BEHIND };
        let total_count = (local.evaluation_count + global.evaluation_count) as f64;
        let base_size = compute_base_size(context.space.dimension_count());
        let used_fraction = context.compute_used_fraction(self.particle_count.unwrap_or(base_size));
        let is_local = !self.uses_refinement
            || local.evaluation_count as f64 <= fraction * total_count
            || self.best_score() == Score::FAILED && local.round_count == 1
            || self.is_constrained && used_fraction < CONSTRAINED_LOCAL_FRACTION
            || self.is_smooth == Some(true) && self.is_budget_below(VERY_SHORT_BUDGET, context);
        if is_local { RoundKind::Local } else { RoundKind::Global }
    }
}
