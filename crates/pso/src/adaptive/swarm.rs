//! The default swarm: a particle swarm with the differential mutation of JADE (current-to-pbest/1
//! with an archive), crossover in a learned eigenbasis, and L-SHADE's linear size reduction.
//!
//! Each particle moves from its personal best p, and keeps its velocity only if it just improved:
//!
//! v ← w·v + B·M·Bᵀ·F·((leader − p) + (p₁ − p₂)),  x ← p + v.
//!
//! p₁ and p₂ are other personal bests, B is the identity or the eigenbasis of the better half of the
//! swarm, and M is a binomial crossover mask. F, the crossover rate and the choice of B are adapted.

use nalgebra::{DMatrix, DVector, DVectorView};
use rand::RngExt;

use super::relaxation::Relaxation;
use super::success_history::{SuccessHistory, UpdateParameters};
use super::surrogate::QuadraticSurrogate;
use crate::Rng;
use crate::context::Context;
use crate::covariance::Covariance;
use crate::evaluation::Evaluation;
use crate::particles::Particles;
use crate::score::{Score, argsort};
use crate::space::{Space, clamp};
use crate::stall::StallCounter;

/// w. It is small, since the step that it repeats was taken at a coarser scale.
const INERTIA: f64 = 0.3;
/// The best fifth of the particles are leaders, so that several basins are searched.
const PARTICLES_PER_LEADER: usize = 5;
/// The probability that a step across a bound stops halfway to it, which keeps particles from
/// accumulating there. The other steps are clamped, and so find an optimum on the bound.
const MIDPOINT_REPAIR_PROBABILITY: f64 = 0.7;
/// With fewer generations than this, the swarm trades exploration for exploitation.
const MIN_EXPLORATION_GENERATIONS: f64 = 30.0;
/// A swarm with equal personal bests may be on a plateau, and has this long to leave it.
const PLATEAU_GENERATIONS: usize = 10;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct AdaptiveSwarm {
    pub(super) particles: Particles,
    /// The parameters of each particle's last update; `None` if its position was assigned.
    parameters: Vec<Option<UpdateParameters>>,
    /// Superseded personal bests. They enlarge the differences, which delays premature convergence.
    archive: Vec<Vec<f64>>,
    success_history: SuccessHistory,
    covariance: Covariance,
    surrogate: QuadraticSurrogate,
    /// Present if the problem has equalities.
    relaxation: Option<Relaxation>,
    is_first_generation: bool,
    stall_counter: StallCounter,
    initial_size: usize,
    final_size: usize,
    budget: u64,
    /// From 0 to 1: how far a small budget shifts the update towards the leader.
    exploitation_weight: f64,
}

impl AdaptiveSwarm {
    /// A swarm that shrinks to `final_size` over `budget` evaluations.
    pub(super) fn new(particles: Particles, final_size: usize, budget: u64) -> Self {
        let generation_count = budget as f64 / particles.len() as f64;
        Self {
            parameters: vec![None; particles.len()],
            archive: Vec::new(),
            success_history: SuccessHistory::new(),
            covariance: Covariance::identity(particles.dimension_count),
            surrogate: QuadraticSurrogate::default(),
            relaxation: None,
            is_first_generation: true,
            stall_counter: StallCounter::new(30 + 5 * particles.dimension_count),
            initial_size: particles.len(),
            final_size: final_size.min(particles.len()),
            budget,
            exploitation_weight: (1.0 - generation_count / MIN_EXPLORATION_GENERATIONS).max(0.0),
            particles,
        }
    }

    /// The score that each position must improve on; empty if every exact value is needed.
    pub(super) fn cutoff_scores(&self) -> &[Score] {
        if self.is_relaxed() { &[] } else { &self.particles.best_scores }
    }

    fn is_relaxed(&self) -> bool {
        self.relaxation.as_ref().is_some_and(|relaxation| relaxation.epsilon > 0.0)
    }

