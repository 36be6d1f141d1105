//! Adaptation of the swarm's update parameters from their success history, as in JADE.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;

/// The weight of one update in the exponential moving averages, which so span about fifty.
const LEARNING_RATE: f64 = 0.02;
/// The standard deviations of the sampled parameters about their means.
const SCALE_FACTOR_DEVIATION: f64 = 0.2;
const CROSSOVER_RATE_DEVIATION: f64 = 0.15;
/// Offsets the drift towards low crossover rates, which succeed often and gain little.
const CROSSOVER_RATE_BIAS: f64 = 0.02;

/// The parameters of one particle's update in one generation.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct UpdateParameters {
    /// F, in (0, 1].
    pub(super) scale_factor: f64,
    /// CR: the probability that the step includes each basis direction.
    pub(super) crossover_rate: f64,
    /// Whether the basis is the learned eigenbasis, or the coordinate axes.
    pub(super) uses_eigenbasis: bool,
}

/// Moving averages of the parameters that improved a personal best.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct SuccessHistory {
    scale_factor: f64,
    /// For the coordinate axes, then for the eigenbasis.
    crossover_rates: [f64; 2],
    success_rates: [f64; 2],
}

impl SuccessHistory {
    /// Moderate parameters, and no preference between the bases.
    pub(super) fn new() -> Self {
        Self { scale_factor: 0.45, crossover_rates: [0.6, 0.8], success_rates: [0.3; 2] }
    }

    pub(super) fn sample_parameters(&self, rng: &mut Rng) -> UpdateParameters {
        let [axes_weight, eigenbasis_weight] = self.success_rates.map(|rate| rate * rate + 1e-9);
        // Neither basis is ever excluded, since the landscape changes as the swarm converges.
        let probability = (eigenbasis_weight / (axes_weight + eigenbasis_weight)).clamp(0.1, 0.9);
        let uses_eigenbasis = rng.random::<f64>() < probability;
        let mut perturb = |mean, deviation| mean + deviation * rng.sample::<f64, _>(StandardNormal);
        let scale_factor: f64 = perturb(self.scale_factor, SCALE_FACTOR_DEVIATION);
        let mean_crossover_rate = self.crossover_rates[usize::from(uses_eigenbasis)];
        let crossover_rate = perturb(mean_crossover_rate, CROSSOVER_RATE_DEVIATION);
        UpdateParameters {
            scale_factor: scale_factor.clamp(0.1, 1.0),
            crossover_rate: crossover_rate.clamp(0.0, 1.0),
            uses_eigenbasis,
        }
    }

    pub(super) fn record(&mut self, parameters: UpdateParameters, has_improved: bool) {
        let UpdateParameters { scale_factor, crossover_rate, uses_eigenbasis } = parameters;
        let success_rate = &mut self.success_rates[usize::from(uses_eigenbasis)];
        *success_rate += LEARNING_RATE * (f64::from(has_improved) - *success_rate);
        if has_improved {
            // An online Lehmer mean, since small factors succeed more often but gain less.
            let weight = LEARNING_RATE * (scale_factor / self.scale_factor);
            self.scale_factor += weight * (scale_factor - self.scale_factor);
            let mean = &mut self.crossover_rates[usize::from(uses_eigenbasis)];
            *mean += LEARNING_RATE * (crossover_rate + CROSSOVER_RATE_BIAS - *mean);
        }
    }
}
