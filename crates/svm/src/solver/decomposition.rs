//! The outer loop: select a working set, solve its subproblem, and update the other gradients.
//!
//! A large active set is solved by the same loop, recursively. That is shrinking: the gradients of
//! variables far from the margin are updated once for many rounds.

use widemargin_simd::Real;

use super::budget::Budget;
use super::cache::CacheBuffer;
use super::schedule::{DISTANT_VIOLATION, Round, Schedule};
use super::smo::Smo;
use super::state::{KktSummary, State};
use super::working_set::{WorkingSet, WorkingSetSelector};
use crate::kernel::{KernelSource, WeightedRowSum};
use crate::report::StopReason;

/// Work between two polls of the monitor, in a gradient update and in SMO.
const CYCLES_PER_POLL: f64 = 2e8;
const ITERATIONS_PER_POLL: u64 = 2048;
/// A subproblem's tolerance as a fraction of the outer KKT violation. The violators outside it would
/// undo a more accurate solution; if there are none, the second fraction applies.
const RELATIVE_TOLERANCE: f64 = 0.2;
const RELATIVE_TOLERANCE_WITH_ALL_VIOLATORS: f64 = 0.04;
/// The SMO iterations per variable after which a new working set is selected.
const MAX_ITERATIONS_PER_VARIABLE: u64 = 20;
/// This many consecutive rounds with few iterations and no smaller violation indicate a stall.
const MAX_IDLE_ROUNDS: usize = 50;
const MAX_IDLE_ITERATIONS: u64 = 20;

pub(super) struct DecompositionSolver<'a, 'b, T: Real> {
    pub(super) source: KernelSource<'a, T>,
    pub(super) buffer: &'a mut CacheBuffer<T>,
    pub(super) budget: &'a mut Budget<'b>,
    /// The number of variables in the full QP.
    pub(super) problem_size: usize,
}

struct SubproblemOutcome {
    result: Result<(), StopReason>,
    /// Whether the subproblem's own gradient is up to date.
    has_current_gradient: bool,
}

