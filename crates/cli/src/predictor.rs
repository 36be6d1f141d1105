//! The output columns of `predict`, and their values.

use anyhow::{Context, bail};
use widemargin::Model;
use widemargin::data::table::{Lines, Note, Table};
use widemargin::io::{Batches, Reader};
use widemargin::parts::Decision;
use widemargin_libsvm::Model as LibsvmModel;

use crate::failure::UsageError;
use crate::loaded_model::LoadedModel;
use crate::records::list_class_columns;

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Predictions")]
pub(crate) struct PredictionFlags {
    /// Predict the positive class above this probability or, without probabilities, this score
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// Add each class's decision score, as score_CLASS
    #[arg(long)]
    scores: bool,
    /// Add a regression's prediction interval with this coverage, such as 0.9, as lower and upper
    #[arg(long, value_name = "LEVEL")]
    interval: Option<f64>,
}

/// A model, and what to compute with it.
pub(crate) struct Predictor {
    model: LoadedModel,
    has_scores: bool,
    interval_half_width: Option<f64>,
}

/// The output for one batch of rows.
#[derive(Default)]
pub(crate) struct BatchOutput<'a> {
    /// The class of each row; empty if the prediction is numeric.
    pub(crate) labels: Vec<&'a str>,
    /// Row-major matrices whose columns follow the label.
    pub(crate) matrices: Vec<Vec<f64>>,
    pub(crate) notes: Vec<Note>,
}

impl Predictor {
    pub(crate) fn new(model: LoadedModel, flags: &PredictionFlags) -> anyhow::Result<Self> {
        let LoadedModel::Native(mut model) = model else {
            if *flags != PredictionFlags::default() {
                let flag_names = "--threshold, --scores and --interval";
                bail!(UsageError(format!("{flag_names} do not apply to a LIBSVM model")));
            }
            return Ok(Self { model, has_scores: false, interval_half_width: None });
        };
        if flags.scores && matches!(model.decision(), Decision::Regression(_)) {
            bail!(UsageError("--scores does not apply to a regression".into()));
        }
        if let Some(threshold) = flags.threshold {
            *model = model.with_threshold(threshold)?;
        }
        let half_width = flags.interval.map(|level| model.compute_interval_half_width(level));
        let interval_half_width = half_width.transpose()?;
        Ok(Self {
            model: LoadedModel::Native(model),
            has_scores: flags.scores,
            interval_half_width,
        })
    }

    pub(crate) fn read_batches(&self, reader: Reader) -> anyhow::Result<Batches> {
        Ok(match &self.model {
            LoadedModel::Native(model) => reader.batches(&model.columns())?,
            LoadedModel::Libsvm(_) => reader.sparse_batches()?,
        })
    }

    /// The names of the columns that [`Self::predict`] produces.
    pub(crate) fn list_columns(&self) -> Vec<String> {
        let mut columns = vec!["prediction".to_owned()];
        match &self.model {
            LoadedModel::Native(model) => {
                let labels = model.classes().map_or_default(|classes| classes.labels());
                if model.has_probabilities() {
                    columns.extend(list_class_columns("probability", labels));
                }
                if self.has_scores {
                    columns.extend(list_class_columns("score", labels));
                }
                if self.interval_half_width.is_some() {
                    columns.extend(["lower".into(), "upper".into()]);
                }
                if let Decision::Anomaly { .. } = model.decision() {
                    columns.push("anomaly_score".into());
                }
            }
            LoadedModel::Libsvm(model) if model.has_probabilities() => {
                columns.extend(list_class_columns("probability", model.labels()));
            }
            LoadedModel::Libsvm(_) => {}
        }
        columns
    }

    pub(crate) fn predict(&self, table: &Table) -> anyhow::Result<BatchOutput<'_>> {
        match &self.model {
            LoadedModel::Native(model) => Ok(self.predict_native(model, table)?),
            LoadedModel::Libsvm(model) => {
                let matrices = predict_libsvm(model, table)?;
                Ok(BatchOutput { matrices, ..BatchOutput::default() })
            }
        }
    }

    fn predict_native<'a>(
        &self,
        model: &'a Model,
        table: &Table,
    ) -> Result<BatchOutput<'a>, widemargin::Error> {
        let encoded = model.encode(table)?;
        let rows = &encoded.rows;
        let mut output = BatchOutput { notes: encoded.notes, ..BatchOutput::default() };
        match (model.classes(), model.decision()) {
            (Some(classes), _) if self.has_scores || model.has_probabilities() => {
                let classified = model.classify(rows)?;
                let get_label = |&class: &u32| classes.labels()[class as usize].as_str();
                output.labels = classified.indices.iter().map(get_label).collect();
                output.matrices.push(classified.probabilities);
                output.matrices.extend(self.has_scores.then_some(classified.scores));
            }
            (Some(_), _) => output.labels = model.predict(rows)?,
            (None, Decision::Anomaly { .. }) => {
                let (flags, scores): (Vec<bool>, _) =
                    model.detect_anomalies(rows)?.into_iter().unzip();
                let get_label = |is_anomaly| if is_anomaly { "anomaly" } else { "normal" };
                output.labels = flags.into_iter().map(get_label).collect();
                output.matrices.push(scores);
            }
            (None, _) => {
                let values = model.predict_values(rows)?;
                let bounds = self.interval_half_width.map(|half_width| {
                    values
                        .iter()
                        .flat_map(|value| [value - half_width, value + half_width])
                        .collect()
                });
                output.matrices.push(values);
                output.matrices.extend(bounds);
            }
        }
        Ok(output)
    }
}

/// The output of `svm-predict`, with `-b 1` if the model supports it: predictions, then
/// probabilities.
pub(crate) fn predict_libsvm(model: &LibsvmModel, table: &Table) -> anyhow::Result<Vec<Vec<f64>>> {
    let rows = table.sparse().context("a LIBSVM model requires data in LIBSVM format")?;
    let matrices = if model.has_probabilities() {
        model.probabilities(rows).map(|output| vec![output.predictions, output.values])
    } else {
        model.predict(rows).map(|predictions| vec![predictions])
    };
    matrices.map_err(|error| {
        let line_numbers: Lines = (0..table.len()).map(|row| table.line(row)).collect();
        error.in_file(table.source(), &line_numbers).into()
    })
}
