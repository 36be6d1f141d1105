//! Finds rows that are copies of one observation, as opposed to equal by chance.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use widemargin_data::table::Targets;
use widemargin_data::{Row, Rows, sample_evenly};
use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use crate::Dataset;

/// A repeated row is a copy if independent features would repeat it less often than this.
const MAX_EXPECTED_REPEATS: f64 = 1e-3;
/// Every repeated row is a copy if more rows recur than this multiple of the expected number.
const MAX_RECURRENCE_RATIO: f64 = 3.0;
/// Copies share their target. If more than this fraction of the repeated feature vectors come
/// with another target, they are separate observations.
const MAX_CONFLICT_FRACTION: f64 = 0.1;
/// The frequencies of feature values are estimated from at most this many distinct rows.
const FREQUENCY_SAMPLE_SIZE: usize = 2000;

/// A row as a key of a hash table. Both layouts of a row are the same key.
struct RowKey<'a>(Row<'a>);

impl Hash for RowKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.0.compute_hash());
    }
}

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.0.has_same_values(other.0)
    }
}

impl Eq for RowKey<'_> {}

/// Each row's group, which it shares with its copies, or `None` if no row is a copy.
pub(super) fn find_copies(data: &Dataset) -> Option<Vec<u32>> {
    let rows = &data.rows;
    let mut first_rows = HashMap::with_capacity_and_hasher(rows.len(), Xxh3DefaultBuilder);
    let find_first = |(index, row)| *first_rows.entry(RowKey(row)).or_insert(index);
    let firsts: Vec<usize> = rows.iter().enumerate().map(find_first).collect();
    let (distinct, repeats): (Vec<usize>, Vec<usize>) =
        (0..rows.len()).partition(|&row| firsts[row] == row);

    let has_same_target = |&row: &usize| match &data.targets {
        Targets::Classes { indices, .. } => indices[row] == indices[firsts[row]],
        Targets::Continuous(values) => values[row] == values[firsts[row]],
    };
    let conflict_count = repeats.iter().filter(|row| !has_same_target(row)).count();
    let has_few_patterns = distinct.len().pow(2) <= rows.len();
    if repeats.is_empty()
        || has_few_patterns
        || conflict_count as f64 > MAX_CONFLICT_FRACTION * repeats.len() as f64
    {
        return None;
    }

    let frequencies = ValueFrequencies::new(rows, &distinct);
    let compute_expected_repeats =
        |row| distinct.len() as f64 * frequencies.compute_log_probability(rows.row(row)).exp();
    // A row recurs by chance with the Poisson probability 1 − exp(−expected repeats).
    let expected_count: f64 =
        distinct.iter().map(|&row| -(-compute_expected_repeats(row)).exp_m1()).sum();
    let recurring: HashSet<usize> = repeats.iter().map(|&row| firsts[row]).collect();
    let are_all_copies = recurring.len() as f64 > MAX_RECURRENCE_RATIO * (expected_count + 1.0);
    let mut groups: Vec<u32> = (0..rows.len() as u32).collect();
    let mut has_copies = false;
    for row in repeats {
        if are_all_copies || compute_expected_repeats(row) < MAX_EXPECTED_REPEATS {
            groups[row] = firsts[row] as u32;
            has_copies = true;
        }
    }
    has_copies.then_some(groups)
}

/// The connected components of rows that share a group of either kind. `copies` holds row numbers.
pub(super) fn merge(groups: &[u32], copies: &[u32]) -> Vec<u32> {
    // Union-find over the group numbers, with path compression.
    let mut parents: HashMap<u32, u32> = HashMap::new();
    fn find_root(parents: &mut HashMap<u32, u32>, group: u32) -> u32 {
        let path: Vec<u32> =
            std::iter::successors(Some(group), |group| parents.get(group).copied()).collect();
        let root = path[path.len() - 1];
        parents.extend(path[..path.len() - 1].iter().map(|&member| (member, root)));
        root
    }
    for (&group, &original) in groups.iter().zip(copies) {
        let root = find_root(&mut parents, group);
        let original_root = find_root(&mut parents, groups[original as usize]);
        if root != original_root {
            parents.insert(root, original_root);
        }
    }
    groups.iter().map(|&group| find_root(&mut parents, group)).collect()
}

/// The marginal distribution of each feature.
struct ValueFrequencies {
    sample_size: f64,
    value_counts: HashMap<(usize, u64), f64, Xxh3DefaultBuilder>,
    nonzero_counts: HashMap<usize, f64, Xxh3DefaultBuilder>,
    /// The log-probability of a row of zeros.
    zero_log_probability: f64,
}

impl ValueFrequencies {
    fn new(rows: &Rows, indices: &[usize]) -> Self {
        let sample = sample_evenly(indices.iter(), FREQUENCY_SAMPLE_SIZE);
        let mut frequencies = Self {
            sample_size: sample.len() as f64,
            value_counts: HashMap::default(),
            nonzero_counts: HashMap::default(),
            zero_log_probability: 0.0,
        };
        for (feature, value) in sample.flat_map(|&row| rows.row(row).nonzeros()) {
            *frequencies.value_counts.entry((feature, value.to_bits())).or_default() += 1.0;
            *frequencies.nonzero_counts.entry(feature).or_default() += 1.0;
        }
        let features = frequencies.nonzero_counts.keys();
        frequencies.zero_log_probability =
            features.map(|&feature| frequencies.get_zero_frequency(feature).ln()).sum();
        frequencies
    }

    fn get_zero_frequency(&self, feature: usize) -> f64 {
        let nonzero_count = self.nonzero_counts.get(&feature).unwrap_or(&0.0);
        (self.sample_size - nonzero_count).max(1.0) / self.sample_size
    }

    /// ln Π P(xⱼ).
    fn compute_log_probability(&self, row: Row) -> f64 {
        let compute_log_ratio = |(feature, value): (usize, f64)| {
            let count = self.value_counts.get(&(feature, value.to_bits())).unwrap_or(&1.0);
            (count / self.sample_size / self.get_zero_frequency(feature)).ln()
        };
        self.zero_log_probability + row.nonzeros().map(compute_log_ratio).sum::<f64>()
    }
}
