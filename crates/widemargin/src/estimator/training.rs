//! Training of any estimator on preprocessed rows.

use widemargin_data::table::Targets;
use widemargin_data::{DataError, Rows};
use widemargin_svm::{GramCacheOptions, Solution, StopReason, TrainingSet};

use super::partition::Forest;
use super::{
    Algorithm, Estimator, EstimatorConfig, FitLimits, LeafRunner, PartitionedSvm, ScoreLayout,
    Scores, exact, linear,
};
use crate::Error;
use crate::dataset::count_scores;

/// Preprocessed rows and targets, prepared once for any number of fits with one kind of algorithm.
#[derive(Debug)]
pub(crate) struct TrainingData {
    storage: Storage,
    targets: Targets,
}

#[derive(Debug)]
enum Storage {
    KernelSet(Box<TrainingSet<'static>>),
    Rows(Rows<'static>),
}

/// An estimator that still refers to the rows of its [`TrainingData`].
#[derive(Debug)]
pub(crate) struct Fit {
    state: FitState,
    pub(crate) stop: StopReason,
    /// The seconds of one core that the fit took, estimated from counts.
    pub(crate) work: f64,
}

#[derive(Debug)]
enum FitState {
    Exact(Solution),
    Partitioned(Forest),
    Complete(Box<Estimator>),
    /// The only class among a fold's training rows.
    Constant(u32),
}

impl TrainingData {
    /// `members` are the rows that may be trained on or scored.
    pub(crate) fn new(
        rows: Rows<'static>,
        members: &[usize],
        targets: Targets,
        config: &EstimatorConfig,
        cache: GramCacheOptions,
    ) -> Result<Self, Error> {
        let storage = match &config.algorithm {
            Algorithm::Exact(svm) => {
                let set = exact::prepare_rows(rows, members, &targets, &svm.kernel, cache)?;
                Storage::KernelSet(Box::new(set))
            }
            _ => Storage::Rows(rows),
        };
        Ok(Self { storage, targets })
    }

    pub(crate) fn rows(&self) -> &Rows<'static> {
        match &self.storage {
            Storage::KernelSet(set) => set.rows(),
            Storage::Rows(rows) => rows,
        }
    }

    /// Trains on the rows of positive weight. `leaf_runner` replaces the local threads for the
    /// leaves of a partitioned SVM.
    pub(crate) fn fit(
        &self,
        config: &EstimatorConfig,
        weights: &[f64],
        limits: &FitLimits,
        leaf_runner: Option<LeafRunner>,
    ) -> Result<Fit, Error> {
        let (rows, targets) = (self.rows(), &self.targets);
        match &config.algorithm {
            Algorithm::Exact(svm) => {
                let solution = exact::solve(self.get_kernel_set()?, targets, weights, svm, limits)?;
                let stop = exact::get_stop_reason(&solution);
                let work = exact::count_work(rows, &solution);
                Ok(Fit { state: FitState::Exact(solution), stop, work })
            }
            Algorithm::Partitioned(svm) => {
                let data = (rows, targets, weights);
                let (forest, stop, work) =
                    Forest::fit(data, svm, config.seed, limits, leaf_runner)?;
                Ok(Fit { state: FitState::Partitioned(forest), stop, work })
            }
            _ if let Some(class) = find_only_class(targets, weights) => {
                Ok(Fit { state: FitState::Constant(class), stop: StopReason::Converged, work: 0.0 })
            }
            &Algorithm::Linear { c, epsilon } => {
                let data = (rows, targets, weights);
                let (estimator, stop, work) =
                    linear::fit_svm(data, (c, epsilon), config.seed, limits)?;
                Ok(Fit { state: FitState::Complete(estimator.into()), stop, work })
            }
            Algorithm::Perceptron(perceptron) => {
                let estimator = linear::fit_perceptron(
                    (rows, targets, weights),
                    perceptron,
                    config.seed,
                    limits,
                )?;
                Ok(Fit {
                    state: FitState::Complete(estimator.into()),
                    stop: StopReason::Converged,
                    work: 0.0,
                })
            }
        }
    }

    /// Scores the rows at `indices`.
    pub(crate) fn score_rows(
        &self,
        fit: &Fit,
        indices: &[usize],
        with_pair_values: bool,
    ) -> Result<Scores, Error> {
        let rows = self.rows();
        let layout = ScoreLayout::new(count_scores(&self.targets), with_pair_values);
        match &fit.state {
            FitState::Exact(solution) => {
                let set = self.get_kernel_set()?;
                layout.collect(|width, reduce| set.map_decisions(solution, indices, width, reduce))
            }
            FitState::Partitioned(forest) => {
                forest.compute_scores(&rows.select(indices), &|support| Ok(rows.select(support)))
            }
            FitState::Complete(estimator) => estimator.compute_scores(
                &rows.select(indices),
                &|rows| Ok(rows.view().into_owned()),
                layout,
            ),
            FitState::Constant(class) => {
                Ok(layout.expand_classes(vec![1.0; indices.len()], &[*class]))
            }
        }
    }

    /// The estimator with its own copy of the support vectors. `input_rows` are this data's rows
    /// before preprocessing, and `weights` those of the fit.
    pub(crate) fn into_estimator(
        self,
        fit: Fit,
        weights: &[f64],
        input_rows: &Rows,
    ) -> Result<Estimator, Error> {
        match fit.state {
            FitState::Exact(solution) => {
                let (expansion, _) = self.get_kernel_set()?.machine(&solution, weights)?;
                Estimator::from_expansion(expansion)
            }
            FitState::Partitioned(forest) => {
                // The preprocessed rows go first, so that the two copies never coexist.
                drop(self);
                Ok(Estimator::Partitioned(PartitionedSvm::from_forest(forest, input_rows)))
            }
            FitState::Complete(estimator) => Ok(*estimator),
            FitState::Constant(class) => {
                Err(DataError::OneClass { class: class.to_string() }.into())
            }
        }
    }

    fn get_kernel_set(&self) -> Result<&TrainingSet<'static>, Error> {
        match &self.storage {
            Storage::KernelSet(set) => Ok(set),
            Storage::Rows(_) => Err(Error::Executor("a request does not match its rows".into())),
        }
    }
}

/// The class of all rows of positive weight, if they have the same.
fn find_only_class(targets: &Targets, weights: &[f64]) -> Option<u32> {
    let Targets::Classes { indices, .. } = targets else { return None };
    let mut classes = indices.iter().zip(weights).filter(|row| *row.1 > 0.0).map(|row| *row.0);
    let first = classes.next()?;
    classes.all(|class| class == first).then_some(first)
}