impl<'a, T: Real> DecompositionSolver<'a, '_, T> {
    /// Iterates until the KKT violation of `state` is at most `get_tolerance(state)`.
    pub(super) fn solve(
        &mut self,
        state: &mut State,
        get_tolerance: &dyn Fn(&State) -> f64,
    ) -> Result<(), StopReason> {
        let mut row_sum = None;
        let mut selector = WorkingSetSelector::default();
        let mut min_violation = f64::INFINITY;
        let mut idle_rounds = 0;
        let mut schedule = Schedule::new::<T>(state.len(), self.source.cost);
        loop {
            let summary = state.summarize_kkt();
            let violation = summary.violation();
            let tolerance = get_tolerance(state);
            if violation <= tolerance {
                return Ok(());
            }
            if state.len() == self.problem_size {
                self.budget.record_violation(violation);
            }
            self.budget.check_limits()?;
            let initial_iterations = self.budget.iterations;
            match schedule.plan_round(&summary, tolerance) {
                Round::AllVariables { max_iterations } => {
                    self.run_smo(state, &summary, tolerance, max_iterations, state.len()).result?;
                }
                plan @ (Round::WorkingSet { size } | Round::ActiveSet { size }) => {
                    let working_set = selector.select_working_set(state, &summary, size);
                    let mut subproblem = state.extract_subproblem(&working_set.indices);
                    let tolerance = select_subproblem_tolerance(tolerance, violation, &working_set);
                    let outcome = if matches!(plan, Round::ActiveSet { .. }) {
                        let result = self.solve(&mut subproblem, &|_| tolerance);
                        SubproblemOutcome { result, has_current_gradient: true }
                    } else {
                        let max_iterations = MAX_ITERATIONS_PER_VARIABLE * size as u64;
                        self.run_smo(
                            &mut subproblem,
                            &summary,
                            tolerance,
                            max_iterations,
                            state.len(),
                        )
                    };
                    self.apply_subproblem(
                        state,
                        &working_set.indices,
                        &subproblem,
                        outcome,
                        &mut row_sum,
                    )?;
                }
            }
            let iterations = self.budget.iterations - initial_iterations;
            let has_progressed = violation < min_violation || iterations > MAX_IDLE_ITERATIONS;
            idle_rounds = if has_progressed { 0 } else { idle_rounds + 1 };
            if iterations == 0 || idle_rounds > MAX_IDLE_ROUNDS {
                return Err(StopReason::Stalled);
            }
            min_violation = min_violation.min(violation);
        }
    }

    /// Runs SMO on a subproblem of `parent_size` variables, to `tolerance` or for `max_iterations`.
    fn run_smo(
        &mut self,
        subproblem: &mut State,
        summary: &KktSummary,
        tolerance: f64,
        max_iterations: u64,
        parent_size: usize,
    ) -> SubproblemOutcome {
        let size = subproblem.len();
        let mut smo = Smo::new(&self.source, subproblem, summary, self.buffer, self.problem_size);
        smo.prefetch_free_rows(tolerance);

        let budget = &mut *self.budget;
        let last_iteration = (budget.iterations + max_iterations).min(budget.max_iterations);
        let mut result = Ok(());
        while budget.iterations < last_iteration {
            result = budget.poll_monitor();
            if result.is_err() {
                break;
            }
            let limit = ITERATIONS_PER_POLL.min(last_iteration - budget.iterations);
            // Slightly below the tolerance, so that rounding does not cause another round.
            let iterations = smo.run(0.97 * tolerance, limit);
            budget.iterations += iterations;
            if iterations < limit {
                break;
            }
        }
        // Otherwise the outer update computes these gradients too, which is no slower.
        let has_current_gradient = size == parent_size
            || self.source.should_repack(smo.iter_changes().count(), size, parent_size)
            || budget.poll_monitor().is_err();
        if has_current_gradient {
            smo.write_gradient();
        }
        SubproblemOutcome { result, has_current_gradient }
    }

    /// Copies a subproblem's values into `state`, and updates all gradients. `row_sum` caches the packed
    /// columns of `state`.
    fn apply_subproblem(
        &self,
        state: &mut State,
        indices: &[u32],
        subproblem: &State,
        outcome: SubproblemOutcome,
        row_sum: &mut Option<WeightedRowSum<'a, T>>,
    ) -> Result<(), StopReason> {
        let changes = state.copy_values(indices, subproblem);
        let skips_subproblem = outcome.has_current_gradient
            && self.source.should_repack(changes.len(), indices.len(), state.len());
        let update_result = if skips_subproblem {
            let mut indices = indices.iter().peekable();
            let others: Vec<u32> = (0..state.len() as u32)
                .filter(|index| indices.next_if_eq(&index).is_none())
                .collect();
            let gradients = others.iter().map(|&index| state.gradient[index as usize]).collect();
            self.assign_gradients(state, &others, &changes, gradients)
        } else {
            let row_sum = row_sum
                .get_or_insert_with(|| WeightedRowSum::new(self.source, &state.collect_points()));
            self.add_terms(row_sum, &changes, &mut state.gradient)
        };
        // After an interruption too: the free variables' gradients determine the bias.
        if skips_subproblem || update_result.is_err() {
            state.set_gradients(indices, &subproblem.gradient);
        }
        update_result?;
        outcome.result?;
        if changes.is_empty() { Err(StopReason::Stalled) } else { Ok(()) }
    }

    /// Sets the gradients of the variables `indices` to `totals` + Σ weight · K(point, ·) over `terms`.
    pub(super) fn assign_gradients(
        &self,
        state: &mut State,
        indices: &[u32],
        terms: &[(u32, f64)],
        mut totals: Vec<f64>,
    ) -> Result<(), StopReason> {
        let points: Vec<u32> =
            indices.iter().map(|&index| state.variables[index as usize].point).collect();
        self.add_terms(&WeightedRowSum::new(self.source, &points), terms, &mut totals)?;
        state.set_gradients(indices, &totals);
        Ok(())
    }

    /// [`WeightedRowSum::add_terms`] in chunks, between which the monitor is polled.
    fn add_terms(
        &self,
        row_sum: &WeightedRowSum<T>,
        terms: &[(u32, f64)],
        totals: &mut [f64],
    ) -> Result<(), StopReason> {
        const MIN_TERMS_PER_CHUNK: usize = 96;
        let cycles = self.source.cost * (terms.len() * totals.len()) as f64;
        let chunk_count =
            ((cycles / CYCLES_PER_POLL) as usize).min(terms.len() / MIN_TERMS_PER_CHUNK) + 1;
        for chunk in 0..chunk_count {
            if chunk > 0 {
                self.budget.poll_monitor()?;
            }
            // Interleaved, so that every chunk has terms of both signs.
            let terms: Vec<_> = terms.iter().copied().skip(chunk).step_by(chunk_count).collect();
            row_sum.add_terms(&terms, totals);
        }
        Ok(())
    }
}

fn select_subproblem_tolerance(tolerance: f64, violation: f64, working_set: &WorkingSet) -> f64 {
    // Slightly below the outer tolerance, since the other variables' gradients change too.
    let final_tolerance = 0.8 * tolerance;
    if !working_set.has_all_violators {
        return final_tolerance.max(RELATIVE_TOLERANCE * violation);
    }
    // Stopping just short of the tolerance would cost another update of all gradients.
    let intermediate_tolerance = RELATIVE_TOLERANCE_WITH_ALL_VIOLATORS * violation;
    if intermediate_tolerance > DISTANT_VIOLATION * tolerance {
        intermediate_tolerance
    } else {
        final_tolerance
    }
}
