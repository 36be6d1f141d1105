//! Metric learning by the average gradient outer product, as in recursive feature machines
//! (Radhakrishnan et al., 2024).
//!
//! One round trains an SVM f on the current features, takes M = mean(∇f ∇fᵀ) over training rows,
//! and maps the features by M^½. Directions along which f changes are stretched, and the others
//! shrink.

use serde::Serialize;
use widemargin_data::table::Targets;
use widemargin_data::{ClassWeights, Rows};
use widemargin_svm::GramCacheOptions;

use super::gradients::Gradients;
use super::{Preprocessor, Projection, Relevance, normalize_distances};
use crate::dataset::{compact_classes, compute_strata, gather, gather_targets};
use crate::estimator::{Algorithm, EstimatorConfig, FitLimits, SvmConfig, Tolerance, TrainingData};
use crate::validation::StratifiedOrder;
use crate::{Effort, Error, KernelKind, MetricLearning};

/// The SVM is trained on a quarter of the rows, between its budget's minimum and this.
const MAX_SAMPLE_SIZE: usize = 8000;
/// Its time is quadratic in the classes, so it gets at most this many.
const MAX_CLASS_COUNT: usize = 32;
/// Its hyperparameters are fixed, with γ = 1 / the mean distance. Both of its kernels do well over a
/// wide range of them.
const C: f64 = 4.0;
const EPSILON: f64 = 0.1;
const MAX_ITERATIONS: u64 = 200_000;
/// A segment's squared weight is this much the mean near it, and for the rest its feature's mean.
const LOCAL_FRACTION: f64 = 0.85;
/// The mean near a segment includes this fraction of the gradients on either side of it.
const WINDOW_FRACTION: f64 = 0.05;
/// This fraction of M's mean eigenvalue is added to each, so that no direction vanishes.
const RIDGE: f64 = 0.01;

/// The rows that a metric may use. More give a less noisy metric, at a quadratic cost.
#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct MetricBudget {
    min_sample_size: usize,
    gradient_row_count: usize,
}

impl MetricBudget {
    pub(crate) fn new(effort: Effort) -> Self {
        match effort {
            Effort::Thorough => Self { min_sample_size: 3000, gradient_row_count: 1600 },
            _ => Self { min_sample_size: 1500, gradient_row_count: 400 },
        }
    }
}

impl Default for MetricBudget {
    fn default() -> Self {
        Self::new(Effort::default())
    }
}

/// The training rows that a metric is learned from.
pub(crate) struct MetricLearner {
    rows: Rows<'static>,
    /// Classes, or standardized values.
    targets: Targets,
    weights: Vec<f64>,
    gradient_row_count: usize,
    seed: u64,
    limits: FitLimits,
}

impl MetricLearner {
    /// Draws a stratified sample of the rows of positive weight. No other row's label is read.
    pub(crate) fn new(
        (rows, targets, weights): (&Rows, &Targets, &[f64]),
        MetricBudget { min_sample_size, gradient_row_count }: MetricBudget,
        seed: u64,
        limits: &FitLimits,
    ) -> Result<Self, Error> {
        let members = select_members(targets, weights);
        let order = StratifiedOrder::new(&compute_strata(targets, &members), seed);
        let sample_size = (members.len() / 4).clamp(min_sample_size, MAX_SAMPLE_SIZE);
        let sample = gather(&members, &order.draw_sample(sample_size));
        let targets = match gather_targets(targets, &sample) {
            Targets::Classes { classes, indices } if classes.len() > MAX_CLASS_COUNT => {
                compact_classes(&indices)?.1
            }
            targets => targets,
        };
        let mut weights = gather(weights, &sample);
        if let Targets::Classes { classes, indices } = &targets {
            // Half balanced, since an SVM that ignores a rare class has no gradient towards it.
            let factors = ClassWeights::Balanced.factors(classes, indices, Some(&weights))?;
            weights
                .iter_mut()
                .zip(indices)
                .for_each(|(weight, &class)| *weight *= factors[class as usize].sqrt());
        }
        let limits = FitLimits {
            tolerance: Tolerance::Loose,
            max_iterations: Some(MAX_ITERATIONS),
            ..limits.clone()
        };
        Ok(Self { rows: rows.select(&sample), targets, weights, gradient_row_count, seed, limits })
    }

