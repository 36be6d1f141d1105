//! Every estimator behind one interface: [`TrainingData::fit`] trains it, for a fold or for the
//! final model, and each gives one score per class, or one value.

mod config;
mod exact;
mod linear;
mod partition;
mod scores;
mod training;

use widemargin_data::Rows;
use widemargin_perceptron::PerceptronModel;
use widemargin_svm::linear::{LinearClassifier, LinearModel};
use widemargin_svm::{Classifier, KernelExpansion, TieBreaking};

use crate::Error;
pub use config::Solver;
pub(crate) use config::{Algorithm, EstimatorConfig, FitLimits, SvmConfig, Tolerance};
pub(crate) use partition::{LEAF_SIZE, LeafRunner, TREE_COUNT};
pub use partition::{Leaf, LeafRequest, LeafResult, Node, PartitionedSvm, Tree};
pub use scores::ABSENT_CLASS_SCORE;
pub(crate) use scores::{ScoreLayout, Scores};
pub(crate) use training::TrainingData;

/// A one-vs-one SVM is quadratic in its classes. More than this many are partitioned.
pub(crate) const MAX_ONE_VS_ONE_CLASS_COUNT: usize = 256;

/// Preprocesses some of a model's input rows.
pub(crate) type Transform<'a> = &'a (dyn Fn(&Rows) -> Result<Rows<'static>, Error> + Sync);

/// A trained estimator. Classes are identified by their indices.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Estimator {
    /// An exact one-vs-one kernel SVM.
    KernelClassifier(Classifier<u32>),
    /// An exact kernel SVM with one output: a regression or a one-class SVM.
    KernelScorer(KernelExpansion),
    /// Local kernel SVMs in the leaves of a few trees.
    Partitioned(PartitionedSvm),
    /// A one-vs-rest linear SVM.
    LinearClassifier(LinearClassifier<u32>),
    /// A linear SVM for a regression.
    LinearRegressor(LinearModel),
    /// A perceptron.
    Perceptron(PerceptronModel<u32>),
}

impl Estimator {
    /// Wraps an exact kernel SVM.
    pub(crate) fn from_expansion(expansion: KernelExpansion) -> Result<Self, Error> {
        let class_count = expansion.class_sizes().len() as u32;
        if class_count == 1 {
            return Ok(Self::KernelScorer(expansion));
        }
        let (classes, _) = widemargin_data::Classes::encode(&Vec::from_iter(0..class_count))?;
        Ok(Self::KernelClassifier(Classifier::new(classes, expansion, TieBreaking::Margin, None)?))
    }

    /// The kernel, support vectors and coefficients of an exact kernel SVM.
    pub fn expansion(&self) -> Option<&KernelExpansion> {
        match self {
            Self::KernelClassifier(classifier) => Some(classifier.machine()),
            Self::KernelScorer(expansion) => Some(expansion),
            _ => None,
        }
    }

    /// The number of distinct support vectors, unless the estimator is a linear one.
    pub fn support_vector_count(&self) -> Option<usize> {
        match self {
            Self::Partitioned(svm) => Some(svm.support_rows().len()),
            _ => self.expansion().map(|expansion| expansion.support_vectors().len()),
        }
    }

    /// Checks that a loaded estimator takes and gives as many numbers as the rest of its model.
    pub(crate) fn check_shape(
        &self,
        feature_count: usize,
        score_count: usize,
    ) -> Result<(), Error> {
        let count_classes = |classes: &[u32]| {
            let is_valid =
                classes.is_sorted() && classes.iter().all(|&class| (class as usize) < score_count);
            if is_valid { score_count } else { classes.len().max(score_count + 1) }
        };
        let (features, scores) = match self {
            Self::KernelClassifier(svm) => {
                (svm.machine().support_vectors().features(), svm.classes().len())
            }
            Self::KernelScorer(expansion) => (expansion.support_vectors().features(), 1),
            Self::Partitioned(svm) => (feature_count, svm.score_count()),
            Self::LinearClassifier(svm) => {
                (svm.model().feature_count(), count_classes(svm.classes().labels()))
            }
            Self::LinearRegressor(model) => (model.feature_count(), model.biases().len()),
            Self::Perceptron(model) => (model.features(), count_classes(model.classes().labels())),
        };
        Error::check_model_count("the estimator", "features", features, feature_count)?;
        Error::check_model_count("the estimator", "outputs", scores, score_count)
    }

    /// Scores preprocessed rows. `transform` preprocesses the support vectors of a partitioned SVM.
    pub(crate) fn compute_scores(
        &self,
        rows: &Rows,
        transform: Transform,
        layout: ScoreLayout,
    ) -> Result<Scores, Error> {
        let score_expansion = |expansion: &KernelExpansion| {
            layout.collect(|width, reduce| expansion.map_decisions(rows, width, reduce))
        };
        match self {
            Self::KernelClassifier(svm) => score_expansion(svm.machine()),
            Self::KernelScorer(expansion) => score_expansion(expansion),
            Self::Partitioned(svm) => svm.compute_scores(rows, transform),
            Self::LinearClassifier(svm) => {
                Ok(layout.expand_one_vs_rest(svm.decision_function(rows)?, svm.classes().labels()))
            }
            Self::LinearRegressor(model) => Ok(model.decision_function(rows)?.into()),
            Self::Perceptron(model) => {
                Ok(layout
                    .expand_one_vs_rest(model.decision_function(rows)?, model.classes().labels()))
            }
        }
    }
}
