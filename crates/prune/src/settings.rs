//! The pruner's settings, their defaults and their validation.

use serde::{Deserialize, Serialize};
use widemargin_data::{Observer, Stage};

use crate::error::PruneError;
use crate::index::Search;

/// Enough to find a class that makes up a few percent of the nearby rows.
const DEFAULT_NEIGHBOUR_COUNT: usize = 32;

/// Enough to constrain a kernel model far from any class boundary.
const DEFAULT_INTERIOR_FRACTION: f64 = 0.05;

/// The rule that selects the rows to keep.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// Thin each dense ε-neighbourhood down to a quota.
    #[default]
    Density,
    /// Keep the rows near another class, their neighbours, and a small sample of the rest.
    Boundary,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct Settings {
    pub(crate) mode: Mode,
    pub(crate) epsilon: Option<f64>,
    pub(crate) min_pts: Option<usize>,
    pub(crate) low_pts: Option<usize>,
    pub(crate) neighbour_count: Option<usize>,
    pub(crate) interior_fraction: Option<f64>,
    pub(crate) is_exhaustive: bool,
    pub(crate) keeps_input_order: bool,
    pub(crate) seed: u64,
    pub(crate) search: Search,
    #[serde(skip)]
    pub(crate) observer: Observer,
}

impl Settings {
    pub(crate) fn validate(&self) -> Result<(), PruneError> {
        if let Some(epsilon) = self.epsilon {
            let is_valid = epsilon >= 0.0 && epsilon.is_finite();
            require(is_valid, "epsilon", epsilon, "finite and at least 0")?;
            self.require_mode("epsilon", Mode::Density)?;
        }
        let counts = [
            ("min_pts", self.min_pts, Mode::Density),
            ("low_pts", self.low_pts, Mode::Density),
            ("neighbours", self.neighbour_count, Mode::Boundary),
        ];
        for (name, count, mode) in counts {
            let Some(count) = count else { continue };
            require(count >= 1, name, count as f64, "at least 1")?;
            self.require_mode(name, mode)?;
        }
        if let Some(fraction) = self.interior_fraction {
            let is_valid = fraction.is_normal() && (0.0..=1.0).contains(&fraction);
            require(is_valid, "interior_fraction", fraction, "above 0 and at most 1")?;
            self.require_mode("interior_fraction", Mode::Boundary)?;
        }
        if let Some(min_pts) = self.min_pts {
            self.resolve_low_pts(min_pts)?;
        }
        Ok(())
    }

    fn require_mode(&self, name: &'static str, required: Mode) -> Result<(), PruneError> {
        match self.mode {
            mode if mode == required => Ok(()),
            Mode::Density => Err(PruneError::WrongMode { name, mode: "density" }),
            Mode::Boundary => Err(PruneError::WrongMode { name, mode: "boundary" }),
        }
    }

    /// The default is ⌈0.75 · `min_pts`⌉; Li and Hu recommend 0.7 to 0.8.
    pub(crate) fn resolve_low_pts(&self, min_pts: usize) -> Result<usize, PruneError> {
        match self.low_pts {
            Some(low_pts) if low_pts > min_pts => Err(PruneError::LowAboveMin { low_pts, min_pts }),
            low_pts => Ok(low_pts.unwrap_or(min_pts - min_pts / 4)),
        }
    }

    pub(crate) fn resolve_neighbour_count(&self) -> usize {
        self.neighbour_count.unwrap_or(DEFAULT_NEIGHBOUR_COUNT)
    }

    pub(crate) fn resolve_interior_fraction(&self) -> f64 {
        self.interior_fraction.unwrap_or(DEFAULT_INTERIOR_FRACTION)
    }

    /// Fails if the observer cancels.
    pub(crate) fn report_progress(&self, fraction_complete: f64) -> Result<(), PruneError> {
        let should_stop = self.observer.should_stop(Stage::Prune, fraction_complete);
        if should_stop { Err(PruneError::Cancelled) } else { Ok(()) }
    }
}

fn require(
    is_valid: bool,
    name: &'static str,
    value: f64,
    expected: &'static str,
) -> Result<(), PruneError> {
    if is_valid { Ok(()) } else { Err(PruneError::Setting { name, value, expected }) }
}
