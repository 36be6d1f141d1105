//! A reference implementation in scalar `f64`, independent of the crate's arithmetic.

use widemargin_svm::{Kernel, KernelExpansion, class_pairs};

use crate::formulations::{EPSILON, FitConfig, Fitted, Formulation, NU};
use crate::samples::Sample;

/// The relative error allowed in a constraint that holds exactly but for rounding.
const ROUNDING: f64 = 1e-9;

pub(crate) fn evaluate_kernel(kernel: &Kernel, a: &[f64], b: &[f64]) -> f64 {
    let sum = |term: fn(f64, f64) -> f64| a.iter().zip(b).map(|(&x, &z)| term(x, z)).sum::<f64>();
    match *kernel {
        Kernel::Linear => sum(|x, z| x * z),
        Kernel::Polynomial { gamma, coef0, degree } => {
            (gamma * sum(|x, z| x * z) + coef0).powi(degree as i32)
        }
        Kernel::Rbf { gamma } => (-gamma * sum(|x, z| (x - z) * (x - z))).exp(),
        Kernel::Laplacian { gamma } => (-gamma * sum(|x, z| (x - z).abs())).exp(),
        Kernel::Exponential { gamma } => (-gamma * sum(|x, z| (x - z) * (x - z)).sqrt()).exp(),
        Kernel::Sigmoid { gamma, coef0 } => (gamma * sum(|x, z| x * z) + coef0).tanh(),
        _ => unreachable!("the oracle knows the built-in kernels"),
    }
}

/// Each row's decision values, one row after another.
pub(crate) fn decisions(machine: &KernelExpansion, rows: &[Vec<f64>]) -> Vec<f64> {
    let vectors = machine.support_vectors();
    let vectors: Vec<_> = vectors.iter().map(|row| row.to_vec(rows[0].len())).collect();
    let functions: Vec<_> = machine.terms().zip(machine.biases()).collect();
    let mut all = Vec::new();
    for row in rows {
        let values: Vec<_> =
            vectors.iter().map(|v| evaluate_kernel(machine.kernel(), v, row)).collect();
        all.extend(functions.iter().map(|(terms, bias)| {
            terms.iter().map(|&(index, beta)| beta * values[index]).sum::<f64>() + *bias
        }));
    }
    all
}

#[track_caller]
pub(crate) fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, context: &str) {
    assert_eq!(actual.len(), expected.len(), "{context}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= tolerance,
            "{context}: value {index} is {actual}, not {expected}"
        );
    }
}

/// One row's variable in one QP.
struct Member {
    beta: f64,
    /// ±1 in classification, and zero for one class.
    target: f64,
    weight: f64,
    decision: f64,
}

/// One QP of a fit, reconstructed from its model.
pub(crate) struct DualProblem {
    formulation: Formulation,
    members: Vec<Member>,
    bias: f64,
    /// The bound on a coefficient of unit weight.
    c: f64,
    epsilon: f64,
}

pub(crate) fn reconstruct_problems(
    config: &FitConfig,
    sample: &Sample,
    fitted: &Fitted,
) -> Vec<DualProblem> {
    let Fitted { machine, report, .. } = fitted;
    for (vector, &row) in machine.support_vectors().iter().zip(&report.support_indices) {
        assert_eq!(vector.to_vec(sample.rows[row].len()), sample.rows[row]);
    }
    let formulation = config.formulation;
    let outputs = machine.biases().len();
    let decisions = decisions(machine, &sample.rows);
    let mut pairs = class_pairs(machine.class_sizes().len());
    let problem = |(output, terms): (usize, Vec<(usize, f64)>)| {
        let mut betas = vec![0.0; sample.len()];
        let pair = pairs.next();
        terms.iter().for_each(|&(index, beta)| betas[report.support_indices[index]] += beta);
        let member = |row: usize| {
            let label = sample.labels[row] as usize;
            let weight = sample.weights[row];
            let (target, weight) = match pair {
                Some((first, _)) if label == first => (-1.0, weight),
                Some((_, second)) => (1.0, if label == second { weight } else { 0.0 }),
                None if formulation == Formulation::OneClass => (0.0, weight),
                None => (sample.values[row], weight),
            };
            Member { beta: betas[row], target, weight, decision: decisions[row * outputs + output] }
        };
        let equivalent_parameter = report.problems[output].equivalent_parameter;
        let (c, epsilon) = match formulation {
            Formulation::Svc => (config.c, 0.0),
            Formulation::NuSvc => (equivalent_parameter, 0.0),
            Formulation::Svr => (config.c, EPSILON),
            Formulation::NuSvr => (config.c, equivalent_parameter),
            Formulation::OneClass => (1.0, 0.0),
        };
        let members = (0..sample.len()).map(member).collect();
        DualProblem { formulation, members, bias: machine.biases()[output], c, epsilon }
    };
    machine.terms().enumerate().map(problem).collect()
}

