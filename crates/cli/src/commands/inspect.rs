//! `widemargin inspect`.

use std::path::PathBuf;

use serde_json::Value;
use widemargin::data::table::Task;

use crate::failure::UsageError;
use crate::flags::{ColumnFlags, ReadFlags, values};
use crate::loaded_model::LoadedModel;
use crate::summary::{Block, TableSummary, libsvm, model};
use crate::terminal::{self, Terminal};

const EXAMPLES: &str = "\
Examples:
  widemargin inspect churn.csv --target left
  widemargin inspect churn.json --json";

/// Describe a data file as `fit` would read it, or a model and its training
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Inspect {
    /// Data, a model that `fit` saved, or one of LIBSVM's; - is data on standard input
    file: PathBuf,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    /// Whether the target is a class or a number [default: classification]
    #[arg(long, value_parser = values::build_task_parser())]
    task: Option<Task>,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Inspect {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        let (blocks, json) = if LoadedModel::is_model(&self.file) {
            self.describe_model()?
        } else {
            self.describe_data(terminal)?
        };
        Ok(if self.json { terminal::print_json(&json) } else { terminal::print_blocks(&blocks) }?)
    }

    fn describe_model(&self) -> anyhow::Result<(Vec<Block>, Value)> {
        let loaded_model = LoadedModel::load(&self.file)?;
        let has_data_flags =
            self.columns != ColumnFlags::default() || self.reading != ReadFlags::default();
        if self.task.is_some() || has_data_flags {
            Err(UsageError("the flags for reading data do not apply to a model".into()))?;
        }
        Ok(match loaded_model {
            LoadedModel::Native(native) => {
                (model::build_blocks(&native), model::build_json(&native))
            }
            LoadedModel::Libsvm(imported) => {
                (libsvm::build_blocks(&imported), libsvm::build_json(&imported))
            }
        })
    }

    fn describe_data(&self, terminal: Terminal) -> anyhow::Result<(Vec<Block>, Value)> {
        let table = self.reading.open(&self.file, &self.columns.categorical)?.read()?;
        let summary =
            TableSummary::new(&table, &self.columns.roles(self.task.unwrap_or_default()))?;
        terminal.print_notes(table.source(), &summary.notes);
        summary.problems.iter().for_each(|problem| terminal.print_warning(problem));
        Ok((summary.build_blocks(), summary.build_json()))
    }
}
