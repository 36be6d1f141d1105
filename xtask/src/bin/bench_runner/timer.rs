//! Times a call by the rule that the benchmarks also apply to the peers.

use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Timer {
    repetitions: usize,
    /// A call that takes longer than this is timed once.
    long_run_seconds: f64,
}

/// The minimum times of a fit and of a prediction, and the predictions.
#[derive(Serialize)]
pub(crate) struct ModelMeasurement {
    seconds: f64,
    predict_seconds: f64,
    predictions: Vec<f64>,
}

impl Timer {
    /// Returns the minimum time of `repetitions` calls, and the result of the last.
    pub(crate) fn measure_call<T>(self, mut call: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
        let mut min_seconds = f64::INFINITY;
        let mut call_count = 0;
        loop {
            let start = Instant::now();
            let result = call()?;
            min_seconds = min_seconds.min(start.elapsed().as_secs_f64());
            call_count += 1;
            if call_count >= self.repetitions || min_seconds > self.long_run_seconds {
                return Ok((min_seconds, result));
            }
        }
    }

    /// Each prediction is a fresh model's first, so that its time includes lazy initialisation.
    pub(crate) fn measure_model<Model, Prediction: Into<f64>, E: Into<anyhow::Error>>(
        self,
        fit: impl Fn() -> Result<Model, E>,
        predict: impl Fn(&Model) -> Result<Vec<Prediction>, E>,
    ) -> Result<ModelMeasurement> {
        let mut seconds = f64::INFINITY;
        let mut predict_seconds = f64::INFINITY;
        let (_, predictions) = self.measure_call(|| {
            let start = Instant::now();
            let model = fit().map_err(Into::into)?;
            let fit_end = Instant::now();
            let predictions = predict(&model).map_err(Into::into)?;
            predict_seconds = predict_seconds.min(fit_end.elapsed().as_secs_f64());
            seconds = seconds.min((fit_end - start).as_secs_f64());
            Ok(predictions)
        })?;
        let predictions = predictions.into_iter().map(Into::into).collect();
        Ok(ModelMeasurement { seconds, predict_seconds, predictions })
    }
}
