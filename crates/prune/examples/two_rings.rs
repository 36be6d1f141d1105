//! Both modes on a disc inside a ring, beside the estimate.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use widemargin_prune::{Mode, PruneError, Pruner};

fn main() -> Result<(), PruneError> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let generate_example = |_| {
        let radius: f64 = rng.random();
        let (sin, cos) = rng.random_range(0.0..std::f64::consts::TAU).sin_cos();
        ([radius * cos, radius * sin], if radius < 0.6 { "disc" } else { "ring" })
    };
    let (rows, labels): (Vec<_>, Vec<_>) = (0..50_000).map(generate_example).unzip();

    let estimate = Pruner::new().estimate(&rows, &labels, None)?;
    println!("Density mode should remove about {:.0}%", 100.0 * estimate.rate);
    for mode in [Mode::Density, Mode::Boundary] {
        let selection = Pruner::new().mode(mode).select(&rows, &labels)?;
        println!("{mode:?} mode removed {:.0}%", 100.0 * selection.rate());
        for count in selection.classes {
            println!("  {}: {} of {} rows kept", count.class, count.after, count.before);
        }
    }
    Ok(())
}
