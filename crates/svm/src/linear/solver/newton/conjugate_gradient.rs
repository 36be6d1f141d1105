//! The conjugate gradient method with a diagonal preconditioner.

use widemargin_simd::Level;

/// An approximate solution of A·x = b.
pub(super) struct LinearSolution {
    pub(super) values: Vec<f64>,
    pub(super) iterations: usize,
}

/// Iterates from x = 0 until the preconditioned residual norm has fallen by the factor `tolerance`.
/// `multiply` writes A·p, given p.
pub(super) fn solve_conjugate_gradient(
    mut multiply: impl FnMut(&[f64], &mut [f64]),
    diagonal: &[f64],
    right_side: &[f64],
    tolerance: f64,
    mut should_stop: impl FnMut(usize) -> bool,
) -> LinearSolution {
    let level = Level::best();
    let precondition = |residual: &[f64], preconditioned: &mut Vec<f64>| {
        preconditioned.clear();
        preconditioned.extend(residual.iter().zip(diagonal).map(|(value, scale)| value / scale));
        level.dot(residual, preconditioned)
    };
    let mut solution = LinearSolution { values: vec![0.0; right_side.len()], iterations: 0 };
    let mut residual = right_side.to_vec();
    let mut preconditioned = Vec::new();
    let mut squared_norm = precondition(&residual, &mut preconditioned);
    let target = tolerance * tolerance * squared_norm;
    let mut direction = preconditioned.clone();
    let mut product = vec![0.0; right_side.len()];
    while squared_norm > target {
        multiply(&direction, &mut product);
        let step = squared_norm / level.dot(&direction, &product);
        if !(step > 0.0 && step.is_finite()) {
            break;
        }
        level.add_scaled(step, &direction, &mut solution.values);
        level.add_scaled(-step, &product, &mut residual);
        solution.iterations += 1;
        if should_stop(solution.iterations) {
            break;
        }
        let previous_norm = squared_norm;
        squared_norm = precondition(&residual, &mut preconditioned);
        level.add_scaled(squared_norm / previous_norm, &direction, &mut preconditioned);
        std::mem::swap(&mut direction, &mut preconditioned);
    }
    solution
}
