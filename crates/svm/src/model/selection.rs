//! The selection of the cheapest arithmetic that is accurate enough for a model.

use std::sync::OnceLock;

use widemargin_data::Row;
use widemargin_simd::Real;

use super::blocked::{BlockedExpansion, Coefficients, Reducer};
use super::distinct::merge_duplicates;
use super::evaluator::{Evaluator, Scratch, TiledEvaluator};
use super::parameters::ModelParameters;
use crate::kernel::{FeatureLayout, KernelMatrix, NormStatistics, Points, Precision, RowSource};

/// The largest difference between a decision value and its scalar `f64` evaluation.
const MAX_ERROR: f64 = 1e-3;
/// Coefficients of a smaller norm would lose digits, or underflow, in `f32`.
const MIN_F32_NORM: f64 = 1e-20;
/// The support vectors at which `f32` is compared with `f64` if the a priori bound is too large.
const SAMPLE_SIZE: usize = 24;
/// The error at any row is assumed to be within this multiple of the sample's RMS error.
const SAMPLE_SAFETY_FACTOR: f64 = 10.0;
/// With more than two classes, each is summed separately, so terms do not cancel and the sums have this
/// much more error, in units of the machine epsilon.
const MULTICLASS_SUM_ERROR: f64 = 24.0;

/// A fast evaluator, and an accurate one that is built on demand if the fast one may be inaccurate.
#[derive(Debug, Clone)]
pub(super) struct Evaluators {
    pub(super) fast: Evaluator,
    fallback: Option<Fallback>,
}

#[derive(Debug, Clone)]
struct Fallback {
    /// For each decision function of the fast evaluator.
    error_bounds: Vec<f64>,
    tolerance: f64,
    builder: EvaluatorBuilder,
    /// `None` if measurement shows that the fast evaluator is accurate.
    accurate: OnceLock<Option<Evaluator>>,
}

impl Evaluators {
    pub(super) fn new(parameters: &ModelParameters, allows_f32: bool) -> Self {
        if let Some(fast) = Evaluator::build_linear(parameters) {
            return Self { fast, fallback: None };
        }
        let builder = EvaluatorBuilder::new(parameters);
        let Some((fast, error_bounds)) =
            allows_f32.then(|| builder.build_f32(parameters)).flatten()
        else {
            return Self { fast: builder.build_f64(parameters), fallback: None };
        };
        let tolerance = MAX_ERROR * measure_output_scale(&fast, parameters);
        let may_be_inaccurate = error_bounds.iter().any(|&bound| bound > tolerance);
        let fallback = may_be_inaccurate.then(|| Fallback {
            error_bounds,
            tolerance,
            builder,
            accurate: OnceLock::new(),
        });
        Self { fast, fallback }
    }

    /// The error bounds of the fast evaluator, unless it is known to be accurate.
    pub(super) fn error_bounds(&self) -> Option<&[f64]> {
        self.fallback.as_ref().map(|fallback| &*fallback.error_bounds)
    }

    /// Whether the error bound of `f32` is at most `factor` times the required accuracy.
    pub(super) fn is_f32_within(&self, factor: f64) -> bool {
        let is_within = |fallback: &Fallback| {
            fallback.error_bounds.iter().all(|&bound| bound <= factor * fallback.tolerance)
        };
        matches!(self.fast, Evaluator::F32(_)) && self.fallback.as_ref().is_none_or(is_within)
    }

    pub(super) fn get_accurate(&self, parameters: &ModelParameters) -> &Evaluator {
        let Some(fallback) = &self.fallback else { return &self.fast };
        let accurate = get_or_init_unlocked(&fallback.accurate, || {
            let accurate = fallback.builder.build_f64(parameters);
            let agrees = agree_within([&self.fast, &accurate], parameters, fallback.tolerance);
            (!agrees).then_some(accurate)
        });
        accurate.as_ref().unwrap_or(&self.fast)
    }
}

/// Runs `initialize` outside the lock: a rayon thread that waits runs other tasks, which might request
/// the same value and deadlock.
pub(super) fn get_or_init_unlocked<T>(cell: &OnceLock<T>, initialize: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = initialize();
        cell.get_or_init(|| value)
    })
}

/// The preprocessing that the evaluators of both precisions share.
#[derive(Debug, Clone)]
struct EvaluatorBuilder {
    distinct: Coefficients,
    layout: FeatureLayout,
    /// The L2 norm of each decision function's coefficients, to which rounding errors are proportional.
    norms: Vec<f64>,
}

impl EvaluatorBuilder {
    fn new(parameters: &ModelParameters) -> Self {
        let vectors = &parameters.support_vectors;
        let distinct = merge_duplicates(parameters);
        let layout = FeatureLayout::new(vectors, &distinct.points, parameters.kernel.geometry());
        // The errors of merged terms are correlated.
        let multiplicity = vectors.len() as f64 / distinct.points.len().max(1) as f64;
        let compute_norm = |terms: Vec<(usize, f64)>| {
            let squares = terms.iter().map(|(_, coefficient)| coefficient * coefficient);
            (multiplicity * squares.sum::<f64>()).sqrt()
        };
        Self { distinct, layout, norms: parameters.iter_terms().map(compute_norm).collect() }
    }

