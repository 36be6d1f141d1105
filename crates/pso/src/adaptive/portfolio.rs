//! The stages of the default search: in each round, a new swarm and then local searches.

use super::local_stage::{LocalSearch, LocalStage};
use super::perturbation::sample_perturbations;
use super::refinements::RoundState;
use super::round::Refinement;
use super::schedule::Schedule;
use super::swarm::AdaptiveSwarm;
use crate::context::Context;
use crate::evaluation::Evaluation;
use crate::particles::Particles;
use crate::score::Score;
use crate::settings::Pso;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Portfolio {
    schedule: Schedule,
    round: RoundState,
    stage: Stage,
    /// The evaluations that remained when the stage began, and the number that it may use.
    initial_remaining: u64,
    stage_budget: u64,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Stage {
    Swarm(Box<AdaptiveSwarm>),
    Local(Box<LocalStage>),
}

impl Stage {
    fn positions_mut(&mut self) -> &mut [f64] {
        match self {
            Self::Swarm(swarm) => &mut swarm.particles.positions,
            Self::Local(stage) => &mut stage.positions,
        }
    }
}

impl Portfolio {
    pub(crate) fn new(settings: &Pso, starts: &[Vec<f64>], context: &mut Context) -> Self {
        let schedule = Schedule::new(settings, context);
        let centre = [vec![0.5; context.space.dimension_count()]];
        let starts = if schedule.starts_at_centre() { &centre } else { starts };
        Self::start_round(schedule, starts, context)
    }

    fn start_round(mut schedule: Schedule, starts: &[Vec<f64>], context: &mut Context) -> Self {
        let round = schedule.create_next_round(context);
        let hop_origin = schedule.get_hop_origin(context);
        let perturbations = hop_origin
            .map(|origin| sample_perturbations(origin, round.initial_size, &mut context.rng));
        let starts = perturbations.as_deref().unwrap_or(starts);
        let dimension_count = context.space.dimension_count();
        let particles =
            Particles::new(round.initial_size, dimension_count, starts, &mut context.rng);
        let swarm = AdaptiveSwarm::new(particles, round.final_size, round.swarm_budget);
        Self {
            round: RoundState::new(round.refinements, schedule.best_score()),
            stage: Stage::Swarm(Box::new(swarm)),
            initial_remaining: schedule.count_remaining(context),
            stage_budget: round.swarm_budget,
            schedule,
        }
    }

    pub(crate) fn positions_mut(&mut self) -> &mut [f64] {
        self.stage.positions_mut()
    }

    /// The score that each position must improve on; empty if every exact value is needed.
    pub(crate) fn cutoff_scores(&self) -> &[Score] {
        match &self.stage {
            Stage::Swarm(swarm) => swarm.cutoff_scores(),
            Stage::Local(_) => &[],
        }
    }

    pub(crate) fn advance(&mut self, evaluations: &[Evaluation], context: &mut Context) {
        let scores = Score::from_evaluations(evaluations, context);
        self.round.record(self.stage.positions_mut(), &scores);
        self.schedule.record(evaluations, &self.round.best_position, self.round.best_score);

        let used = self.initial_remaining - self.schedule.count_remaining(context);
        let should_continue = match &mut self.stage {
            Stage::Swarm(swarm) => swarm.advance(evaluations, used, context),
            Stage::Local(stage) => {
                stage.advance(evaluations, &scores, self.round.incumbent_cost, context)
            }
        };
        if !should_continue || used >= self.stage_budget {
            self.finish_stage(!should_continue);
            self.start_next_stage(context);
        }
    }

    /// Takes a result from outside the current stage. If it is the best so far, the next refinement
    /// starts from it.
    pub(crate) fn observe_extra(&mut self, position: &[f64], score: Score) {
        if score < self.schedule.best_score() {
            self.round.record(position, &[score]);
        }
    }

    /// Keeps what the stage has learned about the function. `has_terminated` is false if the stage
    /// was stopped at its budget.
    fn finish_stage(&mut self, has_terminated: bool) {
        match &self.stage {
            Stage::Swarm(swarm) => self.round.elite = swarm.select_elite(),
            Stage::Local(stage) => match &stage.search {
                LocalSearch::Separable(search) if search.is_separable() => {
                    self.round.cancel(Refinement::TrustRegion);
                }
                LocalSearch::Lbfgs(search) => {
                    self.schedule.record_lbfgs_outcome(search.is_stationary(), has_terminated);
                }
                LocalSearch::ResponseSurface(search) => match search.result() {
                    Some((position, score)) => {
                        self.round.best_position.clone_from(position);
                        self.round.best_score = *score;
                    }
                    None => self.round.cancel(Refinement::Gradient),
                },
                _ => {}
            },
        }
    }

    /// Starts the next refinement that applies, or else the next round.
    fn start_next_stage(&mut self, context: &mut Context) {
        match self.round.create_next_stage(&self.schedule, context) {
            Some((stage, budget)) => {
                self.stage = Stage::Local(Box::new(stage));
                self.initial_remaining = self.schedule.count_remaining(context);
                self.stage_budget = budget;
            }
            None => *self = Self::start_round(self.schedule.clone(), &[], context),
        }
    }
}
