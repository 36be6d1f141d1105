//! Runs the solver on each QP of a fit.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use widemargin_data::{DataError, Rows};

use super::parameters::{Formulation, SolverParameters};
use super::set::{Example, TrainingSet};
use super::sources::GramCacheOptions;
use super::targets::Targets;
use crate::error::SvmError;
use crate::kernel::{Kernel, KernelSources};
use crate::solution::{DualSolution, Solution};
use crate::solver::{Budget, CacheBuffer, MAX_WORKING_SET_SIZE, Problem, StopMonitor, solve_qp};
use crate::threads::run_in_pool;

/// The default iteration limit of one QP is the larger of these.
const DEFAULT_MAX_ITERATIONS: u64 = 10_000_000;
const DEFAULT_ITERATIONS_PER_ROW: u64 = 100;

/// The state that the QPs of one fit share.
pub(crate) struct Trainer<'a> {
    parameters: &'a SolverParameters,
    pub(crate) monitor: StopMonitor<'a>,
}

impl<'a> Trainer<'a> {
    /// Starts the clock of a fit that solves `problem_count` QPs.
    pub(crate) fn new(parameters: &'a SolverParameters, problem_count: usize) -> Self {
        let monitor = StopMonitor::new(&parameters.observer, parameters.time_limit, problem_count);
        Self { parameters, monitor }
    }

