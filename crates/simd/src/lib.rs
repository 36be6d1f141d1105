#![doc = include_str!("../README.md")]

mod aligned;
mod convert;
mod dot;
mod gradient;
mod level;
mod linear;
mod neighbours;
mod pairing;
mod panels;
mod real;
mod smo;
mod sums;
mod ternary;
mod tile;
mod top_k;
mod transform;

pub use aligned::Aligned;
pub use gradient::GradientTerm;
pub use level::Level;
pub use neighbours::PanelMask;
pub use pairing::Pairing;
pub use panels::Panels;
pub use real::{LANES, Real};
pub use smo::{FirstIndex, SecondIndex};
pub use ternary::TernaryPanels;
pub use tile::{Query, TILE_ROWS};
pub use top_k::TopKBuffer;
pub use transform::KernelTransform;
