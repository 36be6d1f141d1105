//! Cross-validated decision values, to which each class pair's sigmoid is fitted.

use widemargin_data::folds::shuffled_strata;

use super::driver::Trainer;
use super::set::TrainingSet;
use crate::error::SvmError;
use crate::kernel::{KernelSources, WeightedRowSum};
use crate::probability::{Calibration, CalibrationSample, PlattScaler};
use crate::solution::{DualSolution, Solution};
use crate::solver::CacheBuffer;

/// The five cross-validation folds of each class pair, for probability calibration.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CalibrationFolds {
    /// Stratified, and shuffled with this seed.
    Seeded(u64),
    /// For each of the [`class_pairs`](crate::class_pairs), the fold (0 to 4) of each of its rows of
    /// positive weight: those of the first class in order, then those of the second.
    Given(Vec<Vec<u8>>),
}

impl CalibrationFolds {
    /// The number of folds.
    pub const COUNT: usize = 5;

    fn assign_folds(
        &self,
        pair: usize,
        [first_size, second_size]: [usize; 2],
    ) -> Result<Vec<u8>, SvmError> {
        let row_count = first_size + second_size;
        match self {
            Self::Seeded(seed) => {
                let strata: Vec<u32> =
                    (0..row_count).map(|row| (row >= first_size).into()).collect();
                let mut folds = vec![0; row_count];
                for (rank, row) in shuffled_strata(&strata, *seed).into_iter().flatten().enumerate()
                {
                    folds[row] = (rank % CalibrationFolds::COUNT) as u8;
                }
                Ok(folds)
            }
            Self::Given(folds_by_pair) => {
                let is_in_range = |&fold: &u8| usize::from(fold) < CalibrationFolds::COUNT;
                let is_valid =
                    |folds: &&Vec<u8>| folds.len() == row_count && folds.iter().all(is_in_range);
                let folds = folds_by_pair.get(pair).filter(is_valid).cloned();
                folds.ok_or(SvmError::Mismatch("the calibration folds do not match the rows"))
            }
        }
    }
}

/// A row of one class pair.
#[derive(Clone, Copy)]
struct PairRow {
    point: u32,
    /// The weight in the QP, which includes the class weight.
    cost: f64,
    /// The weight in the sigmoid's likelihood.
    frequency: f64,
    is_positive: bool,
}

/// `costs` are the row weights that `solution` was fitted with. `frequencies` weight the sigmoids.
pub(crate) fn fit_calibration(
    trainer: &Trainer,
    set: &TrainingSet,
    solution: &Solution,
    costs: &[f64],
    frequencies: Option<&[f64]>,
    folds: &CalibrationFolds,
) -> Result<Calibration, SvmError> {
    let mut rows_by_class = vec![Vec::new(); set.class_count()];
    for (row, &cost) in costs.iter().enumerate() {
        if let Some(point) = set.get_point(row) {
            let frequency = frequencies.map_or(1.0, |frequencies| frequencies[row]);
            rows_by_class[set.get_class(point)].push(PairRow {
                point,
                cost,
                frequency,
                is_positive: false,
            });
        }
    }
    let pairs = set.list_class_pairs();
    let assign_folds = |(pair, &(first, second)): (usize, &(usize, usize))| {
        folds.assign_folds(pair, [first, second].map(|class| rows_by_class[class].len()))
    };
    let folds_by_pair: Vec<Vec<u8>> =
        pairs.iter().enumerate().map(assign_folds).collect::<Result<_, _>>()?;
    let samples_by_fold = set.with_sources(&solution.kernel, |sources| {
        trainer.run_in_parallel(set, pairs.len() * CalibrationFolds::COUNT, |job, buffer| {
            let pair = job / CalibrationFolds::COUNT;
            let held_out_fold = (job % CalibrationFolds::COUNT) as u8;
            let (first, second) = pairs[pair];
            let positives =
                rows_by_class[second].iter().map(|&row| PairRow { is_positive: true, ..row });
            let rows = rows_by_class[first].iter().copied().chain(positives);
            let mut training_rows = Vec::new();
            let mut held_out_rows = Vec::new();
            for (row, &fold) in rows.zip(&folds_by_pair[pair]) {
                if fold == held_out_fold { &mut held_out_rows } else { &mut training_rows }
                    .push(row);
            }
            let fold = Fold { trainer, set, classes: (first, second), sources };
            let dual = fold.fit(&training_rows, &solution.duals[pair], buffer)?;
            Ok(fold.score_rows(&dual, &held_out_rows))
        })
    })?;
    let samples_by_pair = samples_by_fold.chunks(CalibrationFolds::COUNT);
    Ok(Calibration {
        sigmoids: samples_by_pair.map(|folds| PlattScaler::fit(&folds.concat())).collect(),
    })
}

struct Fold<'a, 's> {
    trainer: &'a Trainer<'a>,
    set: &'a TrainingSet<'a>,
    classes: (usize, usize),
    sources: KernelSources<'s>,
}

impl Fold<'_, '_> {
    /// Falls back to `full_fit`, the solution for all rows, if the QP of `rows` is degenerate.
    fn fit(
        &self,
        rows: &[PairRow],
        full_fit: &DualSolution,
        buffer: &mut CacheBuffer<f32>,
    ) -> Result<DualSolution, SvmError> {
        if rows.iter().all(|row| row.is_positive == rows[0].is_positive) {
            return Ok(full_fit.clone());
        }
        let first = self.set.get_class_points(self.classes.0);
        let second = self.set.get_class_points(self.classes.1);
        let get_local_index = |point: u32| match point.checked_sub(second.start) {
            Some(offset) => first.len() + offset as usize,
            None => (point - first.start) as usize,
        };
        let mut weights = vec![0.0; first.len() + second.len()];
        rows.iter().for_each(|row| weights[get_local_index(row.point)] += row.cost);
        let examples =
            self.set.collect_examples(self.classes, |point| weights[get_local_index(point)]);
        match self.trainer.solve_problem(self.set, examples, Some(full_fit), self.sources, buffer) {
            Err(SvmError::InfeasibleNu { .. } | SvmError::NoMargin { .. }) => Ok(full_fit.clone()),
            result => result,
        }
    }

    fn score_rows(&self, dual: &DualSolution, rows: &[PairRow]) -> Vec<CalibrationSample> {
        let terms: Vec<_> = self.set.iter_point_terms(dual).collect();
        let points: Vec<u32> = rows.iter().map(|row| row.point).collect();
        let mut scores = vec![dual.bias; rows.len()];
        match self.sources.get_single_for_scoring(dual.compute_norm()) {
            Some(source) => WeightedRowSum::new(source, &points).add_terms(&terms, &mut scores),
            None => WeightedRowSum::new((self.sources.get_double)(), &points)
                .add_terms(&terms, &mut scores),
        }
        let build_sample = |(score, row): (f64, &PairRow)| CalibrationSample {
            score,
            weight: row.frequency,
            positive: row.is_positive,
        };
        scores.into_iter().zip(rows).map(build_sample).collect()
    }
}
