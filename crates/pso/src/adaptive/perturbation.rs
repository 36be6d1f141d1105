//! The perturbation step of basin hopping, which moves the incumbent to a neighbouring basin.

use rand::RngExt;
use rand_distr::StandardNormal;

use crate::Rng;
use crate::space::reflect;

/// The standard deviation of a step in all coordinates.
const DEVIATION: f64 = 0.05;
/// The smallest change of a single coordinate.
const MIN_JUMP: f64 = 0.1;

/// Returns `count` positions that all differ from `incumbent` in one of two ways: by a long jump in
/// one coordinate, or by a short Gaussian step.
pub(super) fn sample_perturbations(
    incumbent: &[f64],
    count: usize,
    rng: &mut Rng,
) -> Vec<Vec<f64>> {
    let is_single_coordinate = rng.random();
    let mut positions = vec![incumbent.to_vec(); count];
    for position in &mut positions {
        if is_single_coordinate {
            let coordinate = &mut position[rng.random_range(0..incumbent.len())];
            *coordinate = (*coordinate + rng.random_range(MIN_JUMP..1.0 - MIN_JUMP)) % 1.0;
        } else {
            for coordinate in position {
                *coordinate =
                    reflect(*coordinate + DEVIATION * rng.sample::<f64, _>(StandardNormal));
            }
        }
    }
    positions
}
