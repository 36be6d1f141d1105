//! The results that Python tells, as evaluations of either kind of search.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use widemargin::pso::{Evaluation, ParetoEvaluation};

/// The objective values, inequalities and equalities, each with a row for every point.
#[derive(FromPyObject)]
pub(super) struct Evaluations<'py>([PyReadonlyArray2<'py, f64>; 3]);

#[derive(Clone)]
pub(super) struct Row {
    objectives: Vec<f64>,
    inequalities: Vec<f64>,
    equalities: Vec<f64>,
}

impl Evaluations<'_> {
    pub(super) fn read_rows(&self) -> Vec<Row> {
        let arrays = self.0.each_ref().map(|array| array.as_array());
        let row_count = arrays.iter().map(|array| array.nrows()).min().unwrap_or(0);
        let read_row = |index| {
            let [objectives, inequalities, equalities] =
                arrays.each_ref().map(|array| array.row(index).to_vec());
            Row { objectives, inequalities, equalities }
        };
        (0..row_count).map(read_row).collect()
    }
}

impl From<Row> for Evaluation {
    fn from(row: Row) -> Self {
        let cost = row.objectives.first().copied().unwrap_or(f64::NAN);
        Self::constrained(cost, row.inequalities).with_equalities(row.equalities)
    }
}

impl From<Row> for ParetoEvaluation {
    fn from(row: Row) -> Self {
        Self::constrained(row.objectives, row.inequalities).with_equalities(row.equalities)
    }
}
