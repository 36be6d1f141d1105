//! A derivative-free trust-region method on a quadratic surrogate, for the first evaluations.
//!
//! It refits the surrogate after every evaluation, and samples at the scale of the trust region, so
//! it follows the trend of a noisy or rugged function. As in Powell's methods the radius has a lower
//! bound, the resolution, which decreases only when a step fails although the geometry is good.

mod model;

use nalgebra::{DMatrix, DVector};

use self::model::Model;
use super::metric::Metric;
use super::model_step::compute_step;
use crate::covariance::decompose_symmetric;
use crate::score::Score;
use crate::space::clamp;

const INITIAL_RADIUS: f64 = 0.2;
const RESOLUTION_FACTOR: f64 = 0.25;
const MIN_RESOLUTION: f64 = 1e-10;
/// The ratios of actual to predicted decrease below which a step fails, and above which it is good.
const FAILURE_RATIO: f64 = 0.1;
const SUCCESS_RATIO: f64 = 0.7;
/// The model is fitted to this many of the nearest samples for each dimension.
const SAMPLES_PER_DIMENSION: usize = 3;
/// A sample nearer to the centre than this, in radii, is a duplicate.
const MIN_OFFSET: f64 = 1e-6;
/// The geometry is good if the gradient has this precision in every direction.
const MIN_PRECISION: f64 = 2.0;
/// The limit on consecutive geometry steps, for each dimension.
const GEOMETRY_STEPS_PER_DIMENSION: f64 = 0.4;
/// The fraction of the Hessian's log-eigenvalues that the metric absorbs in d updates.
const METRIC_LEARNING_RATE: f64 = 0.5;

/// A position, and its cost.
pub(crate) type Sample = (DVector<f64>, f64);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct TrustRegion {
    samples: Vec<Sample>,
    /// The best sample.
    centre: DVector<f64>,
    cost: f64,
    metric: Metric,
    /// The model's Hessian, in the metric's coordinates.
    hessian: DMatrix<f64>,
    radius: f64,
    resolution: f64,
    batch: Vec<DVector<f64>>,
    /// The predicted decrease and the length of the step in `batch`, if it is a model's minimum.
    prediction: Option<(f64, f64)>,
    geometry_step_count: usize,
}

impl TrustRegion {
    /// A fit costs O(d³), and above this a gradient method uses the evaluations better.
    pub(crate) const MAX_DIMENSIONS: usize = 20;

    /// The first batch is a step along each axis from `centre`, which is the best of `samples`.
    pub(crate) fn new(centre: DVector<f64>, cost: f64, samples: Vec<Sample>) -> Self {
        let dimension_count = centre.len();
        let batch = (0..dimension_count).map(|dimension| {
            let mut position = centre.clone();
            position[dimension] += INITIAL_RADIUS.copysign(0.5 - centre[dimension]);
            position
        });
        Self {
            batch: batch.collect(),
            samples,
            centre,
            cost,
            metric: Metric::identity(dimension_count),
            hessian: DMatrix::zeros(dimension_count, dimension_count),
            radius: INITIAL_RADIUS,
            resolution: INITIAL_RADIUS,
            prediction: None,
            geometry_step_count: 0,
        }
    }

    pub(crate) fn create_batch(&self) -> Vec<f64> {
        self.batch.iter().flatten().copied().collect()
    }

    pub(crate) fn advance(&mut self, scores: &[Score]) -> bool {
        let previous_cost = self.cost;
        for (position, score) in std::mem::take(&mut self.batch).into_iter().zip(scores) {
            let Some(cost) = score.cost() else { continue };
            if cost < self.cost {
                (self.centre, self.cost) = (position.clone(), cost);
            }
            self.samples.push((position, cost));
        }
        let mut is_stuck = self.prediction.take().is_some_and(|(decrease, length)| {
            self.update_radius((previous_cost - self.cost) / decrease, length)
        });
        while self.resolution >= MIN_RESOLUTION {
            let Some(model) = self.fit_model() else { return false };
            if !is_stuck && self.try_model_step(&model) || self.try_geometry_step(&model) {
                return true;
            }
            self.geometry_step_count = 0;
            self.resolution *= RESOLUTION_FACTOR;
            self.radius = (self.radius / 2.0).max(self.resolution);
            is_stuck = false;
        }
        false
    }

    /// Returns whether the step failed although the radius could not decrease.
    fn update_radius(&mut self, ratio: f64, length: f64) -> bool {
        let was_minimal = self.radius <= self.resolution;
        let has_succeeded = ratio > FAILURE_RATIO;
        self.radius = if has_succeeded {
            self.geometry_step_count = 0;
            let growth = if ratio > SUCCESS_RATIO { 2.0 } else { 1.0 };
            (growth * length).max(self.radius / 2.0)
        } else {
            length / 2.0
        };
        if self.radius <= 1.5 * self.resolution {
            self.radius = self.resolution;
        }
        was_minimal && !has_succeeded
    }

    fn fit_model(&mut self) -> Option<Model> {
        let dimension_count = self.centre.len();
        let offsets = self.samples.iter().map(|(position, cost)| {
            (&self.metric.inverse * (position - &self.centre) / self.radius, cost - self.cost)
        });
        let mut nearest: Vec<Sample> = offsets.filter(|(z, _)| z.norm() > MIN_OFFSET).collect();
        nearest.sort_by(|left, right| left.0.norm_squared().total_cmp(&right.0.norm_squared()));
        nearest.truncate(SAMPLES_PER_DIMENSION * dimension_count);
        if nearest.len() < dimension_count {
            return None;
        }
        let model = Model::fit(&nearest, &self.hessian * self.radius.powi(2))?;
        self.hessian = &model.hessian / self.radius.powi(2);
        Some(model)
    }

    /// Queues the minimum of the model, if it predicts a decrease.
    fn try_model_step(&mut self, model: &Model) -> bool {
        let Some(hessian) = decompose_symmetric(model.hessian.clone()) else { return false };
        let transform = &self.metric.transform * self.radius;
        let step = compute_step(&model.gradient, &hessian, &self.centre, &transform);
        let decrease = model.predict_decrease(&step);
        let length = step.norm() * self.radius;
        let is_useful = decrease > 0.0 && length > MIN_RESOLUTION;
        if is_useful {
            self.batch = vec![self.project_offset(transform * step)];
            self.prediction = Some((decrease, length));
            let rate = METRIC_LEARNING_RATE / self.centre.len() as f64;
            self.hessian = self.metric.adapt(&hessian, rate) / self.radius.powi(2);
        }
        is_useful
    }

    /// Queues a sample in the direction where the gradient is least certain, if the geometry is poor.
    fn try_geometry_step(&mut self, model: &Model) -> bool {
        let max_count = (GEOMETRY_STEPS_PER_DIMENSION * self.centre.len() as f64).ceil() as usize;
        if model.min_precision >= MIN_PRECISION || self.geometry_step_count >= max_count {
            return false;
        }
        self.geometry_step_count += 1;
        let slope = model.uncertain_direction.dot(&model.gradient);
        let offset =
            &self.metric.transform * &model.uncertain_direction * self.radius.copysign(-slope);
        let downhill = self.project_offset(offset.clone());
        let is_blocked = downhill.metric_distance(&self.centre) < offset.norm() / 2.0;
        self.batch = vec![if is_blocked { self.project_offset(-offset) } else { downhill }];
        true
    }

    fn project_offset(&self, offset: DVector<f64>) -> DVector<f64> {
        (&self.centre + offset).map(|coordinate| clamp(coordinate, 0.0, 1.0))
    }
}
