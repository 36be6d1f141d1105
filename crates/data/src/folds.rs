//! Seeded, stratified splits of the rows: folds for cross-validation, and a holdout.
//!
//! A row's stratum is its class, or for regression a quantile bin ([`strata_of_values`]). Rows that
//! share a group are always on the same side of a split.

use std::cmp::Reverse;

use rand::seq::SliceRandom;

use crate::{DataError, seeded_rng};

/// The indices of training rows and of test rows, each in ascending order.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Split {
    /// The rows to train on.
    pub train: Vec<usize>,
    /// The rows to score.
    pub test: Vec<usize>,
}

impl Split {
    fn partition(row_count: usize, is_test: impl Fn(usize) -> bool) -> Self {
        let (test, train) = (0..row_count).partition(|&row| is_test(row));
        Self { train, test }
    }
}

/// Strata for continuous targets: up to ten quantile bins of at least ten rows.
pub fn strata_of_values(values: &[f64]) -> Vec<u32> {
    let bin_count = (values.len() / 10).clamp(1, 10);
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut strata = vec![0; values.len()];
    for (rank, row) in order.into_iter().enumerate() {
        strata[row] = (rank * bin_count / values.len()) as u32;
    }
    strata
}

/// Stratified k-fold splits: each row is a test row of exactly one.
pub fn stratified(
    strata: &[u32],
    groups: Option<&[u32]>,
    fold_count: usize,
    seed: u64,
) -> Result<Vec<Split>, DataError> {
    let groups = groups.map(|groups| shuffle_groups(groups, strata.len(), seed)).transpose()?;
    let (unit_count, unit_name) =
        groups.as_ref().map_or((strata.len(), "rows"), |groups| (groups.len(), "groups"));
    if !(2..=unit_count).contains(&fold_count) {
        return Err(DataError::FoldCount { fold_count, unit_count, unit_name });
    }
    let folds = match groups {
        Some(groups) => assign_groups(&groups, strata, &vec![1.0 / fold_count as f64; fold_count]),
        None => {
            let mut folds = vec![0; strata.len()];
            let order = shuffled_strata(strata, seed).into_iter().flatten();
            order.enumerate().for_each(|(position, row)| folds[row] = position % fold_count);
            folds
        }
    };
    let build_split = |fold| Split::partition(strata.len(), |row| folds[row] == fold);
    Ok((0..fold_count).map(build_split).collect())
}

/// Holds out about `fraction` of each stratum. Without groups, every stratum keeps a training row.
pub fn holdout(
    strata: &[u32],
    groups: Option<&[u32]>,
    fraction: f64,
    seed: u64,
) -> Result<Split, DataError> {
    if !(0.0..1.0).contains(&fraction) {
        return Err(DataError::HoldoutFraction { fraction });
    }
    let mut is_test = vec![false; strata.len()];
    match groups {
        _ if fraction == 0.0 => {}
        Some(groups) => {
            let groups = shuffle_groups(groups, strata.len(), seed)?;
            let parts = assign_groups(&groups, strata, &[1.0 - fraction, fraction]);
            is_test = parts.into_iter().map(|part| part == 1).collect();
        }
        None => {
            // Each stratum's rounding error is carried to the next.
            let mut quota = 0.0;
            for rows in shuffled_strata(strata, seed) {
                quota += fraction * rows.len() as f64;
                let test_count = (quota.round() as usize).min(rows.len() - 1);
                rows[..test_count].iter().for_each(|&row| is_test[row] = true);
                quota = (quota - test_count as f64).min(0.5);
            }
        }
    }
    Ok(Split::partition(strata.len(), |row| is_test[row]))
}

/// The rows of each stratum, in a seeded order.
pub fn shuffled_strata(strata: &[u32], seed: u64) -> Vec<Vec<usize>> {
    let mut rng = seeded_rng(seed);
    let mut members = group_rows_by_key(strata);
    members.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
    members
}

/// The rows of each key that occurs, by ascending key.
fn group_rows_by_key(keys: &[u32]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by_key(|&row| keys[row]);
    order.chunk_by(|&a, &b| keys[a] == keys[b]).map(Vec::from).collect()
}

/// The rows of each group. The largest come first, since they are the hardest to balance.
fn shuffle_groups(
    groups: &[u32],
    row_count: usize,
    seed: u64,
) -> Result<Vec<Vec<usize>>, DataError> {
    DataError::check_length("groups", groups.len(), row_count)?;
    let mut members = group_rows_by_key(groups);
    members.shuffle(&mut seeded_rng(seed));
    members.sort_by_key(|rows| Reverse(rows.len()));
    Ok(members)
}

/// Greedily assigns each group to the part that has filled the least of its fraction of that
/// group's strata, and returns each row's part.
fn assign_groups(groups: &[Vec<usize>], strata: &[u32], fractions: &[f64]) -> Vec<usize> {
    let stratum_members = group_rows_by_key(strata);
    let mut stratum_indices = vec![0; strata.len()];
    for (index, rows) in stratum_members.iter().enumerate() {
        rows.iter().for_each(|&row| stratum_indices[row] = index);
    }
    let mut filled_fractions = vec![vec![0.0; stratum_members.len()]; fractions.len()];
    let mut part_sizes = vec![0.0; fractions.len()];
    let mut parts = vec![0; strata.len()];
    for rows in groups {
        let get_load = |part: usize| {
            let filled = rows.iter().map(|&row| filled_fractions[part][stratum_indices[row]]);
            (filled.sum::<f64>() / fractions[part], part_sizes[part] / fractions[part])
        };
        let loads = (0..fractions.len()).map(|part| (get_load(part), part));
        let lightest = loads.min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let part = lightest.map_or(0, |(_, part)| part);
        part_sizes[part] += rows.len() as f64;
        for &row in rows {
            let stratum = stratum_indices[row];
            filled_fractions[part][stratum] += 1.0 / stratum_members[stratum].len() as f64;
            parts[row] = part;
        }
    }
    parts
}