impl DualProblem {
    fn sum(&self, term: impl Fn(&Member) -> f64) -> f64 {
        self.members.iter().map(term).sum()
    }

    fn bounds(&self, member: &Member) -> (f64, f64) {
        let bound = self.c * member.weight;
        match self.formulation {
            Formulation::Svr | Formulation::NuSvr => (-bound, bound),
            _ if member.target < 0.0 => (-bound, 0.0),
            _ => (0.0, bound),
        }
    }

    /// Whether every coefficient is in its box, and the sums are what the formulation demands.
    pub(crate) fn is_feasible(&self) -> bool {
        let net = self.sum(|m| m.beta);
        let size = self.sum(|m| m.beta.abs());
        let expected_sum = NU * self.c * self.sum(|m| m.weight);
        let slack = ROUNDING * size;
        let in_box = |member: &Member| {
            let (lower, upper) = self.bounds(member);
            (lower..=upper).contains(&(member.beta * (1.0 - ROUNDING)))
        };
        self.members.iter().all(in_box)
            && match self.formulation {
                Formulation::Svc | Formulation::Svr => net.abs() <= slack,
                Formulation::NuSvc => net.abs() <= slack && (size - expected_sum).abs() <= slack,
                Formulation::NuSvr => net.abs() <= slack && size <= expected_sum + slack,
                Formulation::OneClass => (net - expected_sum).abs() <= slack,
            }
    }

    /// The violation of the maximal violating pair, or of one variable relative to the model's bias.
    pub(crate) fn kkt_violation(&self) -> f64 {
        let mut groups = [(0.0_f64, 0.0_f64); 2];
        for member in &self.members {
            let (lower, upper) = self.bounds(member);
            let beta = member.beta;
            let residual = member.target - member.decision;
            // The slope and the constraint just above or below the coefficient.
            let side = |positive: bool| {
                let slope = residual - if positive { self.epsilon } else { -self.epsilon };
                (
                    slope,
                    usize::from(
                        positive
                            && matches!(self.formulation, Formulation::NuSvc | Formulation::NuSvr),
                    ),
                )
            };
            if beta * (1.0 + ROUNDING) < upper {
                let (slope, group) = side(beta >= 0.0);
                groups[group].0 = groups[group].0.max(slope);
            }
            if beta * (1.0 + ROUNDING) > lower {
                let (slope, group) = side(beta > 0.0);
                groups[group].1 = groups[group].1.min(slope);
            }
        }
        let violation = groups.iter().map(|(g_max, g_min)| g_max - g_min).fold(0.0, f64::max);
        // ν-SVC's model is its solution times its equivalent C.
        if self.formulation == Formulation::NuSvc { violation / self.c } else { violation }
    }

    pub(crate) fn objective(&self) -> f64 {
        let quadratic = self.sum(|m| m.beta * (m.decision - self.bias)) / 2.0;
        let linear = self.sum(|m| m.beta * m.target);
        match self.formulation {
            Formulation::NuSvc => quadratic / (self.c * self.c),
            Formulation::Svr => quadratic - linear + self.epsilon * self.sum(|m| m.beta.abs()),
            Formulation::Svc | Formulation::NuSvr | Formulation::OneClass => quadratic - linear,
        }
    }
}

/// Checks that a fit is feasible, and optimal to twice the tolerance if it reports convergence.
#[track_caller]
pub(crate) fn assert_report_consistent(config: &FitConfig, sample: &Sample, fitted: &Fitted) {
    let context = format!("{config:?} on {} rows", sample.len());
    for (problem, report) in
        reconstruct_problems(config, sample, fitted).iter().zip(&fitted.report.problems)
    {
        assert!(problem.is_feasible(), "{context} is infeasible: {report:?}");
        let violation = problem.kkt_violation();
        let converged = report.stop == widemargin_svm::StopReason::Converged;
        assert!(
            !converged || violation <= 2.0 * config.tolerance,
            "{context} has KKT violation {violation}: {report:?}"
        );
    }
}

/// Checks that a fit converged, and is optimal to twice the tolerance.
#[track_caller]
pub(crate) fn assert_optimal(config: &FitConfig, sample: &Sample, fitted: &Fitted) {
    assert!(fitted.report.converged(), "{config:?} {}", fitted.report.stop());
    assert_report_consistent(config, sample, fitted);
}