    /// Computes the next generation. Returns false once the swarm has converged or used its budget.
    pub(super) fn advance(
        &mut self,
        evaluations: &[Evaluation],
        used: u64,
        context: &mut Context,
    ) -> bool {
        let scores = self.compute_scores(evaluations, used, context);
        let Context { space, rng, .. } = context;
        self.record_scores(&scores, rng);
        if used >= self.budget {
            return false;
        }
        self.reduce_size(used);
        let ranking = argsort(&self.particles.best_scores);
        let best_score = self.particles.best_scores[ranking[0]];
        let third_quartile = self.particles.best_scores[ranking[ranking.len() * 3 / 4]];
        let has_converged = self.stall_counter.count() >= PLATEAU_GENERATIONS
            && !best_score.is_significantly_below(third_quartile);
        if !self.is_relaxed() && (has_converged || !self.stall_counter.update(best_score)) {
            return false;
        }
        self.update_covariance();

        let leaders = &ranking[..(ranking.len() / PARTICLES_PER_LEADER).max(2)];
        for index in 0..ranking.len() {
            let leader = leaders[rng.random_range(0..leaders.len())];
            self.update_particle(index, leader, rng);
            self.particles.sample_categories(index, leader, space, rng);
            self.mutate_integers(index, space, rng);
        }
        if let Some(minimum) = self.surrogate.find_minimum() {
            let worst = ranking[ranking.len() - 1];
            let row = self.particles.row_range(worst);
            let position = minimum.map(|coordinate| clamp(coordinate, 0.0, 1.0));
            self.particles.positions[row].copy_from_slice(position.as_slice());
            self.parameters[worst] = None;
        }
        true
    }

    /// Returns the personal bests of the better half of the swarm, as columns.
    pub(super) fn select_elite(&self) -> DMatrix<f64> {
        let ranking = argsort(&self.particles.best_scores);
        let count = (ranking.len() / 2).max(2);
        DMatrix::from_fn(self.particles.dimension_count, count, |dimension, rank| {
            self.particles.best_position(ranking[rank])[dimension]
        })
    }

    fn compute_scores(
        &mut self,
        evaluations: &[Evaluation],
        used: u64,
        context: &Context,
    ) -> Vec<Score> {
        if std::mem::take(&mut self.is_first_generation) {
            self.relaxation = Relaxation::new(evaluations, context);
        }
        let best_scores = &mut self.particles.best_scores;
        match &mut self.relaxation {
            Some(relaxation) => relaxation.score_generation(
                evaluations,
                best_scores,
                used as f64 / self.budget as f64,
                context,
            ),
            None => Score::from_evaluations(evaluations, context),
        }
    }

    fn record_scores(&mut self, scores: &[Score], rng: &mut Rng) {
        for (index, &score) in scores.iter().enumerate() {
            let previous_best = self.particles.best_position(index).to_vec();
            let has_improved = self.particles.update_personal_best(index, score);
            if let Some(cost) = score.cost().filter(|_| has_improved && !self.is_relaxed()) {
                self.surrogate.insert(self.particles.best_position(index), cost);
            }
            if let Some(parameters) = self.parameters[index] {
                self.success_history.record(parameters, has_improved);
            }
            if has_improved && self.parameters[index].is_some() {
                self.archive.push(previous_best);
            } else {
                let row = self.particles.row_range(index);
                self.particles.velocities[row].fill(0.0);
            }
        }
        let capacity = (1.0 - self.exploitation_weight) * scores.len() as f64;
        while self.archive.len() as f64 > capacity {
            self.archive.swap_remove(rng.random_range(0..self.archive.len()));
        }
    }

    /// Removes the worst particles, so that the size is linear in the evaluations used.
    fn reduce_size(&mut self, used: u64) {
        let total_reduction = (self.initial_size - self.final_size) as f64;
        let reduction = (total_reduction * used as f64 / self.budget as f64) as usize;
        let mut removed =
            argsort(&self.particles.best_scores).split_off(self.initial_size - reduction);
        removed.sort_unstable();
        for index in removed.into_iter().rev() {
            self.particles.swap_remove(index);
            self.parameters.swap_remove(index);
            if let Some(relaxation) = &mut self.relaxation {
                relaxation.personal_bests.swap_remove(index);
            }
        }
    }

