//! Sequential response surface methodology, for costs with a convex trend under local minima, steps
//! or noise.
//!
//! It samples N(mean, σ²·T·Tᵀ), regresses a quadratic on all samples that the distribution still
//! covers, moves the mean towards the model's minimum, and adapts T to the model's Hessian. σ
//! decreases only when the standard error of that minimum is small relative to σ. Until then the
//! samples accumulate, so the regression averages out the local minima that would trap a smaller σ.

mod model;

use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

use self::model::Model;
use super::metric::Metric;
use super::model_step::compute_step;
use super::trust_region::Sample;
use crate::Rng;
use crate::quadratic_fit::count_coefficients;
use crate::score::Score;
use crate::space::{clamp, reflect};

/// Two and a half standard deviations reach the bounds from the centre of the cube.
const INITIAL_SIGMA: f64 = 0.2;
/// Below this, samples differ only in the last bits of a coordinate.
const MIN_SIGMA: f64 = 1e-14;
/// The strongest contraction of σ in one iteration.
const MIN_SIGMA_FACTOR: f64 = 0.6;
/// The uncertainty of the mean, in units of σ, below which σ contracts: a power law in the budget.
const REFERENCE_TOLERANCE: f64 = 0.6;
const REFERENCE_BUDGET_PER_DIMENSION: f64 = 100.0;
const TOLERANCE_EXPONENT: f64 = -0.3;
const TOLERANCE_RANGE: (f64, f64) = (0.3, 0.7);
/// The fraction of the step to the model's minimum that the mean takes.
const STEP_DAMPING: f64 = 0.6;
/// The window holds the samples whose squared Mahalanobis distance is at most this many standard
/// deviations above the mean of its χ² distribution.
const WINDOW_DEVIATIONS: f64 = 2.5;
/// The window's size over the number of new samples for the next fit. It bounds the amortised cost.
const ITERATIONS_PER_WINDOW: usize = 4;
/// The time limit and the target are tested between batches, so a long iteration is split.
const MAX_BATCH_SIZE: usize = 100;
/// A window with this many samples for each coefficient means that σ has stopped decreasing.
const MAX_SAMPLES_PER_COEFFICIENT: usize = 120;
/// With a standard error below this, in units of σ, L-BFGS converges faster on a smooth cost.
const MIN_STANDARD_ERROR: f64 = 0.005;
/// The search terminates if the moving average of the signal-to-noise ratio is below this minimum,
/// once it has evaluated this many samples for each coefficient.
const MIN_SIGNAL_TO_NOISE: f64 = 2.0;
const TREND_TEST_SAMPLES_PER_COEFFICIENT: usize = 6;
/// The weight of a model in that average, and the limit on its ratio.
const SIGNAL_TO_NOISE_WEIGHT: f64 = 0.3;
const MAX_SIGNAL_TO_NOISE: f64 = 10.0;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ResponseSurface {
    mean: DVector<f64>,
    sigma: f64,
    metric: Metric,
    samples: Vec<Sample>,
    /// The iteration's positions: the mean, and then random ones. The last has the mean alone.
    positions: Vec<DVector<f64>>,
    /// The scores of the positions that are told so far.
    scores: Vec<Score>,
    evaluation_count: usize,
    budget: usize,
    /// Whether L-BFGS can take over once the model is accurate.
    is_smooth: bool,
    /// The moving average over the models.
    signal_to_noise: Option<f64>,
    /// The final mean and its score, unless the search found no trend.
    result: Option<(Vec<f64>, Score)>,
}

impl ResponseSurface {
    /// A fit costs O(d⁴) for each sample.
    pub(crate) const MAX_DIMENSIONS: usize = 20;

    /// Starts at the centre of the cube, and uses at most `budget` + 1 evaluations. `budget` must be
    /// at least the smallest window.
    pub(crate) fn new(
        dimension_count: usize,
        budget: usize,
        is_smooth: bool,
        rng: &mut Rng,
    ) -> Self {
        let mut search = Self {
            mean: DVector::repeat(dimension_count, 0.5),
            is_smooth,
            sigma: INITIAL_SIGMA,
            metric: Metric::identity(dimension_count),
            samples: Vec::new(),
            positions: Vec::new(),
            scores: Vec::new(),
            evaluation_count: 0,
            budget,
            signal_to_noise: None,
            result: None,
        };
        search.sample_positions(Self::compute_min_window(dimension_count), rng);
        search
    }

    /// Returns the fewest samples from which to estimate the coefficients and their errors.
    pub(crate) fn compute_min_window(dimension_count: usize) -> usize {
        count_coefficients(dimension_count) * 3 / 2 + 10
    }

    /// The estimated minimum of the trend, with its score. It is a better starting point than the
    /// best sample, which is usually in another basin.
    pub(crate) fn result(&self) -> Option<&(Vec<f64>, Score)> {
        self.result.as_ref()
    }

    pub(crate) fn create_batch(&self) -> Vec<f64> {
        let unevaluated = &self.positions[self.scores.len()..];
        unevaluated.iter().take(MAX_BATCH_SIZE).flatten().copied().collect()
    }

    pub(crate) fn advance(&mut self, scores: &[Score], rng: &mut Rng) -> bool {
        self.scores.extend(scores);
        if self.scores.len() < self.positions.len() {
            return true;
        }
        let scores = std::mem::take(&mut self.scores);
        if let [score] = scores[..] {
            self.result = Some((self.mean.as_slice().to_vec(), score));
            return false;
        }
        self.finish_iteration(&scores, rng)
    }

