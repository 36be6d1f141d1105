//! Bound handling for the classic swarm.

use rand::RngExt;

use crate::Rng;
use crate::space::{clamp, reflect};

/// The rule for a coordinate that leaves its bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Boundary {
    /// It is clamped to the bound, with zero velocity. This finds an optimum on a bound exactly.
    #[default]
    Clamp,
    /// It is reflected at the bound, and its velocity is reversed.
    Reflect,
    /// It wraps around to the opposite bound, as an angle would.
    Wrap,
    /// It is resampled uniformly, with zero velocity.
    Random,
}

impl Boundary {
    /// Returns the new position and velocity of a coordinate outside [0, 1]. The velocity is limited
    /// to the width of the cube, so that it stays finite even with a divergent inertia weight.
    pub(super) fn apply(self, position: f64, velocity: f64, rng: &mut Rng) -> (f64, f64) {
        match self {
            Self::Clamp => (clamp(position, 0.0, 1.0), 0.0),
            Self::Reflect => (reflect(position), -clamp(velocity, -1.0, 1.0)),
            Self::Wrap => (position.rem_euclid(1.0), clamp(velocity, -1.0, 1.0)),
            Self::Random => (rng.random(), 0.0),
        }
    }
}
