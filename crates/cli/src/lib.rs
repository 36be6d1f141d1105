//! The `widemargin` command. It parses flags and prints results; the `widemargin` library does all
//! the training.
//!
//! | To add | Edit |
//! |---|---|
//! | A flag of `fit` | Its group in `flags/`: a field, and a line in the group's `configure` |
//! | A line of the summary and the report | `build_fields` in `summary/model.rs`, or `summary/scores.rs` |
//! | A figure of the report | The list in `render_figures` in `report/mod.rs` |
//! | A column of `predict` | `list_columns` and `predict_native` in `predictor.rs` |

mod commands;
mod failure;
mod flags;
mod loaded_model;
mod predictor;
mod records;
mod report;
mod signals;
mod summary;
mod terminal;

use std::num::NonZeroUsize;
use std::process::ExitCode;

use clap::Parser;

use commands::Command;
use terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  widemargin inspect churn.csv
  widemargin fit churn.csv --target left --model churn.json
  widemargin predict churn.json new.csv --carry id --output predictions.csv

Exit status: 0 success, 1 failure, 2 usage error. NO_COLOR disables colour.";

/// From a data file to a tuned support vector machine
#[derive(Parser)]
#[command(name = "widemargin", bin_name = "widemargin", version)]
#[command(max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print only results and errors: no progress, notes or warnings
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
    /// Number of threads; results do not depend on it [default: one per core]
    #[arg(long, global = true, value_name = "N", help_heading = "General")]
    #[arg(value_parser = flags::values::parse_thread_count)]
    threads: Option<NonZeroUsize>,
}

impl Cli {
    fn run(self) -> anyhow::Result<()> {
        signals::install_handlers()?;
        // As a member of the pool, this thread does not sleep and wake around each parallel step.
        rayon::ThreadPoolBuilder::new()
            .use_current_thread()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .build_global()?;
        self.command.run(Terminal { is_quiet: self.quiet })
    }
}

/// Runs the command with the arguments of this process.
pub fn main() -> ExitCode {
    match Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => failure::report(&error),
    }
}
