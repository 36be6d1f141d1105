//! Start with a [`Pipeline`], which fits a [`Model`] to a [`Dataset`] or a [`LabelledTable`].
//!
#![doc = include_str!("../README.md")]

mod dataset;
mod decision;
mod error;
mod estimator;
mod format;
mod hyperparameters;
mod model;
mod pipeline;
mod preprocess;
mod scoring;
mod search;
mod stop;
mod training;
mod validation;

pub use dataset::Dataset;
pub use error::Error;
pub use estimator::{LeafRequest, LeafResult, Solver};
pub use format::FORMAT_VERSION;
pub use hyperparameters::{
    EstimatorKind, Family, Hyperparameters, KernelKind, MetricLearning, TargetTransform,
};
pub use model::{ClassOutputs, Importance, Model, SingleSvm, TrainingReport, Warning};
pub use pipeline::{Holdout, LabelledTable, Pipeline, TableFit, Validation, ValidationMethod};
pub use preprocess::{PruningDecision, PruningPolicy};
pub use scoring::{
    CalibrationBin, ClassCurves, ClassPredictions, ClassificationMetrics, Evaluation, Metric,
    Outputs, Predictions, TaskMetrics, ThresholdRow,
};
pub use search::{
    Effort, Executor, ParameterRange, Strategy, Trial, TrialRequest, TrialResult, Worker,
};
pub use stop::SearchStop;
pub use validation::{SplitKind, SplitPolicy};

/// The parts of a fitted [`Model`], for code that inspects or exports one.
pub mod parts {
    pub use crate::decision::{
        Calibration, ClassDecision, Decision, DecisionRule, ResidualQuantiles,
    };
    pub use crate::estimator::{ABSENT_CLASS_SCORE, Estimator, Leaf, Node, PartitionedSvm, Tree};
    pub use crate::model::Member;
    pub use crate::preprocess::{Preprocessor, Projection, TargetScaler};
}

pub use widemargin_data as data;
pub use widemargin_data::{AsRows, ClassWeights, Label, Observer, Progress, Rows, Scaling, Stage};
#[cfg(feature = "io")]
pub use widemargin_io as io;
pub use widemargin_perceptron as perceptron;
pub use widemargin_prune as prune;
pub use widemargin_pso as pso;
pub use widemargin_svm as svm;
pub use widemargin_svm::Kernel;
