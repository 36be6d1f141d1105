//! The subcommands, each with its own flags.

mod evaluate;
mod export;
mod fit;
mod inspect;
mod predict;
mod prune;

use std::io::Write;

use clap::CommandFactory;

use crate::Cli;
use crate::terminal::Terminal;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Fit(Box<fit::Fit>),
    Predict(predict::Predict),
    Evaluate(evaluate::Evaluate),
    Inspect(inspect::Inspect),
    Prune(prune::Prune),
    Export(export::Export),
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(widemargin completions bash)")]
    Completions {
        /// Target shell
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        match self {
            Self::Fit(command) => command.run(terminal),
            Self::Predict(command) => command.run(terminal),
            Self::Evaluate(command) => command.run(terminal),
            Self::Inspect(command) => command.run(terminal),
            Self::Prune(command) => command.run(terminal),
            Self::Export(command) => command.run(),
            Self::Completions { shell } => {
                // Buffer the script, since `generate` panics on a broken pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "widemargin", &mut script);
                Ok(std::io::stdout().write_all(&script)?)
            }
        }
    }
}
