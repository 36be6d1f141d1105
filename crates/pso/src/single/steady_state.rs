//! Extra candidates for workers that would otherwise wait for the rest of a generation.
//!
//! They come from steady-state differential evolution around the incumbent, DE/best/1/bin:
//! x = best + F·(a − b), where a and b are among the best extra candidates so far. It needs no
//! generations, so any number of its candidates can be pending.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use crate::context::Context;
use crate::score::Score;
use crate::space::reflect;

/// The population has this many members, plus one for each dimension up to the maximum.
const BASE_POPULATION_SIZE: usize = 8;
const MAX_POPULATION_SIZE: usize = 100;
/// Candidates are uniform in the cube until the population has this many members.
const MIN_POPULATION_SIZE: usize = 4;
/// F and the crossover rate are drawn for each candidate, which suits most functions untuned.
const SCALE_FACTORS: Range<f64> = 0.4..1.0;
const CROSSOVER_RATES: Range<f64> = 0.3..1.0;
/// The probability of a Gaussian step of the same length, which keeps the population full-rank.
const ISOTROPIC_PROBABILITY: f64 = 0.25;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SteadyState {
    /// Positions with their scores, best first.
    population: Vec<(Vec<f64>, Score)>,
}

impl SteadyState {
    pub(super) fn propose(&self, leader: Option<&[f64]>, context: &mut Context) -> Vec<f64> {
        let Context { space, rng, .. } = context;
        let dimension_count = space.dimension_count();
        let has_population = self.population.len() >= MIN_POPULATION_SIZE;
        let parents = self.population.sample_array(rng).filter(|_| has_population);
        let (Some(leader), Some([(first, _), (second, _)])) = (leader, parents) else {
            return (0..dimension_count).map(|_| rng.random()).collect();
        };
        let scale_factor = rng.random_range(SCALE_FACTORS);
        if rng.random_bool(ISOTROPIC_PROBABILITY) {
            let squares = first.iter().zip(second).map(|(a, b)| (a - b).powi(2));
            let deviation = scale_factor * (squares.sum::<f64>() / dimension_count as f64).sqrt();
            let perturb = |x: &f64| reflect(x + deviation * rng.sample::<f64, _>(StandardNormal));
            return leader.iter().map(perturb).collect();
        }
        let crossover_rate = rng.random_range(CROSSOVER_RATES);
        let forced_dimension = rng.random_range(0..dimension_count);
        let mut position = leader.to_vec();
        for (dimension, coordinate) in position.iter_mut().enumerate() {
            if dimension == forced_dimension || rng.random_bool(crossover_rate) {
                let difference = first[dimension] - second[dimension];
                *coordinate = reflect(*coordinate + scale_factor * difference);
            }
        }
        position
    }

    pub(super) fn insert(&mut self, position: &[f64], score: Score) {
        let capacity = (BASE_POPULATION_SIZE + position.len()).min(MAX_POPULATION_SIZE);
        let rank = self.population.partition_point(|(_, other)| *other <= score);
        self.population.insert(rank, (position.to_vec(), score));
        self.population.truncate(capacity);
        // A population with equal scores has converged, and restarts.
        if let Some((_, worst)) = self.population.get(capacity - 1)
            && !self.population[0].1.is_significantly_below(*worst)
        {
            self.population.clear();
        }
    }
}
