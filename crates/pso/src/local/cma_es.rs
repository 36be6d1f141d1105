//! CMA-ES with negative weights (active CMA). It uses ranks alone, so it suits functions with no
//! useful gradient: ridges, plateaus, ruggedness and noise. The symbols are Hansen's.

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;
use crate::covariance::Covariance;
use crate::score::{Score, argsort};
use crate::space::reflect;
use crate::stall::StallCounter;

/// Steps below this change only the last bits of a coordinate.
const MIN_STEP: f64 = 1e-14;
/// Steps above this are a random walk over the reflections of the cube.
const MAX_STEP: f64 = 10.0;
/// The initial σ if the swarm has collapsed to a point.
const MIN_INITIAL_SIGMA: f64 = 1e-4;
/// A population is converging to an inferior optimum once its best cost exceeds the incumbent's by
/// this many times its own range of costs.
const MAX_GAP_IN_RANGES: f64 = 3.0;

/// The default strategy parameters, which depend on the dimension and the population size λ.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct StrategyParameters {
    /// By rank: positive with a sum of 1 for the better half, and negative for the rest.
    weights: Vec<f64>,
    /// The variance effective selection mass, 1 / Σwᵢ² over the positive weights.
    mu_eff: f64,
    c_sigma: f64,
    d_sigma: f64,
    c_c: f64,
    c_1: f64,
    c_mu: f64,
}

impl StrategyParameters {
    fn new(dimension_count: usize, lambda: usize, is_full_covariance: bool) -> Self {
        let n = dimension_count as f64;
        let mut weights: Vec<f64> =
            (1..=lambda).map(|rank| ((lambda + 1) as f64 / (2 * rank) as f64).ln()).collect();
        let (positive, negative) = weights.split_at_mut(lambda / 2);
        let (positive_sum, mu_eff) = compute_sum_and_mass(positive);
        let (negative_sum, negative_mu_eff) = compute_sum_and_mass(negative);

        // sep-CMA-ES: a diagonal has n parameters, not n²/2, and is learned that much faster.
        let speedup = if is_full_covariance { 1.0 } else { (n + 2.0) / 3.0 };
        let c_1 = speedup * 2.0 / ((n + 1.3).powi(2) + mu_eff);
        let c_mu = speedup * 2.0 * (mu_eff - 1.75 + 1.0 / mu_eff) / ((n + 2.0).powi(2) + mu_eff);
        let c_mu = c_mu.min(0.99 - c_1);
        // The last bound keeps the covariance positive definite.
        let negative_scale = (1.0 + c_1 / c_mu)
            .min(1.0 + 2.0 * negative_mu_eff / (mu_eff + 2.0))
            .min((1.0 - c_1 - c_mu) / (n * c_mu));
        positive.iter_mut().for_each(|weight| *weight /= positive_sum);
        negative.iter_mut().for_each(|weight| *weight *= negative_scale / negative_sum);

        let c_sigma = (mu_eff + 2.0) / (n + mu_eff + 3.0);
        let d_sigma = 1.0 + c_sigma + 2.0 * (((mu_eff - 1.0) / (n + 1.0)).sqrt() - 1.0).max(0.0);
        let c_c = (4.0 + mu_eff / n) / (n + 4.0 + 2.0 * mu_eff / n);
        Self { weights, mu_eff, c_sigma, d_sigma, c_c, c_1, c_mu }
    }
}

/// Returns |Σwᵢ| and (Σwᵢ)² / Σwᵢ².
fn compute_sum_and_mass(weights: &[f64]) -> (f64, f64) {
    let sum: f64 = weights.iter().sum();
    let sum_of_squares: f64 = weights.iter().map(|weight| weight * weight).sum();
    (sum.abs(), sum * sum / sum_of_squares)
}

/// The search distribution N(mean, σ²·C).
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct CmaEs {
    parameters: StrategyParameters,
    mean: DVector<f64>,
    sigma: f64,
    covariance: Covariance,
    /// The evolution paths p_σ and p_c.
    sigma_path: DVector<f64>,
    covariance_path: DVector<f64>,
    /// z ~ N(0, I) and y = B·D·z for each sample, as columns.
    normal_samples: DMatrix<f64>,
    offsets: DMatrix<f64>,
    stall_counter: StallCounter,
}

impl CmaEs {
    pub(crate) fn new(mean: DVector<f64>, sigma: f64, lambda: usize, rng: &mut Rng) -> Self {
        let n = mean.len();
        let covariance = Covariance::identity(n);
        let mut search = Self {
            parameters: StrategyParameters::new(n, lambda, covariance.basis().is_some()),
            mean,
            sigma: sigma.max(MIN_INITIAL_SIGMA),
            covariance,
            sigma_path: DVector::zeros(n),
            covariance_path: DVector::zeros(n),
            normal_samples: DMatrix::zeros(n, lambda),
            offsets: DMatrix::zeros(n, lambda),
            stall_counter: StallCounter::new(30 + 2 * n + 30 * n / lambda),
        };
        search.sample_population(rng);
        search
    }

