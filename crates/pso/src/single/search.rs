//! The incumbent, the history and the choice of algorithm for a single objective.

use super::steady_state::SteadyState;
use crate::adaptive::Portfolio;
use crate::classic::ClassicSwarm;
use crate::context::Context;
use crate::driver::Search;
use crate::evaluation::Evaluation;
use crate::progress::Progress;
use crate::score::{Score, argmin};
use crate::settings::Pso;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SingleObjectiveSearch {
    algorithm: Algorithm,
    steady_state: SteadyState,
    pub(super) incumbent: Incumbent,
    pub(super) history: Option<Vec<Progress>>,
    /// The best score and the generation count at the last improvement that reset the stall count.
    last_improvement: (Score, u64),
}

/// The best point so far. Its point is empty while its score is [`Score::FAILED`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Incumbent {
    pub(super) point: Vec<f64>,
    pub(super) evaluation: Evaluation,
    pub(super) score: Score,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Algorithm {
    Classic(Box<ClassicSwarm>),
    Portfolio(Box<Portfolio>),
    SinglePoint,
}

impl SingleObjectiveSearch {
    pub(super) fn new(settings: &Pso, context: &mut Context) -> Self {
        let starts = context.space.encode_all(&settings.starting_points);
        let algorithm = match settings.classic {
            _ if context.space.dimension_count() == 0 => Algorithm::SinglePoint,
            Some(classic) => {
                let swarm = ClassicSwarm::new(classic, settings.particle_count, &starts, context);
                Algorithm::Classic(Box::new(swarm))
            }
            None => Algorithm::Portfolio(Box::new(Portfolio::new(settings, &starts, context))),
        };
        let evaluation = f64::NAN.into();
        Self {
            algorithm,
            steady_state: SteadyState::default(),
            incumbent: Incumbent { point: Vec::new(), evaluation, score: Score::FAILED },
            history: settings.history.then(Vec::new),
            last_improvement: (Score::FAILED, 0),
        }
    }
}

impl Search<Evaluation> for SingleObjectiveSearch {
    fn positions_mut(&mut self) -> &mut [f64] {
        match &mut self.algorithm {
            Algorithm::Classic(swarm) => &mut swarm.particles.positions,
            Algorithm::Portfolio(portfolio) => portfolio.positions_mut(),
            Algorithm::SinglePoint => &mut [],
        }
    }

    fn append_cutoffs(&self, cutoffs: &mut Vec<f64>) {
        let scores = match &self.algorithm {
            Algorithm::Classic(swarm) => &swarm.particles.best_scores,
            Algorithm::Portfolio(portfolio) => portfolio.cutoff_scores(),
            Algorithm::SinglePoint => &[],
        };
        cutoffs.extend(scores.iter().map(|score| score.cost().unwrap_or(f64::INFINITY)));
    }

    fn record(&mut self, points: &[f64], evaluations: &[Evaluation], context: &mut Context) {
        let scores = Score::from_evaluations(evaluations, context);
        let best_index = argmin(&scores);
        let score = scores[best_index];
        if score < self.incumbent.score {
            let axis_count = context.space.axis_count();
            points[best_index * axis_count..][..axis_count].clone_into(&mut self.incumbent.point);
            self.incumbent.evaluation.clone_from(&evaluations[best_index]);
            self.incumbent.score = score;
            context.progress.best_cost = score.cost().map(|cost| context.goal.apply_sign(cost));
        }
    }

    fn finish_generation(&mut self, Context { limits, progress, .. }: &Context) -> u64 {
        if let Some(history) = &mut self.history {
            history.push(*progress);
        }
        let previous = self.last_improvement.0;
        let current = self.incumbent.score;
        let has_improved = match previous.cost().zip(current.cost()) {
            Some((previous, current)) => previous - current > limits.stall_tolerance,
            None => current < previous,
        };
        if has_improved {
            self.last_improvement = (current, progress.generations);
        }
        progress.generations - self.last_improvement.1
    }

    fn advance(&mut self, evaluations: &[Evaluation], context: &mut Context) {
        match &mut self.algorithm {
            Algorithm::Classic(swarm) => {
                swarm.advance(&Score::from_evaluations(evaluations, context), context);
            }
            Algorithm::Portfolio(portfolio) => portfolio.advance(evaluations, context),
            Algorithm::SinglePoint => {}
        }
    }

    fn propose_extra(&mut self, context: &mut Context) -> Vec<f64> {
        let Incumbent { point, score, .. } = &self.incumbent;
        let leader = (*score != Score::FAILED).then(|| context.space.encode(point));
        self.steady_state.propose(leader.as_deref(), context)
    }

    fn observe_extra(&mut self, position: &[f64], evaluation: &Evaluation, context: &Context) {
        let score = Score::from_evaluation(evaluation, context);
        self.steady_state.insert(position, score);
        if let Algorithm::Portfolio(portfolio) = &mut self.algorithm {
            portfolio.observe_extra(position, score);
        }
    }
}
