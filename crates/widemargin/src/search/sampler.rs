//! The samplers, which propose points of one family's space.

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_pso::{Classic, Pso, Swarm};

use super::space::{AXES, Axis, Point, Space};
use super::{SearchOptions, Strategy};
use crate::Error;

/// The grid of LIBSVM's guide in log₂C and log₂γ: the first and last value, and their number.
const LIBSVM_C_GRID: (f64, f64, usize) = (-5.0, 15.0, 11);
const LIBSVM_GAMMA_GRID: (f64, f64, usize) = (-15.0, 3.0, 10);

pub(super) trait Sampler {
    /// The next generation of points, unless the budget is spent.
    fn ask(&mut self) -> Option<Vec<Point>>;

    /// Reports the cost of each point of the last generation.
    fn tell(&mut self, _costs: &[f64]) -> Result<(), Error> {
        Ok(())
    }
}

pub(super) fn create_sampler(
    options: &SearchOptions,
    space: Space,
    starting_points: &[Point],
    seed: u64,
) -> Result<Box<dyn Sampler>, Error> {
    let points = match options.strategy {
        Strategy::Swarm | Strategy::ClassicSwarm => {
            return Ok(Box::new(SwarmSampler::new(options, space, starting_points, seed)?));
        }
        Strategy::Grid => build_grid(&space, options.trial_count),
        Strategy::Random => draw_uniform_points(&space, options.trial_budget(), seed),
    };
    Ok(Box::new(ListSampler { points: points.into_iter(), batch_size: options.batch_size() }))
}

struct SwarmSampler {
    swarm: Swarm,
    space: Space,
}

impl SwarmSampler {
    fn new(
        options: &SearchOptions,
        space: Space,
        starting_points: &[Point],
        seed: u64,
    ) -> Result<Self, Error> {
        let axes = space.ranges.map(|range| widemargin_pso::Axis::linear(range.low..=range.high));
        let pso = Pso::new(axes.to_vec())
            .seed(seed)
            .particles(options.batch_size())
            .max_evaluations(options.trial_budget() as u64)
            .starting_points(starting_points.iter().map(|point| point.coordinates));
        let pso = match options.strategy {
            Strategy::ClassicSwarm => pso.classic(Classic::new()),
            _ => pso.refine(false),
        };
        Ok(Self { swarm: pso.start()?, space })
    }
}

impl Sampler for SwarmSampler {
    fn ask(&mut self) -> Option<Vec<Point>> {
        let space = self.space;
        let to_point = |position: &[f64]| {
            space.round_to_grid(space.build_point(|axis| position[axis as usize]))
        };
        Some(self.swarm.ask()?.iter().map(|particle| to_point(&particle)).collect())
    }

    fn tell(&mut self, costs: &[f64]) -> Result<(), Error> {
        Ok(self.swarm.tell(costs)?)
    }
}

/// Proposes points that were chosen in advance.
struct ListSampler {
    points: std::vec::IntoIter<Point>,
    batch_size: usize,
}

impl Sampler for ListSampler {
    fn ask(&mut self) -> Option<Vec<Point>> {
        let batch: Vec<Point> = self.points.by_ref().take(self.batch_size).collect();
        (!batch.is_empty()).then_some(batch)
    }
}

fn build_grid(space: &Space, trial_count: Option<usize>) -> Vec<Point> {
    let free_axes: Vec<Axis> =
        AXES.into_iter().filter(|&axis| space.range(axis).is_free()).collect();
    let count_steps = |trial_count: usize| {
        (trial_count as f64).powf(1.0 / free_axes.len() as f64).round() as usize
    };
    let step_count = trial_count.map(|count| count_steps(count).max(2));
    let mut points = vec![space.build_point(|_| 0.0)];
    for &axis in &free_axes {
        let range = space.range(axis);
        let (low, high, count) = match (axis, step_count) {
            (Axis::C, None) if !range.is_given() => LIBSVM_C_GRID,
            (Axis::Gamma, None) if !range.is_given() => {
                let (low, high, count) = LIBSVM_GAMMA_GRID;
                (low - range.log_unit(), high - range.log_unit(), count)
            }
            (Axis::Epsilon, _) => (range.low, range.high, step_count.unwrap_or(3)),
            _ => (range.low, range.high, step_count.unwrap_or(10)),
        };
        let coordinates =
            (0..count).map(|step| low + (high - low) * step as f64 / (count - 1) as f64);
        let expand =
            |point: Point| coordinates.clone().map(move |coordinate| point.shift(axis, coordinate));
        points = points.into_iter().flat_map(expand).collect();
    }
    // A low C is cheap, and sets the thresholds for the expensive points.
    points.sort_by(|a, b| a[Axis::C].total_cmp(&b[Axis::C]));
    points
}

fn draw_uniform_points(space: &Space, count: usize, seed: u64) -> Vec<Point> {
    let mut rng = seeded_rng(seed);
    let mut draw_coordinate =
        |axis| rng.random_range(space.range(axis).low..=space.range(axis).high);
    (0..count).map(|_| space.build_point(&mut draw_coordinate)).collect()
}
