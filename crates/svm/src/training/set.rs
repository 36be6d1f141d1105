//! Rows prepared once for any number of fits.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use widemargin_data::{DataError, Rows};

use super::sources::{GramCacheOptions, KernelData};
use super::targets::Targets;
use crate::duplicates::find_first_duplicates;
use crate::error::SvmError;
use crate::kernel::{Kernel, KernelSources};
use crate::pairs::{class_pairs, count_pairs};
use crate::solution::DualSolution;
use crate::solver::CacheBuffer;

const NO_POINT: u32 = u32::MAX;
/// ν-SVR has two variables per row, and variables are indexed by `u32`.
const MAX_ROW_COUNT: usize = i32::MAX as usize - 1;

/// A point of positive weight in one QP. In classification its target is ±1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Example {
    pub(super) point: u32,
    pub(super) target: f64,
    pub(super) weight: f64,
}

/// Rows and targets, prepared once for many fits: converted, deduplicated, and with all pairwise
/// distances stored where that is faster.
///
/// ```
/// use widemargin_svm::{AsRows, GramCacheOptions, Kernel, Svc, Targets, TrainingSet};
///
/// let rows = [[0.0], [0.1], [0.2], [0.8], [0.9], [1.0]];
/// let kernel = Kernel::Rbf { gamma: 1.0 };
/// let targets = Targets::Classes { indices: &[0, 0, 0, 1, 1, 1], count: 2 };
/// let options = GramCacheOptions { fit_count: 3, memory: 1 << 20 };
/// let set = TrainingSet::new(rows.as_rows()?, &[0, 1, 2, 3, 4, 5], targets, &kernel, options)?;
///
/// // Hold out the first and the last row.
/// let solution = Svc::new().kernel(kernel).solve(&set, &[0.0, 1.0, 1.0, 1.0, 1.0, 0.0])?;
/// let scores = set.map_decisions(&solution, &[0, 5], 1, &|scores, output| output[0] = scores[0])?;
/// assert!(scores[0] < 0.0 && scores[1] > 0.0);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug)]
pub struct TrainingSet<'a> {
    rows: Rows<'a>,
    /// The first row of each point. A point is a distinct (row, target); points are sorted by class.
    row_by_point: Vec<u32>,
    point_by_row: Vec<u32>,
    /// The target of each point, in regression.
    target_values: Vec<f64>,
    /// Class `c` has the points `class_starts[c]..class_starts[c + 1]`.
    class_starts: Vec<usize>,
    kernel_data: KernelData,
    buffer_pool: Mutex<Vec<CacheBuffer<f32>>>,
}

impl<'a> TrainingSet<'a> {
    /// Prepares the rows listed in `members` for `kernel`, with any γ and other parameters. The linear,
    /// polynomial and sigmoid kernels can share a set. Fits are fastest if each fold's rows are adjacent.
    pub fn new(
        rows: impl Into<Rows<'a>>,
        members: &[usize],
        targets: Targets,
        kernel: &Kernel,
        options: GramCacheOptions,
    ) -> Result<Self, SvmError> {
        let rows = rows.into();
        validate_rows(&rows, members, kernel)?;
        targets.validate(rows.len())?;
        let members: Vec<u32> = members.iter().map(|&row| row as u32).collect();
        let first_duplicates = match kernel {
            Kernel::Precomputed => (0..members.len() as u32).collect(),
            _ => find_first_duplicates(&rows, &members, |row| targets.get_value(row).to_bits()),
        };
        let distinct =
            (0..members.len()).filter(|&index| first_duplicates[index] as usize == index);
        let mut row_by_point: Vec<u32> = distinct.map(|index| members[index]).collect();
        row_by_point.sort_by_key(|&row| targets.get_class(row));

        let mut point_by_row = vec![NO_POINT; rows.len()];
        row_by_point.iter().zip(0..).for_each(|(&row, point)| point_by_row[row as usize] = point);
        for (&row, &first) in members.iter().zip(&first_duplicates) {
            point_by_row[row as usize] = point_by_row[members[first as usize] as usize];
        }
        let find_class_start =
            |class| row_by_point.partition_point(|&row| targets.get_class(row) < class);
        Ok(Self {
            point_by_row,
            target_values: row_by_point.iter().map(|&row| targets.get_value(row)).collect(),
            class_starts: (0..=targets.class_count()).map(find_class_start).collect(),
            kernel_data: KernelData::new(&rows, &row_by_point, kernel, options),
            row_by_point,
            rows,
            buffer_pool: Mutex::default(),
        })
    }

