//! The five formulations: how each becomes a [`Problem`], and how its solution becomes a model.
//!
//! With β signed by class and w a row's weight, the model is f(x) = Σ βᵢ K(xᵢ, x) + b.

use super::parameters::{Formulation, SolverParameters};
use super::set::Example;
use crate::error::SvmError;
use crate::report::StopReason;
use crate::solution::DualSolution;
use crate::solver::{Problem, QpSolution, merge_terms};

/// The bound that replaces an infinite C. It keeps the QP bounded if no hard margin exists.
const HARD_MARGIN_BOUND: f64 = 1e10;
/// Above this ratio of KKT violation to margin, the decision values of ν-SVC are unreliable.
const MAX_VIOLATION_PER_MARGIN: f64 = 0.1;
/// The one-class SVM's KKT violation, relative to its largest decision value, may be this multiple of
/// the tolerance.
const ONE_CLASS_TOLERANCE_FACTOR: f64 = 10.0;
/// Refinement ends at this fraction of the tolerance, and a margin still unresolved is treated as zero.
const MIN_RELATIVE_TOLERANCE: f64 = 1e-5;
/// The factor by which each refinement reduces the violation.
const REFINEMENT_FACTOR: f64 = 20.0;

impl SolverParameters {
    /// The QP and its tolerance.
    pub(super) fn build_problem(&self, examples: &[Example]) -> Result<(Problem, f64), SvmError> {
        let c = self.get_unit_bound();
        let weight_sum = sum_weights(examples);
        let mut problem = Problem::default();
        // Without a linear term, the gradient is proportional to the sum of the multipliers.
        let mut tolerance_scale = 1.0;
        match self.formulation {
            // min ½βᵀKβ − Σ yβ, with 0 ≤ yβ ≤ Cw and Σβ = 0.
            Formulation::Svc => {
                for &Example { point, target, weight } in examples {
                    problem.add_variable(point, target, (0.0, target * c * weight), 0);
                }
            }
            // min ½βᵀKβ, with 0 ≤ yβ ≤ w and Σ yβ = νΣw / 2 in each class.
            Formulation::NuSvc => {
                let mut positive_sum = 0.0;
                for &Example { point, target, weight } in examples {
                    problem.add_variable(point, 0.0, (0.0, target * weight), (target < 0.0).into());
                    positive_sum += if target > 0.0 { weight } else { 0.0 };
                }
                let max_nu = 2.0 * positive_sum.min(weight_sum - positive_sum) / weight_sum;
                if self.nu > max_nu * (1.0 + 1e-12) {
                    return Err(SvmError::InfeasibleNu { nu: self.nu, most: max_nu });
                }
                tolerance_scale = self.nu * weight_sum / 2.0;
                problem.set_group_sum(0, tolerance_scale);
                problem.set_group_sum(1, -tolerance_scale);
            }
            // min ½βᵀKβ − Σ yβ + εΣ|β|, with |β| ≤ Cw and Σβ = 0.
            Formulation::Svr => {
                for &Example { point, target, weight } in examples {
                    problem.add_variable(point, target, (-c * weight, c * weight), 0);
                }
                problem.epsilon = self.epsilon;
            }
            // With β = β⁺ + β⁻: min ½βᵀKβ − Σ yβ, with 0 ≤ ±β± ≤ Cw and Σ ±β± = CνΣw / 2.
            Formulation::NuSvr => {
                for &Example { point, target, weight } in examples {
                    problem.add_variable(point, target, (0.0, c * weight), 0);
                    problem.add_variable(point, target, (0.0, -c * weight), 1);
                }
                problem.set_group_sum(0, c * self.nu * weight_sum / 2.0);
                // With β⁻ = −β⁺, the initial gradient needs no kernel values.
                for [positive, negative] in problem.variables.as_chunks_mut().0 {
                    negative.value = -positive.value;
                }
            }
            // min ½βᵀKβ, with 0 ≤ β ≤ w and Σβ = νΣw.
            Formulation::OneClass => {
                for &Example { point, weight, .. } in examples {
                    problem.add_variable(point, 0.0, (0.0, weight), 0);
                }
                tolerance_scale = self.nu * weight_sum;
                problem.set_group_sum(0, tolerance_scale);
            }
        }
        Ok((problem, self.tolerance * tolerance_scale.min(1.0)))
    }

