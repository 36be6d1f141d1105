//! The leaders: the positions that particles start from and are attracted to.
//!
//! They are a second archive, whose capacity grows over the budget. A few leaders converge to the
//! front quickly, since each gets many trials; more then spread along it.

use super::evaluation::ParetoEvaluation;
use super::selection::{NormalizedCosts, retain_flagged};
use crate::constraints::ConstraintValues;
use crate::context::Context;
use crate::epsilon_level::EpsilonLevel;

/// Dominated or infeasible positions fill the set up to this size, to keep it diverse.
const MIN_LEADER_COUNT: usize = 10;
/// The initial capacity, for each dimension of the front.
const INITIAL_CAPACITY_PER_DIMENSION: usize = 12;
/// The final capacity is that of the archive, within these limits.
const FINAL_CAPACITIES: (usize, usize) = (30, 200);
/// The capacity grows quadratically over this fraction of the budget.
const GROWTH_FRACTION: f64 = 0.9;
/// The α of α-dominance: a leader must not give up 100 units of one objective for 1 of another.
const ALPHA: f64 = 0.01;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Leader {
    pub(super) position: Vec<f64>,
    /// The objective values to minimise, if all are finite.
    pub(super) costs: Option<Vec<f64>>,
    constraints: ConstraintValues,
    /// The particle that found this position, until its success is recorded.
    pub(super) particle_index: Option<usize>,
}

impl Leader {
    pub(super) fn new(
        position: &[f64],
        evaluation: &ParetoEvaluation,
        particle_index: Option<usize>,
        context: &Context,
    ) -> Self {
        let costs = evaluation.compute_costs(context.goal);
        let constraints = evaluation.constraints.clone();
        Self { position: position.to_vec(), costs, constraints, particle_index }
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Leaders {
    pub(super) members: Vec<Leader>,
    final_capacity: usize,
    /// Present if the problem has equalities.
    pub(super) epsilon_level: Option<EpsilonLevel>,
    epsilon: f64,
}

impl Leaders {
    pub(super) fn new(archive_capacity: usize) -> Self {
        let final_capacity = archive_capacity.clamp(FINAL_CAPACITIES.0, FINAL_CAPACITIES.1);
        Self { members: Vec::new(), final_capacity, epsilon_level: None, epsilon: 0.0 }
    }

    /// Selects the survivors: the non-dominated feasible members, truncated to the capacity. If those
    /// are too few, it adds the least dominated and then the least violating.
    pub(super) fn select(&mut self, used_fraction: f64, context: &Context) {
        let level = self.epsilon_level.as_ref();
        self.epsilon = level.map_or(0.0, |level| level.compute_epsilon(used_fraction));
        let mut feasible = Vec::new();
        let mut infeasible = Vec::new();
        for member in std::mem::take(&mut self.members) {
            let violation = self.compute_violation(&member.constraints, context);
            if violation <= self.epsilon && member.costs.is_some() {
                feasible.push(member);
            } else if violation > 0.0 {
                infeasible.push((violation, member));
            }
        }

        let dominator_counts = normalize_costs(&feasible).count_dominators(ALPHA);
        let mut ranked: Vec<_> = dominator_counts.into_iter().zip(feasible).collect();
        ranked.sort_by_key(|&(count, _)| count);
        infeasible.sort_by(|left, right| left.0.total_cmp(&right.0));
        let front_size = ranked.partition_point(|&(count, _)| count == 0);
        self.members.extend(ranked.into_iter().map(|(_, member)| member));
        self.members.extend(infeasible.into_iter().map(|(_, member)| member));
        self.members.truncate(front_size.max(MIN_LEADER_COUNT));

        if front_size > MIN_LEADER_COUNT {
            let costs = normalize_costs(&self.members);
            let capacity = self.compute_capacity(costs.objective_count, used_fraction);
            retain_flagged(&mut self.members, costs.truncate(capacity));
        }
    }

    /// Whether the violation exceeds the current ε.
    pub(super) fn is_violated(&self, constraints: &ConstraintValues, context: &Context) -> bool {
        self.compute_violation(constraints, context) > self.epsilon
    }

    fn compute_violation(&self, constraints: &ConstraintValues, context: &Context) -> f64 {
        match &self.epsilon_level {
            Some(level) => level.sum_scaled_violations(constraints),
            None => constraints.sum_violations(context.equality_tolerance),
        }
    }

    fn compute_capacity(&self, objective_count: usize, used_fraction: f64) -> usize {
        let initial = INITIAL_CAPACITY_PER_DIMENSION * (objective_count - 1);
        let initial = initial.clamp(MIN_LEADER_COUNT, self.final_capacity);
        let growth = (used_fraction / GROWTH_FRACTION).min(1.0).powi(2);
        initial + (growth * (self.final_capacity - initial) as f64) as usize
    }
}

fn normalize_costs(leaders: &[Leader]) -> NormalizedCosts {
    NormalizedCosts::new(leaders.iter().filter_map(|leader| leader.costs.as_deref()))
}
