//! `widemargin evaluate`.

use std::path::PathBuf;

use anyhow::bail;

use crate::flags::{ReadFlags, read_test_dataset};
use crate::loaded_model::LoadedModel;
use crate::summary::model::get_anomaly_threshold;
use crate::summary::{Scores, libsvm};
use crate::terminal::{self, Terminal};

/// Score a model on labelled data
#[derive(clap::Args)]
#[command(after_help = "Example:\n  widemargin evaluate churn.json june.csv")]
pub(crate) struct Evaluate {
    /// Model saved by `fit` or by LIBSVM
    model: PathBuf,
    /// Data with the target column; - is standard input
    data: PathBuf,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Evaluate {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        let model = LoadedModel::load_for_data(&self.model, &self.data)?;
        let reader = self.reading.open(&self.data, &[])?;
        let scores = match &model {
            LoadedModel::Native(model) if get_anomaly_threshold(model).is_some() => {
                let path = self.model.display();
                bail!("{path}: an anomaly detector has no target to score; use `predict`");
            }
            LoadedModel::Native(model) => {
                let test_data = read_test_dataset(reader, &model.columns(), terminal)?;
                Scores::from(model.evaluate(&test_data)?)
            }
            LoadedModel::Libsvm(model) => libsvm::compute_scores(model, reader.sparse_batches()?)?,
        };
        if self.json {
            Ok(terminal::print_json(&scores.to_json())?)
        } else {
            Ok(terminal::print_blocks(&scores.to_blocks())?)
        }
    }
}
