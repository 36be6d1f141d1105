//! The cost model and the score aggregation of kernel SVM prediction.

use widemargin::svm::{Kernel, KernelExpansion, class_pairs};

/// The cost of a kernel's exponential or power, in multiply-adds.
const KERNEL_TRANSFORM_COST: usize = 16;

/// Estimates the multiply-adds needed to predict one row.
pub(crate) fn estimate_row_cost(expansion: &KernelExpansion) -> usize {
    let support_vectors = expansion.support_vectors();
    let output_count = expansion.biases().len();
    let kernel_cost =
        support_vectors.values().len() + KERNEL_TRANSFORM_COST * support_vectors.len();
    let expansion_cost = kernel_cost + expansion.coefficients().len();
    match expansion.kernel() {
        Kernel::Linear => expansion_cost.min(support_vectors.features() * output_count),
        _ => expansion_cost + output_count,
    }
}

/// Aggregates one-vs-one decision values into one score per class: votes + s / (3 (|s| + 1)), where
/// s sums the class's decision values. The second term lies in (−⅓, ⅓), so it only breaks ties.
pub(super) fn aggregate_class_scores(decisions: &[f64], scores: &mut [f64]) {
    scores.fill(0.0);
    for ((first, second), decision) in class_pairs(scores.len()).zip(decisions) {
        scores[first] -= decision;
        scores[second] += decision;
    }
    scores.iter_mut().for_each(|sum| *sum /= 3.0 * (sum.abs() + 1.0));
    for ((first, second), &decision) in class_pairs(scores.len()).zip(decisions) {
        scores[if decision > 0.0 { second } else { first }] += 1.0;
    }
}
