//! The proximal Newton direction under the L1 penalty: the minimiser d of
//! ‖w + d‖₁ − vᵀd + ½·dᵀ(H + Λ)d, where v = Σ βᵢxᵢ and Λ is a diagonal damping term.
//!
//! Coordinate descent finds the signs of w + d. With the signs fixed the problem is a linear system,
//! which is much faster to solve as such when features are correlated.

use nalgebra::{Cholesky, DVector, Dyn};

use super::columns::Columns;
use super::conjugate_gradient::solve_conjugate_gradient;

const SWEEPS_PER_ROUND: usize = 4;
const MAX_CONJUGATE_GRADIENT_ITERATIONS: usize = 30;
const CONJUGATE_GRADIENT_TOLERANCE: f64 = 0.05;

/// One coordinate of the subproblem.
#[derive(Clone, Copy)]
pub(super) struct Coordinate {
    pub(super) weight: f64,
    pub(super) dual_weight: f64,
    pub(super) damping: f64,
}

pub(super) struct Lasso<'a, H> {
    hessian: &'a H,
    coordinates: &'a [Coordinate],
    /// The diagonal of H + Λ.
    diagonal: Vec<f64>,
    /// w + d.
    point: Vec<f64>,
    image: Vec<f64>,
}

impl<'a, H: Columns> Lasso<'a, H> {
    pub(super) fn new(hessian: &'a H, coordinates: &'a [Coordinate]) -> Self {
        let compute_diagonal = |(index, coordinate): (usize, &Coordinate)| {
            hessian.diagonal_entry(index) + coordinate.damping
        };
        Self {
            hessian,
            coordinates,
            diagonal: coordinates.iter().enumerate().map(compute_diagonal).collect(),
            point: coordinates.iter().map(|coordinate| coordinate.weight).collect(),
            image: vec![0.0; hessian.image_length()],
        }
    }

    /// Returns w + d.
    pub(super) fn solve(mut self, is_cancelled: impl Fn() -> bool) -> Vec<f64> {
        let target = H::TOLERANCE * self.run_sweep();
        for _ in 0..H::MAX_ROUNDS {
            self.minimize_on_support();
            if (0..SWEEPS_PER_ROUND).any(|_| self.run_sweep() <= target) || is_cancelled() {
                break;
            }
        }
        self.point
    }

    /// One entry of the gradient of the smooth terms.
    fn compute_gradient(&self, index: usize) -> f64 {
        let Coordinate { weight, dual_weight, damping } = self.coordinates[index];
        let product = self.hessian.compute_product(index, &self.image);
        product + damping * (self.point[index] - weight) - dual_weight
    }

    /// Minimises along each coordinate by soft thresholding. Returns the norm of the KKT violations.
    fn run_sweep(&mut self) -> f64 {
        let mut squared_violation = 0.0;
        for index in 0..self.point.len() {
            let curvature = self.diagonal[index];
            let unpenalized = curvature * self.point[index] - self.compute_gradient(index);
            let optimum = (unpenalized - unpenalized.clamp(-1.0, 1.0)) / curvature;
            let step = optimum - self.point[index];
            if step != 0.0 {
                self.hessian.add_step(index, step, &mut self.image);
                self.point[index] = optimum;
                squared_violation += (curvature * step).powi(2);
            }
        }
        squared_violation.sqrt()
    }

    /// Writes (H + Λ)·p for a vector p that is non-zero only on `support`, and returns its image.
    fn multiply(&self, support: &[usize], vector: &[f64], product: &mut [f64]) -> Vec<f64> {
        let mut image = vec![0.0; self.image.len()];
        for (&index, &value) in support.iter().zip(vector) {
            self.hessian.add_step(index, value, &mut image);
        }
        for ((&index, value), product) in support.iter().zip(vector).zip(product) {
            let damping = self.coordinates[index].damping;
            *product = self.hessian.compute_product(index, &image) + damping * value;
        }
        image
    }

    /// The negated gradient of the subproblem, while the signs on `support` are fixed.
    fn compute_descent(&self, support: &[usize]) -> Vec<f64> {
        let compute_entry =
            |&index: &usize| -self.compute_gradient(index) - self.point[index].signum();
        support.iter().map(compute_entry).collect()
    }

    /// Moves towards the minimiser over the non-zero coordinates, without changing a sign.
    fn minimize_on_support(&mut self) {
        let support: Vec<usize> =
            (0..self.point.len()).filter(|&index| self.point[index] != 0.0).collect();
        let diagonal: Vec<f64> = support.iter().map(|&index| self.diagonal[index]).collect();
        let factorization = self.hessian.select_submatrix(&support).and_then(|mut submatrix| {
            submatrix.set_diagonal(&DVector::from_column_slice(&diagonal));
            submatrix.cholesky()
        });
        if let Some(factorization) = factorization {
            return self.run_active_set_method(support, factorization);
        }
        let descent = self.compute_descent(&support);
        let solution = solve_conjugate_gradient(
            |vector, product| drop(self.multiply(&support, vector, product)),
            &diagonal,
            &descent,
            CONJUGATE_GRADIENT_TOLERANCE,
            |iterations| iterations >= MAX_CONJUGATE_GRADIENT_ITERATIONS,
        );
        self.step_within_orthant(&support, &descent, &solution.values);
    }

    /// Drops each coordinate that reaches zero, until a step is not blocked.
    fn run_active_set_method(
        &mut self,
        mut support: Vec<usize>,
        mut factorization: Cholesky<f64, Dyn>,
    ) {
        loop {
            let descent = self.compute_descent(&support);
            let direction = factorization.solve(&DVector::from_column_slice(&descent));
            self.step_within_orthant(&support, &descent, direction.as_slice());
            let previous_length = support.len();
            while let Some(position) = support.iter().rposition(|&index| self.point[index] == 0.0) {
                support.remove(position);
                factorization = factorization.remove_column(position);
            }
            if support.len() == previous_length {
                return;
            }
        }
    }

    /// Projected backtracking, down to the step that reaches the first sign change, which always
    /// descends.
    fn step_within_orthant(&mut self, support: &[usize], descent: &[f64], direction: &[f64]) {
        let pairs =
            || support.iter().zip(direction).map(|(&index, &step)| (self.point[index], step));
        let breakpoints = pairs().map(|(value, step)| -value / step);
        let first_breakpoint = breakpoints.filter(|&size| size > 0.0).fold(1.0, f64::min);
        let mut product = vec![0.0; support.len()];
        for step_size in [1.0, 0.25, 0.0625, 0.0].map(|size| first_breakpoint.max(size)) {
            let project = |(value, step): (f64, f64)| {
                if (0.0..=step_size).contains(&(-value / step)) { -value } else { step_size * step }
            };
            let steps: Vec<f64> = pairs().map(project).collect();
            let image = self.multiply(support, &steps, &mut product);
            let compute_change =
                |index: usize| steps[index] * (0.5 * product[index] - descent[index]);
            if (0..steps.len()).map(compute_change).sum::<f64>() < 0.0 {
                support.iter().zip(steps).for_each(|(&index, step)| self.point[index] += step);
                self.image.iter_mut().zip(image).for_each(|(total, term)| *total += term);
                return;
            }
        }
    }
}
