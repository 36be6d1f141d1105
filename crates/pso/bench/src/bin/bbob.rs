//! Scores widemargin-pso on COCO's BBOB suite. `peers.py` scores its peers in the same way.

use clap::Parser;
use coco_rs::{LogLevel, Problem, Suite, SuiteName};
use widemargin_pso::{Classic, Error, Pso};

const FUNCTION_COUNT: usize = 24;
const TARGET_COUNT: u32 = 51;

#[derive(Parser)]
struct Options {
    /// Evaluations per dimension.
    #[arg(long, default_value_t = 2000)]
    budget: u64,
    #[arg(long, num_args = 1.., default_values_t = [2, 5, 10, 20])]
    dimensions: Vec<usize>,
    /// The first and the last instance.
    #[arg(long, num_args = 2, default_values_t = [1, 3])]
    instances: Vec<usize>,
    #[arg(long, num_args = 1.., value_enum, default_values = ["default", "unrefined", "classic"])]
    variants: Vec<Variant>,
    /// Fixes the size of the swarm.
    #[arg(long)]
    particles: Option<usize>,
    /// Also prints the score on each function.
    #[arg(long)]
    verbose: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Variant {
    Default,
    Unrefined,
    Classic,
}

/// Returns the fraction of the targets, from 10² down to 10⁻⁸ above the optimum, that one run reaches.
fn compute_score(problem: &mut Problem, pso: Pso) -> Result<f64, Error> {
    let optimum = problem.best_value();
    let solution = pso.target(1e-8).minimize(|x| {
        let mut cost = [0.0];
        problem.evaluate_function(x, &mut cost);
        cost[0] - optimum
    })?;
    let reached =
        (0..TARGET_COUNT).filter(|&k| solution.cost <= 10_f64.powf(2.0 - f64::from(k) / 5.0));
    Ok(reached.count() as f64 / f64::from(TARGET_COUNT))
}

/// Returns the mean score on each function.
fn compute_function_scores(
    options: &Options,
    variant: Variant,
    dimension: usize,
) -> Result<Vec<f64>, Error> {
    let mut pso =
        Pso::new(vec![-5.0..=5.0; dimension]).max_evaluations(options.budget * dimension as u64);
    if let Some(particles) = options.particles {
        pso = pso.particles(particles);
    }
    pso = match variant {
        Variant::Default => pso,
        Variant::Unrefined => pso.refine(false),
        Variant::Classic => pso.classic(Classic::new()),
    };

    let (first, last) = (options.instances[0], options.instances[1]);
    let instances = format!("instances: {first}-{last}");
    let mut suite = Suite::new(SuiteName::Bbob, &instances, "").expect("COCO has a BBOB suite");
    let mut means = vec![0.0; FUNCTION_COUNT];
    for (function, mean) in (1..).zip(&mut means) {
        for instance in first..=last {
            let mut problem = suite
                .problem_by_function_dimension_instance(function, dimension, instance)
                .expect("BBOB has 2, 3, 5, 10, 20 or 40 dimensions");
            let seed = (1000 * function + instance) as u64;
            *mean +=
                compute_score(&mut problem, pso.clone().seed(seed))? / (last - first + 1) as f64;
        }
    }
    Ok(means)
}

fn main() -> Result<(), Error> {
    let options = Options::parse();
    coco_rs::set_log_level(LogLevel::Error);
    for &variant in &options.variants {
        print!("{:<12}", format!("{variant:?}").to_lowercase());
        for &dimension in &options.dimensions {
            let scores = compute_function_scores(&options, variant, dimension)?;
            print!("  d={dimension} {:.3}", scores.iter().sum::<f64>() / FUNCTION_COUNT as f64);
            if options.verbose {
                (1..).zip(&scores).for_each(|(function, score)| print!(" f{function}:{score:.2}"));
                print!("\n{:<12}", "");
            }
        }
        println!();
    }
    Ok(())
}
