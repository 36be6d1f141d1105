//! The velocity and position update of the classic swarm.

use rand::RngExt;

use super::settings::Classic;
use crate::context::Context;
use crate::particles::Particles;
use crate::score::Score;
use crate::space::clamp;

/// The usual swarm size in the literature.
const DEFAULT_PARTICLE_COUNT: usize = 40;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ClassicSwarm {
    settings: Classic,
    pub(crate) particles: Particles,
    leaders: Vec<usize>,
}

impl ClassicSwarm {
    pub(crate) fn new(
        settings: Classic,
        particle_count: Option<usize>,
        starts: &[Vec<f64>],
        Context { space, rng, .. }: &mut Context,
    ) -> Self {
        let particle_count = particle_count.unwrap_or(DEFAULT_PARTICLE_COUNT);
        let particles = Particles::new(particle_count, space.dimension_count(), starts, rng);
        Self { settings, leaders: vec![0; particles.len()], particles }
    }

    /// v ← w·v + c₁r₁(pbest − x) + c₂r₂(gbest − x), x ← x + v.
    pub(crate) fn advance(&mut self, scores: &[Score], context: &mut Context) {
        let Self { settings, particles, leaders } = self;
        let used_fraction = context.compute_used_fraction(particles.len());
        let [w, c1, c2] = settings.compute_coefficients(used_fraction);
        let max_velocity = settings.max_velocity.unwrap_or(f64::INFINITY);
        let Context { space, rng, .. } = context;
        for (index, &score) in scores.iter().enumerate() {
            particles.update_personal_best(index, score);
        }
        settings.topology.select_leaders(&particles.best_scores, leaders, rng);

        let mut random_bits = vec![0_u32; 2 * particles.dimension_count];
        for (index, &leader) in leaders.iter().enumerate() {
            let row = particles.row_range(index);
            let pbest = &particles.best_positions[row.clone()];
            let gbest = &particles.best_positions[particles.row_range(leader)];
            let x = &mut particles.positions[row.clone()];
            let v = &mut particles.velocities[row];
            // Sampling first and handling bounds last leaves a branch-free loop, which vectorises.
            rng.fill(&mut random_bits[..]);
            let (r1, r2) = random_bits.split_at(x.len());
            let mut is_out_of_bounds = false;
            for j in 0..x.len() {
                let cognitive = c1 * to_unit_interval(r1[j]) * (pbest[j] - x[j]);
                let social = c2 * to_unit_interval(r2[j]) * (gbest[j] - x[j]);
                v[j] = clamp(w * v[j] + (cognitive + social), -max_velocity, max_velocity);
                x[j] += v[j];
                is_out_of_bounds |= (x[j] < 0.0) | (x[j] > 1.0);
            }
            if is_out_of_bounds {
                for (x, v) in x.iter_mut().zip(v).filter(|(x, _)| !(0.0..=1.0).contains(*x)) {
                    (*x, *v) = settings.boundary.apply(*x, *v, rng);
                }
            }
            particles.sample_categories(index, leader, space, rng);
        }
    }
}

/// Converts random bits to a number uniform in [0, 1]. 32 bits suffice, at half the cost of 64.
fn to_unit_interval(bits: u32) -> f64 {
    f64::from(bits) * (1.0 / f64::from(u32::MAX))
}
