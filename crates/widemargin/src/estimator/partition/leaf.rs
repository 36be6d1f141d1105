//! The SVM of one leaf: its training, as a task that can be sent elsewhere, and its scores.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use widemargin_data::table::Targets;
use widemargin_data::{Observer, Rows};
use widemargin_svm::{GramCacheOptions, Kernel, KernelExpansion, StopReason};

use super::SupportSource;
use crate::Error;
use crate::dataset::{compact_classes, gather};
use crate::estimator::{FitLimits, ScoreLayout, SvmConfig, Tolerance, exact};

/// Enough for the whole kernel matrix of a leaf.
const REMOTE_CACHE_BYTES: usize = 1 << 29;

/// A local SVM. Its parts are laid out as those of a [`KernelExpansion`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Leaf {
    /// The kernel.
    pub kernel: Kernel,
    /// The indices of the classes that the leaf has rows of, ascending; none in a regression. A
    /// leaf of one class has no SVM: it scores that class 1.
    pub classes: Vec<u32>,
    /// The support vectors, as indices into the [`support_rows`](super::PartitionedSvm::support_rows).
    pub support: Vec<u32>,
    /// The number of support vectors of each of the leaf's classes.
    pub class_sizes: Vec<usize>,
    /// The dual coefficients.
    pub coefficients: Vec<f64>,
    /// The bias of each decision function.
    pub biases: Vec<f64>,
    pub(crate) cache: LeafCache,
}

/// What a leaf keeps between predictions.
#[derive(Debug, Clone, Default)]
pub(crate) struct LeafCache {
    first_use: OnceLock<()>,
    expansion: OnceLock<KernelExpansion>,
}

impl Leaf {
    /// One score for each of the model's classes, or one value, for each preprocessed row.
    pub(super) fn compute_scores(
        &self,
        rows: &Rows,
        score_count: usize,
        get_support: SupportSource,
    ) -> Result<Vec<f64>, Error> {
        let local_scores = match self.classes.len() {
            1 => vec![1.0; rows.len()],
            class_count => {
                let expansion = self.get_expansion(get_support)?;
                let layout = ScoreLayout::new(class_count.max(1), false);
                layout.collect(|width, reduce| expansion.map_decisions(rows, width, reduce))?.values
            }
        };
        Ok(ScoreLayout::new(score_count, false).expand_classes(local_scores, &self.classes).values)
    }

    /// An expansion takes more memory than its rows, so one is kept only from its second use on.
    fn get_expansion(&self, get_support: SupportSource) -> Result<Cow<'_, KernelExpansion>, Error> {
        if let Some(expansion) = self.cache.expansion.get() {
            return Ok(Cow::Borrowed(expansion));
        }
        // Built outside the lock: its threads may steal a task that needs this leaf too.
        let support: Vec<usize> = self.support.iter().map(|&row| row as usize).collect();
        let expansion = KernelExpansion::new(
            self.kernel.clone(),
            get_support(&support)?,
            self.class_sizes.clone(),
            self.coefficients.clone(),
            self.biases.clone(),
        )?;
        Ok(match self.cache.first_use.set(()) {
            Ok(()) => Cow::Owned(expansion),
            Err(()) => Cow::Borrowed(self.cache.expansion.get_or_init(|| expansion)),
        })
    }

    pub(super) fn is_valid(&self, score_count: usize, support_row_count: usize) -> bool {
        let class_count = self.classes.len();
        let has_valid_classes = self.classes.is_sorted_by(|a, b| a < b)
            && self.classes.last().map_or(score_count == 1, |&last| (last as usize) < score_count);
        let has_valid_svm = self.class_sizes.len() == class_count.max(1)
            && self.class_sizes.iter().map(|&size| size as u128).sum::<u128>()
                == self.support.len() as u128
            && self.coefficients.len() == class_count.saturating_sub(1).max(1) * self.support.len()
            && self.biases.len() == (class_count * class_count.saturating_sub(1) / 2).max(1);
        has_valid_classes
            && (class_count == 1 || has_valid_svm)
            && self.support.iter().all(|&row| (row as usize) < support_row_count)
    }
}

/// The training of one leaf. It holds only that leaf's rows, and its [`LeafResult`] depends on
/// nothing else.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LeafRequest {
    config: SvmConfig,
    tolerance: Tolerance,
    max_iterations: Option<u64>,
    rows: Rows<'static>,
    targets: LeafTargets,
    weights: Vec<f64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum LeafTargets {
    Classes(Vec<u32>),
    Continuous(Vec<f64>),
}

