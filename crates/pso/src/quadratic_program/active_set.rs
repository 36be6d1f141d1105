//! The active set of the Goldfarb-Idnani method, with its factorisation.

use nalgebra::{DMatrix, DVector};

use super::inequalities::HalfSpace;

/// A normal is linearly dependent on the active ones if less than this fraction of it is outside
/// their span.
const DEPENDENCE_TOLERANCE: f64 = 1e-13;

struct ActiveConstraint {
    index: usize,
    sign: f64,
    multiplier: f64,
    /// This constraint's column of R.
    column: DVector<f64>,
}

/// With the active normals as the columns of N, the invariants are J·Jᵀ = H⁻¹ and Jᵀ·N = [R; 0],
/// where R is upper triangular. The trailing columns of J then span the null space of Nᵀ.
pub(super) struct ActiveSet {
    /// J.
    basis: DMatrix<f64>,
    constraints: Vec<ActiveConstraint>,
}

impl ActiveSet {
    pub(super) fn new(inverse_factor: DMatrix<f64>) -> Self {
        Self { basis: inverse_factor, constraints: Vec::new() }
    }

    pub(super) fn contains(&self, index: usize) -> bool {
        self.constraints.iter().any(|constraint| constraint.index == index)
    }

    /// Returns each active constraint's index and signed multiplier.
    pub(super) fn iter_multipliers(&self) -> impl Iterator<Item = (usize, f64)> {
        self.constraints.iter().map(|active| (active.index, active.sign * active.multiplier))
    }

    /// Moves `step` onto a violated half-space and activates it, dropping each constraint whose
    /// multiplier reaches zero on the way. Returns `None` if the program is infeasible.
    pub(super) fn enforce(
        &mut self,
        half_space: &HalfSpace,
        step: &mut DVector<f64>,
    ) -> Option<()> {
        let mut multiplier = 0.0;
        loop {
            let active_count = self.constraints.len();
            let column = self.basis.tr_mul(&half_space.normal);
            let free_part = column.rows_range(active_count..);
            let dual_direction = self.solve_triangular(&column);
            let blocking = self.find_blocking_constraint(&dual_direction);

            let is_independent = free_part.norm() > DEPENDENCE_TOLERANCE * column.norm();
            let violation = half_space.offset - half_space.normal.dot(step);
            let full_length =
                if is_independent { violation / free_part.norm_squared() } else { f64::INFINITY };
            let blocking = blocking.filter(|&(_, length)| length < full_length);
            let length = blocking.map_or(full_length, |(_, length)| length);
            if !length.is_finite() {
                return None;
            }

            if is_independent {
                step.gemv(length, &self.basis.columns_range(active_count..), &free_part, 1.0);
            }
            for (constraint, rate) in self.constraints.iter_mut().zip(&dual_direction) {
                constraint.multiplier -= length * rate;
            }
            multiplier += length;
            let Some((blocking_index, _)) = blocking else {
                let HalfSpace { index, sign, .. } = *half_space;
                self.push(ActiveConstraint { index, sign, multiplier, column });
                return Some(());
            };
            self.remove(blocking_index);
        }
    }

    /// Returns R⁻¹ times the leading entries of `column`, by back substitution.
    fn solve_triangular(&self, column: &DVector<f64>) -> DVector<f64> {
        let mut solution = column.rows(0, self.constraints.len()).into_owned();
        for (row, constraint) in self.constraints.iter().enumerate().rev() {
            let value = solution[row] / constraint.column[row];
            solution[row] = value;
            solution.rows_mut(0, row).axpy(-value, &constraint.column.rows(0, row), 1.0);
        }
        solution
    }

    /// The ratio test: returns the constraint whose multiplier reaches zero first, and the step
    /// length at which it does.
    fn find_blocking_constraint(&self, dual_direction: &DVector<f64>) -> Option<(usize, f64)> {
        let rates = self.constraints.iter().zip(dual_direction).enumerate();
        rates
            .filter(|(_, (_, rate))| **rate > 0.0)
            .map(|(index, (constraint, rate))| (index, constraint.multiplier / rate))
            .min_by(|left, right| left.1.total_cmp(&right.1))
    }

    fn push(&mut self, constraint: ActiveConstraint) {
        let index = self.constraints.len();
        self.constraints.push(constraint);
        for row in (index + 1..self.basis.nrows()).rev() {
            self.eliminate_entry(row, index);
        }
    }

    fn remove(&mut self, index: usize) {
        self.constraints.remove(index);
        for column in index..self.constraints.len() {
            self.eliminate_entry(column + 1, column);
        }
    }

    /// Zeroes R[row, column] by a Givens rotation with the row above, and rotates J to match.
    fn eliminate_entry(&mut self, row: usize, column: usize) {
        let entries = &self.constraints[column].column;
        let above = entries[row - 1];
        let below = entries[row];
        if below == 0.0 {
            return;
        }
        let norm = above.hypot(below);
        let cos = above / norm;
        let sin = below / norm;
        let rotate = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
        for ActiveConstraint { column: entries, .. } in &mut self.constraints[column..] {
            (entries[row - 1], entries[row]) = rotate(entries[row - 1], entries[row]);
        }
        let (mut left, mut right) = self.basis.columns_range_pair_mut(row - 1, row);
        for (x, y) in left.iter_mut().zip(right.iter_mut()) {
            (*x, *y) = rotate(*x, *y);
        }
    }
}
