//! The solvers of one linear problem, and the choice between them.

mod design_matrix;
mod dual_descent;
mod newton;
mod problem;
mod stopping;

pub(super) use design_matrix::{DesignMatrix, dot_row};
pub use problem::Penalty;
pub(super) use problem::{Exponent, Problem, RowLoss};
pub(super) use stopping::StoppingRule;

use super::report::LinearReport;
use dual_descent::DualDescent;
use newton::{NewtonSolver, is_hessian_cheap};

pub(super) struct Solution {
    /// One for each column of the design matrix.
    pub(super) weights: Vec<f64>,
    pub(super) report: LinearReport,
}

pub(super) fn solve(problem: &Problem, mut rule: StoppingRule, seed: u64) -> Solution {
    let mut warm_start = None;
    if problem.penalty == Penalty::L2 && !is_hessian_cheap(problem.matrix) {
        let mut descent = DualDescent::new(problem, seed);
        if let Some(report) = descent.run(&mut rule) {
            return Solution { weights: descent.into_iterate().weights, report };
        }
        warm_start = Some(descent.into_iterate());
    }
    let (weights, report) = NewtonSolver::new(problem, warm_start).run(&mut rule);
    Solution { weights, report }
}