/// The SVM that a [`LeafRequest`] asked for.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LeafResult {
    kernel: Kernel,
    classes: Vec<u32>,
    /// Indices into the request's rows.
    support: Vec<usize>,
    class_sizes: Vec<usize>,
    coefficients: Vec<f64>,
    biases: Vec<f64>,
    pub(super) stop: StopReason,
    pub(super) work: f64,
}

impl LeafRequest {
    pub(super) fn new(
        (rows, targets, weights): (&Rows, &Targets, &[f64]),
        cell: &[usize],
        config: &SvmConfig,
        limits: &FitLimits,
    ) -> Self {
        let (targets, members) = match targets {
            Targets::Continuous(values) => (LeafTargets::Continuous(gather(values, cell)), cell),
            Targets::Classes { indices, .. } => {
                // A cell of one class may be huge, and one of its rows says all about it.
                let is_pure = cell.iter().all(|&row| indices[row] == indices[cell[0]]);
                let members = if is_pure { &cell[..1] } else { cell };
                (LeafTargets::Classes(gather(indices, members)), members)
            }
        };
        Self {
            config: config.clone(),
            tolerance: limits.tolerance,
            max_iterations: limits.max_iterations,
            rows: rows.select(members),
            targets,
            weights: gather(weights, members),
        }
    }

    /// Trains the leaf on the threads of the current rayon pool.
    pub fn run(&self) -> Result<LeafResult, Error> {
        self.run_within(REMOTE_CACHE_BYTES, Observer::default())
    }

    pub(super) fn run_within(
        &self,
        memory: usize,
        observer: Observer,
    ) -> Result<LeafResult, Error> {
        let (classes, targets) = match &self.targets {
            LeafTargets::Continuous(values) => (Vec::new(), Targets::Continuous(values.clone())),
            LeafTargets::Classes(indices) => compact_classes(indices)?,
        };
        let (support, class_sizes, coefficients, biases, stop) = Default::default();
        let kernel = self.config.kernel.clone();
        let empty = LeafResult {
            kernel,
            classes,
            support,
            class_sizes,
            coefficients,
            biases,
            stop,
            work: 0.0,
        };
        if empty.classes.len() == 1 {
            return Ok(empty);
        }
        let limits = FitLimits {
            memory,
            observer,
            tolerance: self.tolerance,
            max_iterations: self.max_iterations,
        };
        let members: Vec<usize> = (0..self.rows.len()).collect();
        let cache = GramCacheOptions { fit_count: 1, memory: limits.memory / 2 };
        let set = exact::prepare_rows(self.rows.view(), &members, &targets, &empty.kernel, cache)?;
        let solution = exact::solve(&set, &targets, &self.weights, &self.config, &limits)?;
        let (expansion, report) = set.machine(&solution, &self.weights)?;
        Ok(LeafResult {
            class_sizes: expansion.class_sizes().to_vec(),
            coefficients: expansion.coefficients().iter().copied().map(round_coefficient).collect(),
            biases: expansion.biases().to_vec(),
            stop: report.stop(),
            support: report.support_indices,
            work: exact::count_work(&self.rows, &solution),
            ..empty
        })
    }
}

/// Rounds to about the precision of `f32`, but in decimal. That halves a coefficient's text in the
/// model file, and changes a score by no more than the kernel values' own rounding does.
fn round_coefficient(coefficient: f64) -> f64 {
    const SIGNIFICANT_DIGITS: i32 = 8;
    let scale =
        10_f64.powi(SIGNIFICANT_DIGITS.saturating_sub(coefficient.abs().log10().ceil() as i32));
    let rounded = (coefficient * scale).round() / scale;
    if rounded.is_normal() { rounded } else { coefficient }
}

impl LeafResult {
    /// The leaf, with its support vectors numbered as the rows of `cell` are.
    pub(super) fn into_leaf(self, cell: &[usize]) -> Result<Leaf, Error> {
        let support = self.support.iter().map(|&index| Some(*cell.get(index)? as u32));
        let mismatch = || Error::Executor("a leaf's result is for other rows".into());
        Ok(Leaf {
            support: support.collect::<Option<_>>().ok_or_else(mismatch)?,
            kernel: self.kernel,
            classes: self.classes,
            class_sizes: self.class_sizes,
            coefficients: self.coefficients,
            biases: self.biases,
            cache: LeafCache::default(),
        })
    }
}
