//! From a solution to decision values on the training set's rows, and to a model.

use rayon::prelude::*;
use widemargin_data::{Rows, check_weights};
use widemargin_simd::Real;

use super::set::TrainingSet;
use crate::error::SvmError;
use crate::kernel::{Kernel, KernelSource};
use crate::model::{BlockedExpansion, Coefficients, KernelExpansion, Reducer, Workspace};
use crate::output::allocate_output;
use crate::pairs::count_coefficient_rows;
use crate::report::{FitReport, ProblemReport};
use crate::solution::{DualSolution, Solution};

/// The relative difference within which a coefficient counts as equal to its bound.
const BOUND_TOLERANCE: f64 = 1e-12;

impl TrainingSet<'_> {
    /// Scores the listed member `rows`. `reduce` maps a row's decision values, one per pair of classes, to
    /// `width` outputs. The outputs of all rows are returned in row-major order.
    pub fn map_decisions(
        &self,
        solution: &Solution,
        rows: &[usize],
        width: usize,
        reduce: &(dyn Fn(&[f64], &mut [f64]) + Sync),
    ) -> Result<Vec<f64>, SvmError> {
        self.check_solution(solution)?;
        let queries: Option<Vec<u32>> = rows.iter().map(|&row| self.get_point(row)).collect();
        let queries =
            queries.ok_or(SvmError::Mismatch("a row to score is not in the training set"))?;
        let duals = solution.duals.iter();
        let terms: Vec<Vec<_>> =
            duals.clone().map(|dual| self.iter_point_terms(dual).collect()).collect();
        let coefficients =
            self.gather_coefficients(&terms, self.point_count(), |point| self.get_class(point));
        let biases: Vec<f64> = duals.clone().map(|dual| dual.bias).collect();
        let max_norm = duals.map(DualSolution::compute_norm).fold(0.0, f64::max);
        let reducer = Reducer { width, reduce };
        self.with_sources(&solution.kernel, |sources| {
            match sources.get_single_for_scoring(max_norm) {
                Some(source) => score_points(source, &coefficients, &biases, &queries, reducer),
                None => {
                    score_points((sources.get_double)(), &coefficients, &biases, &queries, reducer)
                }
            }
        })
    }

    /// The model and the report of a `solution`, given the row `weights` that it was fitted with.
    pub fn machine(
        &self,
        solution: &Solution,
        weights: &[f64],
    ) -> Result<(KernelExpansion, FitReport), SvmError> {
        self.check_solution(solution)?;
        let row_count = self.rows().len();
        check_weights(Some(weights), row_count)?;
        let duplicates = DuplicateRows::new(self, weights);
        let (terms, problems): (Vec<_>, Vec<_>) = solution
            .duals
            .iter()
            .map(|dual| duplicates.distribute_coefficients(self, dual))
            .unzip();
        let get_class =
            |row: u32| self.get_point(row as usize).map_or(0, |point| self.get_class(point));
        let Coefficients { points: support_rows, class_sizes, values } =
            self.gather_coefficients(&terms, row_count, get_class);
        let support_indices: Vec<usize> = support_rows.iter().map(|&row| row as usize).collect();
        let support_vectors = match solution.kernel {
            Kernel::Precomputed => {
                let offsets = Vec::from_iter(0..=support_rows.len());
                let ones = vec![1.0; support_rows.len()];
                Rows::sparse(offsets, support_rows, ones, row_count)?
            }
            _ => self.rows().select(&support_indices),
        };
        let biases = solution.duals.iter().map(|dual| dual.bias).collect();
        let expansion = KernelExpansion::new(
            solution.kernel.clone(),
            support_vectors,
            class_sizes,
            values,
            biases,
        )?;
        Ok((expansion, FitReport { problems, support_indices }))
    }

    fn check_solution(&self, solution: &Solution) -> Result<(), SvmError> {
        if solution.duals.len() == self.problem_count() {
            return Ok(());
        }
        Err(SvmError::Mismatch(
            "the solution and the training set have different numbers of classes",
        ))
    }

    /// Merges the `terms` of all QPs. Their indices are points or rows, below `index_count`.
    fn gather_coefficients(
        &self,
        terms: &[Vec<(u32, f64)>],
        index_count: usize,
        get_class: impl Fn(u32) -> usize,
    ) -> Coefficients {
        let mut is_support = vec![false; index_count];
        terms.iter().flatten().for_each(|&(index, _)| is_support[index as usize] = true);
        let mut indices_by_class = vec![Vec::new(); self.class_count()];
        for index in (0..index_count as u32).filter(|&index| is_support[index as usize]) {
            indices_by_class[get_class(index)].push(index);
        }
        let class_sizes: Vec<usize> = indices_by_class.iter().map(Vec::len).collect();
        let class_starts: Vec<usize> = class_sizes
            .iter()
            .scan(0, |end, size| Some(std::mem::replace(end, *end + size)))
            .collect();
        let points = indices_by_class.concat();
        let mut columns = vec![0_u32; index_count];
        points.iter().zip(0..).for_each(|(&index, column)| columns[index as usize] = column);

        let mut values = vec![0.0; count_coefficient_rows(self.class_count()) * points.len()];
        for ((first, second), terms) in self.list_class_pairs().into_iter().zip(terms) {
            for &(index, coefficient) in terms {
                let column = columns[index as usize] as usize;
                let row = if column < class_starts[second] { second - 1 } else { first };
                values[row * points.len() + column] += coefficient;
            }
        }
        Coefficients { points, class_sizes, values }
    }
}

