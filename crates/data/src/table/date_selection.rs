//! Selection of the features of a date: those that the target depends on. Any other would only add
//! noise to the distances between rows.

use super::calendar::CalendarFeature;
use super::labelled::{Labelled, Targets};
use super::statistics::{are_dependent, bin_by_quantile};

/// A cycle or an interval counts only on strong evidence: p ≈ 0.001.
const STRONG_Z_SCORE: f64 = 3.1;
/// The date itself is kept on weak evidence: p ≈ 0.05.
const TREND_Z_SCORE: f64 = 1.65;
/// With fewer rows, the test could miss a strong trend.
const MIN_ROWS_FOR_TREND_TEST: usize = 100;
const DATE_BIN_COUNT: usize = 8;
const TARGET_BIN_COUNT: usize = 4;

/// The dates of the training rows.
pub(super) struct DateSample {
    dates: Vec<f64>,
    /// The class of each row, or the quantile bin of its target; `None` without a target.
    target_bins: Option<Vec<usize>>,
}

impl DateSample {
    /// `dates` has each row with its date, or with an interval in days.
    pub(super) fn new(
        dates: impl Iterator<Item = (usize, f64)>,
        labelled: Option<&Labelled>,
    ) -> Self {
        let (rows, dates): (Vec<usize>, _) = dates.unzip();
        Self { dates, target_bins: labelled.map(|labelled| bin_targets(labelled, &rows)) }
    }

    /// The cycles that fit in `span_days` and that the target depends on or, without one, that vary.
    pub(super) fn select_cycles(&self, span_days: f64) -> Vec<CalendarFeature> {
        let is_informative = |cycle: &CalendarFeature| {
            let positions = self.dates.iter().map(|&days| cycle.get_position(days));
            let varies = || positions.clone().min() != positions.clone().max();
            self.test_dependence(positions.clone(), STRONG_Z_SCORE).unwrap_or_else(varies)
        };
        let cycles = CalendarFeature::ALL.into_iter();
        cycles.filter(|cycle| span_days >= cycle.min_span_days()).filter(is_informative).collect()
    }

    /// Whether the distribution of the target may change over time.
    pub(super) fn may_have_trend(&self) -> bool {
        let bins = bin_by_quantile(&self.dates, DATE_BIN_COUNT).into_iter();
        self.dates.len() < MIN_ROWS_FOR_TREND_TEST
            || self.test_dependence(bins, TREND_Z_SCORE).unwrap_or(true)
    }

    /// Whether the target clearly depends on the values.
    pub(super) fn has_strong_trend(&self) -> bool {
        let bins = bin_by_quantile(&self.dates, DATE_BIN_COUNT).into_iter();
        self.test_dependence(bins, STRONG_Z_SCORE).unwrap_or(false)
    }

    fn test_dependence(&self, bins: impl Iterator<Item = usize>, min_z_score: f64) -> Option<bool> {
        let observations = Vec::from_iter(bins.zip(self.target_bins.as_ref()?.iter().copied()));
        Some(are_dependent(&observations, min_z_score))
    }
}

fn bin_targets(labelled: &Labelled, rows: &[usize]) -> Vec<usize> {
    let positions = rows.iter().map(|row| labelled.rows.partition_point(|other| other < row));
    match &labelled.targets {
        Targets::Classes { indices, .. } => positions
            .map(|position| indices.get(position).map_or(0, |&class| class as usize))
            .collect(),
        Targets::Continuous(values) => {
            let values = positions.map(|position| values.get(position).copied().unwrap_or(0.0));
            bin_by_quantile(&Vec::from_iter(values), TARGET_BIN_COUNT)
        }
    }
}
