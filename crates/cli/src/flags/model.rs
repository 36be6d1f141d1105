//! The task, the estimator and its preprocessing.

use widemargin::data::table::Task;
use widemargin::{Pipeline, Scaling, Solver};

use super::set_if_some;
use super::values::{self, one_of};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum TaskKind {
    Classification,
    Regression,
    Anomaly,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum LearnerKind {
    Svm,
    Linear,
    Perceptron,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Model")]
pub(crate) struct ModelFlags {
    /// Type of prediction task; anomaly needs no target
    #[arg(long, value_enum, default_value_t = TaskKind::Classification)]
    task: TaskKind,
    /// Estimator to train; linear is a linear SVM, whose time is linear in the rows
    #[arg(long, value_enum, default_value_t = LearnerKind::Svm)]
    pub(super) learner: LearnerKind,
    /// Feature scaling [default: chosen by the search; min-max with --effort fast or --gamma]
    #[arg(long, value_name = "METHOD", value_parser = values::build_scaling_parser())]
    scale: Option<Scaling>,
    /// Give all features the same weight instead of learning a distance metric
    #[arg(long)]
    no_metric_learning: bool,
    /// Train one SVM on all rows, or local SVMs on a partition of them [default: auto, by cost]
    #[arg(long, value_parser = one_of([
        ("auto", Solver::Auto),
        ("exact", Solver::Exact),
        ("partitioned", Solver::Partitioned),
    ]))]
    solver: Option<Solver>,
    /// Calibrate class probabilities, which `predict` then writes
    #[arg(long)]
    pub(super) probabilities: bool,
    /// With --task anomaly: the fraction of training rows to flag [default: 0.05]
    #[arg(long, value_name = "FRACTION")]
    contamination: Option<f64>,
}

impl ModelFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Pipeline {
        set_if_some!(pipeline:
            scaling(self.scale),
            solver(self.solver),
            contamination(self.contamination),
        );
        if self.learner == LearnerKind::Linear {
            pipeline = pipeline.linear_svm();
        }
        pipeline.metric_learning(!self.no_metric_learning).probabilities(self.probabilities)
    }

    /// Returns `None` for anomaly detection, which has no target.
    pub(crate) fn get_supervised_task(&self) -> Option<Task> {
        match self.task {
            TaskKind::Classification => Some(Task::Classification),
            TaskKind::Regression => Some(Task::Regression),
            TaskKind::Anomaly => None,
        }
    }

    /// Whether the estimator has hyperparameters to search.
    pub(crate) fn has_search(&self) -> bool {
        self.learner != LearnerKind::Perceptron
    }
}
