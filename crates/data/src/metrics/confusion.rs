//! The confusion matrix, and the metrics that follow from it.

use serde::{Deserialize, Serialize};

use super::{divide_or_zero, get_weight};
use crate::{DataError, check_weights};

/// A confusion matrix: the weight of the rows of each true class and predicted class.
///
/// A metric whose denominator is zero, such as the recall of a class without rows, is 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Confusion {
    counts: Vec<Vec<f64>>,
}

impl Confusion {
    /// Counts pairs of class indices. It fails if an index is not below `class_count`, or if the
    /// slices differ in length.
    pub fn new(
        class_count: usize,
        true_classes: &[u32],
        predicted_classes: &[u32],
        weights: Option<&[f64]>,
    ) -> Result<Self, DataError> {
        DataError::check_length("predictions", predicted_classes.len(), true_classes.len())?;
        check_weights(weights, true_classes.len())?;
        let mut all_classes = true_classes.iter().chain(predicted_classes);
        if let Some(&index) = all_classes.find(|&&index| index as usize >= class_count) {
            return Err(DataError::ClassIndex { index, class_count });
        }
        let mut counts = vec![vec![0.0; class_count]; class_count];
        for (row, (&actual, &predicted)) in true_classes.iter().zip(predicted_classes).enumerate() {
            counts[actual as usize][predicted as usize] += get_weight(weights, row);
        }
        Ok(Self { counts })
    }

    /// The counts, by true class and then by predicted class.
    pub fn counts(&self) -> &[Vec<f64>] {
        &self.counts
    }

    /// The weight of the rows whose true class is `class`.
    pub fn support(&self, class: usize) -> f64 {
        self.counts.get(class).map_or(0.0, |counts| counts.iter().sum())
    }

    /// The weight of all rows.
    pub fn total(&self) -> f64 {
        self.sum_over_classes(|class| self.support(class))
    }

    /// The fraction of the rows that are predicted correctly.
    pub fn accuracy(&self) -> f64 {
        divide_or_zero(self.correct_count(), self.total())
    }

    /// The accuracy of always predicting the majority class.
    pub fn majority_baseline(&self) -> f64 {
        let supports = (0..self.counts.len()).map(|class| self.support(class));
        divide_or_zero(supports.fold(0.0, f64::max), self.total())
    }

    /// TP / (TP + FP).
    pub fn precision(&self, class: usize) -> f64 {
        divide_or_zero(self.count(class, class), self.predicted_count(class))
    }

    /// TP / (TP + FN).
    pub fn recall(&self, class: usize) -> f64 {
        divide_or_zero(self.count(class, class), self.support(class))
    }

    /// 2·TP / (2·TP + FP + FN), the harmonic mean of precision and recall.
    pub fn f1(&self, class: usize) -> f64 {
        let denominator = self.support(class) + self.predicted_count(class);
        divide_or_zero(2.0 * self.count(class, class), denominator)
    }

    /// The mean recall of the classes that have rows.
    pub fn balanced_accuracy(&self) -> f64 {
        self.macro_average(|class| self.recall(class))
    }

    /// The mean F1 of the classes that have rows.
    pub fn macro_f1(&self) -> f64 {
        self.macro_average(|class| self.f1(class))
    }

    /// Matthews' correlation coefficient, in Gorodkin's form for any number of classes.
    pub fn mcc(&self) -> f64 {
        // Fractions, since products of four tiny weights underflow.
        let total = self.total();
        let actual = |class| divide_or_zero(self.support(class), total);
        let predicted = |class| divide_or_zero(self.predicted_count(class), total);
        let chance_accuracy = self.sum_over_classes(|class| actual(class) * predicted(class));
        let actual_variance = 1.0 - self.sum_over_classes(|class| actual(class).powi(2));
        let predicted_variance = 1.0 - self.sum_over_classes(|class| predicted(class).powi(2));
        let deviation_product = (actual_variance * predicted_variance).sqrt();
        divide_or_zero(self.accuracy() - chance_accuracy, deviation_product)
    }

    /// The matrix of two classes, in which class 1 is positive.
    pub(super) fn binary(counts: [[f64; 2]; 2]) -> Self {
        Self { counts: counts.map(Vec::from).into() }
    }

    fn count(&self, actual: usize, predicted: usize) -> f64 {
        self.counts.get(actual).and_then(|counts| counts.get(predicted)).copied().unwrap_or(0.0)
    }

    fn correct_count(&self) -> f64 {
        self.sum_over_classes(|class| self.count(class, class))
    }

    fn predicted_count(&self, class: usize) -> f64 {
        self.sum_over_classes(|actual| self.count(actual, class))
    }

    fn sum_over_classes(&self, term: impl Fn(usize) -> f64) -> f64 {
        (0..self.counts.len()).map(term).sum()
    }

    fn macro_average(&self, metric: impl Fn(usize) -> f64) -> f64 {
        let has_rows = |class| f64::from(self.support(class) > 0.0);
        let sum = self.sum_over_classes(|class| has_rows(class) * metric(class));
        divide_or_zero(sum, self.sum_over_classes(has_rows))
    }
}

/// The 97.5% quantile of the standard normal distribution.
pub const NORMAL_QUANTILE_975: f64 = 1.959_963_984_540_054;

/// Wilson's 95% confidence interval for a `proportion` of `sample_size` independent rows.
pub fn wilson_interval(proportion: f64, sample_size: f64) -> (f64, f64) {
    let shrinkage = NORMAL_QUANTILE_975.powi(2) / sample_size.max(1.0);
    let center = proportion + shrinkage / 2.0;
    let variance = proportion * (1.0 - proportion);
    let half_width = (shrinkage * variance + shrinkage * shrinkage / 4.0).sqrt();
    let normalize = |bound: f64| (bound / (1.0 + shrinkage)).clamp(0.0, 1.0);
    (normalize(center - half_width), normalize(center + half_width))
}
