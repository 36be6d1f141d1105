//! Environmental selection in objective space: dominance, and truncation by density.

use crate::score::argmin;

/// The weight of convergence against spacing in the choice between two close points.
const CONVERGENCE_WEIGHT: f64 = 3.0;

/// Cost vectors, each objective scaled to [0, 1] over the set.
pub(super) struct NormalizedCosts {
    values: Vec<f64>,
    pub(super) objective_count: usize,
}

/// Whether `left` is at least as good as `right` in every objective.
pub(super) fn weakly_dominates(left: &[f64], right: &[f64]) -> bool {
    left.iter().zip(right).all(|(left, right)| left <= right)
}

impl NormalizedCosts {
    pub(super) fn new<'a>(costs: impl Iterator<Item = &'a [f64]> + Clone) -> Self {
        let objective_count = costs.clone().next().map_or(1, <[f64]>::len);
        // Halving keeps the ranges finite.
        let mut values: Vec<f64> = costs.flatten().map(|cost| cost / 2.0).collect();
        for objective in 0..objective_count {
            let column = || values.iter().skip(objective).step_by(objective_count).copied();
            let min = column().fold(f64::INFINITY, f64::min);
            let range = column().fold(min, f64::max) - min;
            for value in values.iter_mut().skip(objective).step_by(objective_count) {
                *value = if range > 0.0 { (*value - min) / range } else { 0.0 };
            }
        }
        Self { values, objective_count }
    }

    fn len(&self) -> usize {
        self.values.len() / self.objective_count
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.values[index * self.objective_count..][..self.objective_count]
    }

    fn iter_differences(&self, left: usize, right: usize) -> impl Iterator<Item = f64> + Clone {
        self.row(left).iter().zip(self.row(right)).map(|(left, right)| left - right)
    }

    /// Counts the rows that α-dominate each row (Ikeda, Kita and Kobayashi): a dominates b if
    /// (aᵢ − bᵢ) + α·Σⱼ(aⱼ − bⱼ) ≤ 0 for every i. This also rejects a point that is far worse in one
    /// objective and negligibly better in another. Of equal rows, the earlier dominates.
    pub(super) fn count_dominators(&self, alpha: f64) -> Vec<usize> {
        let mut counts = vec![0; self.len()];
        for later in 0..self.len() {
            for earlier in 0..later {
                let mut differences = self.iter_differences(earlier, later);
                let offset = alpha * differences.clone().sum::<f64>();
                if differences.clone().all(|difference| difference + offset <= 0.0) {
                    counts[later] += 1;
                } else if differences.all(|difference| difference + offset >= 0.0) {
                    counts[earlier] += 1;
                }
            }
        }
        counts
    }

    /// Returns the squared distance from each row to its nearest neighbour, with that neighbour.
    fn find_nearest(&self, index: usize, is_kept: &[bool]) -> (f64, usize) {
        let others = (0..self.len()).filter(|&other| other != index && is_kept[other]);
        let compute_distance =
            |other| self.iter_differences(index, other).map(|difference| difference.powi(2)).sum();
        let neighbours = others.map(|other| (compute_distance(other), other));
        neighbours
            .fold((f64::INFINITY, index), |best, next| if next.0 < best.0 { next } else { best })
    }

    /// The value of keeping row `index` rather than `rival`: its distance to any other row, plus its
    /// shift-based distance (Li, Yang and Liu), min ‖max(0, other − row)‖, which is small if some row
    /// nearly dominates it.
    fn compute_contribution(&self, index: usize, rival: usize, is_kept: &[bool]) -> f64 {
        let mut spacing = self.objective_count as f64;
        let mut shifted = spacing;
        for other in (0..self.len()).filter(|&other| other != index && is_kept[other]) {
            let differences = self.iter_differences(other, index);
            if other != rival {
                spacing = spacing.min(differences.clone().map(|value| value.powi(2)).sum());
            }
            shifted = shifted.min(differences.map(|value| value.max(0.0).powi(2)).sum());
        }
        spacing.sqrt() + CONVERGENCE_WEIGHT * shifted.sqrt()
    }

    /// Returns which rows to keep so that `capacity` remain. As in SPEA2, it repeatedly removes one
    /// of the closest pair.
    pub(super) fn truncate(&self, capacity: usize) -> Vec<bool> {
        let mut is_kept = vec![true; self.len()];
        if self.len() <= capacity {
            return is_kept;
        }
        let mut nearest: Vec<_> =
            (0..self.len()).map(|index| self.find_nearest(index, &is_kept)).collect();
        for _ in capacity..self.len() {
            let first = argmin(&nearest);
            let second = nearest[first].1;
            let is_first_better = self.compute_contribution(first, second, &is_kept)
                >= self.compute_contribution(second, first, &is_kept);
            let removed = if is_first_better { second } else { first };
            is_kept[removed] = false;
            nearest[removed].0 = f64::INFINITY;
            for index in 0..self.len() {
                if is_kept[index] && nearest[index].1 == removed {
                    nearest[index] = self.find_nearest(index, &is_kept);
                }
            }
        }
        is_kept
    }
}

/// Keeps the items whose flag is true.
pub(super) fn retain_flagged<T>(items: &mut Vec<T>, flags: impl IntoIterator<Item = bool>) {
    let mut flags = flags.into_iter();
    items.retain(|_| flags.next() == Some(true));
}
