//! Sequential quadratic programming on finite differences, for smooth constrained problems.
//!
//! Each iteration linearises the cost and every constraint, minimises a quadratic model of the
//! Lagrangian subject to the linearised constraints, and searches along that step with an ℓ₁ merit
//! function (Han and Powell). Where that fails at an infeasible iterate, a restoration step reduces
//! the infeasibility alone. An equality is the band that the tolerance allows.

mod hessian;
mod line_search;
mod stencil;
mod subproblem;

use nalgebra::{DMatrix, DVector};

use self::line_search::{LineSearch, Merit, StepOutcome};
use self::stencil::Stencil;
use self::subproblem::Subproblem;
use crate::context::Context;
use crate::evaluation::Evaluation;
use crate::space::{StepConstraint, Subspace};

/// The search has converged when the predicted decrease is below this fraction of the cost.
const RELATIVE_TOLERANCE: f64 = 1e-12;
/// It has also converged when a step is shorter than this, in the unit cube.
const MIN_STEP: f64 = 1e-11;
/// A restoration step that predicts less than this relative decrease is at a local minimum.
const MIN_RESTORATION_DECREASE: f64 = 0.01;
/// Each penalty weight exceeds its multiplier by this factor, which makes the penalty exact.
const PENALTY_FACTOR: f64 = 1.5;
/// The line searches that may fail, each resetting the Hessian, before the search terminates.
const MAX_FAILURES: usize = 2;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sqp {
    position: DVector<f64>,
    /// The cost and then the constraints at `position`; empty before the first evaluation.
    values: DVector<f64>,
    /// The allowed interval of each constraint.
    intervals: Vec<(f64, f64)>,
    /// Empty until it is initialised from a gradient.
    hessian: DMatrix<f64>,
    penalty_weights: DVector<f64>,
    /// The previous position, the Lagrangian's weights (1, λ), and its gradient there.
    previous: Option<[DVector<f64>; 3]>,
    failure_count: usize,
    phase: Phase,
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Phase {
    Differentiating { stencil: Stencil, includes_base: bool },
    Searching { subproblem: Subproblem, line_search: Box<LineSearch> },
}

impl Sqp {
    /// Each iteration costs O(d³).
    pub(crate) const MAX_DIMENSIONS: usize = 500;

    pub(crate) fn new(position: DVector<f64>, subspace: &Subspace, context: &Context) -> Self {
        let stencil = create_stencil(&position, subspace, context);
        Self {
            position,
            values: DVector::zeros(0),
            intervals: Vec::new(),
            hessian: DMatrix::zeros(0, 0),
            penalty_weights: DVector::zeros(0),
            previous: None,
            failure_count: 0,
            phase: Phase::Differentiating { stencil, includes_base: true },
        }
    }

    pub(crate) fn create_batch(&self) -> Vec<f64> {
        match &self.phase {
            Phase::Differentiating { stencil, includes_base } => {
                stencil.create_batch(*includes_base)
            }
            Phase::Searching { line_search, .. } => {
                line_search.compute_trial(&self.position).data.into()
            }
        }
    }

    /// `first_position` is where the batch's first point was evaluated, after any projection.
    pub(crate) fn advance(
        &mut self,
        first_position: DVector<f64>,
        evaluations: &[Evaluation],
        subspace: &Subspace,
        context: &Context,
    ) -> bool {
        if self.values.is_empty() {
            self.intervals = evaluations[0].constraints.get_intervals(context.equality_tolerance);
            self.penalty_weights = DVector::zeros(self.intervals.len());
        }
        let values = evaluations.iter().map(|evaluation| self.extract_values(evaluation, context));
        let values: Option<Vec<DVector<f64>>> = values.collect();
        match &mut self.phase {
            Phase::Differentiating { stencil, includes_base } => {
                let Some(mut values) = values.filter(|_| stencil.probe_count() > 0) else {
                    return false;
                };
                let base_values =
                    if *includes_base { values.remove(0) } else { self.values.clone() };
                let gradients = stencil.estimate_gradients(&base_values, &values);
                if self.values.is_empty() {
                    (self.position, self.values) = (first_position, base_values);
                }
                let rows = linearize_constraints(&self.position, subspace, context);
                let position = self.position.clone();
                gradients.norm().is_finite()
                    && self.start_iteration(Subproblem::new(
                        position,
                        gradients,
                        &self.intervals,
                        rows,
                    ))
            }
            Phase::Searching { subproblem, line_search } => {
                let values = values.and_then(|mut values| values.pop());
                match (line_search.advance(values.as_ref(), subproblem, &self.hessian), values) {
                    (StepOutcome::Retry, _) => true,
                    (StepOutcome::Accepted, Some(values)) => {
                        self.accept_step(first_position, values, subspace, context)
                    }
                    _ => {
                        let was_restoring = matches!(line_search.merit, Merit::Infeasibility);
                        let subproblem = subproblem.clone();
                        !was_restoring && self.recover_from_failure(subproblem)
                    }
                }
            }
        }
    }

    /// Returns the cost and the constraints, unless any is missing or not finite.
    fn extract_values(&self, evaluation: &Evaluation, context: &Context) -> Option<DVector<f64>> {
        let Evaluation { cost, constraints } = evaluation;
        let values = [
            &[context.goal.apply_sign(*cost)],
            constraints.inequalities(),
            constraints.equalities(),
        ]
        .concat();
        let is_complete = values.len() == 1 + self.intervals.len();
        (is_complete && values.iter().all(|value| value.is_finite())).then(|| values.into())
    }

    fn is_feasible(&self) -> bool {
        let mut constraints = self.intervals.iter().zip(self.values.iter().skip(1));
        constraints.all(|((lower, upper), value)| (lower..=upper).contains(&value))
    }

    fn start_iteration(&mut self, subproblem: Subproblem) -> bool {
        let gradients = &subproblem.gradients;
        if let Some([position, weights, gradient]) = self.previous.take() {
            let gradient_change = gradients * weights - gradient;
            hessian::update(&mut self.hessian, &(&self.position - position), &gradient_change);
        }
        if self.hessian.is_empty() {
            self.hessian = hessian::create_initial(gradients.column(0).norm(), self.position.len());
        }
        let Some(optimum) = subproblem.solve(&self.hessian, &self.values) else {
            self.hessian = DMatrix::zeros(0, 0);
            return self.start_restoration(subproblem);
        };

        // Powell's rule lets a weight decrease, but slowly.
        let multipliers = optimum.multipliers.rows(0, self.intervals.len()).into_owned();
        self.penalty_weights.zip_apply(&multipliers, |weight, multiplier| {
            let min_weight = PENALTY_FACTOR * multiplier.abs();
            *weight = min_weight.max(weight.midpoint(min_weight));
        });
        let weights = multipliers.insert_row(0, 1.0);
        let lagrangian_gradient = gradients * &weights;
        let is_short = optimum.step.amax() < MIN_STEP;
        let merit = Merit::Penalty(self.penalty_weights.clone());
        let line_search = Box::new(LineSearch::new(merit, optimum.step, &subproblem, &self.values));
        if is_short || line_search.predicted_decrease <= RELATIVE_TOLERANCE * self.values[0].abs() {
            self.failure_count = MAX_FAILURES;
            return self.start_restoration(subproblem);
        }
        self.previous = Some([self.position.clone(), weights, lagrangian_gradient]);
        self.phase = Phase::Searching { subproblem, line_search };
        true
    }

    fn start_restoration(&mut self, subproblem: Subproblem) -> bool {
        let step = (!self.is_feasible()).then(|| subproblem.solve_restoration(&self.values));
        let Some(step) = step.flatten() else { return false };
        let line_search = LineSearch::new(Merit::Infeasibility, step, &subproblem, &self.values);
        let min_decrease =
            MIN_RESTORATION_DECREASE * subproblem.compute_infeasibility(&self.values);
        let is_promising = line_search.predicted_decrease > min_decrease;
        self.phase = Phase::Searching { subproblem, line_search: Box::new(line_search) };
        is_promising
    }

    fn recover_from_failure(&mut self, subproblem: Subproblem) -> bool {
        self.failure_count += 1;
        self.previous = None;
        self.hessian = DMatrix::zeros(0, 0);
        if self.is_feasible() {
            self.failure_count < MAX_FAILURES && self.start_iteration(subproblem)
        } else {
            self.failure_count <= MAX_FAILURES && self.start_restoration(subproblem)
        }
    }

    fn accept_step(
        &mut self,
        position: DVector<f64>,
        values: DVector<f64>,
        subspace: &Subspace,
        context: &Context,
    ) -> bool {
        let stencil = create_stencil(&position, subspace, context);
        let has_probes = stencil.probe_count() > 0;
        self.phase = Phase::Differentiating { stencil, includes_base: context.polytope.is_some() };
        (self.position, self.values) = (position, values);
        has_probes && !(self.failure_count >= MAX_FAILURES && self.is_feasible())
    }
}

fn linearize_constraints(
    position: &DVector<f64>,
    subspace: &Subspace,
    Context { polytope, space, .. }: &Context,
) -> Vec<StepConstraint> {
    let linearize = |polytope| subspace.linearize_constraints(position, polytope, space);
    polytope.as_ref().map_or_else(Vec::new, linearize)
}

fn create_stencil(position: &DVector<f64>, subspace: &Subspace, context: &Context) -> Stencil {
    match linearize_constraints(position, subspace, context).as_slice() {
        [] => Stencil::along_axes(position.clone()),
        rows => Stencil::within_constraints(position, rows),
    }
}
