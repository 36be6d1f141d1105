//! Pruning as the pipeline uses it, and what it reports of it.

use std::fmt;

use serde::{Deserialize, Serialize};
use widemargin_data::{Observer, Rows};
use widemargin_prune::{Mode, Pruner};

use crate::Error;

/// Below this fraction of the rows, pruning is not worth checking.
const MIN_PRUNING_RATE: f64 = 0.05;
/// Boundary mode replaces density pruning only where that takes longer than this.
const MIN_BOUNDARY_MODE_SECONDS: f64 = 1.0;

/// Whether redundant rows are removed before training. Regression is never pruned.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum PruningPolicy {
    /// If it is cheap, removes enough rows, and cross-validates no worse than all rows.
    #[default]
    Auto,
    /// Always, and inside every fold of the search.
    On,
    /// Never.
    Off,
}

/// What was done about pruning, and why. `Display` gives one sentence, and the serialized form is
/// part of the model file.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "decision")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant says what its fields are")]
pub enum PruningDecision {
    /// It was turned off, or does not apply.
    #[serde(rename = "off")]
    Off,
    /// It was turned on.
    #[serde(rename = "forced")]
    Forced,
    /// It would have removed only about this `rate` of the rows.
    #[serde(rename = "too_little")]
    RateTooLow { rate: f64 },
    /// Checking it would have taken about this many `seconds`, too many beside the search.
    #[serde(rename = "too_slow")]
    TooExpensive { seconds: f64 },
    /// The search was stopped before pruning could be checked.
    #[serde(rename = "unchecked")]
    Unchecked,
    /// It cross-validated at `score`, worse than all rows did.
    #[serde(rename = "rejected")]
    Rejected { score: f64 },
    /// It cross-validated no worse than all rows. With `used_boundary_mode`, density pruning would
    /// have taken too long.
    #[serde(rename = "accepted")]
    Accepted {
        #[serde(rename = "cheaper")]
        used_boundary_mode: bool,
    },
}

impl PruningDecision {
    /// Whether the model was trained on pruned rows.
    pub fn is_applied(self) -> bool {
        self.method().is_some()
    }

    pub(crate) fn method(self) -> Option<PruningMethod> {
        match self {
            Self::Accepted { used_boundary_mode: true } => Some(PruningMethod::Boundary),
            Self::Accepted { .. } | Self::Forced => Some(PruningMethod::Configured),
            _ => None,
        }
    }
}

impl fmt::Display for PruningDecision {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match *self {
            Self::Off => "off",
            Self::Forced => "on",
            Self::RateTooLow { .. } => "skipped: it would remove under 5% of the rows",
            Self::TooExpensive { .. } => "skipped: checking it would cost more time than it could save",
            Self::Unchecked => "skipped: the search was stopped first",
            Self::Rejected { .. } => "not used: it worsened the cross-validation score",
            Self::Accepted { used_boundary_mode: false } => "used: the cross-validation score is no worse",
            Self::Accepted { used_boundary_mode: true } => {
                "used in boundary mode, since density pruning would take too long; the score is no worse"
            }
        })
    }
}

/// Which pruner runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PruningMethod {
    /// The caller's, or the default.
    Configured,
    Boundary,
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct PruningOptions {
    pub(crate) policy: PruningPolicy,
    pub(crate) pruner: Option<Pruner>,
}

impl PruningOptions {
    pub(crate) fn build_pruner(
        &self,
        method: PruningMethod,
        seed: u64,
        observer: &Observer,
    ) -> Pruner {
        let pruner = match method {
            PruningMethod::Configured => self.pruner.clone().unwrap_or_default(),
            PruningMethod::Boundary => Pruner::new().mode(Mode::Boundary),
        };
        pruner.seed(seed).observer(observer.clone())
    }

    /// The method that is worth running `run_count` times within `max_seconds` of one core, or else
    /// why none is.
    pub(crate) fn select_method(
        &self,
        rows: &Rows,
        class_indices: &[u32],
        run_count: usize,
        max_seconds: f64,
        seed: u64,
    ) -> Result<Result<PruningMethod, PruningDecision>, Error> {
        let pruner = self.build_pruner(PruningMethod::Configured, seed, &Observer::default());
        let estimate = pruner.estimate(rows, class_indices, None)?;
        let density_seconds = run_count as f64 * estimate.seconds;
        let boundary_seconds = run_count as f64 * estimate.boundary_seconds;
        Ok(if estimate.rate < MIN_PRUNING_RATE {
            Err(PruningDecision::RateTooLow { rate: estimate.rate })
        } else if density_seconds <= max_seconds {
            Ok(PruningMethod::Configured)
        } else if boundary_seconds <= max_seconds
            && estimate.seconds > MIN_BOUNDARY_MODE_SECONDS
            && estimate.boundary_rate >= MIN_PRUNING_RATE
        {
            Ok(PruningMethod::Boundary)
        } else {
            Err(PruningDecision::TooExpensive { seconds: density_seconds })
        })
    }
}