    fn update_covariance(&mut self) {
        if self.covariance.basis().is_none() {
            return;
        }
        let mut offsets = self.select_elite();
        let centroid = offsets.column_mean();
        offsets.column_iter_mut().for_each(|mut column| column -= &centroid);
        let d = offsets.nrows() as f64;
        let count = offsets.ncols();
        // Normalised, so that the widely spread early generations do not dominate.
        offsets *= (d * count as f64).sqrt() / offsets.norm().max(f64::EPSILON);
        // A covariance has about d² entries, so it takes about that many samples to replace.
        let rate = (count as f64 / (d * d)).min(0.5);
        self.covariance.update(1.0 - rate, &offsets, &vec![rate / count as f64; count]);
    }

    fn update_particle(&mut self, index: usize, leader: usize, rng: &mut Rng) {
        let parameters = self.success_history.sample_parameters(rng);
        let mutation = self.sample_mutation(index, leader, parameters.scale_factor, rng);
        let mut step = self.apply_crossover(mutation, parameters, rng);

        let particles = &mut self.particles;
        let row = particles.row_range(index);
        step.axpy(INERTIA, &DVectorView::from(&particles.velocities[row.clone()]), 1.0);
        for (offset, step) in row.zip(&step) {
            let origin = particles.best_positions[offset];
            let clamped = clamp(origin + step, 0.0, 1.0);
            let uses_midpoint =
                clamped != origin + step && rng.random_bool(MIDPOINT_REPAIR_PROBABILITY);
            let position = if uses_midpoint { origin.midpoint(clamped) } else { clamped };
            particles.positions[offset] = position;
            particles.velocities[offset] = position - origin;
        }
        self.parameters[index] = Some(parameters);
    }

    /// Returns F·((leader − p) + (p₁ − p₂)), where p₂ may come from the archive.
    fn sample_mutation(
        &self,
        index: usize,
        leader: usize,
        scale_factor: f64,
        rng: &mut Rng,
    ) -> DVector<f64> {
        let count = self.particles.len();
        let first = rng.random_range(0..count);
        let second = match rng.random_range(1..count + self.archive.len()) {
            offset if offset < count => self.particles.best_position((first + offset) % count),
            offset => &self.archive[offset - count],
        };
        let [own, leader, first] =
            [index, leader, first].map(|particle| self.particles.best_position(particle));
        let social_factor = scale_factor + self.exploitation_weight * (1.0 - scale_factor);
        DVector::from_fn(own.len(), |j, _| {
            social_factor * (leader[j] - own[j]) + scale_factor * (first[j] - second[j])
        })
    }

    /// Returns B·M·Bᵀ·mutation, where the mask M keeps at least one direction.
    fn apply_crossover(
        &self,
        mutation: DVector<f64>,
        parameters: UpdateParameters,
        rng: &mut Rng,
    ) -> DVector<f64> {
        let basis = self.covariance.basis().filter(|_| parameters.uses_eigenbasis);
        let mut step = basis.map(|basis| basis.tr_mul(&mutation)).unwrap_or(mutation);
        let crossover_rate = parameters.crossover_rate + self.exploitation_weight;
        let forced_direction = rng.random_range(0..step.len());
        for (direction, component) in step.iter_mut().enumerate() {
            if direction != forced_direction && rng.random::<f64>() >= crossover_rate {
                *component = 0.0;
            }
        }
        basis.map(|basis| basis * &step).unwrap_or(step)
    }

    /// Adds ±1 to an integer in one update of five, since small steps are lost to rounding.
    fn mutate_integers(&mut self, index: usize, space: &Space, rng: &mut Rng) {
        let row = self.particles.row_range(index);
        let position = &mut self.particles.positions[row];
        for &(dimension, spacing) in &space.integer {
            if rng.random_range(0..5 * space.integer.len()) == 0 {
                let step = if rng.random() { spacing } else { -spacing };
                position[dimension] = clamp(position[dimension] + step, 0.0, 1.0);
            }
        }
    }
}