fn score_points<T: Real>(
    source: KernelSource<T>,
    coefficients: &Coefficients,
    biases: &[f64],
    queries: &[u32],
    reducer: Reducer,
) -> Result<Vec<f64>, SvmError> {
    let mut output = allocate_output(queries.len(), reducer.width)?;
    let expansion = BlockedExpansion::new(source.matrix, source.block_width, coefficients, biases);
    let (batch_size, batches_per_task) = expansion.plan_batches(source.cost, queries.len());
    let outputs = output.par_chunks_mut(batch_size.saturating_mul(reducer.width).max(1));
    let batches = queries.par_chunks(batch_size).zip(outputs).with_min_len(batches_per_task);
    batches.for_each_init(Workspace::default, |workspace, (queries, output)| {
        expansion.evaluate(source.matrix, queries, workspace, reducer, output);
    });
    Ok(output)
}

/// For each point, a linked list of its rows of positive weight.
struct DuplicateRows<'a> {
    heads: Vec<Option<u32>>,
    next_rows: Vec<Option<u32>>,
    weights: &'a [f64],
}

impl<'a> DuplicateRows<'a> {
    fn new(set: &TrainingSet, weights: &'a [f64]) -> Self {
        let mut heads = vec![None; set.point_count()];
        let mut next_rows = vec![None; weights.len()];
        for row in (0..weights.len()).rev().filter(|&row| weights[row] > 0.0) {
            if let Some(point) = set.get_point(row) {
                next_rows[row] = heads[point as usize].replace(row as u32);
            }
        }
        Self { heads, next_rows, weights }
    }

    /// Splits each point's coefficient among as few of its rows as their bounds allow, and recounts the
    /// support vectors.
    fn distribute_coefficients(
        &self,
        set: &TrainingSet,
        dual: &DualSolution,
    ) -> (Vec<(u32, f64)>, ProblemReport) {
        let mut terms = Vec::with_capacity(dual.terms.len());
        let mut bounded_support_vector_count = 0;
        for (point, coefficient) in set.iter_point_terms(dual) {
            let mut remainder = coefficient.abs();
            let mut next_row = self.heads[point as usize];
            while let Some(row) =
                next_row.filter(|_| remainder > BOUND_TOLERANCE * coefficient.abs())
            {
                let bound = dual.bound * self.weights[row as usize];
                let is_bounded = remainder >= bound * (1.0 - BOUND_TOLERANCE);
                terms.push((row, if is_bounded { bound } else { remainder }.copysign(coefficient)));
                bounded_support_vector_count += usize::from(is_bounded);
                remainder -= bound;
                next_row = self.next_rows[row as usize];
            }
        }
        let report = ProblemReport {
            support_vector_count: terms.len(),
            bounded_support_vector_count,
            ..dual.report
        };
        (terms, report)
    }
}