    /// All of the caller's rows, including those that are not members.
    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    pub(super) fn point_count(&self) -> usize {
        self.row_by_point.len()
    }

    /// 1 if the targets are not classes.
    pub(super) fn class_count(&self) -> usize {
        self.class_starts.len() - 1
    }

    pub(crate) fn problem_count(&self) -> usize {
        count_pairs(self.class_count()).max(1)
    }

    /// The classes of each QP; `(0, 0)` without classes.
    pub(super) fn list_class_pairs(&self) -> Vec<(usize, usize)> {
        if self.class_count() > 1 {
            class_pairs(self.class_count()).collect()
        } else {
            vec![(0, 0)]
        }
    }

    pub(super) fn get_class_points(&self, class: usize) -> Range<u32> {
        self.class_starts[class] as u32..self.class_starts[class + 1] as u32
    }

    pub(super) fn get_class(&self, point: u32) -> usize {
        self.class_starts.partition_point(|&start| start <= point as usize) - 1
    }

    pub(super) fn get_row(&self, point: u32) -> u32 {
        self.row_by_point[point as usize]
    }

    pub(super) fn get_point(&self, row: usize) -> Option<u32> {
        self.point_by_row.get(row).copied().filter(|&point| point != NO_POINT)
    }

    /// The (point, coefficient) terms of `dual` whose rows are in this set.
    pub(super) fn iter_point_terms(&self, dual: &DualSolution) -> impl Iterator<Item = (u32, f64)> {
        dual.terms
            .iter()
            .filter_map(|&(row, coefficient)| Some((self.get_point(row as usize)?, coefficient)))
    }

    /// For each point, the sum of its rows' weights.
    pub(super) fn sum_point_weights(&self, row_weights: &[f64]) -> Vec<f64> {
        let mut point_weights = vec![0.0; self.point_count()];
        for (&point, weight) in self.point_by_row.iter().zip(row_weights) {
            if point != NO_POINT {
                point_weights[point as usize] += weight;
            }
        }
        point_weights
    }

    /// The points of positive weight in the QP of a class pair.
    pub(super) fn collect_examples(
        &self,
        (first, second): (usize, usize),
        get_weight: impl Fn(u32) -> f64,
    ) -> Vec<Example> {
        let build_example = |point, target| Example { point, target, weight: get_weight(point) };
        let mut examples: Vec<Example> = if first == second {
            (0..)
                .zip(&self.target_values)
                .map(|(point, &target)| build_example(point, target))
                .collect()
        } else {
            let iter_class = |class, sign| {
                self.get_class_points(class).map(move |point| build_example(point, sign))
            };
            iter_class(first, -1.0).chain(iter_class(second, 1.0)).collect()
        };
        examples.retain(|example| example.weight > 0.0);
        examples
    }

    /// Calls `work` with the kernel matrix of the points.
    pub(super) fn with_sources<R>(
        &self,
        kernel: &Kernel,
        work: impl for<'s> FnOnce(KernelSources<'s>) -> Result<R, SvmError>,
    ) -> Result<R, SvmError> {
        self.kernel_data.with_sources(&self.rows, &self.row_by_point, kernel, work)
    }

    /// Calls `work` with a pooled buffer for the solver's cache.
    pub(super) fn with_cache_buffer<R>(
        &self,
        max_bytes: usize,
        work: impl FnOnce(&mut CacheBuffer<f32>) -> R,
    ) -> R {
        let lock_pool = || self.buffer_pool.lock().unwrap_or_else(PoisonError::into_inner);
        let mut buffer = lock_pool().pop().unwrap_or_default();
        buffer.set_limit(max_bytes);
        let result = work(&mut buffer);
        lock_pool().push(buffer);
        result
    }
}

fn validate_rows(rows: &Rows, members: &[usize], kernel: &Kernel) -> Result<(), SvmError> {
    if members.is_empty() {
        return Err(DataError::NoRows.into());
    }
    if rows.len().max(members.len()) > MAX_ROW_COUNT {
        return Err(SvmError::Mismatch("the row count must be below 2,147,483,647"));
    }
    if members.iter().any(|&row| row >= rows.len()) {
        return Err(SvmError::Mismatch("a member's row index is out of range"));
    }
    if matches!(kernel, Kernel::Precomputed) && rows.len() != rows.features() {
        return Err(SvmError::NotSquare { rows: rows.len(), columns: rows.features() });
    }
    Ok(())
}
