//! A binary tree of hyperplanes that partitions the feature space.

use std::collections::HashSet;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;
use widemargin_data::table::Targets;
use widemargin_data::{Row, Rows, Values, seeded_rng};

use super::Leaf;
use crate::estimator::MAX_ONE_VS_ONE_CLASS_COUNT;

/// The most rows in a leaf. Its kernel matrix then stays in the processor's cache.
pub(crate) const LEAF_SIZE: usize = 3000;
/// A hyperplane is fitted to this many of a node's rows.
const SAMPLE_SIZE: usize = 256;
/// So few power iterations give a direction of high variance that differs from tree to tree.
const POWER_ITERATION_COUNT: usize = 3;
/// A hyperplane's normal keeps this many of its largest components.
const MAX_NORMAL_LENGTH: usize = 32;
const MAX_DISCRETE_VALUE_COUNT: usize = 16;
/// A node becomes a leaf if this many hyperplanes fail to split its rows.
const MAX_ATTEMPT_COUNT: usize = 8;

/// A tree of a [`PartitionedSvm`](super::PartitionedSvm).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Tree {
    /// The nodes in pre-order: the root is first, and a split's left child follows it.
    pub nodes: Vec<Node>,
    /// The leaves that the nodes refer to.
    pub leaves: Vec<Leaf>,
}

/// A node of a [`Tree`].
#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// A preprocessed row x goes right if normal · x > threshold, and otherwise to the next node.
    Split {
        /// The non-zero components of the hyperplane's normal, as (feature, value).
        normal: Vec<(u32, f64)>,
        /// The hyperplane's offset.
        threshold: f64,
        /// The index of the right child.
        right: usize,
    },
    /// The index of a leaf.
    Leaf(usize),
}

impl Tree {
    /// Each leaf that any of the rows reach, with those rows.
    pub(super) fn route_rows(&self, rows: &Rows) -> Vec<(usize, Vec<usize>)> {
        let indices = (0..rows.len()).into_par_iter().with_min_len(1024);
        let leaf_indices: Vec<usize> = indices.map(|row| self.find_leaf(rows.row(row))).collect();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by_key(|&row| leaf_indices[row]);
        let cells = order.chunk_by(|&a, &b| leaf_indices[a] == leaf_indices[b]);
        cells.map(|cell| (leaf_indices[cell[0]], cell.to_vec())).collect()
    }

    fn find_leaf(&self, row: Row) -> usize {
        let mut index = 0;
        loop {
            index = match &self.nodes[index] {
                Node::Leaf(leaf_index) => return *leaf_index,
                Node::Split { normal, threshold, right } if project(row, normal) > *threshold => {
                    *right
                }
                Node::Split { .. } => index + 1,
            };
        }
    }

    /// Whether every path from the root ends at a leaf.
    pub(super) fn is_valid(&self) -> bool {
        let is_valid_node = |(index, node): (usize, &Node)| match node {
            Node::Split { right, .. } => (index + 2..self.nodes.len()).contains(right),
            Node::Leaf(leaf_index) => *leaf_index < self.leaves.len(),
        };
        !self.nodes.is_empty() && self.nodes.iter().enumerate().all(is_valid_node)
    }
}

#[inline]
fn project(row: Row, normal: &[(u32, f64)]) -> f64 {
    match row {
        Row::Dense(Values::F64(values)) => {
            sum_terms(normal, |feature| values.get(feature).copied().unwrap_or(0.0))
        }
        _ => sum_terms(normal, |feature| row.get(feature)),
    }
}

#[inline]
fn sum_terms(normal: &[(u32, f64)], get_value: impl Fn(usize) -> f64) -> f64 {
    normal.iter().map(|&(feature, weight)| weight * get_value(feature as usize)).sum()
}

/// The `members` on the left and on the right of a hyperplane.
fn split_members(
    rows: &Rows,
    members: Vec<usize>,
    (normal, threshold): (&[(u32, f64)], f64),
) -> (Vec<usize>, Vec<usize>) {
    // A pass without branches, so that the cache misses of consecutive rows overlap.
    let is_left = |&row: &usize| project(rows.row(row), normal) <= threshold;
    let sides: Vec<bool> = members.par_iter().with_min_len(LEAF_SIZE).map(is_left).collect();
    let mut sides = sides.into_iter();
    members.into_iter().partition(|_| sides.next() == Some(true))
}

