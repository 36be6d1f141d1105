//! The multi-objective swarm.
//!
//! A particle whose step dominated its origin and made it a leader keeps its velocity, accelerated:
//! v ← w·v, x ← x + v. Any other particle restarts from a random leader, with a step from one of the
//! [`Operator`]s. With equalities, each position is corrected by a model of them, and corrected again
//! if its evaluation still violates them.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::archive::Archive;
use super::equality_model::EqualityModel;
use super::evaluation::ParetoEvaluation;
use super::leaders::{Leader, Leaders};
use super::operators::{Operator, OperatorSelector};
use super::selection::weakly_dominates;
use crate::constraints::ConstraintValues;
use crate::context::Context;
use crate::driver::Search;
use crate::epsilon_level::EpsilonLevel;
use crate::error::{Error, check_setting};
use crate::particles::sample_latin_hypercube;
use crate::settings::Pso;
use crate::space::clamp;

const DEFAULT_ARCHIVE_SIZE: usize = 100;
/// Truncating an archive takes time quadratic in its size.
const MAX_ARCHIVE_SIZE: usize = 2000;
/// The default swarm size is the square root of the budget, within these limits.
const PARTICLE_COUNTS: (u64, u64) = (5, 20);
/// w. Above 1, a run of successes is an expanding line search.
const INERTIA: f64 = 2.0;
/// The reward for a new leader that dominates its origin, and for one that only extends the front.
const DOMINATING_REWARD: f64 = 1.0;
const EXTENDING_REWARD: f64 = 0.5;
/// The evaluations that one step may spend on returning to the equalities.
const MAX_CORRECTIONS: usize = 3;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct ParetoSearch {
    pub(super) archive: Archive,
    leaders: Leaders,
    selector: OperatorSelector,
    equality_model: EqualityModel,
    positions: Vec<f64>,
    /// The step that each particle took to its position, unless that was sampled at random.
    steps: Vec<Option<Step>>,
    objective_count: Option<usize>,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Step {
    origin: Leader,
    /// `None` for a step by inertia.
    operator: Option<Operator>,
    correction_count: usize,
}

impl ParetoSearch {
    pub(super) fn new(settings: &Pso, context: &mut Context) -> Result<Self, Error> {
        let archive_size = settings.archive_size.unwrap_or(DEFAULT_ARCHIVE_SIZE);
        let is_valid = (2..=MAX_ARCHIVE_SIZE).contains(&archive_size);
        let expected = format_args!("between 2 and {MAX_ARCHIVE_SIZE}");
        check_setting(is_valid, "archive_size", archive_size, expected)?;

        let Context { space, limits, rng, .. } = context;
        let budget = limits.evaluations.unwrap_or(u64::MAX);
        let default_count = budget.isqrt().clamp(PARTICLE_COUNTS.0, PARTICLE_COUNTS.1) as usize;
        let particle_count = settings.particle_count.unwrap_or(default_count);
        let starts = space.encode_all(&settings.starting_points);
        Ok(Self {
            archive: Archive::new(archive_size),
            leaders: Leaders::new(archive_size),
            selector: OperatorSelector::new(),
            equality_model: EqualityModel::default(),
            positions: sample_latin_hypercube(
                particle_count,
                space.dimension_count(),
                &starts,
                rng,
            ),
            steps: vec![None; particle_count],
            objective_count: None,
        })
    }

    fn select_leaders(&mut self, context: &Context) {
        self.leaders.select(context.compute_used_fraction(self.steps.len()), context);
    }

    /// Returns a new position from a random leader, or a uniform one while there is no leader.
    fn restart_particle(&self, context: &mut Context) -> (Vec<f64>, Option<Step>) {
        let Context { space, rng, .. } = context;
        let Some(origin) = self.leaders.members.choose(rng) else {
            return ((0..space.dimension_count()).map(|_| rng.random()).collect(), None);
        };
        let operator = self.selector.sample_operator(rng);
        let position = operator.apply(&origin.position, &self.leaders.members, space, rng);
        (
            position,
            Some(Step { origin: origin.clone(), operator: Some(operator), correction_count: 0 }),
        )
    }

    fn needs_correction(
        &self,
        step: &Step,
        constraints: &ConstraintValues,
        context: &Context,
    ) -> bool {
        let is_outside = |value: &f64| value.abs() > context.equality_tolerance;
        step.correction_count < MAX_CORRECTIONS
            && self.equality_model.is_applicable(&context.space)
            && constraints.equalities().iter().any(is_outside)
            && self.leaders.is_violated(constraints, context)
    }

    /// Rewards the step's operator. Returns the next step by inertia, if the particle takes one.
    fn continue_particle(
        &mut self,
        step: Step,
        new_leader: Option<Leader>,
        context: &Context,
    ) -> Option<(Vec<f64>, Option<Step>)> {
        let new_costs = new_leader.as_ref().and_then(|leader| leader.costs.as_ref());
        let costs = new_costs.zip(step.origin.costs.as_ref());
        let dominates = costs.is_some_and(|(new, old)| weakly_dominates(new, old));
        if let Some(operator) = step.operator {
            let reward = if dominates { DOMINATING_REWARD } else { EXTENDING_REWARD };
            self.selector.record(operator, if new_leader.is_some() { reward } else { 0.0 });
        }
        let origin = new_leader.filter(|_| dominates)?;
        let coordinates = origin.position.iter().zip(&step.origin.position);
        let position: Vec<f64> = coordinates
            .map(|(x, previous)| clamp(x + INERTIA * (x - previous), 0.0, 1.0))
            .collect();
        let has_moved = !context.space.is_same_point(&position, &origin.position);
        has_moved.then_some((position, Some(Step { origin, operator: None, correction_count: 0 })))
    }
}

impl Search<ParetoEvaluation> for ParetoSearch {
    fn positions_mut(&mut self) -> &mut [f64] {
        &mut self.positions
    }

    fn validate(&self, evaluations: &[ParetoEvaluation]) -> Result<(), Error> {
        let expected = self.objective_count.unwrap_or(evaluations[0].objectives.len());
        check_setting(expected > 0, "the number of objective values", expected, "at least 1")?;
        let mut counts = evaluations.iter().map(|evaluation| evaluation.objectives.len());
        let mismatch = counts.find(|&count| count != expected);
        mismatch.map_or(Ok(()), |found| Err(Error::ObjectiveCount { expected, found }))
    }

    fn record(&mut self, points: &[f64], evaluations: &[ParetoEvaluation], context: &mut Context) {
        self.objective_count = Some(evaluations[0].objectives.len());
        for (point, evaluation) in points.chunks(context.space.axis_count()).zip(evaluations) {
            self.archive.insert(point, evaluation, context);
        }
        self.archive.truncate();
    }

    fn advance(&mut self, evaluations: &[ParetoEvaluation], context: &mut Context) {
        if context.progress.generations == 1 {
            let constraints = evaluations.iter().map(|evaluation| &evaluation.constraints);
            self.leaders.epsilon_level = EpsilonLevel::new(constraints, context.equality_tolerance);
        }
        let positions = self.positions.chunks(context.space.dimension_count());
        for (index, (position, evaluation)) in positions.zip(evaluations).enumerate() {
            self.equality_model.insert(position, evaluation.constraints.equalities());
            self.leaders.members.push(Leader::new(position, evaluation, Some(index), context));
        }
        self.select_leaders(context);
        let mut new_leaders = vec![None; evaluations.len()];
        for leader in &mut self.leaders.members {
            if let Some(index) = leader.particle_index.take() {
                new_leaders[index] = Some(leader.clone());
            }
        }

        let dimension_count = context.space.dimension_count();
        for (index, new_leader) in new_leaders.into_iter().enumerate() {
            let row = index * dimension_count..(index + 1) * dimension_count;
            let constraints = &evaluations[index].constraints;
            let (mut position, step) = match self.steps[index].take() {
                Some(mut step) if self.needs_correction(&step, constraints, context) => {
                    step.correction_count += 1;
                    (self.positions[row.clone()].to_vec(), Some(step))
                }
                step => step
                    .and_then(|step| self.continue_particle(step, new_leader, context))
                    .unwrap_or_else(|| self.restart_particle(context)),
            };
            self.equality_model.correct(&mut position, &context.space);
            self.positions[row].copy_from_slice(&position);
            self.steps[index] = step;
        }
    }

    fn propose_extra(&mut self, context: &mut Context) -> Vec<f64> {
        let (mut position, _) = self.restart_particle(context);
        self.equality_model.correct(&mut position, &context.space);
        position
    }

    fn observe_extra(
        &mut self,
        position: &[f64],
        evaluation: &ParetoEvaluation,
        context: &Context,
    ) {
        self.equality_model.insert(position, evaluation.constraints.equalities());
        self.leaders.members.push(Leader::new(position, evaluation, None, context));
        self.select_leaders(context);
    }
}
