//! Global search for additively separable functions, f(x) = Σ fⱼ(xⱼ): interleaved line searches
//! along all axes, each combining parabolic interpolation with STEP ("select the easiest point",
//! Swarzberg, Seront and Bersini). It terminates as soon as the function proves not separable.

use super::parabola;
use crate::score::Score;

/// The relative error to allow between the joint change in cost and the sum of the single ones.
const MAX_INTERACTION: f64 = 0.01;
/// Improvements below this fraction of the total are left to L-BFGS, which makes them more cheaply.
const MIN_RELATIVE_IMPROVEMENT: f64 = 1e-6;
/// The batches to run without an improvement: enough for a few dozen local minima on each line.
const MAX_STALLED_BATCHES: usize = 80;
/// STEP's target below the best sample, as a fraction of the median sample's excess over it.
const TARGET_IMPROVEMENT: f64 = 0.003;
/// The golden section, which is far from the origin and commensurate with no period.
const FIRST_OFFSET: f64 = 0.381_966;

/// A line refines its best sample, as in Brent's method, until that fails this many times.
const MAX_IDLE_BATCHES: usize = 3;
/// The batches that it takes to bracket a minimum and to test a first combination.
const INITIAL_BATCH_COUNT: usize = 3;

/// A coordinate on a line through the origin, and the change in cost there.
type Sample = (f64, f64);

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct SeparableSearch {
    origin: Vec<f64>,
    origin_cost: f64,
    /// The samples on each axis, in ascending order of coordinate.
    lines: Vec<Vec<Sample>>,
    /// The number of batches since each line last improved.
    idle_counts: Vec<usize>,
    batch_count: usize,
    stalled_batches: usize,
}

impl SeparableSearch {
    /// Each batch has d² coordinates.
    pub(crate) const MAX_DIMENSIONS: usize = 2000;

    pub(crate) fn new(origin: Vec<f64>, origin_cost: f64) -> Self {
        let lines = origin.iter().map(|&coordinate| vec![(coordinate, 0.0)]).collect();
        let idle_counts = vec![0; origin.len()];
        Self { origin, origin_cost, lines, idle_counts, batch_count: 0, stalled_batches: 0 }
    }

    /// Whether the function stayed additive beyond the initial batches.
    pub(crate) fn is_separable(&self) -> bool {
        self.batch_count > INITIAL_BATCH_COUNT
    }

    /// One position on each line, and then one that is displaced along all lines jointly.
    pub(crate) fn create_batch(&self) -> Vec<f64> {
        let dimension_count = self.origin.len();
        let mut positions = self.origin.repeat(dimension_count);
        for dimension in 0..dimension_count {
            positions[dimension * dimension_count + dimension] = self.select_coordinate(dimension);
        }
        // The first joint position tests additivity; the later ones combine the best samples.
        positions.extend((0..dimension_count).map(|dimension| match self.batch_count {
            0 => self.select_coordinate(dimension),
            _ => find_best_sample(&self.lines[dimension]).0,
        }));
        positions
    }

    pub(crate) fn advance(&mut self, scores: &[Score]) -> bool {
        let changes = scores.iter().map(|score| {
            score.cost().map(|cost| cost - self.origin_cost).filter(|change| change.is_finite())
        });
        let Some(changes) = changes.collect::<Option<Vec<f64>>>() else { return false };
        let Some((joint_change, changes)) = changes.split_last() else { return false };
        let expected_changes: Vec<f64> = match self.batch_count {
            0 => changes.to_vec(),
            _ => self.lines.iter().map(|line| find_best_sample(line).1).collect(),
        };
        let magnitude: f64 = expected_changes.iter().map(|change| change.abs()).sum();
        let interaction = (joint_change - expected_changes.iter().sum::<f64>()).abs();
        let is_constant = self.batch_count == 0 && magnitude == 0.0;
        if is_constant || interaction > MAX_INTERACTION * magnitude + self.rounding_error() {
            return false;
        }

        let min_improvement = MIN_RELATIVE_IMPROVEMENT * magnitude + self.rounding_error();
        self.stalled_batches += 1;
        for (dimension, &change) in changes.iter().enumerate() {
            let coordinate = self.select_coordinate(dimension);
            let line = &mut self.lines[dimension];
            let improvement = find_best_sample(line).1 - change;
            let idle_count = &mut self.idle_counts[dimension];
            *idle_count = if improvement > 0.0 { 0 } else { *idle_count + 1 };
            if improvement > min_improvement {
                self.stalled_batches = 0;
            }
            let index = line.partition_point(|&(other, _)| other < coordinate);
            line.insert(index, (coordinate, change));
        }
        self.batch_count += 1;
        self.stalled_batches < MAX_STALLED_BATCHES
    }

