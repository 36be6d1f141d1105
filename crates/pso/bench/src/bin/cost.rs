//! Times each library's overhead, on an objective of negligible cost.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use argmin::core::{CostFunction, Executor};
use argmin::solver::particleswarm::ParticleSwarm;
use widemargin_pso::{Classic, Pso};

const PARTICLE_COUNT: usize = 40;
/// Few enough that neither swarm collapses into subnormal numbers, which are slow.
const GENERATION_COUNT: u64 = 200;
const REPEAT_COUNT: usize = 21;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn sphere(x: &[f64]) -> f64 {
    black_box(x).iter().map(|x| (x - 1.0) * (x - 1.0)).sum()
}

struct Sphere;

impl CostFunction for Sphere {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, x: &Vec<f64>) -> std::result::Result<f64, argmin::core::Error> {
        Ok(sphere(x))
    }
}

fn run_argmin(dimension: usize) -> Result<u64> {
    let swarm = ParticleSwarm::new((vec![-5.0; dimension], vec![5.0; dimension]), PARTICLE_COUNT);
    // argmin does not count the first generation as an iteration.
    black_box(Executor::new(Sphere, swarm).configure(|s| s.max_iters(GENERATION_COUNT - 1)).run()?);
    Ok(PARTICLE_COUNT as u64 * GENERATION_COUNT)
}

/// Returns the median nanoseconds per evaluation of `run`, which returns its number of evaluations.
fn measure_nanoseconds(repeat_count: usize, run: impl Fn() -> Result<u64>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..repeat_count {
        let start = Instant::now();
        let evaluations = run()?;
        times.push(start.elapsed().as_secs_f64() * 1e9 / evaluations as f64);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[repeat_count / 2])
}

fn main() -> Result<()> {
    println!("nanoseconds per evaluation");
    for dimension in [2, 100, 1000] {
        let pso = Pso::new(vec![-5.0..=5.0; dimension]);
        let classic = pso
            .clone()
            .classic(Classic::new())
            .particles(PARTICLE_COUNT)
            .max_generations(GENERATION_COUNT);
        let default = pso.max_evaluations(200 * dimension.max(20) as u64);
        let argmin = measure_nanoseconds(REPEAT_COUNT, || run_argmin(dimension))?;
        let classic =
            measure_nanoseconds(REPEAT_COUNT, || Ok(classic.minimize(sphere)?.evaluations))?;
        let default = measure_nanoseconds(1, || Ok(default.minimize(sphere)?.evaluations))?;
        println!(
            "d={dimension:<5} argmin {argmin:>6.0}  classic {classic:>6.0} ({:.2} of argmin)  default {default:>6.0}",
            classic / argmin
        );
    }
    Ok(())
}
