//! The leaf order of a kd-tree, in which each panel is a compact cell of space.

use widemargin_data::{Rows, sample_evenly};

use crate::bit_set::PANEL_WIDTH;

/// The number of rows that choose a cell's split feature.
const SAMPLE_SIZE: usize = 32;

/// A smaller cell is not worth a parallel task.
const MIN_TASK_ROWS: usize = 4096;

/// An index to be sorted by the position of a dense row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SortEntry {
    pub(crate) index: u32,
    row: u32,
    key: f64,
}

impl SortEntry {
    pub(crate) fn new(index: u32, row: u32) -> Self {
        Self { index, row, key: 0.0 }
    }
}

/// Recursively splits the cell near the median of one feature, at a multiple of the panel width.
pub(crate) fn sort_spatially(rows: &Rows, cell: &mut [SortEntry]) {
    let feature = select_split_feature(rows, cell);
    for entry in cell.iter_mut() {
        entry.key = rows.row(entry.row as usize).get(feature);
    }
    let compare = |left: &SortEntry, right: &SortEntry| {
        left.key.total_cmp(&right.key).then(left.row.cmp(&right.row))
    };
    if cell.len() <= PANEL_WIDTH {
        return cell.sort_unstable_by(compare);
    }
    let middle = cell.len().div_ceil(PANEL_WIDTH) / 2 * PANEL_WIDTH;
    cell.select_nth_unstable_by(middle, compare);
    let (lower, upper) = cell.split_at_mut(middle);
    if middle < MIN_TASK_ROWS {
        sort_spatially(rows, lower);
        sort_spatially(rows, upper);
    } else {
        rayon::join(|| sort_spatially(rows, lower), || sort_spatially(rows, upper));
    }
}

/// The feature with the largest mean absolute deviation, which is robust to one outlier.
fn select_split_feature(rows: &Rows, cell: &[SortEntry]) -> usize {
    let sample = sample_evenly(cell.iter(), SAMPLE_SIZE);
    let sample = sample.map(|entry| rows.row(entry.row as usize));
    let row_weight = 1.0 / sample.len() as f64;
    let mut sums = vec![0.0; 2 * rows.features()];
    let (means, deviations) = sums.split_at_mut(rows.features());
    for row in sample.clone() {
        row.entries().for_each(|(feature, value)| means[feature] += row_weight * value);
    }
    for row in sample {
        row.entries()
            .for_each(|(feature, value)| deviations[feature] += (value - means[feature]).abs());
    }
    let features = 0..deviations.len();
    features.max_by(|&left, &right| deviations[left].total_cmp(&deviations[right])).unwrap_or(0)
}
