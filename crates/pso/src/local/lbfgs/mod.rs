//! Projected L-BFGS on finite differences, for smooth functions. The probes of a gradient are one
//! batch.

mod history;
mod line_search;

use nalgebra::DVector;

use self::history::History;
use self::line_search::{LineSearch, Status};
use crate::score::Score;
use crate::space::clamp;

/// The range of the finite difference step h in the unit cube. Within it, h = 2·√(ε·|f| / curvature)
/// balances truncation against rounding error, where ε is the relative error of a cost.
const DIFFERENCE_STEPS: (f64, f64) = (4e-11, 1e-9);
const RELATIVE_COST_ERROR: f64 = 1e-15;
/// The length of the first step, when nothing is known of the curvature.
const INITIAL_STEP: f64 = 0.05;
/// The limit on coordinates in a batch of probes, since a whole gradient has d² of them.
const MAX_BATCH_COORDINATES: usize = 1 << 21;
/// The limit on infeasible or failed trials. This method converges slowly along such a boundary.
const MAX_FAILED_TRIALS: usize = 20;
/// A gradient below this fraction of the largest one indicates a minimum of a smooth function.
const STATIONARY_GRADIENT_RATIO: f64 = 1e-7;
/// An iteration is uncompetitive if this many times its decrease would not reach the incumbent's
/// cost. The search terminates after consecutive such iterations.
const EXTRAPOLATED_ITERATIONS: f64 = 5.0;
const MAX_UNCOMPETITIVE_ITERATIONS: usize = 2;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Lbfgs {
    position: DVector<f64>,
    cost: f64,
    phase: Phase,
    difference_step: f64,
    /// Whether to use central differences, which cost double and only matter for the last digits.
    is_central: bool,
    /// The position and the gradient at the start of the last line search.
    previous: Option<(DVector<f64>, DVector<f64>)>,
    history: History,
    gradient_norm: f64,
    max_gradient_norm: f64,
    failed_trial_count: usize,
    uncompetitive_count: usize,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    /// The costs of the probes that are told so far.
    Differentiating(Vec<f64>),
    Searching(LineSearch),
}

impl Lbfgs {
    pub(crate) fn new(position: DVector<f64>, cost: f64) -> Self {
        Self {
            position,
            cost,
            phase: Phase::Differentiating(Vec::new()),
            difference_step: DIFFERENCE_STEPS.1,
            is_central: false,
            previous: None,
            history: History::default(),
            gradient_norm: 0.0,
            max_gradient_norm: 0.0,
            failed_trial_count: 0,
            uncompetitive_count: 0,
        }
    }

    /// Whether the gradient has vanished, which noise, plateaus and ridges prevent.
    pub(crate) fn is_stationary(&self) -> bool {
        self.gradient_norm < STATIONARY_GRADIENT_RATIO * self.max_gradient_norm
    }

    pub(crate) fn create_batch(&self) -> Vec<f64> {
        let dimension_count = self.position.len();
        match &self.phase {
            Phase::Differentiating(costs) => {
                let mut positions = Vec::new();
                let probes = costs.len()..self.probe_count();
                for probe in probes.take(MAX_BATCH_COORDINATES / dimension_count) {
                    let start = positions.len();
                    positions.extend(self.position.as_slice());
                    positions[start + probe % dimension_count] = self.compute_probe(probe);
                }
                positions
            }
            Phase::Searching(search) => {
                self.project_step(&search.direction, search.trial_length).data.into()
            }
        }
    }

    /// `incumbent_cost` is the best cost of earlier rounds, or infinity.
    pub(crate) fn advance(&mut self, scores: &[Score], incumbent_cost: f64) -> bool {
        let probe_count = self.probe_count();
        match &mut self.phase {
            Phase::Differentiating(costs) => {
                let new_costs: Option<Vec<f64>> = scores.iter().map(|score| score.cost()).collect();
                let Some(new_costs) = new_costs else { return false };
                costs.extend(new_costs);
                if costs.len() < probe_count {
                    return true;
                }
                let costs = std::mem::take(costs);
                self.start_line_search(self.estimate_gradient(&costs))
            }
            Phase::Searching(search) => {
                let cost = scores[0].cost().unwrap_or(f64::INFINITY);
                self.failed_trial_count += usize::from(cost.is_infinite());
                let min_step = self.difference_step * if self.is_central { 1e-3 } else { 0.1 };
                match search.advance(cost, min_step) {
                    Status::Running => true,
                    Status::Failed => self.start_gradient(0.0),
                    Status::Succeeded { length, cost } => {
                        let step = &search.direction * length;
                        self.accept_step(&step, cost, incumbent_cost)
                    }
                }
            }
        }
    }

