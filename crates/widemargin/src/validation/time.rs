//! Splits that never train on the future.

use std::collections::HashMap;

use widemargin_data::folds::Split;
use widemargin_data::table::Targets;

use crate::Dataset;

/// The folds together validate on this fraction of the rows, the latest.
const VALIDATED_FRACTION: f64 = 0.5;
/// Groups are kept whole if the median one spans less than this fraction of all time.
const MAX_GROUP_SPAN: f64 = 0.2;
/// The blocks of consecutive rows that a confidence interval treats as independent.
const BLOCK_COUNT: usize = 10;

/// Gives every row of a group the time of the group's last row, so that no split by time divides
/// a group. It returns `None` if the groups last throughout, as the shops of a sales history do:
/// future rows belong to them too.
pub(super) fn align_groups(times: &[f64], groups: &[u32]) -> Option<Vec<f64>> {
    let mut ranges: HashMap<u32, (f64, f64)> = HashMap::new();
    for (&group, &time) in groups.iter().zip(times) {
        let (first, last) = ranges.entry(group).or_insert((time, time));
        (*first, *last) = (first.min(time), last.max(time));
    }
    let spans = sort_ascending(groups.iter().map(|group| ranges[group].1 - ranges[group].0));
    let sorted_times = sort_ascending(times.iter().copied());
    let total_span = sorted_times[times.len() - 1] - sorted_times[0];
    let are_short = spans[spans.len() / 2] < MAX_GROUP_SPAN * total_span;
    are_short.then(|| groups.iter().map(|group| ranges[group].1).collect())
}

/// Whether a split by time would divide groups that each have one target, so that recognising a
/// group would be enough to predict its later rows.
pub(super) fn would_leak_groups(data: &Dataset) -> bool {
    let (Some(groups), Some(times)) = (&data.groups, &data.times) else { return false };
    let get_target = |row: usize| match &data.targets {
        Targets::Classes { indices, .. } => f64::from(indices[row]),
        Targets::Continuous(values) => values[row],
    };
    let mut first_targets: HashMap<u32, f64> = HashMap::new();
    let has_group_target = |row: usize| {
        *first_targets.entry(groups[row]).or_insert(get_target(row)) == get_target(row)
    };
    (0..groups.len()).all(has_group_target) && align_groups(times, groups).is_none()
}

/// Holds out the latest `fraction` of the rows.
pub(super) fn split_holdout(times: &[f64], fraction: f64) -> Split {
    let sorted = sort_ascending(times.iter().copied());
    split_interval(times, find_boundary(&sorted, 1.0 - fraction), f64::INFINITY)
}

/// Forward chaining: each fold trains on all rows before its block. The latest block comes first,
/// since it is most like the future. Blocks that ties leave empty are dropped.
pub(super) fn split_folds(times: &[f64], fold_count: usize) -> Vec<Split> {
    let sorted = sort_ascending(times.iter().copied());
    let block_fraction = VALIDATED_FRACTION / fold_count as f64;
    let get_boundary = |block: usize| find_boundary(&sorted, 1.0 - block as f64 * block_fraction);
    (0..fold_count)
        .map(|block| split_interval(times, get_boundary(block + 1), get_boundary(block)))
        .filter(|fold| !fold.test.is_empty())
        .collect()
}

/// Numbers each row by its block of consecutive times.
pub(crate) fn assign_time_blocks(times: &[f64]) -> Vec<u32> {
    let sorted = sort_ascending(times.iter().copied());
    let get_rank = |time: f64| sorted.partition_point(|&other| other < time);
    times.iter().map(|&time| (get_rank(time) * BLOCK_COUNT / times.len()) as u32).collect()
}

fn sort_ascending(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// The time that about `fraction` of the rows precede, and that at least one does.
fn find_boundary(sorted: &[f64], fraction: f64) -> f64 {
    let earliest_count = sorted.partition_point(|&time| time <= sorted[0]);
    let index = (fraction * sorted.len() as f64).round() as usize;
    sorted.get(index.max(earliest_count)).copied().unwrap_or(f64::INFINITY)
}

fn split_interval(times: &[f64], start: f64, end: f64) -> Split {
    let rows = || 0..times.len();
    Split {
        train: rows().filter(|&row| times[row] < start).collect(),
        test: rows().filter(|&row| (start..end).contains(&times[row])).collect(),
    }
}
