//! Metrics of a ranking: what each threshold on a score gives.

use super::{Confusion, divide_or_zero, get_weight};
use crate::{DataError, check_weights};

/// The result of predicting as positive every row whose score is at least `threshold`.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct OperatingPoint {
    /// The lowest score that counts as positive.
    pub threshold: f64,
    /// The weight of the positive rows that are predicted as positive.
    pub true_positives: f64,
    /// The weight of the negative rows that are predicted as positive.
    pub false_positives: f64,
}

/// An [`OperatingPoint`] for each distinct score, in descending order: the source of the ROC and
/// precision-recall curves.
///
/// ```
/// use widemargin_data::metrics::ThresholdCurve;
///
/// let curve = ThresholdCurve::new(&[true, false, true, false], &[0.9, 0.7, 0.6, 0.1], None)?;
/// assert_eq!(curve.auc(), Some(0.75));
/// # Ok::<(), widemargin_data::DataError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct ThresholdCurve {
    points: Vec<OperatingPoint>,
    positive_weight: f64,
    negative_weight: f64,
}

impl ThresholdCurve {
    /// Sorts the rows by score, where a higher score means positive. A label is a `bool`, or the
    /// probability that the row is positive. It fails if the slices differ in length.
    pub fn new<L: Copy + Into<f64>>(
        labels: &[L],
        scores: &[f64],
        weights: Option<&[f64]>,
    ) -> Result<Self, DataError> {
        DataError::check_length("scores", scores.len(), labels.len())?;
        check_weights(weights, labels.len())?;
        let mut order: Vec<(f64, usize)> = scores.iter().copied().zip(0..).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut curve = Self { points: Vec::new(), positive_weight: 0.0, negative_weight: 0.0 };
        for tied_rows in order.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in tied_rows {
                let label: f64 = labels[row].into();
                curve.positive_weight += label * get_weight(weights, row);
                curve.negative_weight += (1.0 - label) * get_weight(weights, row);
            }
            curve.points.push(OperatingPoint {
                threshold: tied_rows[0].0,
                true_positives: curve.positive_weight,
                false_positives: curve.negative_weight,
            });
        }
        Ok(curve)
    }

    /// The operating points, from the highest threshold to the lowest.
    pub fn points(&self) -> &[OperatingPoint] {
        &self.points
    }

    /// The confusion matrix at an operating point. Class 1 is the positive one.
    pub fn confusion_at(&self, point: &OperatingPoint) -> Confusion {
        let true_negatives = self.negative_weight - point.false_positives;
        let false_negatives = self.positive_weight - point.true_positives;
        Confusion::binary([
            [true_negatives, point.false_positives],
            [false_negatives, point.true_positives],
        ])
    }

    /// The ROC curve as (false positive rate, true positive rate), from (0, 0) to (1, 1), or `None`
    /// without both positive and negative rows.
    pub fn roc(&self) -> Option<Vec<(f64, f64)>> {
        let rates = self
            .points
            .iter()
            .map(|point| (point.false_positives / self.negative_weight, self.recall_at(point)));
        self.has_both_classes().then(|| std::iter::once((0.0, 0.0)).chain(rates).collect())
    }

    /// The area under the [`roc`](Self::roc) curve.
    pub fn auc(&self) -> Option<f64> {
        let trapezoid = |[from, to]: &[(f64, f64); 2]| (to.0 - from.0) * (to.1 + from.1) / 2.0;
        Some(self.roc()?.array_windows().map(trapezoid).sum())
    }

    /// The precision-recall curve as (recall, precision), or `None` without both positive and
    /// negative rows.
    pub fn precision_recall(&self) -> Option<Vec<(f64, f64)>> {
        let coordinates = self.points.iter().map(|point| {
            let predicted_weight = point.true_positives + point.false_positives;
            (self.recall_at(point), divide_or_zero(point.true_positives, predicted_weight))
        });
        self.has_both_classes().then(|| coordinates.collect())
    }

    /// Σ (Rₙ − Rₙ₋₁)·Pₙ over the [`precision_recall`](Self::precision_recall) curve.
    pub fn average_precision(&self) -> Option<f64> {
        let mut previous_recall = 0.0;
        let rectangle = |(recall, precision): (f64, f64)| {
            (recall - std::mem::replace(&mut previous_recall, recall)) * precision
        };
        Some(self.precision_recall()?.into_iter().map(rectangle).sum())
    }

    fn recall_at(&self, point: &OperatingPoint) -> f64 {
        point.true_positives / self.positive_weight
    }

    fn has_both_classes(&self) -> bool {
        self.positive_weight > 0.0 && self.negative_weight > 0.0
    }
}