    /// The samples are reflected into the cube. The update uses them unreflected, so the bounds
    /// cannot bias the distribution.
    pub(crate) fn create_batch(&self) -> Vec<f64> {
        let coordinates = self.offsets.iter().zip(self.mean.iter().cycle());
        coordinates.map(|(offset, mean)| reflect(mean + self.sigma * offset)).collect()
    }

    /// `incumbent_cost` is the best cost of earlier rounds, or infinity.
    pub(crate) fn advance(&mut self, scores: &[Score], incumbent_cost: f64, rng: &mut Rng) -> bool {
        let ranking = argsort(scores);
        let [best, median, worst] =
            [0, ranking.len() / 2, ranking.len() - 1].map(|rank| scores[ranking[rank]]);
        let is_uncompetitive = best.cost().zip(worst.cost()).is_some_and(|(best, worst)| {
            best - MAX_GAP_IN_RANGES * (worst - best) > incumbent_cost
        });
        if is_uncompetitive
            || !best.is_significantly_below(worst)
            || !self.stall_counter.update(median)
        {
            return false;
        }
        let mut weights = vec![0.0; ranking.len()];
        for (&index, &weight) in ranking.iter().zip(&self.parameters.weights) {
            weights[index] = weight;
        }
        self.update_mean_and_sigma(&weights);
        self.update_covariance(weights);
        self.sample_population(rng);
        (MIN_STEP..MAX_STEP).contains(&(self.sigma * self.covariance.scales().max()))
    }

    /// Recombination, cumulation of both paths, and cumulative step-size adaptation.
    fn update_mean_and_sigma(&mut self, weights: &[f64]) {
        let StrategyParameters { mu_eff, c_sigma, d_sigma, c_c, .. } = self.parameters;
        let n = self.mean.len() as f64;
        let positive_weights = DMatrix::from_fn(weights.len(), 1, |i, _| weights[i].max(0.0));
        let shift = &self.offsets * &positive_weights;
        let whitened_shift = self.covariance.apply_basis(&self.normal_samples * positive_weights);
        self.mean.axpy(self.sigma, &shift.column(0), 1.0);

        // σ ← σ·exp(c_σ / d_σ · (‖p_σ‖ / E‖N(0, I)‖ − 1))
        let compute_gain = |rate: f64| (rate * (2.0 - rate) * mu_eff).sqrt();
        self.sigma_path.axpy(compute_gain(c_sigma), &whitened_shift.column(0), 1.0 - c_sigma);
        let expected_norm = n.sqrt() * (1.0 - 1.0 / (4.0 * n) + 1.0 / (21.0 * n * n));
        let relative_norm = self.sigma_path.norm() / expected_norm;
        self.sigma *= (c_sigma / d_sigma * (relative_norm - 1.0)).min(1.0).exp();

        // h_σ suspends the cumulation of p_c while σ is growing fast.
        let h_sigma = relative_norm < 1.4 + 2.0 / (n + 1.0);
        let gain = if h_sigma { compute_gain(c_c) } else { 0.0 };
        self.covariance_path.axpy(gain, &shift.column(0), 1.0 - c_c);
    }

    /// C ← (1 − c₁ − c_μ·Σwᵢ)·C + c₁·p_c·p_cᵀ + c_μ·Σwᵢ·yᵢ·yᵢᵀ, with negative weights × n / ‖zᵢ‖².
    fn update_covariance(&mut self, mut weights: Vec<f64>) {
        let StrategyParameters { c_1, c_mu, .. } = self.parameters;
        let n = self.mean.len() as f64;
        let decay = 1.0 - c_1 - c_mu * weights.iter().sum::<f64>();
        for (weight, z) in weights.iter_mut().zip(self.normal_samples.column_iter()) {
            *weight *= c_mu * if *weight < 0.0 { n / z.norm_squared() } else { 1.0 };
        }
        let mut steps = self.offsets.clone().insert_column(weights.len(), 0.0);
        steps.set_column(weights.len(), &self.covariance_path);
        weights.push(c_1);
        self.covariance.update(decay, &steps, &weights);
    }

    fn sample_population(&mut self, rng: &mut Rng) {
        self.normal_samples.apply(|z| *z = rng.sample(StandardNormal));
        self.offsets = self.covariance.apply_square_root(self.normal_samples.clone());
    }
}
