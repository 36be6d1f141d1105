//! One estimator with its preprocessing.

use widemargin_data::Rows;

use crate::Error;
use crate::estimator::{Estimator, ScoreLayout, Scores};
use crate::preprocess::{Preprocessor, TargetScaler};

/// An estimator with the maps of its inputs and outputs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Member {
    /// Maps a model's input rows to the estimator's.
    pub preprocessor: Preprocessor,
    /// Scores the preprocessed rows.
    pub estimator: Estimator,
    /// Its inverse maps the estimator's output to the model's. For classes it is the identity.
    pub target_scaler: TargetScaler,
}

impl Member {
    pub(crate) fn compute_scores(&self, rows: &Rows, layout: ScoreLayout) -> Result<Scores, Error> {
        let transform = |rows: &Rows| self.preprocessor.transform(rows);
        let mut scores = self.estimator.compute_scores(&transform(rows)?, &transform, layout)?;
        self.target_scaler.invert(&mut scores.values);
        Ok(scores)
    }

    pub(super) fn check_shape(&self, input_count: usize, score_count: usize) -> Result<(), Error> {
        let preprocessor = &self.preprocessor;
        let scaled_count = preprocessor.scaler().features();
        let selected = preprocessor.selected_features();
        let is_valid = |features: &[u32]| {
            features.is_sorted_by(|a, b| a < b)
                && features.iter().all(|&feature| (feature as usize) < input_count)
        };
        let selected_count = selected
            .map_or(input_count, |features| if is_valid(features) { features.len() } else { 0 });
        Error::check_model_count(
            "a member",
            "input features",
            preprocessor.input_count(),
            input_count,
        )?;
        Error::check_model_count("the scaler", "features", scaled_count, selected_count)?;
        self.estimator.check_shape(scaled_count, score_count)
    }
}
