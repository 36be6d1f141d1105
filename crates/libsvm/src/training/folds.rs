//! LIBSVM's class order, and the folds that it draws on Linux.

use std::collections::{HashMap, VecDeque};
use widemargin_svm::CalibrationFolds;

use widemargin_svm::class_pairs;

/// glibc's unseeded `rand()`: an additive lagged Fibonacci generator, rᵢ = rᵢ₋₃₁ + rᵢ₋₃.
pub(super) struct GlibcRand {
    history: VecDeque<u32>,
}

impl GlibcRand {
    pub(super) fn new() -> Self {
        const DISCARDED_OUTPUTS: usize = 310;
        let step_lehmer = |&state: &u32| Some((u64::from(state) * 16807 % 0x7fff_ffff) as u32);
        let mut rng =
            Self { history: std::iter::successors(Some(1), step_lehmer).take(31).collect() };
        rng.history.rotate_left(3);
        for _ in 0..DISCARDED_OUTPUTS {
            rng.generate_number();
        }
        rng
    }

    fn generate_number(&mut self) -> usize {
        let sum = self.history[0].wrapping_add(self.history[28]);
        self.history.pop_front();
        self.history.push_back(sum);
        (sum >> 1) as usize
    }

    /// Shuffles the rows (Fisher-Yates), and splits them into `fold_count` contiguous folds.
    pub(super) fn draw_folds(
        &mut self,
        mut rows: Vec<usize>,
        fold_count: usize,
    ) -> Vec<Vec<usize>> {
        let row_count = rows.len();
        for index in 0..row_count {
            rows.swap(index, index + self.generate_number() % (row_count - index));
        }
        let compute_offset = |fold: usize| fold * row_count / fold_count;
        (0..fold_count)
            .map(|fold| rows[compute_offset(fold)..compute_offset(fold + 1)].to_vec())
            .collect()
    }
}

/// Rows grouped by class. Classes are in order of first appearance, except that −1, 1 becomes 1, −1.
pub(super) struct ClassGroups {
    pub(super) labels: Vec<i32>,
    class_rows: Vec<Vec<usize>>,
}

impl ClassGroups {
    pub(super) fn new(row_labels: &[f64], rows: &[usize]) -> Self {
        let mut labels = Vec::new();
        let mut class_rows: Vec<Vec<usize>> = Vec::new();
        let mut class_indices = HashMap::new();
        for run in rows.chunk_by(|&left, &right| row_labels[left] == row_labels[right]) {
            let label = row_labels[run[0]] as i32;
            let class = *class_indices.entry(label).or_insert_with(|| {
                labels.push(label);
                class_rows.push(Vec::new());
                class_rows.len() - 1
            });
            class_rows[class].extend(run);
        }
        if labels == [-1, 1] {
            labels.reverse();
            class_rows.reverse();
        }
        Self { labels, class_rows }
    }

    /// The class index of each of `row_count` rows; 0 for a row that is in no group.
    pub(super) fn encode_classes(&self, row_count: usize) -> Vec<u32> {
        let mut class_indices = vec![0; row_count];
        for (class, rows) in (0..).zip(&self.class_rows) {
            rows.iter().for_each(|&row| class_indices[row] = class);
        }
        class_indices
    }

    pub(super) fn draw_stratified_folds(
        self,
        fold_count: usize,
        rng: &mut GlibcRand,
    ) -> Vec<Vec<usize>> {
        let mut folds = vec![Vec::new(); fold_count];
        for rows in self.class_rows {
            for (fold, rows) in folds.iter_mut().zip(rng.draw_folds(rows, fold_count)) {
                fold.extend(rows);
            }
        }
        folds
    }

    /// For each pair of classes, the calibration fold of each of its rows of positive weight.
    pub(super) fn draw_calibration_folds(
        &self,
        weights: &[f64],
        rng: &mut GlibcRand,
    ) -> Vec<Vec<u8>> {
        let sort_weighted_rows = |rows: &Vec<usize>| {
            let mut rows: Vec<usize> =
                rows.iter().copied().filter(|&row| weights[row] > 0.0).collect();
            rows.sort_unstable();
            rows
        };
        let sorted_rows: Vec<Vec<usize>> = self.class_rows.iter().map(sort_weighted_rows).collect();
        let mut row_folds = vec![0; weights.len()];
        let draw_pair = |(first, second): (usize, usize)| {
            let pair_rows = [&self.class_rows[first][..], &self.class_rows[second]].concat();
            for (fold, rows) in (0..).zip(rng.draw_folds(pair_rows, CalibrationFolds::COUNT)) {
                rows.into_iter().for_each(|row| row_folds[row] = fold);
            }
            sorted_rows[first]
                .iter()
                .chain(&sorted_rows[second])
                .map(|&row| row_folds[row])
                .collect()
        };
        class_pairs(self.class_rows.len()).map(draw_pair).collect()
    }
}

#[test]
fn first_numbers_match_glibc() {
    let mut rng = GlibcRand::new();
    let numbers = [(); 3].map(|()| rng.generate_number());
    assert_eq!(numbers, [1_804_289_383, 846_930_886, 1_681_692_777]);
}