    fn probe_count(&self) -> usize {
        self.position.len() * if self.is_central { 2 } else { 1 }
    }

    /// Returns the coordinate that a probe changes: one direction on each axis, then the other.
    fn compute_probe(&self, probe: usize) -> f64 {
        let x = self.position[probe % self.position.len()];
        let h = self.difference_step;
        let is_upwards = (probe < self.position.len()) == (x + h <= 1.0);
        clamp(if is_upwards { x + h } else { x - h }, 0.0, 1.0)
    }

    fn project_step(&self, direction: &DVector<f64>, length: f64) -> DVector<f64> {
        self.position.zip_map(direction, |x, component| clamp(x + length * component, 0.0, 1.0))
    }

    /// Whether a bound prevents a move in the direction of `sign`.
    fn is_blocked(&self, dimension: usize, sign: f64) -> bool {
        self.position[dimension] == if sign < 0.0 { 0.0 } else { 1.0 }
    }

    /// Returns the projected gradient.
    fn estimate_gradient(&self, costs: &[f64]) -> DVector<f64> {
        let dimension_count = self.position.len();
        DVector::from_fn(dimension_count, |dimension, _| {
            let opposite = dimension_count + dimension;
            let (x, cost) = match costs.get(opposite) {
                Some(&cost) => (self.compute_probe(opposite), cost),
                None => (self.position[dimension], self.cost),
            };
            let slope = (costs[dimension] - cost) / (self.compute_probe(dimension) - x);
            if self.is_blocked(dimension, -slope) { 0.0 } else { slope }
        })
    }

    fn start_line_search(&mut self, gradient: DVector<f64>) -> bool {
        self.gradient_norm = gradient.norm();
        self.max_gradient_norm = self.max_gradient_norm.max(self.gradient_norm);
        if !self.gradient_norm.is_normal() {
            return false;
        }
        let current = (self.position.clone(), gradient.clone());
        if let Some((position, previous_gradient)) = self.previous.replace(current) {
            self.history.push(&self.position - position, &gradient - previous_gradient);
        }
        let direction = self.history.compute_direction(&gradient);
        let mut direction = direction.unwrap_or_else(|| gradient.normalize() * -INITIAL_STEP);
        for (dimension, component) in direction.iter_mut().enumerate() {
            if self.is_blocked(dimension, *component) {
                *component = 0.0;
            }
        }
        let slope = gradient.dot(&direction);
        let is_descent = direction.norm().is_normal() && slope < 0.0;
        self.phase = Phase::Searching(LineSearch::new(direction, self.cost, slope));
        is_descent
    }

    fn accept_step(&mut self, step: &DVector<f64>, cost: f64, incumbent_cost: f64) -> bool {
        let is_competitive = cost - EXTRAPOLATED_ITERATIONS * (self.cost - cost) <= incumbent_cost;
        self.uncompetitive_count = if is_competitive { 0 } else { self.uncompetitive_count + 1 };
        let is_significant =
            Score::from_cost(cost).is_significantly_below(Score::from_cost(self.cost));
        self.position = self.project_step(step, 1.0);
        self.cost = cost;
        self.uncompetitive_count < MAX_UNCOMPETITIVE_ITERATIONS
            && self.failed_trial_count < MAX_FAILED_TRIALS
            && self.start_gradient(if is_significant { step.amax() } else { 0.0 })
    }

    /// Starts the next gradient after a step of `step_length`, unless the search has converged.
    fn start_gradient(&mut self, step_length: f64) -> bool {
        self.phase = Phase::Differentiating(Vec::new());
        if let Some(curvature) = self.history.estimate_max_curvature() {
            let optimal_step = 2.0 * (RELATIVE_COST_ERROR * self.cost.abs() / curvature).sqrt();
            self.difference_step = clamp(optimal_step, DIFFERENCE_STEPS.0, DIFFERENCE_STEPS.1);
        }
        if self.is_central {
            return step_length > self.difference_step / 100.0;
        }
        // At steps this short, the truncation error of forward differences dominates.
        if step_length <= 10.0 * self.difference_step {
            self.is_central = true;
            self.previous = None;
        }
        true
    }
}