    /// The rounding error to allow in a difference of costs.
    fn rounding_error(&self) -> f64 {
        1e-12 * self.origin_cost.abs()
    }

    /// Returns a distant coordinate at first. Later it brackets the best sample, refines it, and then
    /// explores: the bounds, any other promising local minimum, and STEP's choice.
    fn select_coordinate(&self, dimension: usize) -> f64 {
        let line = &self.lines[dimension];
        let first = line[0].0;
        let last = line[line.len() - 1].0;
        if self.batch_count == 0 {
            return (first + FIRST_OFFSET) % 1.0;
        }
        let (best, min_change) = find_best_sample(line);
        if best == first && first > 0.0 {
            return 0.0;
        }
        if best == last && last < 1.0 {
            return 1.0;
        }
        let is_promising =
            |vertex: &Sample| vertex.1 < min_change - f64::EPSILON * min_change.abs();
        let is_refining = self.idle_counts[dimension] < MAX_IDLE_BATCHES
            || self.batch_count <= INITIAL_BATCH_COUNT + 1;
        let nearest =
            find_nearest_vertex(line).filter(|vertex| is_refining && is_promising(vertex));
        nearest
            .map(|vertex| vertex.0)
            .or((first > 0.0).then_some(0.0))
            .or((last < 1.0).then_some(1.0))
            .or_else(|| find_lowest_vertex(line).filter(is_promising).map(|vertex| vertex.0))
            .unwrap_or_else(|| bisect_easiest_interval(line, min_change))
    }
}

/// Ties go to the lower coordinate.
fn find_best_sample(line: &[Sample]) -> Sample {
    line.iter().fold(line[0], |best, &sample| if sample.1 < best.1 { sample } else { best })
}

/// Returns the vertex of the parabola through the best sample and the two that are nearest to it, if
/// it is between the best sample's neighbours.
fn find_nearest_vertex(line: &[Sample]) -> Option<Sample> {
    let best = find_best_sample(line).0;
    let [left, _, right] = line.array_windows().find(|[_, middle, _]| middle.0 == best)?;
    let compute_reach = |[first, _, last]: &[Sample; 3]| (best - first.0).max(last.0 - best);
    let windows =
        line.array_windows().filter(|[first, _, last]| (first.0..=last.0).contains(&best));
    let nearest = windows.min_by(|a, b| compute_reach(a).total_cmp(&compute_reach(b)))?;
    parabola::find_vertex(*nearest).filter(|vertex| left.0 < vertex.0 && vertex.0 < right.0)
}

/// Returns the lowest vertex of the parabolas through each local minimum and its neighbours.
fn find_lowest_vertex(line: &[Sample]) -> Option<Sample> {
    line.array_windows()
        .filter(|[left, middle, right]| middle.1 < left.1 && middle.1 < right.1)
        .filter_map(|&bracket| parabola::find_vertex(bracket))
        .min_by(|left, right| left.1.total_cmp(&right.1))
}

/// STEP: returns the midpoint of the interval in which a parabola through its ends needs the least
/// curvature to reach the target. That curvature is ((√(fₐ − t) + √(f_b − t)) / (b − a))².
fn bisect_easiest_interval(line: &[Sample], min_change: f64) -> f64 {
    let mut excesses: Vec<f64> = line.iter().map(|&(_, change)| change - min_change).collect();
    let median_excess = *excesses.select_nth_unstable_by(line.len() / 2, f64::total_cmp).1;
    let margin = TARGET_IMPROVEMENT * median_excess + f64::MIN_POSITIVE;
    let root = |change: f64| (change - min_change + margin).sqrt();
    line.array_windows()
        .map(|[a, b]| ((root(a.1) + root(b.1)) / (b.0 - a.0), a.0.midpoint(b.0)))
        .min_by(|left, right| left.0.total_cmp(&right.0))
        .map_or(line[0].0, |(_, midpoint)| midpoint)
}
