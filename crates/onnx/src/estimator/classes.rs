//! One score for each of the model's classes, from an estimator's own outputs.

use widemargin::parts::ABSENT_CLASS_SCORE;

use crate::graph::Tensor;

/// Two classes have the scores −f and f.
pub(super) fn expand_binary(decisions: Tensor) -> Tensor {
    decisions * decisions.graph.add_vector([-1.0, 1.0])
}

/// Scores for all classes, from `local_scores` for the `classes` that an estimator was trained on.
pub(super) fn expand_classes<'g>(
    local_scores: Tensor<'g>,
    classes: Tensor<'g>,
    class_count: usize,
) -> Tensor<'g> {
    let absent_scores = local_scores.reduce_min(1).min(ABSENT_CLASS_SCORE);
    let row_shape = local_scores.graph.add_vector([class_count as i64]);
    absent_scores.expand(row_shape).scatter(classes, local_scores, 1)
}

/// `decisions` has one column for each of three or more `classes`, and otherwise one in all.
pub(super) fn expand_one_vs_rest<'g>(
    decisions: Tensor<'g>,
    classes: &[u32],
    class_count: usize,
) -> Tensor<'g> {
    let local_scores = if classes.len() == 2 { expand_binary(decisions) } else { decisions };
    if classes.len() == class_count {
        return local_scores;
    }
    expand_classes(local_scores, decisions.graph.add_indices(classes), class_count)
}
