//! The hyperparameter search and its budget.

use std::path::PathBuf;
use std::time::Duration;

use widemargin::{Effort, Pipeline, Strategy};

use super::set_if_some;
use super::values::{self, one_of};

#[derive(clap::Args)]
#[command(next_help_heading = "Hyperparameter search")]
pub(crate) struct SearchFlags {
    /// fast tunes an RBF kernel; standard also the kernel and a distance metric; thorough averages
    /// several models [default: standard]
    #[arg(long, value_parser = one_of([
        ("fast", Effort::Fast),
        ("standard", Effort::Standard),
        ("thorough", Effort::Thorough),
    ]))]
    effort: Option<Effort>,
    /// Search strategy [default: swarm]
    #[arg(long, value_name = "STRATEGY", value_parser = one_of([
        ("swarm", Strategy::Swarm),
        ("classic-swarm", Strategy::ClassicSwarm),
        ("grid", Strategy::Grid),
        ("random", Strategy::Random),
    ]))]
    search: Option<Strategy>,
    /// Swarm size: the number of candidates per generation
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// Number of candidates to propose for each family that is tuned: one, or five with --effort thorough
    #[arg(long, value_name = "N")]
    trials: Option<usize>,
    /// Evaluate every candidate on all rows and folds, without early stopping
    #[arg(long)]
    exhaustive: bool,
    /// End the whole fit within this duration (30, 90s, 5m), with the best model so far
    #[arg(long, value_name = "DURATION", value_parser = values::parse_duration)]
    pub(crate) time_limit: Option<Duration>,
    /// Save the search state to this file, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    pub(crate) checkpoint: Option<PathBuf>,
    /// Memory budget beyond the rows, such as 2GB [default: from the cgroup's or machine's limit]
    #[arg(long, value_name = "SIZE", value_parser = values::parse_byte_size)]
    pub(super) memory: Option<usize>,
}

impl SearchFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Pipeline {
        set_if_some!(pipeline:
            effort(self.effort),
            strategy(self.search),
            particles(self.particles),
            trials(self.trials),
            time_limit(self.time_limit),
            checkpoint(self.checkpoint.as_deref()),
            memory(self.memory),
        );
        pipeline.exhaustive(self.exhaustive)
    }
}