    /// An `f32` evaluator, with the error bound of each decision function.
    fn build_f32(&self, parameters: &ModelParameters) -> Option<(Evaluator, Vec<f64>)> {
        let kernel = &parameters.kernel;
        let underflows = self.norms.iter().all(|&norm| norm < MIN_F32_NORM);
        // Only a distance kernel's error is bounded for every query.
        if !kernel.geometry().is_distance() || underflows {
            return None;
        }
        let (tiled, statistics) = self.build_tiled(parameters);
        let epsilon = <f32 as Real>::EPSILON;
        let sum_error = if self.norms.len() > 1 { MULTICLASS_SUM_ERROR * epsilon } else { 0.0 };
        let unit_error = statistics.estimate_unit_error(kernel, epsilon) + sum_error;
        let error_bounds = self.norms.iter().map(|norm| norm * unit_error).collect();
        (statistics.select_precision(kernel) == Ok(Precision::F32))
            .then_some((Evaluator::F32(tiled), error_bounds))
    }

    /// An `f64` evaluator, which uses tiles unless their cancellation error is too large.
    fn build_f64(&self, parameters: &ModelParameters) -> Evaluator {
        let kernel = parameters.get_effective_kernel();
        if !kernel.is_opaque() {
            let (tiled, statistics) = self.build_tiled(parameters);
            let unit_error = statistics.estimate_unit_error(kernel, f64::EPSILON);
            let allows_tiles = statistics
                .select_precision(kernel)
                .is_ok_and(|precision| precision != Precision::Direct);
            if allows_tiles && self.norms.iter().all(|norm| norm * unit_error <= MAX_ERROR) {
                return Evaluator::F64(tiled);
            }
        }
        let rows = RowSource::All(&parameters.support_vectors);
        let matrix = KernelMatrix::Direct { queries: rows, columns: rows, kernel };
        Evaluator::Direct(BlockedExpansion::new(
            matrix,
            matrix.select_block_width(),
            &self.distinct,
            &parameters.biases,
        ))
    }

    fn build_tiled<T: Real>(
        &self,
        parameters: &ModelParameters,
    ) -> (TiledEvaluator<T>, NormStatistics) {
        let layout = &self.layout;
        let transform = parameters.kernel.transform(layout.pairing());
        let points = Points::new(layout, &parameters.support_vectors, &self.distinct.points, true);
        let statistics = points.compute_statistics();
        let mut coefficients = self.distinct.clone();
        coefficients.points = (0..coefficients.points.len() as u32).collect();
        let matrix = KernelMatrix::Tiled { layout, points: &points, transform };
        let expansion = BlockedExpansion::new(
            matrix,
            matrix.select_block_width(),
            &coefficients,
            &parameters.biases,
        );
        (
            TiledEvaluator {
                layout: layout.clone(),
                transform,
                expansion,
                cost: statistics.estimate_cost::<T>(),
            },
            statistics,
        )
    }
}

/// The decision values at a sample of support vectors, where kernel values and their errors are largest.
fn evaluate_sample(evaluator: &Evaluator, parameters: &ModelParameters) -> Vec<f64> {
    let vectors = &parameters.support_vectors;
    let sample: Vec<Row> =
        (0..SAMPLE_SIZE).map(|rank| vectors.row(rank * vectors.len() / SAMPLE_SIZE)).collect();
    let reducer = Reducer::identity(parameters.biases.len());
    let mut decisions = vec![0.0; SAMPLE_SIZE * reducer.width];
    evaluator.evaluate_batch(
        parameters,
        &sample,
        &mut Scratch::new(SAMPLE_SIZE),
        reducer,
        &mut decisions,
    );
    decisions
}

/// The unit of the accuracy requirement. A classifier's margin is 1, but a target may be much smaller.
fn measure_output_scale(evaluator: &Evaluator, parameters: &ModelParameters) -> f64 {
    if parameters.class_sizes.len() > 1 {
        return 1.0;
    }
    let decisions = evaluate_sample(evaluator, parameters).into_iter();
    let deviations = decisions.map(|decision| (decision - parameters.biases[0]).abs());
    deviations.fold(0.0, f64::max).min(1.0)
}

fn agree_within(evaluators: [&Evaluator; 2], parameters: &ModelParameters, tolerance: f64) -> bool {
    let [actual, expected] = evaluators.map(|evaluator| evaluate_sample(evaluator, parameters));
    let function_count = parameters.biases.len();
    (0..function_count).all(|function| {
        let pairs = actual.iter().zip(&expected).skip(function).step_by(function_count);
        let squared_errors = pairs.map(|(actual, expected)| (actual - expected).powi(2));
        let rms_error = (squared_errors.sum::<f64>() / SAMPLE_SIZE as f64).sqrt();
        SAMPLE_SAFETY_FACTOR * rms_error <= tolerance
    })
}
