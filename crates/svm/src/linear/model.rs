//! Weight vectors and biases.

use rayon::prelude::*;
use widemargin_data::{AsRows, Row, Rows, Values};
use widemargin_simd::Level;

use super::report::LinearReport;
use super::solver::dot_row;
use crate::{StopReason, SvmError};

/// The multiply-adds in a parallel task, which outweigh the cost of scheduling it.
const MIN_TASK_WORK: usize = 1 << 16;

/// One or more linear functions w·x + b of a row x.
///
/// ```
/// use widemargin_svm::Rows;
/// use widemargin_svm::linear::LinearModel;
///
/// let model = LinearModel::new(Rows::dense(vec![2.0, -1.0], 2)?, vec![0.5])?;
/// assert_eq!(model.decision_function(&[[3.0, 4.0]])?, [2.5]);
/// # Ok::<(), widemargin_svm::SvmError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct LinearModel {
    weights: Rows<'static>,
    biases: Vec<f64>,
    reports: Vec<LinearReport>,
}

impl LinearModel {
    /// A model with one row of `weights` and one bias for each score.
    ///
    /// # Errors
    /// If there is no score, the two counts differ, or a bias is not finite.
    pub fn new(weights: Rows<'_>, biases: Vec<f64>) -> Result<Self, SvmError> {
        if weights.is_empty() || weights.len() != biases.len() {
            return Err(SvmError::InvalidModel(format!(
                "there are {} weight vectors and {} biases, but each score needs one of both",
                weights.len(),
                biases.len()
            )));
        }
        if let Some(index) = biases.iter().position(|bias| !bias.is_finite()) {
            let cause = format!("bias {index} is {}, but must be finite", biases[index]);
            return Err(SvmError::InvalidModel(cause));
        }
        Ok(Self { weights: weights.into_owned(), biases, reports: Vec::new() })
    }

    pub(super) fn with_reports(self, reports: Vec<LinearReport>) -> Self {
        Self { reports, ..self }
    }

    /// The weight vector of each score. The layout is sparse if the training rows had more features
    /// than stored values, and dense otherwise.
    pub fn weights(&self) -> &Rows<'static> {
        &self.weights
    }

    /// The bias of each score.
    pub fn biases(&self) -> &[f64] {
        &self.biases
    }

    /// The number of features that a row must have.
    pub fn feature_count(&self) -> usize {
        self.weights.features()
    }

    /// The solver's report for each score. A loaded or constructed model has none.
    pub fn reports(&self) -> &[LinearReport] {
        &self.reports
    }

    /// The most severe reason among the [`reports`](Self::reports).
    pub fn stop_reason(&self) -> StopReason {
        self.reports.iter().map(|report| report.stop).max().unwrap_or_default()
    }

    /// Every score of every row, in row-major order.
    ///
    /// # Errors
    /// If the rows are invalid or have other features, or a score overflows.
    pub fn decision_function(&self, rows: &(impl AsRows + ?Sized)) -> Result<Vec<f64>, SvmError> {
        let rows = rows.as_rows()?;
        rows.check_features(self.feature_count())?;
        let level = Level::best();
        let score_count = self.biases.len();
        let row_work = score_count * (rows.values().len() / rows.len().max(1) + 1);
        let block_length = MIN_TASK_WORK.div_ceil(row_work);
        let mut scores = vec![0.0; rows.len() * score_count];
        let score_block = |(block, scores): (usize, &mut [f64])| {
            for (offset, scores) in scores.chunks_exact_mut(score_count).enumerate() {
                let row = rows.row(block * block_length + offset);
                for (index, score) in scores.iter_mut().enumerate() {
                    *score = dot_rows(level, self.weights.row(index), row) + self.biases[index];
                }
            }
        };
        scores.par_chunks_mut(block_length * score_count).enumerate().for_each(score_block);
        let is_finite = scores.iter().all(|score| score.is_finite());
        is_finite.then_some(scores).ok_or(SvmError::Overflow)
    }
}

fn dot_rows(level: Level, weights: Row, row: Row) -> f64 {
    match (weights, row) {
        (Row::Dense(Values::F64(weights)), _) => dot_row(level, row, weights),
        (_, Row::Dense(_)) => {
            weights.entries().map(|(feature, weight)| weight * row.get(feature)).sum()
        }
        _ => row.entries().map(|(feature, value)| value * weights.get(feature)).sum(),
    }
}