    /// Prepares the rows of positive weight for `fit_count` fits. Half of the memory budget is for the
    /// Gram matrix, and half for the solvers' caches.
    pub(crate) fn prepare_set<'r>(
        &self,
        rows: &'r Rows,
        targets: Targets,
        kernel: &Kernel,
        weights: &[f64],
        fit_count: usize,
    ) -> Result<TrainingSet<'r>, SvmError> {
        let members: Vec<usize> = (0..rows.len()).filter(|&row| weights[row] > 0.0).collect();
        let options = GramCacheOptions { fit_count, memory: self.parameters.memory / 2 };
        TrainingSet::new(rows, &members, targets, kernel, options)
    }

    /// Solves the QP of every class pair, with one of `weights` per row.
    pub(crate) fn solve(
        &self,
        set: &TrainingSet,
        kernel: &Kernel,
        weights: &[f64],
    ) -> Result<Solution, SvmError> {
        let warm_start = self.parameters.warm_start.as_ref();
        if self.parameters.is_classification() != (set.class_count() > 1) {
            return Err(SvmError::Mismatch(
                "the training set's targets do not match the formulation",
            ));
        }
        if warm_start.is_some_and(|solution| solution.duals.len() != set.problem_count()) {
            return Err(SvmError::Mismatch("the warm start has a different number of classes"));
        }
        let weights = set.sum_point_weights(weights);
        if weights.iter().all(|&weight| weight == 0.0) {
            return Err(DataError::AllWeightsZero.into());
        }
        let pairs = set.list_class_pairs();
        let duals = set.with_sources(kernel, |sources| {
            self.run_in_parallel(set, pairs.len(), |pair, buffer| {
                let examples = set.collect_examples(pairs[pair], |point| weights[point as usize]);
                let warm_start = warm_start.map(|solution| &solution.duals[pair]);
                self.solve_problem(set, examples, warm_start, sources, buffer)
            })
        })?;
        Ok(Solution { kernel: kernel.clone(), duals })
    }

    /// Solves one QP. The terms of the result and of `warm_start` are indexed by the caller's rows.
    pub(super) fn solve_problem(
        &self,
        set: &TrainingSet,
        mut examples: Vec<Example>,
        warm_start: Option<&DualSolution>,
        sources: KernelSources,
        buffer: &mut CacheBuffer<f32>,
    ) -> Result<DualSolution, SvmError> {
        let parameters = self.parameters;
        let first_target = examples.first().map_or(0.0, |example| example.target);
        if set.class_count() > 1 && examples.iter().all(|example| example.target == first_target) {
            // A class without rows loses to any other class.
            return Ok(DualSolution {
                bias: first_target,
                bound: parameters.get_unit_bound(),
                ..DualSolution::default()
            });
        }
        if parameters.is_hard_margin() {
            examples.iter_mut().for_each(|example| example.weight = 1.0);
        }
        let (mut problem, tolerance) = parameters.build_problem(&examples)?;
        if let Some(dual) = warm_start {
            self.apply_warm_start(&mut problem, set, dual);
        }
        let default_limit =
            DEFAULT_MAX_ITERATIONS.max(DEFAULT_ITERATIONS_PER_ROW * examples.len() as u64);
        let max_iterations = parameters.max_iterations.unwrap_or(default_limit);
        let mut solution = solve_qp(
            problem,
            sources,
            Budget::new(&self.monitor, tolerance, max_iterations),
            buffer,
        )?;
        while let Some((problem, tolerance)) = parameters.build_refinement_problem(&solution) {
            let iterations = solution.report.iterations;
            let budget = Budget::new(&self.monitor, tolerance, max_iterations - iterations);
            solution = solve_qp(problem, sources, budget, buffer)?;
            solution.report.iterations += iterations;
        }
        let mut dual = parameters.extract_solution(solution, &examples)?;
        dual.terms.iter_mut().for_each(|(index, _)| *index = set.get_row(*index));
        Ok(dual)
    }

    fn apply_warm_start(&self, problem: &mut Problem, set: &TrainingSet, dual: &DualSolution) {
        let mut terms: Vec<(u32, f64)> = set.iter_point_terms(dual).collect();
        terms.sort_by_key(|&(point, _)| point);
        // Bounded coefficients scale with their bound. If there are none, a larger C changes nothing.
        let bound = self.parameters.get_unit_bound();
        let is_unconstrained = self.parameters.formulation != Formulation::NuSvc
            && dual.report.bounded_support_vector_count == 0
            && bound >= dual.bound;
        let scale = if is_unconstrained || self.parameters.is_hard_margin() {
            1.0
        } else {
            bound / dual.bound
        };
        problem.warm_start(|point| {
            let start = terms.partition_point(|&(other, _)| other < point);
            let matching = terms[start..].iter().take_while(|&&(other, _)| other == point);
            scale * matching.map(|(_, coefficient)| coefficient).sum::<f64>()
        });
    }

    /// Runs `job_count` jobs, with at most as many at once as can have a full cache in the budget.
    pub(super) fn run_in_parallel<R: Send>(
        &self,
        set: &TrainingSet,
        job_count: usize,
        run_job: impl Fn(usize, &mut CacheBuffer<f32>) -> Result<R, SvmError> + Sync,
    ) -> Result<Vec<R>, SvmError> {
        let class_sizes = (0..set.class_count()).map(|class| set.get_class_points(class).len());
        let max_problem_size = 2 * class_sizes.max().unwrap_or(0) + 64;
        let full_cache_bytes = max_problem_size.min(MAX_WORKING_SET_SIZE).pow(2) * size_of::<f32>();
        let total_bytes = self.parameters.memory / 2;
        let worker_count =
            (total_bytes / full_cache_bytes).clamp(1, rayon::current_num_threads()).min(job_count);

        let next_job = AtomicUsize::new(0);
        let run_worker = |_| {
            set.with_cache_buffer(total_bytes / worker_count, |buffer| {
                let jobs = std::iter::repeat_with(|| next_job.fetch_add(1, Relaxed));
                let jobs = jobs.take_while(|&job| job < job_count);
                jobs.map(|job| (job, run_job(job, buffer))).collect::<Vec<_>>()
            })
        };
        let mut results: Vec<_> = run_in_pool(set.point_count(), || {
            (0..worker_count).into_par_iter().with_max_len(1).flat_map_iter(run_worker).collect()
        });
        results.sort_by_key(|&(job, _)| job);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
