//! All the flag groups that configure a [`Pipeline`].

use std::time::Duration;

use widemargin::{Model, Pipeline};

use super::kernel::KernelFlags;
use super::model::ModelFlags;
use super::perceptron::PerceptronFlags;
use super::pruning::PruningFlags;
use super::scoring::ScoringFlags;
use super::search::SearchFlags;
use super::set_if_some;
use super::validation::ValidationFlags;
use crate::failure::UsageError;

#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct PipelineFlags {
    #[command(flatten)]
    pub(crate) model: ModelFlags,
    #[command(flatten)]
    kernel: KernelFlags,
    #[command(flatten)]
    pub(crate) scoring: ScoringFlags,
    #[command(flatten)]
    pub(crate) validation: ValidationFlags,
    #[command(flatten)]
    pub(crate) search: SearchFlags,
    #[command(flatten)]
    pruning: PruningFlags,
    #[command(flatten)]
    perceptron: PerceptronFlags,
}

impl PipelineFlags {
    pub(crate) fn build_pipeline(&self) -> Result<Pipeline, UsageError> {
        let mut pipeline = Pipeline::new();
        pipeline = self.perceptron.configure(pipeline, self.model.learner)?;
        pipeline = self.model.configure(pipeline);
        pipeline = self.kernel.configure(pipeline)?;
        pipeline = self.scoring.configure(pipeline)?;
        pipeline = self.validation.configure(pipeline);
        pipeline = self.search.configure(pipeline);
        Ok(self.pruning.configure(pipeline))
    }

    /// A linear SVM that is tuned for the metric of `model`, and scored on the same split.
    pub(crate) fn build_linear_pipeline(
        &self,
        model: &Model,
        time_limit: Option<Duration>,
    ) -> Result<Pipeline, UsageError> {
        let mut pipeline = Pipeline::new().linear_svm().probabilities(self.model.probabilities);
        pipeline = self.scoring.configure(pipeline)?;
        pipeline = self.validation.configure(pipeline);
        set_if_some!(pipeline:
            positive(model.training().positive.clone()),
            memory(self.search.memory),
            time_limit(time_limit),
        );
        Ok(pipeline.metric(model.training().metric))
    }
}
