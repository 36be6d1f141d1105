//! The neighbourhoods of the classic swarm.

use rand::RngExt;

use crate::Rng;
use crate::score::{Score, argmin};

/// The neighbourhood whose best position attracts a particle of the classic swarm. A sparser one
/// propagates improvements more slowly, so it explores more and converges later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Topology {
    /// The whole swarm.
    #[default]
    Global,
    /// The particle and its two neighbours on a ring.
    Ring,
    /// The particle and its four neighbours on a toroidal grid.
    VonNeumann,
    /// The particle and three others, resampled in each generation.
    Random,
}

impl Topology {
    /// Sets each particle's leader to the best particle of its neighbourhood.
    pub(super) fn select_leaders(self, scores: &[Score], leaders: &mut [usize], rng: &mut Rng) {
        let count = scores.len();
        let grid_width = count.isqrt();
        let find_best = |index: usize, offsets: &[usize]| {
            let neighbours = offsets.iter().map(|offset| (index + offset) % count);
            let select = |best, other| if scores[other] < scores[best] { other } else { best };
            neighbours.fold(index, select)
        };
        let global_best = argmin(scores);
        for (index, leader) in leaders.iter_mut().enumerate() {
            *leader = match self {
                Self::Global => global_best,
                Self::Ring => find_best(index, &[1, count - 1]),
                Self::VonNeumann => {
                    find_best(index, &[1, count - 1, grid_width, count - grid_width])
                }
                Self::Random => find_best(index, &[(); 3].map(|()| rng.random_range(1..count))),
            };
        }
    }
}