    /// Runs the last round of `metric`. `previous` is the preprocessor of the round before it.
    pub(crate) fn run_round(
        &self,
        previous: &Preprocessor,
        metric: MetricLearning,
    ) -> Result<Preprocessor, Error> {
        match metric {
            MetricLearning::None => Ok(previous.clone()),
            MetricLearning::Diagonal { .. } => {
                self.update(previous, KernelKind::Laplacian, update_diagonal)
            }
            MetricLearning::Full { .. } => {
                self.update(previous, KernelKind::Exponential, update_projection)
            }
            MetricLearning::MutualInformation { exponent } => {
                let all_rows: Vec<usize> = (0..self.rows.len()).collect();
                let strata = compute_strata(&self.targets, &all_rows);
                let relevance =
                    Relevance::measure(&previous.transform(&self.rows)?, &strata, &self.weights);
                let scaler = previous.scaler.clone().weighted(&relevance.compute_weights(exponent));
                Ok(Preprocessor { scaler, ..previous.clone() })
            }
        }
    }

    /// Trains an SVM with `kernel` on `previous`'s features, and passes its gradients to `apply`.
    fn update(
        &self,
        previous: &Preprocessor,
        kernel: KernelKind,
        apply: fn(Preprocessor, &Gradients) -> Preprocessor,
    ) -> Result<Preprocessor, Error> {
        let previous = normalize_distances(previous.clone(), &self.rows, kernel, self.seed)?;
        let rows = previous.transform(&self.rows)?;
        let svm = SvmConfig { kernel: kernel.build_kernel(1.0, None), c: C, epsilon: EPSILON };
        let config = EstimatorConfig { algorithm: Algorithm::Exact(svm), seed: self.seed };
        let all_rows: Vec<usize> = (0..rows.len()).collect();
        let cache = GramCacheOptions { fit_count: 1, memory: self.limits.memory / 2 };
        let data =
            TrainingData::new(rows.clone(), &all_rows, self.targets.clone(), &config, cache)?;
        let fit = data.fit(&config, &self.weights, &self.limits, None)?;
        Ok(match data.into_estimator(fit, &self.weights, &self.rows)?.expansion() {
            Some(svm) => apply(
                previous,
                &Gradients::compute(svm, &rows, &self.targets, self.gradient_row_count)?,
            ),
            None => previous,
        })
    }
}

/// The rows of positive weight in the [`MAX_CLASS_COUNT`] classes with the most weight.
fn select_members(targets: &Targets, weights: &[f64]) -> Vec<usize> {
    let weighted_rows = (0..weights.len()).filter(|&row| weights[row] > 0.0);
    let Targets::Classes { classes, indices } = targets else { return weighted_rows.collect() };
    let totals = classes.totals(indices, Some(weights));
    let mut selected: Vec<u32> = (0..classes.len() as u32).collect();
    selected.sort_by(|&a, &b| totals[b as usize].total_cmp(&totals[a as usize]));
    selected.truncate(MAX_CLASS_COUNT);
    weighted_rows.filter(|&row| selected.contains(&indices[row])).collect()
}

/// Multiplies each feature by the root mean square of the gradient along it. Each segment of a
/// piecewise linear map gets the mean near its own values, which stretches a feature around the
/// thresholds where it matters.
fn update_diagonal(previous: Preprocessor, gradients: &Gradients) -> Preprocessor {
    let profiles: Vec<_> =
        (0..gradients.matrix.ncols()).map(|feature| gradients.build_profile(feature)).collect();
    let overall_mean =
        profiles.iter().map(|profile| profile.mean_square()).sum::<f64>() / profiles.len() as f64;
    if !overall_mean.is_normal() {
        return previous;
    }
    let get_weight = |feature: usize, low: f64, high: f64| {
        let local_mean = profiles[feature].compute_local_mean_square(low, high, WINDOW_FRACTION);
        let mean =
            LOCAL_FRACTION * local_mean + (1.0 - LOCAL_FRACTION) * profiles[feature].mean_square();
        (mean / overall_mean).sqrt()
    };
    Preprocessor { scaler: previous.scaler.warped(get_weight), ..previous }
}

/// Composes the projection with Lᵀ, for the Cholesky factor L of M: ‖Lᵀx‖² = xᵀMx.
fn update_projection(previous: Preprocessor, gradients: &Gradients) -> Preprocessor {
    let mut outer_product = gradients.matrix.transpose() * &gradients.matrix;
    let mean_eigenvalue = outer_product.trace() / outer_product.nrows() as f64;
    outer_product /= mean_eigenvalue;
    outer_product.set_diagonal(&outer_product.diagonal().add_scalar(RIDGE));
    match outer_product.cholesky().filter(|_| mean_eigenvalue.is_normal()) {
        Some(factor) => {
            let projection = Projection::compose(factor.l().transpose(), previous.projection());
            Preprocessor { projection: Some(projection), ..previous }
        }
        None => previous,
    }
}
