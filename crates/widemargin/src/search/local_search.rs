//! The tuning of one family: a sampler's points, then moves from the best one to its neighbours.

use super::Strategy;
use super::driver::SearchDriver;
use super::history::TrialHistory;
use super::sampler::create_sampler;
use super::space::{AXES, Axis, Point, Space};
use crate::{Error, Family};

/// The most moves from the incumbent to a better neighbour.
const MAX_LOCAL_SEARCH_STEPS: usize = 4;
/// A move that lowers the cost by less than this fraction is the last.
const MIN_RELATIVE_GAIN: f64 = 0.01;
/// A point this near to a bound, in log₂ units, is on it. The next is tried this far beyond.
const BOUND_TOLERANCE: f64 = 0.5;
const EXPANSION_STEP: f64 = 1.5;

/// Searches C, γ and ε of `family`.
pub(super) fn tune_family(
    driver: &mut SearchDriver,
    history: &mut TrialHistory,
    family: Family,
) -> Result<(), Error> {
    let space = driver.get_space(family)?;
    let mut starting_points = space.list_starting_points();
    driver.is_tuning = true;
    if space.ranges.iter().all(|range| !range.is_free()) {
        return driver.evaluate_rounded(history, &starting_points[..1]);
    }
    let is_classic = driver.options.strategy == Strategy::ClassicSwarm;
    if is_classic {
        starting_points.clear();
    }
    driver.evaluate_rounded(history, &starting_points)?;
    let mut sampler = create_sampler(driver.options, space, &starting_points, driver.seed())?;
    while let Some(points) = sampler.ask().filter(|_| !driver.signal.is_stopped()) {
        sampler.tell(&driver.evaluate(history, &points)?)?;
    }
    if is_classic {
        return Ok(());
    }
    run_local_search(driver, history, family, |point| list_points_beyond_bounds(&space, point))
}

/// Evaluates the neighbours of `family`'s incumbent until they hardly improve on it.
pub(super) fn run_local_search(
    driver: &mut SearchDriver,
    history: &mut TrialHistory,
    family: Family,
    list_neighbours: impl Fn(Point) -> Vec<Point>,
) -> Result<(), Error> {
    let get_incumbent = |history: &TrialHistory| {
        let record = history.find_best(|other| other == family)?;
        Some((record.point, record.get_rank_key(history.ranking)))
    };
    for _ in 0..MAX_LOCAL_SEARCH_STEPS {
        let Some((point, rank_key)) = get_incumbent(history) else { break };
        driver.evaluate_rounded(history, &list_neighbours(point))?;
        if get_incumbent(history)
            .is_none_or(|(_, new_key)| new_key >= rank_key * (1.0 - MIN_RELATIVE_GAIN))
        {
            break;
        }
    }
    Ok(())
}

/// For each bound that `point` is on, one point straight beyond it, and one along the ridge on
/// which C rises as γ falls.
fn list_points_beyond_bounds(space: &Space, point: Point) -> Vec<Point> {
    let mut points = Vec::new();
    for axis in AXES {
        let range = space.range(axis);
        let is_high = point[axis] >= range.high - BOUND_TOLERANCE;
        let is_low = point[axis] <= range.low + BOUND_TOLERANCE;
        if range.is_free() && is_high != is_low {
            let step = if is_high { EXPANSION_STEP } else { -EXPANSION_STEP };
            let other_axis = if axis == Axis::C { Axis::Gamma } else { Axis::C };
            points.extend([
                point.shift(axis, step),
                point.shift(axis, step).shift(other_axis, -step),
            ]);
        }
    }
    points
}
