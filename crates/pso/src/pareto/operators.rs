//! The first step of a particle from a leader, and adaptive selection among the kinds of step.

use rand::RngExt;
use rand::seq::{IndexedRandom, index};
use rand_distr::StandardNormal;

use super::leaders::Leader;
use crate::Rng;
use crate::space::{Space, clamp};

/// The weight of one result in an operator's moving average reward.
const LEARNING_RATE: f64 = 0.02;
/// The smallest selection weight of an operator, relative to the most rewarded one.
const MIN_RELATIVE_WEIGHT: f64 = 0.3;
/// A mutation resamples its coordinate uniformly with this probability. Otherwise it is Gaussian,
/// with a standard deviation that is log-uniform over this many decades below the maximum.
const RESAMPLE_PROBABILITY: f64 = 0.15;
const MUTATION_DECADES: f64 = 1.5;
const MAX_MUTATION_DEVIATION: f64 = 0.5;
/// The noise on one coordinate of a crossover, relative to the difference between the parents.
const CROSSOVER_DEVIATION: f64 = 0.3;
/// The mutations to try for a step that would evaluate its own origin again.
const MAX_RETRIES: usize = 10;

/// x is the origin, and a, b, … are random leaders.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) enum Operator {
    /// x + r₁·(a − x) + r₂·(b − c): the social term of a swarm, which suits coupled variables.
    Social,
    /// x + F·(a − b) in about two coordinates. F = 1 maps one periodic local optimum to another.
    Differential,
    /// A random change of one coordinate.
    Mutation,
    /// Uniform crossover with a, which spreads an improved coordinate along the front.
    Crossover,
    /// The median of x and four leaders in random coordinates, which moves towards the values that
    /// the whole front shares.
    Median,
}

const OPERATORS: [Operator; 5] = [
    Operator::Social,
    Operator::Differential,
    Operator::Mutation,
    Operator::Crossover,
    Operator::Median,
];

impl Operator {
    /// Returns a new position near `origin`. `leaders` is not empty.
    pub(super) fn apply(
        self,
        origin: &[f64],
        leaders: &[Leader],
        space: &Space,
        rng: &mut Rng,
    ) -> Vec<f64> {
        let mut position = self.sample_position(origin, leaders, rng);
        for _ in 0..MAX_RETRIES {
            if !space.is_same_point(&position, origin) {
                break;
            }
            position = Self::Mutation.sample_position(origin, leaders, rng);
        }
        position
    }

    fn sample_position(self, x: &[f64], leaders: &[Leader], rng: &mut Rng) -> Vec<f64> {
        // The four leaders are distinct if there are enough.
        let indices = index::sample(rng, leaders.len(), leaders.len().min(4)).into_vec();
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| &leaders[indices[k % indices.len()]].position);
        let forced = rng.random_range(0..x.len());
        let mut position = x.to_vec();
        let mut assign = |rate: f64, rng: &mut Rng, value_at: &dyn Fn(usize) -> f64| {
            for (j, coordinate) in position.iter_mut().enumerate() {
                if j == forced || rng.random::<f64>() < rate {
                    *coordinate = clamp(value_at(j), 0.0, 1.0);
                }
            }
        };
        match self {
            Self::Social => {
                let r1 = rng.random_range(0.0..2.0);
                let r2 = rng.random_range(0.0..0.5);
                assign(1.0, rng, &|j| x[j] + r1 * (a[j] - x[j]) + r2 * (b[j] - c[j]));
            }
            Self::Differential => {
                let scale_factor = if rng.random() { 1.0 } else { 0.5 };
                assign(1.0 / x.len() as f64, rng, &|j| x[j] + scale_factor * (a[j] - b[j]));
            }
            Self::Mutation => {
                let value = mutate_coordinate(x[forced], rng);
                assign(0.0, rng, &|_| value);
            }
            Self::Crossover => {
                let noise = CROSSOVER_DEVIATION * rng.sample::<f64, _>(StandardNormal);
                let blended = a[forced] + noise * (a[forced] - x[forced]);
                assign(rng.random(), rng, &|j| if j == forced { blended } else { a[j] });
            }
            Self::Median => assign(rng.random(), rng, &|j| {
                *[x[j], a[j], b[j], c[j], d[j]].select_nth_unstable_by(2, f64::total_cmp).1
            }),
        }
        position
    }
}

fn mutate_coordinate(coordinate: f64, rng: &mut Rng) -> f64 {
    if rng.random_bool(RESAMPLE_PROBABILITY) {
        return rng.random();
    }
    let deviation = MAX_MUTATION_DEVIATION * 10_f64.powf(-MUTATION_DECADES * rng.random::<f64>());
    coordinate + deviation * rng.sample::<f64, _>(StandardNormal)
}

/// Probability matching: each operator is chosen in proportion to its moving average reward.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct OperatorSelector {
    rewards: [f64; OPERATORS.len()],
}

impl OperatorSelector {
    pub(super) fn new() -> Self {
        Self { rewards: [0.2; OPERATORS.len()] }
    }

    pub(super) fn sample_operator(&self, rng: &mut Rng) -> Operator {
        let min_weight = MIN_RELATIVE_WEIGHT * self.rewards.into_iter().fold(0.0, f64::max);
        let get_weight = |&operator: &Operator| self.rewards[operator as usize].max(min_weight);
        *OPERATORS.choose_weighted(rng, get_weight).unwrap_or(&Operator::Mutation)
    }

    pub(super) fn record(&mut self, operator: Operator, reward: f64) {
        let mean = &mut self.rewards[operator as usize];
        *mean += LEARNING_RATE * (reward - *mean);
    }
}