    /// Refits the model, updates the distribution and samples it. Returns false if there is no trend.
    fn finish_iteration(&mut self, scores: &[Score], rng: &mut Rng) -> bool {
        self.evaluation_count += scores.len();
        for (position, score) in std::mem::take(&mut self.positions).into_iter().zip(scores) {
            self.samples.extend(score.cost().map(|cost| (position, cost)));
        }
        // The model cannot represent a region of failed evaluations.
        let failure_count = scores.iter().filter(|score| score.cost().is_none()).count();
        if failure_count > scores.len() / 4 {
            return false;
        }

        let (mut offsets, costs) = self.select_window();
        let radius = offsets.norm() / (offsets.len() as f64).sqrt();
        offsets /= radius;
        let Some(model) = Model::fit(&offsets, &costs) else { return false };
        if !self.update_trend_test(model.signal_to_noise) {
            return false;
        }
        let standard_error = model.standard_error * radius / self.sigma;
        let shift = self.update_mean(&model, radius);
        let new_fraction = scores.len() as f64 / costs.len() as f64;
        self.metric.adapt(&model.hessian, new_fraction.min(1.0));
        self.update_sigma(standard_error.hypot(shift));

        let is_finished = self.is_smooth && standard_error < MIN_STANDARD_ERROR
            || self.sigma < MIN_SIGMA
            || costs.len() > MAX_SAMPLES_PER_COEFFICIENT * count_coefficients(self.mean.len());
        let remaining = self.budget.saturating_sub(self.evaluation_count);
        let sample_count = (costs.len() / ITERATIONS_PER_WINDOW).min(remaining);
        self.sample_positions(if is_finished { 1 } else { sample_count }, rng);
        true
    }

    /// Returns the samples to fit: their offsets from the mean in the metric's coordinates, as rows,
    /// and their costs. Discards the samples that are too distant to return to the window.
    fn select_window(&mut self) -> (DMatrix<f64>, Vec<f64>) {
        let dimension_count = self.mean.len();
        let mut nearest: Vec<(f64, DVector<f64>, Sample)> = std::mem::take(&mut self.samples)
            .into_iter()
            .map(|sample| {
                let offset = &self.metric.inverse * (&sample.0 - &self.mean);
                (offset.norm(), offset, sample)
            })
            .collect();
        nearest.sort_by(|left, right| left.0.total_cmp(&right.0));

        let d = dimension_count as f64;
        let max_distance = self.sigma * (d + WINDOW_DEVIATIONS * (2.0 * d).sqrt()).sqrt();
        let covered_count = nearest.partition_point(|(distance, ..)| *distance < max_distance);
        let size = covered_count.max(Self::compute_min_window(dimension_count)).min(nearest.len());
        let offsets = DMatrix::from_fn(size, dimension_count, |i, j| nearest[i].1[j]);
        self.samples = nearest.into_iter().take(size * 3 / 2).map(|(.., sample)| sample).collect();
        (offsets, self.samples[..size].iter().map(|(_, cost)| *cost).collect())
    }

    /// Returns false if the models so far show that the cost has no convex trend.
    fn update_trend_test(&mut self, signal_to_noise: f64) -> bool {
        let latest = clamp(signal_to_noise, -MAX_SIGNAL_TO_NOISE, MAX_SIGNAL_TO_NOISE);
        let average = self.signal_to_noise.get_or_insert(latest);
        *average += SIGNAL_TO_NOISE_WEIGHT * (latest - *average);
        let min_count = TREND_TEST_SAMPLES_PER_COEFFICIENT * count_coefficients(self.mean.len());
        self.evaluation_count <= min_count || *average >= MIN_SIGNAL_TO_NOISE
    }

    /// Steps towards the model's minimum within the samples, whose coordinates have the root mean
    /// square `radius`. Returns the root mean square of the step's coordinates, in units of σ.
    fn update_mean(&mut self, model: &Model, radius: f64) -> f64 {
        // The samples are at a distance of about √d in the model's coordinates.
        let trust_radius = (self.mean.len() as f64).sqrt();
        let transform = &self.metric.transform * (radius * trust_radius);
        let gradient = &model.gradient / trust_radius;
        let step = compute_step(&gradient, &model.hessian, &self.mean, &transform) * STEP_DAMPING;
        self.mean = (&self.mean + transform * &step).map(|coordinate| clamp(coordinate, 0.0, 1.0));
        step.norm() * radius / self.sigma
    }

    /// Contracts σ if the `uncertainty` of the mean, in units of σ, is below a tolerance. A larger
    /// budget affords a smaller tolerance, which is slower and less likely to lose the trend.
    fn update_sigma(&mut self, uncertainty: f64) {
        let budget_per_dimension = self.budget as f64 / self.mean.len() as f64;
        let relative_budget = budget_per_dimension / REFERENCE_BUDGET_PER_DIMENSION;
        let tolerance = REFERENCE_TOLERANCE * relative_budget.powf(TOLERANCE_EXPONENT);
        let tolerance = clamp(tolerance, TOLERANCE_RANGE.0, TOLERANCE_RANGE.1);
        self.sigma *= clamp((uncertainty / tolerance).sqrt(), MIN_SIGMA_FACTOR, 1.0);
    }

    fn sample_positions(&mut self, count: usize, rng: &mut Rng) {
        self.positions = vec![self.mean.clone()];
        for _ in 1..count {
            let normal = DVector::from_fn(self.mean.len(), |_, _| rng.sample(StandardNormal));
            let offset: DVector<f64> = &self.metric.transform * normal * self.sigma;
            self.positions.push((&self.mean + offset).map(reflect));
        }
    }
}
