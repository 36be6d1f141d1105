//! `widemargin fit`: its flags and its outputs.

mod anomaly;
mod predictions;
mod supervised;

use std::path::{Path, PathBuf};
use std::time::Instant;

use widemargin::Model;
use widemargin::io::write_atomically;

use crate::failure::UsageError;
use crate::flags::{ColumnFlags, PipelineFlags, ReadFlags, check_outputs, check_plain_text};
use crate::report::render_report;
use crate::summary::RunDetails;
use crate::terminal::{self, Terminal};

const EXAMPLES: &str = "\
Examples:
  widemargin fit churn.csv --target left --model churn.json --report churn.html
  widemargin fit train.libsvm.gz --test test.libsvm.gz --effort thorough
  widemargin fit fraud.csv --metric f1 --positive fraud --importances
  widemargin fit houses.csv --target price --task regression --time-limit 1m
  widemargin fit houses.csv --task anomaly --contamination 0.02 --model detector.json

Ctrl-C ends the fit with the best model so far. A second Ctrl-C quits.";

/// Tune hyperparameters, train a model and score it on held-out data
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
pub(crate) struct Fit {
    /// Training data, such as CSV, xlsx or LIBSVM format, optionally compressed; - is standard input
    data: PathBuf,
    /// Save the model to this file
    #[arg(short, long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Write an HTML report with metrics and charts; implies --importances
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the holdout or out-of-fold predictions by input line, as CSV or FILE.jsonl
    #[arg(long, value_name = "FILE", conflicts_with = "test")]
    predictions: Option<PathBuf>,
    /// Measure each column's permutation importance on the scored rows
    #[arg(long)]
    importances: bool,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    pipeline: PipelineFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Fit {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        let start_time = Instant::now();
        let pipeline = self.pipeline.build_pipeline()?;
        self.check_scoring_flags()?;
        self.check_paths()?;

        let table = self.reading.open(&self.data, &self.columns.categorical)?.read()?;
        let summary = match self.pipeline.model.get_supervised_task() {
            Some(task) => self.fit_supervised(pipeline, table, task, terminal)?,
            None => self.fit_detector(pipeline, &table, terminal)?,
        };
        let run = RunDetails {
            elapsed_seconds: start_time.elapsed().as_secs_f64(),
            model_path: self.model.as_deref(),
            report_path: self.report.as_deref(),
        };
        if let Some(path) = &self.report {
            write_atomically(path, render_report(&summary, run.elapsed_seconds)?)?;
        }
        if self.json {
            Ok(terminal::print_json(&summary.to_json(&run))?)
        } else {
            Ok(terminal::print_blocks(&summary.to_blocks(&run))?)
        }
    }

    fn save_model(&self, model: &Model) -> Result<(), widemargin::Error> {
        self.model.as_ref().map_or(Ok(()), |path| model.save(path))
    }

    /// Rejects the flags that need scored rows, if there will be none.
    fn check_scoring_flags(&self) -> Result<(), UsageError> {
        let validation = &self.pipeline.validation;
        let mut flags = vec![
            ("--predictions", self.predictions.is_some()),
            ("--importances", self.importances),
        ];
        let context = if self.pipeline.model.get_supervised_task().is_none() {
            flags.push(("--test", validation.test.is_some()));
            flags.push(("--holdout", validation.holdout.is_some()));
            "--task anomaly"
        } else if validation.holdout == Some(0.0) {
            "--holdout 0"
        } else {
            return Ok(());
        };
        match flags.into_iter().find(|&(_, is_given)| is_given) {
            Some((flag, _)) => {
                Err(UsageError(format!("{flag} does not apply to {context}, which scores no rows")))
            }
            None => Ok(()),
        }
    }

    fn check_paths(&self) -> anyhow::Result<()> {
        let PipelineFlags { search, validation, .. } = &self.pipeline;
        self.predictions.as_deref().map_or(Ok(()), check_plain_text)?;
        let optional_outputs = [&self.model, &self.report, &self.predictions, &search.checkpoint];
        let outputs: Vec<&Path> = optional_outputs.into_iter().flat_map(Option::as_deref).collect();
        let mut inputs = self.reading.list_inputs(&self.data);
        inputs.extend(validation.test.as_deref());
        inputs.extend(validation.test_labels.as_deref());
        check_outputs(&outputs, &inputs)
    }
}
