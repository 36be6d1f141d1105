//! Platt's sigmoids, then pairwise coupling by the second method of Wu, Lin and Weng (2004).
//!
//! The model's coordinate descent stops at a loose tolerance. The graph takes the same steps,
//! because the exact minimum would differ from its result by up to about 0.001.

use widemargin::svm::{Calibration, PlattScaler, class_pairs};

use crate::graph::Tensor;
use crate::proto::DataType;

/// Maps `margins` of shape [rows, classes, classes] to probabilities of shape [rows, classes].
pub(super) fn compute_probabilities<'g>(
    sigmoids: &[Option<PlattScaler>],
    margins: Tensor<'g>,
    class_count: usize,
) -> Tensor<'g> {
    let graph = margins.graph;
    let mut slopes = vec![0.0; class_count * class_count];
    let mut intercepts = slopes.clone();
    let mut is_fitted = vec![false; slopes.len()];
    for ((first, second), sigmoid) in class_pairs(class_count).zip(sigmoids) {
        let Some(sigmoid) = sigmoid else { continue };
        for (index, sign) in
            [(first * class_count + second, -1.0), (second * class_count + first, 1.0)]
        {
            slopes[index] = sigmoid.slope;
            intercepts[index] = sign * sigmoid.intercept;
            is_fitted[index] = true;
        }
    }
    let is_present: Vec<bool> =
        is_fitted.chunks(class_count).map(|row| row.contains(&true)).collect();

    // rᵢⱼ = P(i | i or j), or 0 for a pair without a sigmoid.
    let shape = [class_count; 2];
    let logits =
        margins * graph.add_constant(&shape, slopes) + graph.add_constant(&shape, intercepts);
    let clamped =
        logits.sigmoid().clamp(Calibration::MIN_PROBABILITY, 1.0 - Calibration::MIN_PROBABILITY);
    let pairwise = graph.add_constant(&shape, is_fitted).select(clamped, 0.0);
    if sigmoids.iter().flatten().count() <= 1 {
        return pairwise.reduce_sum(2).squeeze(2);
    }

    // Qᵢᵢ = Σⱼ rⱼᵢ², and Qᵢⱼ = −rᵢⱼrⱼᵢ.
    let classes = graph.add_vector(0..class_count as i64);
    let diagonal = (pairwise * pairwise).reduce_sum(1);
    let off_diagonal = pairwise * pairwise.transpose([0, 2, 1]) * -1.0;
    minimize_quadratic(
        classes.unsqueeze(1).equal(classes).select(diagonal, off_diagonal),
        &is_present,
    )
}

/// Minimizes pᵀQp over the distributions on the present classes, for each row's Q in `matrices`.
fn minimize_quadratic<'g>(matrices: Tensor<'g>, is_present: &[bool]) -> Tensor<'g> {
    let graph = matrices.graph;
    let present_classes: Vec<i64> =
        (0..is_present.len() as i64).filter(|&class| is_present[class as usize]).collect();
    let present_count = present_classes.len();
    let present_classes = graph.add_vector(present_classes);
    let classes = graph.add_vector(0..is_present.len() as i64);
    let uniform = graph.add_vector(
        is_present.iter().map(|&is_present| f64::from(is_present) / present_count as f64),
    );
    let iteration_limit = is_present.len().max(Calibration::MIN_ITERATION_LIMIT) as i64;

    let start = matrices.create_zeros(1) + uniform;
    let [probabilities] = graph.repeat_while(iteration_limit, [start], |_, [probabilities]| {
        let product = (matrices * probabilities.unsqueeze(1)).reduce_sum(2).squeeze(2);
        let objective = (probabilities * product).reduce_sum(1);
        let violation = (product.gather(present_classes, 1) - objective).abs().reduce_max(1);
        let is_active = violation.greater(Calibration::TOLERANCE / present_count as f64);

        let state = [probabilities, product, objective];
        let [probabilities, ..] = graph.repeat(present_count as i64, state, |index, state| {
            let class = present_classes.gather(index, 0);
            take_step(matrices, class, classes.equal(class), is_active, state)
        });
        let active_count = is_active.squeeze(1).cast(DataType::Double).reduce_sum(0).squeeze(0);
        (active_count.greater(0.0), [probabilities])
    });
    probabilities
}

/// Updates p, Qp and pᵀQp along the coordinate `class`, in the rows that have not converged.
fn take_step<'g>(
    matrices: Tensor<'g>,
    class: Tensor<'g>,
    is_class: Tensor<'g>,
    is_active: Tensor<'g>,
    [probabilities, product, objective]: [Tensor<'g>; 3],
) -> [Tensor<'g>; 3] {
    let matrix_row = matrices.gather(class, 1);
    let curvature = matrix_row.gather(class, 1).unsqueeze(1);
    let gradient = product.gather(class, 1).unsqueeze(1);
    let step = is_active.select((objective - gradient) / curvature, 0.0);
    let total = step + 1.0;
    [
        is_class.select(probabilities + step, probabilities) / total,
        (product + step * matrix_row) / total,
        (objective + step * (step * curvature + gradient * 2.0)) / (total * total),
    ]
}
