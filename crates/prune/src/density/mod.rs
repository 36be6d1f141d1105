//! Density pruning, after Li Ronglu and Hu Yunfa (2004).

mod neighbourhoods;
mod parameters;
mod table;
mod thinning;

pub use neighbourhoods::{Density, Neighbourhood, Neighbourhoods};
pub use parameters::Parameters;
pub(crate) use parameters::{compute_squared_radius, resolve_min_pts};
pub(crate) use thinning::select_by_density;