/// Splits `members` recursively, and returns the nodes and each leaf's rows.
pub(super) fn partition_rows(
    rows: &Rows,
    targets: &Targets,
    members: Vec<usize>,
    seed: u64,
) -> (Vec<Node>, Vec<Vec<usize>>) {
    let mut rng = seeded_rng(seed);
    let attempt_count = if should_split(targets, &members) { MAX_ATTEMPT_COUNT } else { 0 };
    let Some((normal, threshold)) =
        (0..attempt_count).find_map(|_| fit_hyperplane(rows, &members, rng.random()))
    else {
        return (vec![Node::Leaf(0)], vec![members]);
    };
    let (left_members, right_members) = split_members(rows, members, (&normal, threshold));
    let [left_seed, right_seed]: [u64; 2] = rng.random();
    let (left, right) = rayon::join(
        || partition_rows(rows, targets, left_members, left_seed),
        || partition_rows(rows, targets, right_members, right_seed),
    );
    let mut nodes = vec![Node::Split { normal, threshold, right: 1 + left.0.len() }];
    let mut cells = Vec::new();
    for (subtree_nodes, subtree_cells) in [left, right] {
        let node_offset = nodes.len();
        nodes.extend(subtree_nodes.into_iter().map(|mut node| {
            match &mut node {
                Node::Split { right, .. } => *right += node_offset,
                Node::Leaf(leaf_index) => *leaf_index += cells.len(),
            }
            node
        }));
        cells.extend(subtree_cells);
    }
    (nodes, cells)
}

/// A node of one class is never split: its leaf needs no SVM.
fn should_split(targets: &Targets, members: &[usize]) -> bool {
    let Targets::Classes { classes, indices } = targets else { return members.len() > LEAF_SIZE };
    let mut is_present = vec![false; classes.len()];
    members.iter().for_each(|&row| is_present[indices[row] as usize] = true);
    match is_present.into_iter().filter(|&is_present| is_present).count() {
        0 | 1 => false,
        2..=MAX_ONE_VS_ONE_CLASS_COUNT => members.len() > LEAF_SIZE,
        _ => true,
    }
}

/// A hyperplane across a direction of high variance, near the median, with rows on both sides.
fn fit_hyperplane(rows: &Rows, members: &[usize], seed: u64) -> Option<(Vec<(u32, f64)>, f64)> {
    let mut rng = seeded_rng(seed);
    let sample: Vec<Row> =
        members.sample(&mut rng, SAMPLE_SIZE).map(|&row| rows.row(row)).collect();
    let mut projections: Vec<f64> = sample.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
    let mut normal = Vec::new();
    for _ in 0..POWER_ITERATION_COUNT {
        normal = compute_covariance_direction(&sample, &projections, rows.features());
        // A cut across several discrete features would separate rows that differ in only one.
        if normal.first().is_some_and(|&(feature, _)| is_discrete(&sample, feature as usize)) {
            normal.truncate(1);
        }
        projections = sample.iter().map(|&row| project(row, &normal)).collect();
    }
    projections.sort_by(f64::total_cmp);
    // The threshold lies between two distinct projections, as near to a random quantile as it can.
    let target_index = (rng.random_range(0.35..0.65) * sample.len() as f64) as usize;
    let boundaries = (1..sample.len()).filter(|&index| projections[index - 1] < projections[index]);
    let index = boundaries.min_by_key(|index| index.abs_diff(target_index))?;
    let threshold = projections[index - 1].midpoint(projections[index]);
    (threshold < projections[index]).then_some((normal, threshold))
}

/// Whether `feature` takes so few values that most of them repeat.
fn is_discrete(sample: &[Row], feature: usize) -> bool {
    let values: HashSet<u64> = sample.iter().map(|row| row.get(feature).to_bits()).collect();
    values.len() <= MAX_DISCRETE_VALUE_COUNT
}

/// The largest components of Σ (pᵢ − p̄)·xᵢ, scaled to a maximum of 1: one power iteration.
fn compute_covariance_direction(
    sample: &[Row],
    projections: &[f64],
    feature_count: usize,
) -> Vec<(u32, f64)> {
    let mean = projections.iter().sum::<f64>() / projections.len() as f64;
    let mut direction = vec![0.0; feature_count];
    for (row, projection) in sample.iter().zip(projections) {
        row.entries()
            .for_each(|(feature, value)| direction[feature] += (projection - mean) * value);
    }
    let mut components: Vec<(u32, f64)> =
        (0..).zip(direction).filter(|&(_, value)| value.is_normal()).collect();
    components.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    components.truncate(MAX_NORMAL_LENGTH);
    let largest = components.first().map_or(1.0, |component| component.1.abs());
    components.iter_mut().for_each(|component| component.1 /= largest);
    components
}
