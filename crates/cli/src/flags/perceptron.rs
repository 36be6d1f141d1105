//! The perceptron's hyperparameters.

use widemargin::Pipeline;
use widemargin::perceptron::{EarlyStopping, Penalty, Perceptron, Variant};

use super::model::LearnerKind;
use super::set_if_some;
use super::values::one_of;
use crate::failure::UsageError;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Perceptron (with --learner perceptron)")]
pub(super) struct PerceptronFlags {
    /// Which weight vector becomes the model [default: auto]
    #[arg(long, value_parser = one_of([
        ("auto", Variant::Auto),
        ("last", Variant::Last),
        ("pocket", Variant::Pocket),
        ("averaged", Variant::Averaged),
    ]))]
    variant: Option<Variant>,
    /// Maximum number of epochs [default: 100]
    #[arg(long, value_name = "N")]
    epochs: Option<usize>,
    /// Step size of each update [default: 1]
    #[arg(long, value_name = "X")]
    learning_rate: Option<f64>,
    /// Update on rows whose functional margin is at most this [default: 0]
    #[arg(long, value_name = "X")]
    margin: Option<f64>,
    /// L1 regularization strength
    #[arg(long, value_name = "X", conflicts_with = "l2")]
    l1: Option<f64>,
    /// L2 regularization strength
    #[arg(long, value_name = "X")]
    l2: Option<f64>,
    /// Stop when the score no longer improves
    #[arg(long)]
    early_stopping: bool,
    /// Visit the rows in file order in every epoch
    #[arg(long)]
    no_shuffle: bool,
}

impl PerceptronFlags {
    pub(super) fn configure(
        &self,
        pipeline: Pipeline,
        learner: LearnerKind,
    ) -> Result<Pipeline, UsageError> {
        if learner == LearnerKind::Perceptron {
            Ok(pipeline.perceptron(self.build_perceptron()))
        } else if *self == Self::default() {
            Ok(pipeline)
        } else {
            Err(UsageError("the perceptron flags require --learner perceptron".into()))
        }
    }

    fn build_perceptron(&self) -> Perceptron {
        let mut perceptron = Perceptron::new().shuffle(!self.no_shuffle);
        set_if_some!(perceptron:
            variant(self.variant),
            max_epochs(self.epochs),
            learning_rate(self.learning_rate),
            margin(self.margin),
            penalty(self.l1.map(Penalty::L1).or(self.l2.map(Penalty::L2))),
            early_stopping(self.early_stopping.then(EarlyStopping::default)),
        );
        perceptron
    }
}
