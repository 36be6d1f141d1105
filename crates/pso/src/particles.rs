//! The positions, velocities and personal bests of a swarm, in the unit cube.

use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Rng;
use crate::score::Score;
use crate::space::Space;

/// Returns `starts` followed by a Latin hypercube sample, up to `count` concatenated positions:
/// along each dimension, the sample has one position in each of as many equal strata.
pub(crate) fn sample_latin_hypercube(
    count: usize,
    dimension_count: usize,
    starts: &[Vec<f64>],
    rng: &mut Rng,
) -> Vec<f64> {
    let mut strata: Vec<usize> = (0..count.saturating_sub(starts.len())).collect();
    let mut positions = starts.concat();
    positions.resize((starts.len() + strata.len()) * dimension_count, 0.0);
    for dimension in 0..dimension_count {
        strata.shuffle(rng);
        for (index, &stratum) in (starts.len()..).zip(&strata) {
            let offset = stratum as f64 + rng.random::<f64>();
            positions[index * dimension_count + dimension] = offset / strata.len() as f64;
        }
    }
    positions
}

/// Each array is a row-major matrix with a row for each particle.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Particles {
    pub(crate) dimension_count: usize,
    pub(crate) positions: Vec<f64>,
    pub(crate) velocities: Vec<f64>,
    pub(crate) best_positions: Vec<f64>,
    pub(crate) best_scores: Vec<Score>,
}

impl Particles {
    /// Particles at `starts` and a Latin hypercube sample. Each initial velocity is half the
    /// displacement to a random position.
    pub(crate) fn new(
        count: usize,
        dimension_count: usize,
        starts: &[Vec<f64>],
        rng: &mut Rng,
    ) -> Self {
        let positions = sample_latin_hypercube(count, dimension_count, starts, rng);
        Self {
            dimension_count,
            velocities: positions.iter().map(|x| (rng.random::<f64>() - x) / 2.0).collect(),
            best_positions: positions.clone(),
            best_scores: vec![Score::FAILED; count.max(starts.len())],
            positions,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.best_scores.len()
    }

    /// The range of particle `index` in each array.
    pub(crate) fn row_range(&self, index: usize) -> Range<usize> {
        index * self.dimension_count..(index + 1) * self.dimension_count
    }

    pub(crate) fn best_position(&self, index: usize) -> &[f64] {
        &self.best_positions[self.row_range(index)]
    }

    /// Updates the personal best of particle `index` if `score` improves on it, and returns whether
    /// it did. A score that does not may be inexact, since the objective may stop at the cutoff.
    pub(crate) fn update_personal_best(&mut self, index: usize, score: Score) -> bool {
        let has_improved = score < self.best_scores[index];
        if has_improved {
            let row = self.row_range(index);
            self.best_positions[row.clone()].copy_from_slice(&self.positions[row]);
            self.best_scores[index] = score;
        }
        has_improved
    }

    /// Removes particle `index`, and moves the last particle to that index.
    pub(crate) fn swap_remove(&mut self, index: usize) {
        let last_row = self.row_range(self.len() - 1);
        for array in [&mut self.positions, &mut self.velocities, &mut self.best_positions] {
            array.copy_within(last_row.clone(), index * self.dimension_count);
            array.truncate(last_row.start);
        }
        self.best_scores.swap_remove(index);
    }

    /// Categories have no order, so particle `index` inherits each by uniform crossover of its
    /// personal best and that of `leader`, with random mutation.
    pub(crate) fn sample_categories(
        &mut self,
        index: usize,
        leader: usize,
        space: &Space,
        rng: &mut Rng,
    ) {
        for &dimension in &space.categorical {
            // At most one update in three mutates a category, however many such axes there are.
            let coordinate = if rng.random_range(0..3 * space.categorical.len()) == 0 {
                rng.random()
            } else {
                let parent = if rng.random() { index } else { leader };
                self.best_position(parent)[dimension]
            };
            self.positions[index * self.dimension_count + dimension] = coordinate;
        }
    }
}
