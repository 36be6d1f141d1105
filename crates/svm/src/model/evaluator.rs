//! A model prepared for prediction in one arithmetic.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;
use widemargin_data::{Row, Rows, with_values};
use widemargin_simd::{KernelTransform, Real};

use super::blocked::{BlockedExpansion, Reducer, Workspace};
use super::parameters::ModelParameters;
use crate::error::SvmError;
use crate::kernel::{FeatureLayout, Kernel, KernelMatrix, Points, RowSource, estimate_direct_cost};
use crate::output::{allocate_output, are_all_finite};

/// Linear weights are stored up to this count, or up to that of the support vectors' values.
const MAX_LINEAR_WEIGHTS: usize = 1 << 23;
const LINEAR_BATCH_SIZE: usize = 256;

#[derive(Debug, Clone)]
pub(super) enum Evaluator {
    /// For each feature, its weight in each decision function.
    Linear(Vec<f64>),
    F32(TiledEvaluator<f32>),
    F64(TiledEvaluator<f64>),
    Direct(BlockedExpansion<f64>),
}

#[derive(Debug, Clone)]
pub(super) struct TiledEvaluator<T: Real> {
    pub(super) layout: FeatureLayout,
    pub(super) transform: KernelTransform,
    pub(super) expansion: BlockedExpansion<T>,
    /// The cycles per kernel value.
    pub(super) cost: f64,
}

#[derive(Debug, Default)]
struct TileScratch<T> {
    points: Option<Points<T>>,
    workspace: Workspace<T>,
}

/// One thread's buffers.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    /// 0, 1, 2, …: the point indices of a batch.
    indices: Vec<u32>,
    single: TileScratch<f32>,
    double: TileScratch<f64>,
    decisions: Vec<f64>,
}

impl Scratch {
    pub(super) fn new(batch_size: usize) -> Self {
        Self { indices: (0..batch_size as u32).collect(), ..Self::default() }
    }
}

impl Evaluator {
    /// The primal weights of a linear model, unless they would take too much memory.
    pub(super) fn build_linear(parameters: &ModelParameters) -> Option<Self> {
        let function_count = parameters.biases.len();
        let weight_count = function_count.saturating_mul(parameters.support_vectors.features());
        let max_count = MAX_LINEAR_WEIGHTS.max(parameters.support_vectors.values().len());
        if !matches!(parameters.get_effective_kernel(), Kernel::Linear) || weight_count > max_count
        {
            return None;
        }
        let mut weights = vec![0.0; weight_count];
        for (function, terms) in parameters.iter_terms().enumerate() {
            parameters.add_linear_weights(
                &terms,
                &mut weights[function.min(weight_count)..],
                function_count,
            );
        }
        Some(Self::Linear(weights))
    }

    /// Evaluates all `rows` in parallel.
    pub(super) fn evaluate_rows(
        &self,
        parameters: &ModelParameters,
        rows: &Rows,
        reducer: Reducer,
    ) -> Result<Vec<f64>, SvmError> {
        if !rows.is_sparse() {
            rows.check_features(parameters.support_vectors.features())?;
        }
        let (batch_size, batches_per_task) = match self {
            Self::Linear(_) => {
                let term_count = rows.values().len() / rows.len().max(1) + 1;
                (LINEAR_BATCH_SIZE, LINEAR_BATCH_SIZE / (term_count * parameters.biases.len()) + 1)
            }
            Self::F32(tiled) => tiled.expansion.plan_batches(tiled.cost, rows.len()),
            Self::F64(tiled) => tiled.expansion.plan_batches(tiled.cost, rows.len()),
            Self::Direct(expansion) => {
                expansion.plan_batches(estimate_direct_cost(rows), rows.len())
            }
        };
        let has_overflowed = AtomicBool::new(false);
        let check_and_reduce = |decisions: &[f64], output: &mut [f64]| {
            if !are_all_finite(decisions) {
                has_overflowed.store(true, Relaxed);
            }
            (reducer.reduce)(decisions, output);
        };
        let reducer = Reducer { reduce: &check_and_reduce, ..reducer };
        let evaluate_batch = |scratch: &mut Scratch, (batch, output): (usize, &mut [f64])| {
            let indices = (batch * batch_size..rows.len()).take(batch_size);
            let rows: Vec<Row> = indices.map(|index| rows.row(index)).collect();
            self.evaluate_batch(parameters, &rows, scratch, reducer, output);
        };
        let mut output = allocate_output(rows.len(), reducer.width)?;
        let batches =
            output.par_chunks_mut(batch_size.saturating_mul(reducer.width).max(1)).enumerate();
        batches
            .with_min_len(batches_per_task)
            .for_each_init(|| Scratch::new(batch_size), evaluate_batch);
        if has_overflowed.load(Relaxed) { Err(SvmError::Overflow) } else { Ok(output) }
    }

    pub(super) fn evaluate_batch(
        &self,
        parameters: &ModelParameters,
        rows: &[Row],
        scratch: &mut Scratch,
        reducer: Reducer,
        output: &mut [f64],
    ) {
        let queries = &scratch.indices[..rows.len()];
        match self {
            Self::F32(tiled) => {
                tiled.evaluate_batch(rows, queries, &mut scratch.single, reducer, output)
            }
            Self::F64(tiled) => {
                tiled.evaluate_batch(rows, queries, &mut scratch.double, reducer, output)
            }
            Self::Direct(expansion) => {
                let matrix = KernelMatrix::Direct {
                    queries: RowSource::Slice(rows),
                    columns: RowSource::All(&parameters.support_vectors),
                    kernel: &parameters.kernel,
                };
                expansion.evaluate(matrix, queries, &mut scratch.double.workspace, reducer, output);
            }
            Self::Linear(weights) => {
                let decisions = &mut scratch.decisions;
                for (&row, output) in rows.iter().zip(output.chunks_exact_mut(reducer.width)) {
                    decisions.clone_from(&parameters.biases);
                    add_linear_terms(row, weights, decisions);
                    (reducer.reduce)(decisions, output);
                }
            }
        }
    }
}

impl<T: Real> TiledEvaluator<T> {
    fn evaluate_batch(
        &self,
        rows: &[Row],
        queries: &[u32],
        scratch: &mut TileScratch<T>,
        reducer: Reducer,
        output: &mut [f64],
    ) {
        let layout = &self.layout;
        let points = scratch.points.get_or_insert_with(|| Points::empty(layout));
        points.refill(layout, rows.iter().copied());
        let matrix = KernelMatrix::Tiled { layout, points, transform: self.transform };
        self.expansion.evaluate(matrix, queries, &mut scratch.workspace, reducer, output);
    }
}

/// Adds each feature's value times its `weights` to `decisions`, in feature order.
fn add_linear_terms(row: Row, weights: &[f64], decisions: &mut [f64]) {
    if let (Row::Dense(values), [decision]) = (row, &mut *decisions) {
        *decision = with_values!(values, |values| {
            let terms = values.iter().zip(weights).map(|(value, weight)| value.to_f64() * weight);
            terms.fold(*decision, |sum, term| sum + term)
        });
        return;
    }
    row.nonzeros().for_each(|(feature, value)| {
        let weights = weights.get(feature * decisions.len()..).unwrap_or_default();
        decisions
            .iter_mut()
            .zip(weights)
            .for_each(|(decision, weight)| *decision += value * weight);
    });
}
