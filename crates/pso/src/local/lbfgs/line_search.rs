//! A nearly exact line search by safeguarded parabolic interpolation. A trial costs one evaluation
//! and a gradient costs d, and BFGS needs fewer gradients with accurate line searches.

use nalgebra::DVector;

use crate::score::argmin;
use crate::space::clamp;

/// The longest first trial, in the unit cube.
const MAX_INITIAL_STEP: f64 = 0.5;
/// The range of factors by which a trial is shortened if none has improved.
const BACKTRACKING_FACTORS: (f64, f64) = (0.01, 0.5);
const MAX_EXTRAPOLATION_FACTOR: f64 = 10.0;
/// The search ends when the predicted further decrease is below this fraction of that achieved.
const RELATIVE_TOLERANCE: f64 = 0.002;
/// It also ends after this many trials that improve on the origin, or this many in all.
const MAX_IMPROVING_TRIALS: usize = 4;
const MAX_TRIALS: usize = 12;

pub(super) enum Status {
    Running,
    Succeeded { length: f64, cost: f64 },
    Failed,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct LineSearch {
    pub(super) direction: DVector<f64>,
    /// The derivative of the cost along `direction`, which is negative.
    slope: f64,
    /// The step lengths in ascending order from 0, and their costs. A failed trial costs infinity.
    lengths: Vec<f64>,
    costs: Vec<f64>,
    pub(super) trial_length: f64,
}

impl LineSearch {
    pub(super) fn new(direction: DVector<f64>, cost: f64, slope: f64) -> Self {
        let trial_length = (MAX_INITIAL_STEP / direction.amax()).min(1.0);
        Self { direction, slope, lengths: vec![0.0], costs: vec![cost], trial_length }
    }

    /// Takes the cost of the trial. The search fails if no step longer than `min_step` improves.
    pub(super) fn advance(&mut self, trial_cost: f64, min_step: f64) -> Status {
        let index = self.lengths.partition_point(|&length| length < self.trial_length).max(1);
        self.lengths.insert(index, self.trial_length);
        self.costs.insert(index, trial_cost);
        let best_index = argmin(&self.costs);
        let (vertex, curvature) = self.fit_parabola(best_index);
        if best_index == 0 {
            let (min_factor, max_factor) = BACKTRACKING_FACTORS;
            let shortest = self.lengths[1];
            self.trial_length = clamp(vertex, min_factor * shortest, max_factor * shortest);
            let is_too_short = self.trial_length * self.direction.amax() < min_step;
            return if is_too_short { Status::Failed } else { Status::Running };
        }

        let length = self.lengths[best_index];
        let cost = self.costs[best_index];
        let (lower, upper) = self.compute_safeguards(best_index);
        let is_convex = curvature > 0.0;
        self.trial_length = if is_convex { clamp(vertex, lower, upper) } else { upper };
        let predicted_decrease = curvature * (vertex - length).powi(2);
        let tolerance = RELATIVE_TOLERANCE * (self.costs[0] - cost);
        let improving_count = self.costs.iter().filter(|&&other| other < self.costs[0]).count();
        let is_finished = is_convex && predicted_decrease < tolerance
            || self.trial_length == length
            || improving_count >= MAX_IMPROVING_TRIALS
            || self.costs.len() > MAX_TRIALS;
        if is_finished { Status::Succeeded { length, cost } } else { Status::Running }
    }

    /// Returns the interval for the next trial: up to halfway to each neighbour of the best one.
    fn compute_safeguards(&self, best_index: usize) -> (f64, f64) {
        let length = self.lengths[best_index];
        let upper = match self.lengths.get(best_index + 1) {
            Some(next) => next.midpoint(length),
            None => clamp(self.direction.amax().recip(), length, MAX_EXTRAPOLATION_FACTOR * length),
        };
        (self.lengths[best_index - 1].midpoint(length), upper)
    }

    /// Returns the vertex t₀ and the curvature c of c·(t − t₀)² + k through the samples around the
    /// best one. If those are the origin and one other, the slope is the third condition.
    fn fit_parabola(&self, best_index: usize) -> (f64, f64) {
        let Self { lengths: t, costs: f, .. } = self;
        let last = (best_index + 1).min(t.len() - 1);
        let first = last.saturating_sub(2);
        let middle = last - 1;
        let compute_secant = |i: usize, j: usize| (f[j] - f[i]) / (t[j] - t[i]);
        let left_slope = if first == middle { self.slope } else { compute_secant(first, middle) };
        let curvature = (compute_secant(middle, last) - left_slope) / (t[last] - t[first]);
        (t[first].midpoint(t[middle]) - left_slope / (2.0 * curvature), curvature)
    }
}
