//! The coefficients of the classic swarm.

use super::boundary::Boundary;
use super::topology::Topology;
use crate::error::{Error, check_setting};

/// Far above any useful coefficient, and far below any that could overflow a velocity.
const MAX_COEFFICIENT: f64 = 1000.0;

/// The settings of the standard particle swarm, for [`Pso::classic`](crate::Pso::classic):
///
/// v ← w·v + c₁r₁(pbest − x) + c₂r₂(gbest − x), x ← x + v,
///
/// with r₁ and r₂ uniform in [0, 1] for each coordinate.
///
/// ```
/// use widemargin_pso::{Classic, Inertia, Pso, Topology};
///
/// let inertia = Inertia::LinearDecay { from: 0.9, to: 0.4 };
/// let classic = Classic::new().inertia(inertia).topology(Topology::Ring);
/// let best = Pso::new([-5.0..=5.0]).classic(classic).minimize(|x| x[0] * x[0])?;
/// assert!(best.cost < 1e-4);
/// # Ok::<(), widemargin_pso::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[must_use]
pub struct Classic {
    inertia: Inertia,
    cognitive: f64,
    social: f64,
    pub(super) topology: Topology,
    pub(super) max_velocity: Option<f64>,
    pub(super) boundary: Boundary,
}

/// The inertia weight: w in the velocity update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Inertia {
    /// The same in every generation.
    Constant(f64),
    /// Linear in the used fraction of the budget, to explore first and converge later. If only time
    /// is limited, it changes over the default budget and is then constant.
    LinearDecay {
        /// The initial value, commonly 0.9.
        from: f64,
        /// The final value, commonly 0.4.
        to: f64,
    },
    /// Clerc and Kennedy's constriction: the whole update, with w = 1, is multiplied by
    /// χ = 2 / (φ − 2 + √(φ² − 4φ)), where φ = c₁ + c₂ must exceed 4. Commonly c₁ = c₂ = 2.05.
    Constriction,
}

impl Default for Classic {
    fn default() -> Self {
        Self::new()
    }
}

impl Classic {
    /// w = 0.7298 and c₁ = c₂ = 1.496, a global topology, no velocity limit, and clamping at bounds.
    pub fn new() -> Self {
        Self {
            inertia: Inertia::Constant(0.7298),
            cognitive: 1.496,
            social: 1.496,
            topology: Topology::Global,
            max_velocity: None,
            boundary: Boundary::Clamp,
        }
    }

    /// Sets w.
    pub fn inertia(self, inertia: Inertia) -> Self {
        Self { inertia, ..self }
    }

    /// Sets the acceleration coefficients: c₁ for the personal best and c₂ for the neighbourhood's.
    pub fn acceleration(self, cognitive: f64, social: f64) -> Self {
        Self { cognitive, social, ..self }
    }

    /// Sets the neighbourhood.
    pub fn topology(self, topology: Topology) -> Self {
        Self { topology, ..self }
    }

    /// Limits each velocity component to this fraction of its axis, above 0 and at most 1.
    pub fn max_velocity(self, fraction: f64) -> Self {
        Self { max_velocity: Some(fraction), ..self }
    }

    /// Sets the bound handling.
    pub fn boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_coefficient("the cognitive acceleration", self.cognitive, 0.0)?;
        check_coefficient("the social acceleration", self.social, 0.0)?;
        let limit = self.max_velocity.unwrap_or(1.0);
        check_setting(limit > 0.0 && limit <= 1.0, "max_velocity", limit, "above 0 and at most 1")?;
        let check_inertia = |weight| check_coefficient("inertia", weight, -MAX_COEFFICIENT);
        match self.inertia {
            Inertia::Constant(weight) => check_inertia(weight),
            Inertia::LinearDecay { from, to } => check_inertia(from).and(check_inertia(to)),
            Inertia::Constriction => {
                let phi = self.cognitive + self.social;
                let name = "the sum of the accelerations";
                check_setting(phi > 4.0, name, phi, "above 4 for constriction")
            }
        }
    }

    /// Returns w, c₁ and c₂ when `used_fraction` of the budget is used.
    pub(super) fn compute_coefficients(&self, used_fraction: f64) -> [f64; 3] {
        let c1 = self.cognitive;
        let c2 = self.social;
        match self.inertia {
            Inertia::Constant(w) => [w, c1, c2],
            Inertia::LinearDecay { from, to } => [from + (to - from) * used_fraction, c1, c2],
            Inertia::Constriction => {
                let phi = c1 + c2;
                let chi = 2.0 / (phi - 2.0 + (phi * phi - 4.0 * phi).sqrt());
                [chi, chi * c1, chi * c2]
            }
        }
    }
}

fn check_coefficient(name: &'static str, value: f64, min: f64) -> Result<(), Error> {
    let expected = format_args!("between {min} and {MAX_COEFFICIENT}");
    check_setting((min..=MAX_COEFFICIENT).contains(&value), name, value, expected)
}