    /// The decision values of ν-SVC and the one-class SVM have no fixed unit, and for a small γ or ν their
    /// whole range can be below the KKT violation. In that case, returns the QP to continue with and a
    /// smaller tolerance.
    pub(super) fn build_refinement_problem(&self, solution: &QpSolution) -> Option<(Problem, f64)> {
        let QpSolution { variables, thresholds: [first, second], report } = solution;
        let has_unit_diagonal =
            self.kernel.as_ref().is_none_or(|kernel| kernel.geometry().is_distance());
        let max_violation = match self.formulation {
            Formulation::NuSvc => MAX_VIOLATION_PER_MARGIN * ((second - first) / 2.0).abs(),
            // If K ≤ 1, no decision value exceeds Σβ + b.
            Formulation::OneClass if has_unit_diagonal => {
                let max_decision =
                    variables.iter().map(|variable| variable.value).sum::<f64>() + first;
                ONE_CLASS_TOLERANCE_FACTOR * self.tolerance * max_decision
            }
            _ => return None,
        };
        let is_unresolved = report.stop == StopReason::Converged
            && report.kkt_violation > max_violation.max(MIN_RELATIVE_TOLERANCE * self.tolerance);
        is_unresolved.then(|| {
            let linear_term = vec![0.0; variables.len()];
            let problem = Problem { variables: variables.clone(), linear_term, epsilon: 0.0 };
            (problem, report.kkt_violation / REFINEMENT_FACTOR)
        })
    }

    /// The bound on a variable of unit weight in the QP.
    pub(super) fn get_unit_bound(&self) -> f64 {
        match self.formulation {
            Formulation::NuSvc | Formulation::OneClass => 1.0,
            _ if self.is_hard_margin() => HARD_MARGIN_BOUND,
            _ => self.c,
        }
    }

    /// The decision function of a solved QP, with its terms indexed by point.
    pub(super) fn extract_solution(
        &self,
        solution: QpSolution,
        examples: &[Example],
    ) -> Result<DualSolution, SvmError> {
        let QpSolution { variables, thresholds: [first, second], mut report } = solution;
        let mut terms =
            merge_terms(variables.iter().map(|variable| (variable.point, variable.value)));
        let bounded =
            variables.iter().filter(|variable| variable.value != 0.0 && !variable.is_free());
        report.bounded_support_vector_count = bounded.count();
        report.support_vector_count = terms.len();
        let mut bias = first;
        let mut bound = self.get_unit_bound();
        let magnitudes = terms.iter().map(|(_, coefficient)| coefficient.abs());
        if self.is_hard_margin() && magnitudes.clone().any(|magnitude| magnitude > bound / 2.0) {
            return Err(SvmError::HardMarginInfeasible { limit: bound / 2.0 });
        }
        report.equivalent_parameter = match self.formulation {
            Formulation::Svc | Formulation::Svr | Formulation::OneClass => {
                magnitudes.sum::<f64>() / (bound * sum_weights(examples))
            }
            // Free variables have Kβ = −first in the positive class and −second in the negative class.
            // Dividing by half the difference moves them to ±1.
            Formulation::NuSvc => {
                let mut margin = (second - first) / 2.0;
                if !margin.powi(2).recip().is_finite() || margin < 0.0 {
                    if report.stop == StopReason::Converged {
                        return Err(SvmError::NoMargin { nu: self.nu });
                    }
                    margin = 1.0;
                }
                terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= margin);
                bias = (first + second) / 2.0 / margin;
                bound = 1.0 / margin;
                report.objective /= margin * margin;
                bound
            }
            // Free variables have y − Kβ = b + ε above the ε-tube and b − ε below it.
            Formulation::NuSvr => {
                bias = (first + second) / 2.0;
                (first - second) / 2.0
            }
        };
        if ![bias, report.objective, report.equivalent_parameter]
            .iter()
            .all(|value| value.is_finite())
        {
            return Err(SvmError::Overflow);
        }
        Ok(DualSolution {
            terms,
            bias,
            bound: if self.is_hard_margin() { self.c } else { bound },
            report,
        })
    }
}

fn sum_weights(examples: &[Example]) -> f64 {
    examples.iter().map(|example| example.weight).sum()
}
