//! Feature selection, scaling and the learned metric.

use widemargin::data::Scaler;
use widemargin::parts::Preprocessor;

use crate::graph::Tensor;

/// Maps `features` to the rows that the estimator takes.
pub(crate) fn transform<'g>(preprocessor: &Preprocessor, features: Tensor<'g>) -> Tensor<'g> {
    let graph = features.graph;
    let selected = preprocessor
        .selected_features()
        .map_or(features, |indices| features.gather(graph.add_indices(indices), 1));
    let scaled = scale(preprocessor.scaler(), selected);
    let Some(projection) = preprocessor.projection() else { return scaled };
    // A in column-major order is Aᵀ in row-major order.
    let feature_count = preprocessor.scaler().features();
    scaled.matmul(graph.add_constant(&[feature_count; 2], projection.columns().iter().copied()))
}

fn scale<'g>(scaler: &Scaler, features: Tensor<'g>) -> Tensor<'g> {
    let graph = features.graph;
    if let Some(knots) = scaler.knots() {
        return interpolate(&knots, features);
    }
    if let Some(maps) = scaler.affine_parameters() {
        let origins = graph.add_vector(maps.iter().map(|&(origin, _)| origin));
        let factors = graph.add_vector(maps.iter().map(|&(_, factor)| factor));
        return ((features - origins) * factors)
            .clamp(-Scaler::MAX_ABS_VALUE, Scaler::MAX_ABS_VALUE);
    }
    // Unit norm scaling has a weight for each feature, and no shift.
    let weights =
        graph.add_vector((0..scaler.features()).map(|feature| scaler.apply(feature, 1.0)));
    let weighted = (features * weights).clamp(-Scaler::MAX_ABS_VALUE, Scaler::MAX_ABS_VALUE);
    let norms = (weighted * weighted).reduce_sum(1).sqrt();
    weighted / norms.greater(0.0).select(norms, 1.0)
}

/// Applies each feature's piecewise linear map. All features' knots are in one array, which a
/// branchless binary search indexes, so memory does not grow with the number of knots.
fn interpolate<'g>(knots: &[&[(f64, f64)]], features: Tensor<'g>) -> Tensor<'g> {
    let graph = features.graph;
    let mut first_indices = Vec::new();
    let mut last_indices = Vec::new();
    let mut slopes = Vec::new();
    for map in knots {
        first_indices.push(slopes.len() as i64);
        slopes.extend(
            map.array_windows()
                .map(|[low, high]| ((high.1 - low.1) / (high.0 - low.0)).min(f64::MAX)),
        );
        last_indices.push(slopes.len() as i64);
        slopes.push(0.0);
    }
    let inputs = graph.add_vector(knots.iter().copied().flatten().map(|knot| knot.0));
    let outputs = graph.add_vector(knots.iter().copied().flatten().map(|knot| knot.1));
    let first_indices = graph.add_vector(first_indices);
    let last_indices = graph.add_vector(last_indices);
    let values = features.clamp(inputs.gather(first_indices, 0), inputs.gather(last_indices, 0));

    // The index of the last knot whose input is at most the value.
    let mut indices = first_indices;
    let max_knot_count = knots.iter().map(|map| map.len()).max().unwrap_or(1);
    for bit in (0..max_knot_count.next_power_of_two().ilog2()).rev() {
        let candidates = (indices + (1_i64 << bit)).min(last_indices);
        indices = inputs.gather(candidates, 0).less_or_equal(values).select(candidates, indices);
    }
    let offsets = values - inputs.gather(indices, 0);
    outputs.gather(indices, 0) + offsets * graph.add_vector(slopes).gather(indices, 0)
}
