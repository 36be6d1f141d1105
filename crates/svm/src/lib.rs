//! Start with one of the estimators [`Svc`], [`NuSvc`], [`Svr`], [`NuSvr`] and [`OneClass`], and a
//! [`Kernel`]. They fit a [`Classifier`], a [`Regressor`] or a [`NoveltyDetector`]. The [`linear`] module
//! has faster solvers for the linear kernel.
//!
#![doc = include_str!("../README.md")]

mod duplicates;
mod error;
mod estimator;
mod format;
mod kernel;
pub mod linear;
mod model;
mod output;
mod pairs;
mod probability;
mod report;
mod solution;
mod solver;
mod threads;
mod training;

pub use error::SvmError;
pub use estimator::{NuSvc, NuSvr, OneClass, Svc, Svm, Svr, kind};
pub use kernel::{GammaRule, Kernel, KernelFunction};
pub use linear::{LinearSvc, LinearSvr};
pub use model::{
    Classifier, ClassifierPredictor, KernelExpansion, NoveltyDetector, Predictor, Regressor,
    TieBreaking,
};
pub use pairs::class_pairs;
pub use probability::{Calibration, CalibrationSample, PlattScaler};
pub use report::{FitReport, ProblemReport, StopReason};
pub use solution::Solution;
pub use training::{CalibrationFolds, GramCacheOptions, Targets, TrainingSet};
pub use widemargin_data::{
    AsRows, ClassWeights, Classes, Label, Observer, Progress, Row, Rows, Values,
};
