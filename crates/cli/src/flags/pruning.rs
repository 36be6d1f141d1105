//! When and how training rows are pruned.

use widemargin::prune::{Mode, Pruner};
use widemargin::{Pipeline, PruningPolicy};

use super::set_if_some;
use super::values::one_of;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Pruning")]
pub(super) struct PruningFlags {
    /// Remove redundant rows; auto does so if it is fast and keeps the score [default: auto]
    #[arg(long, value_name = "WHEN")]
    #[arg(value_parser = one_of([
        ("auto", PruningPolicy::Auto),
        ("on", PruningPolicy::On),
        ("off", PruningPolicy::Off),
    ]))]
    prune: Option<PruningPolicy>,
    #[command(flatten)]
    pruner: PrunerFlags,
}

impl PruningFlags {
    pub(super) fn configure(&self, mut pipeline: Pipeline) -> Pipeline {
        set_if_some!(pipeline: prune(self.prune), pruner(self.pruner.build_pruner()));
        pipeline
    }
}

/// The flags that `fit` and `prune` have in common.
#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Pruning")]
pub(crate) struct PrunerFlags {
    /// Subsample dense regions, or keep the rows near a class boundary [default: density]
    #[arg(long, value_name = "MODE")]
    #[arg(value_parser = one_of([("density", Mode::Density), ("boundary", Mode::Boundary)]))]
    prune_mode: Option<Mode>,
    /// Density mode: neighbourhood radius ε, in scaled units [default: estimated from the data]
    #[arg(long, value_name = "X")]
    radius: Option<f64>,
    /// Density mode: neighbour quota of a boundary row [default: 6.5% of the mean class size,
    /// clamped to 4..512]
    #[arg(long, value_name = "N")]
    min_pts: Option<usize>,
    /// Density mode: neighbour quota of an interior row [default: 75% of --min-pts]
    #[arg(long, value_name = "N")]
    low_pts: Option<usize>,
    /// Boundary mode: number of nearest neighbours checked for another class [default: 32]
    #[arg(long, alias = "neighbors", value_name = "N")]
    neighbours: Option<usize>,
    /// Boundary mode: fraction of interior rows to keep [default: 0.05]
    #[arg(long, value_name = "FRACTION")]
    interior_share: Option<f64>,
    /// Visit the rows in file order instead of shuffling them
    #[arg(long)]
    prune_in_order: bool,
}

impl PrunerFlags {
    /// Returns `None` if no flag of this group was passed.
    pub(crate) fn build_pruner(&self) -> Option<Pruner> {
        if *self == Self::default() {
            return None;
        }
        let mut pruner = Pruner::new().shuffle(!self.prune_in_order);
        set_if_some!(pruner:
            mode(self.prune_mode),
            epsilon(self.radius),
            min_pts(self.min_pts),
            low_pts(self.low_pts),
            neighbours(self.neighbours),
            interior_fraction(self.interior_share),
        );
        Some(pruner)
    }
}
