//! How the data is split for cross-validation and for the test score.

use std::path::PathBuf;

use widemargin::{Pipeline, SplitPolicy};

use super::set_if_some;
use super::values::{self, one_of};

#[derive(clap::Args)]
#[command(next_help_heading = "Validation")]
pub(crate) struct ValidationFlags {
    /// Score the model on this file instead of a holdout set
    #[arg(long, value_name = "FILE", conflicts_with = "holdout")]
    pub(crate) test: Option<PathBuf>,
    /// The labels of --test, if they are in a separate file, as for --labels
    #[arg(long, value_name = "FILE", requires = "test")]
    pub(crate) test_labels: Option<PathBuf>,
    /// Fraction of rows held out for scoring, before the refit on all rows; 0 disables scoring
    /// [default: 0.2; a small table gets nested cross-validation]
    #[arg(long, value_name = "FRACTION", value_parser = values::parse_fraction)]
    pub(crate) holdout: Option<f64>,
    /// Score by nested cross-validation with this many repeats [default: 3, for a small table]
    #[arg(long, value_name = "N", conflicts_with_all = ["test", "holdout"])]
    repeats: Option<usize>,
    /// How to split the rows [default: auto, by time or group if the table has such a column]
    #[arg(long, value_name = "METHOD", value_parser = one_of([
        ("auto", SplitPolicy::Auto),
        ("random", SplitPolicy::Random),
        ("group", SplitPolicy::Group),
        ("time", SplitPolicy::Time),
    ]))]
    pub(crate) split: Option<SplitPolicy>,
    /// Number of cross-validation folds [default: 5, or 3 in a standard search of 1,000 rows or more]
    #[arg(long, value_name = "N")]
    folds: Option<usize>,
    /// Random seed for the holdout, the folds, the search and the pruner
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl ValidationFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Pipeline {
        set_if_some!(pipeline: folds(self.folds), repeats(self.repeats), split(self.split));
        pipeline.seed(self.seed)
    }

    /// Returns `None` to let the pipeline choose between a holdout and nested cross-validation.
    pub(crate) fn get_holdout_fraction(&self) -> Option<f64> {
        if self.test.is_some() { Some(0.0) } else { self.holdout }
    }
}
