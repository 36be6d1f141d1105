//! Local linear regression of the equalities, which keeps particles on their surface.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};

use crate::space::{Space, clamp};

/// A correction costs O(d³).
const MAX_DIMENSIONS: usize = 50;
/// The recent samples to keep, and the nearest ones to fit, for each coefficient of the model.
const HISTORY_PER_COEFFICIENT: usize = 60;
const NEIGHBOURS_PER_COEFFICIENT: usize = 3;
/// The smallest distance in a weight, relative to that of the farthest neighbour.
const MIN_RELATIVE_DISTANCE: f64 = 1e-3;
/// Singular values below this fraction of a matrix norm count as zero.
const RANK_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct EqualityModel {
    /// Positions with the values of their equalities, oldest first.
    samples: VecDeque<(DVector<f64>, DVector<f64>)>,
}

impl EqualityModel {
    pub(super) fn insert(&mut self, position: &[f64], equalities: &[f64]) {
        let expected_count = self.samples.front().map_or(equalities.len(), |sample| sample.1.len());
        let is_usable = !equalities.is_empty()
            && equalities.len() == expected_count
            && equalities.iter().all(|value| value.is_finite());
        if is_usable && position.len() <= MAX_DIMENSIONS {
            self.samples.push_back((position.to_vec().into(), equalities.to_vec().into()));
            if self.samples.len() > HISTORY_PER_COEFFICIENT * (position.len() + 1) {
                self.samples.pop_front();
            }
        }
    }

    /// Whether the model has samples, and there is a real-valued coordinate to correct.
    pub(super) fn is_applicable(&self, space: &Space) -> bool {
        !self.samples.is_empty() && !space.continuous.is_empty()
    }

    /// Applies a Newton step on the real-valued coordinates: x ← x − J⁺·h, with h and J predicted.
    pub(super) fn correct(&self, position: &mut [f64], space: &Space) {
        let Some(coefficients) = self.fit(position) else { return };
        let rows: Vec<usize> = space.continuous.iter().map(|dimension| dimension + 1).collect();
        let jacobian = coefficients.select_rows(&rows).transpose();
        let predicted =
            DMatrix::from_iterator(jacobian.nrows(), 1, coefficients.row(0).iter().copied());
        let Some(step) = solve_least_squares(jacobian, predicted) else { return };
        for (&dimension, step) in space.continuous.iter().zip(&step) {
            position[dimension] = clamp(position[dimension] - step, 0.0, 1.0);
        }
    }

    /// Returns a column for each equality: its value at `centre`, then its gradient. Each sample is
    /// weighted by 1 / distance², since the error of a linear model grows as distance².
    fn fit(&self, centre: &[f64]) -> Option<DMatrix<f64>> {
        let coefficient_count = centre.len() + 1;
        let equality_count = self.samples.get(coefficient_count)?.1.len();
        let centre = DVector::from_column_slice(centre);
        let distances = self.samples.iter().map(|sample| sample.0.metric_distance(&centre));
        let mut neighbours: Vec<_> = distances.zip(&self.samples).collect();
        neighbours.sort_by(|left, right| left.0.total_cmp(&right.0));
        neighbours.truncate(NEIGHBOURS_PER_COEFFICIENT * coefficient_count);
        let radius = neighbours.last()?.0;

        let mut design = DMatrix::zeros(neighbours.len(), coefficient_count);
        let mut targets = DMatrix::zeros(neighbours.len(), equality_count);
        for (row, (distance, (position, values))) in neighbours.into_iter().enumerate() {
            let weight = (distance / radius).max(MIN_RELATIVE_DISTANCE).powi(-2);
            let offset = (position - &centre).insert_row(0, 1.0);
            design.set_row(row, &(offset.transpose() * weight));
            targets.set_row(row, &(values.transpose() * weight));
        }
        solve_least_squares(design, targets)
    }
}

/// Returns the minimum-norm X that minimises ‖A·X − B‖, if it is finite.
fn solve_least_squares(a: DMatrix<f64>, b: DMatrix<f64>) -> Option<DMatrix<f64>> {
    if a.is_empty() || !a.norm().is_normal() {
        return None;
    }
    let cutoff = RANK_TOLERANCE * a.norm();
    let max_iterations = 100 * a.ncols();
    let solution = a.try_svd(true, true, f64::EPSILON, max_iterations)?.solve(&b, cutoff).ok()?;
    solution.norm().is_finite().then_some(solution)
}
