//! The partitioned SVM: randomized trees split the rows into leaves of bounded size, each leaf has
//! an exact SVM, and the trees' scores are averaged, which smooths the borders between leaves.

mod leaf;
mod tree;

use rayon::prelude::*;
use widemargin_data::table::Targets;
use widemargin_data::{DataError, Observer, Progress, Rows, Stage};
use widemargin_svm::StopReason;

use super::{FitLimits, Scores, SvmConfig, Transform};
use crate::Error;
use crate::dataset::count_scores;
pub use leaf::{Leaf, LeafRequest, LeafResult};
pub(crate) use tree::LEAF_SIZE;
pub use tree::{Node, Tree};

/// More trees cost time in proportion, and add little accuracy.
pub(crate) const TREE_COUNT: usize = 3;
/// The leaves that are sent to an executor at once.
const LEAF_BATCH_SIZE: usize = 128;

/// Trains leaves somewhere else, and returns their results in order.
pub(crate) type LeafRunner<'a> =
    &'a mut dyn FnMut(&[LeafRequest]) -> Result<Vec<LeafResult>, Error>;

/// Returns the preprocessed rows that a leaf's support indices refer to.
type SupportSource<'a> = &'a (dyn Fn(&[usize]) -> Result<Rows<'static>, Error> + Sync);

/// The trees, without the rows that their leaves' support vectors refer to.
#[derive(Debug, Clone)]
pub(super) struct Forest {
    trees: Vec<Tree>,
    score_count: usize,
}

impl Forest {
    /// Returns the forest, the most serious stop reason of any leaf, and the counted work.
    pub(super) fn fit(
        (rows, targets, weights): (&Rows, &Targets, &[f64]),
        config: &SvmConfig,
        seed: u64,
        limits: &FitLimits,
        mut leaf_runner: Option<LeafRunner>,
    ) -> Result<(Self, StopReason, f64), Error> {
        let members: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
        if members.is_empty() {
            return Err(DataError::AllWeightsZero.into());
        }
        let mut forest = Self { trees: Vec::new(), score_count: count_scores(targets) };
        let mut stop = StopReason::Converged;
        let mut work = 0.0;
        for tree_index in 0..TREE_COUNT {
            let tree_seed = seed.wrapping_add(tree_index as u64);
            let (nodes, cells) = tree::partition_rows(rows, targets, members.clone(), tree_seed);
            let mut leaves = Vec::with_capacity(cells.len());
            for batch in cells.chunks(LEAF_BATCH_SIZE) {
                let completed_trees = tree_index as f64 + leaves.len() as f64 / cells.len() as f64;
                let limits = limit_leaves(limits, completed_trees / TREE_COUNT as f64);
                let build_request = |cell: &Vec<usize>| {
                    LeafRequest::new((rows, targets, weights), cell, config, &limits)
                };
                let results = run_leaves(batch, build_request, &limits, leaf_runner.as_mut())?;
                for (result, cell) in results.into_iter().zip(batch) {
                    stop = stop.max(result.stop);
                    work += result.work;
                    leaves.push(result.into_leaf(cell)?);
                }
            }
            forest.trees.push(Tree { nodes, leaves });
            // Without a split, every tree would be this one.
            if cells.len() == 1 {
                break;
            }
        }
        Ok((forest, stop, work))
    }

    /// The mean of the trees' scores for preprocessed rows.
    pub(super) fn compute_scores(
        &self,
        rows: &Rows,
        get_support: SupportSource,
    ) -> Result<Scores, Error> {
        let mut means = vec![0.0; rows.len() * self.score_count];
        for tree in &self.trees {
            let score_cell = |(leaf_index, cell): &(usize, Vec<usize>)| {
                tree.leaves[*leaf_index].compute_scores(
                    &rows.select(cell),
                    self.score_count,
                    get_support,
                )
            };
            let cells = tree.route_rows(rows);
            let cell_scores: Vec<Vec<f64>> =
                cells.par_iter().map(score_cell).collect::<Result<_, _>>()?;
            for ((_, cell), scores) in cells.iter().zip(cell_scores) {
                for (row, scores) in cell.iter().zip(scores.chunks(self.score_count)) {
                    for (mean, score) in means[row * self.score_count..].iter_mut().zip(scores) {
                        *mean += score / self.trees.len() as f64;
                    }
                }
            }
        }
        Ok(means.into())
    }
}

/// The limits of one leaf, whose observer reports the progress of the whole forest.
fn limit_leaves(limits: &FitLimits, fraction_complete: f64) -> FitLimits {
    let outer = limits.observer.clone();
    let progress = Progress { stage: Stage::Train, fraction_complete, best_score: None };
    FitLimits {
        memory: limits.memory / rayon::current_num_threads(),
        observer: Observer::new(move |_| outer.report(&progress)),
        ..*limits
    }
}

/// Trains a leaf on each of the `cells`. A local task copies its rows only when it starts.
fn run_leaves(
    cells: &[Vec<usize>],
    build_request: impl Fn(&Vec<usize>) -> LeafRequest + Sync + Send,
    limits: &FitLimits,
    leaf_runner: Option<&mut LeafRunner>,
) -> Result<Vec<LeafResult>, Error> {
    if limits.observer.should_stop(Stage::Train, 0.0) {
        return Err(Error::Cancelled);
    }
    let requests = cells.par_iter().with_max_len(1).map(build_request);
    let Some(run) = leaf_runner else {
        let run = |request: LeafRequest| request.run_within(limits.memory, limits.observer.clone());
        return requests.map(run).collect();
    };
    let results = run(&requests.collect::<Vec<_>>())?;
    Error::check_result_count(results.len(), cells.len())?;
    Ok(results)
}

/// Local SVMs in the leaves of a few trees. A row's score is the mean over the trees of the score
/// of its leaf. See [`Solver::Partitioned`](crate::Solver::Partitioned).
#[derive(Debug, Clone)]
pub struct PartitionedSvm {
    forest: Forest,
    support_rows: Rows<'static>,
}

impl PartitionedSvm {
    /// Keeps one copy of each of the `input_rows` that is a support vector of any leaf.
    pub(super) fn from_forest(mut forest: Forest, input_rows: &Rows) -> Self {
        let mut is_support = vec![false; input_rows.len()];
        let leaves = forest.trees.iter().flat_map(|tree| &tree.leaves);
        leaves.flat_map(|leaf| &leaf.support).for_each(|&row| is_support[row as usize] = true);
        let kept_rows: Vec<usize> = (0..is_support.len()).filter(|&row| is_support[row]).collect();
        let mut positions = vec![0; input_rows.len()];
        kept_rows.iter().zip(0..).for_each(|(&row, position)| positions[row] = position);
        for leaf in forest.trees.iter_mut().flat_map(|tree| &mut tree.leaves) {
            leaf.support.iter_mut().for_each(|row| *row = positions[*row as usize]);
        }
        let support_rows = input_rows.select(&kept_rows);
        let is_mostly_zero = support_rows.prefers_sparse(0..support_rows.len());
        let support_rows =
            if is_mostly_zero { support_rows.to_sparse().into_owned() } else { support_rows };
        Self { forest, support_rows }
    }

    /// Assembles a loaded model, and checks that every index in it is in bounds.
    pub(crate) fn new(
        trees: Vec<Tree>,
        score_count: usize,
        support_rows: Rows<'static>,
    ) -> Result<Self, Error> {
        let is_valid = |tree: &Tree| {
            tree.is_valid()
                && tree.leaves.iter().all(|leaf| leaf.is_valid(score_count, support_rows.len()))
        };
        if trees.is_empty() || !trees.iter().all(is_valid) {
            let cause = "its parts disagree: a tree of the partition is inconsistent".into();
            return Err(Error::InvalidModel { cause });
        }
        Ok(Self { forest: Forest { trees, score_count }, support_rows })
    }

    /// The trees.
    pub fn trees(&self) -> &[Tree] {
        &self.forest.trees
    }

    /// The support vectors of all leaves, each once, before preprocessing.
    pub fn support_rows(&self) -> &Rows<'static> {
        &self.support_rows
    }

    pub(crate) fn score_count(&self) -> usize {
        self.forest.score_count
    }

    pub(super) fn compute_scores(
        &self,
        rows: &Rows,
        transform: Transform,
    ) -> Result<Scores, Error> {
        self.forest.compute_scores(rows, &|support| transform(&self.support_rows.select(support)))
    }
}
