//! The methods that the experiments compare: how rows are pruned, and how C and γ are chosen.

use anyhow::{Context, Result};
use rand::seq::index::sample;
use serde::Serialize;
use widemargin::data::{Scaler, seeded_rng};
use widemargin::prune::{Mode, Pruner};
use widemargin::svm::Svc;
use widemargin::{Dataset, Effort, Kernel, Pipeline, PruningPolicy, Scaling, Strategy};

use crate::data_set::{LabelledRows, Split};

/// The paper gives no constants. These are the usual 20 particles for 20 generations.
const CLASSIC_PARTICLE_COUNT: usize = 20;
const CLASSIC_TRIAL_COUNT: usize = 400;
/// The budget at which the swarm, the grid and random search are compared: a 6 × 6 grid.
pub(crate) const TRIAL_BUDGET: usize = 36;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Method {
    /// The default [`Pipeline`], on unscaled rows.
    Default,
    /// A [`Pipeline`] whose choice of representation is not the default one.
    Restricted(Representation),
    /// Min-max scale, prune once, and then tune and train an RBF SVM on the remaining rows.
    PruneThenTune(Pruning, Tuning),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Representation {
    Fast,
    RobustRbf,
    MinMaxLaplacian,
    RobustLaplacian,
    LaplacianWithMetric,
    Thorough,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pruning {
    None,
    Density,
    /// `min_pts` as a fraction of the mean class size, and `low_pts` as a fraction of `min_pts`.
    CustomDensity {
        min_pts: f64,
        low_pts: f64,
    },
    /// Boundary mode, with or without its representative weights.
    Boundary {
        is_weighted: bool,
    },
    /// Removes as many rows as density pruning, at random.
    Random,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tuning {
    /// C = 1 and γ = 1 / the feature count.
    LibsvmDefaults,
    /// The C and γ that [`Tuning::Swarm`] chose without pruning, so that only the rows differ.
    ReuseUnpruned,
    ClassicSwarm,
    Swarm,
    Grid,
    Random,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct RbfParameters {
    c: f64,
    gamma: f64,
}

/// A fitted model's size, and its predictions for the test rows.
pub(crate) struct FitResult {
    /// `None` if the model has no single C and γ.
    pub(crate) parameters: Option<RbfParameters>,
    pub(crate) support_vector_count: usize,
    /// The rows that the pipeline itself pruned.
    pub(crate) pruned_row_count: usize,
    pub(crate) predictions: Vec<u32>,
}

impl Method {
    /// Returns the indices of the training rows that were passed to the fit, and its result.
    ///
    /// `split` is scaled and pruned in place. `unpruned` holds the parameters that
    /// [`Tuning::ReuseUnpruned`] refers to.
    pub(crate) fn fit_split(
        self,
        split: &mut Split,
        class_count: usize,
        seed: u64,
        unpruned: Option<RbfParameters>,
    ) -> Result<(Vec<usize>, FitResult)> {
        let fit_all_rows = |pipeline: Pipeline, split: &Split| {
            Ok(((0..split.train.len()).collect(), fit_pipeline(&pipeline.seed(seed), split)?))
        };
        let (pruning, tuning) = match self {
            Self::Default => return fit_all_rows(Pipeline::new(), split),
            Self::Restricted(representation) => {
                return fit_all_rows(representation.build_pipeline(), split);
            }
            Self::PruneThenTune(pruning, tuning) => (pruning, tuning),
        };
        let scaler = Scaler::fit(Scaling::MinMax, &split.train.rows, None)?;
        split.train.rows = scaler.transform(&split.train.rows)?;
        split.test.rows = scaler.transform(&split.test.rows)?;
        let (kept_rows, weights) = pruning.select_rows(&split.train, class_count, seed)?;
        split.train = split.train.select_rows(&kept_rows);
        if let Some(weights) = weights {
            split.train.weights = weights;
        }
        Ok((kept_rows, tuning.fit_split(split, seed, unpruned)?))
    }
}

impl Representation {
    fn build_pipeline(self) -> Pipeline {
        let laplacian = Pipeline::new().kernel(Kernel::Laplacian { gamma: 1.0 });
        match self {
            Self::Fast => Pipeline::new().effort(Effort::Fast),
            Self::RobustRbf => Pipeline::new().effort(Effort::Fast).scaling(Scaling::Robust),
            Self::MinMaxLaplacian => laplacian.effort(Effort::Fast),
            Self::RobustLaplacian => laplacian.effort(Effort::Fast).scaling(Scaling::Robust),
            Self::LaplacianWithMetric => laplacian,
            Self::Thorough => Pipeline::new().effort(Effort::Thorough),
        }
    }
}

impl Pruning {
    /// The indices of the kept rows, and their weights unless those are all 1.
    fn select_rows(
        self,
        train: &LabelledRows,
        class_count: usize,
        seed: u64,
    ) -> Result<(Vec<usize>, Option<Vec<f64>>)> {
        let prune = |pruner: Pruner| pruner.seed(seed).select(&train.rows, &train.labels);
        let kept = match self {
            Self::None => (0..train.len()).collect(),
            Self::Density => prune(Pruner::new())?.kept,
            Self::CustomDensity { min_pts, low_pts } => {
                let min_pts = (min_pts * train.len() as f64 / class_count as f64).ceil();
                let low_pts = (low_pts * min_pts).ceil();
                prune(Pruner::new().min_pts(min_pts as usize).low_pts(low_pts as usize))?.kept
            }
            Self::Boundary { is_weighted } => {
                let selection = prune(Pruner::new().mode(Mode::Boundary))?;
                return Ok((selection.kept, selection.stand_in_weights.filter(|_| is_weighted)));
            }
            Self::Random => {
                let kept_count = prune(Pruner::new())?.kept.len();
                let mut kept = sample(&mut seeded_rng(seed), train.len(), kept_count).into_vec();
                kept.sort_unstable();
                kept
            }
        };
        Ok((kept, None))
    }
}

impl Tuning {
    fn fit_split(
        self,
        split: &Split,
        seed: u64,
        unpruned: Option<RbfParameters>,
    ) -> Result<FitResult> {
        let search_only = Pipeline::new()
            .seed(seed)
            .effort(Effort::Fast)
            .scaling(Scaling::None)
            .prune(PruningPolicy::Off);
        let pipeline = match self {
            Self::LibsvmDefaults => {
                let gamma = 1.0 / split.train.rows.features() as f64;
                return fit_svc(RbfParameters { c: 1.0, gamma }, split);
            }
            Self::ReuseUnpruned => {
                return fit_svc(unpruned.context("the unpruned run has no C and γ")?, split);
            }
            Self::ClassicSwarm => search_only
                .strategy(Strategy::ClassicSwarm)
                .particles(CLASSIC_PARTICLE_COUNT)
                .trials(CLASSIC_TRIAL_COUNT),
            Self::Swarm => search_only.trials(TRIAL_BUDGET),
            Self::Grid => search_only.strategy(Strategy::Grid).trials(TRIAL_BUDGET),
            Self::Random => search_only.strategy(Strategy::Random).trials(TRIAL_BUDGET),
        };
        fit_pipeline(&pipeline, split)
    }
}

fn fit_pipeline(pipeline: &Pipeline, Split { train, test }: &Split) -> Result<FitResult> {
    let data = Dataset::classes(&train.rows, &train.labels)?.weighted(train.weights.clone())?;
    let model = pipeline.fit_dataset(&data)?;
    let chosen = model.training().best_parameters();
    // Pruning can remove a whole rare class, which shifts the model's class indices.
    let predictions = model.predict(&test.rows)?.into_iter().map(str::parse);
    Ok(FitResult {
        parameters: chosen.and_then(|best| Some(RbfParameters { c: best.c, gamma: best.gamma? })),
        support_vector_count: model.support_vector_count().unwrap_or(0),
        pruned_row_count: model.training().pruned_row_count,
        predictions: predictions.collect::<Result<_, _>>()?,
    })
}

fn fit_svc(parameters: RbfParameters, Split { train, test }: &Split) -> Result<FitResult> {
    let RbfParameters { c, gamma } = parameters;
    let svc = Svc::new().c(c).kernel(Kernel::Rbf { gamma });
    let model = svc.fit_weighted(&train.rows, &train.labels, &train.weights)?;
    Ok(FitResult {
        parameters: Some(parameters),
        support_vector_count: model.machine().support_vectors().len(),
        pruned_row_count: 0,
        predictions: model.predict(&test.rows)?,
    })
}
