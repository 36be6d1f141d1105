//! Class probabilities: Platt scaling for each pair of classes, then pairwise coupling.

mod coupling;
mod platt;

pub use coupling::Calibration;
pub(crate) use coupling::PairwiseCoupling;
pub use platt::{CalibrationSample, PlattScaler};
