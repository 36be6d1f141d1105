//! The search space. A *point* has the caller's coordinates, one for each axis. A *position* is in
//! the unit cube where the algorithms work, which has a *dimension* for each axis that is not fixed.

mod axis;
mod cube;
mod linear_constraint;
mod polytope;
mod subspace;
mod unit;

pub use axis::Axis;
pub(crate) use cube::Space;
pub(crate) use linear_constraint::LinearConstraint;
pub(crate) use polytope::Polytope;
pub(crate) use subspace::{StepConstraint, Subspace};
pub(crate) use unit::{clamp, reflect};
