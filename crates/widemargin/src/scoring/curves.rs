//! ROC, precision-recall and calibration curves, and a table of thresholds.

use super::{ClassPredictions, Outputs, Predictions};
use crate::Error;

const CALIBRATION_BIN_COUNT: usize = 10;
/// The table of thresholds has a row for each of these recalls.
const TABULATED_RECALLS: [f64; 8] = [0.1, 0.25, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99];

/// How well the scores separate one class from the rest.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassCurves {
    /// The class.
    pub class: String,
    /// (False positive rate, true positive rate), from (0, 0) to (1, 1).
    pub roc: Vec<(f64, f64)>,
    /// The area under `roc`.
    pub auc: f64,
    /// (Recall, precision), by ascending recall.
    pub precision_recall: Vec<(f64, f64)>,
    /// The area under `precision_recall`.
    pub average_precision: f64,
}

/// The rows that were given about the same probability.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The fraction of them that have the class.
    pub observed: f64,
    /// Their total weight.
    pub weight: f64,
}

/// What one threshold for the positive class would give.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ThresholdRow {
    /// The threshold: a probability if there are probabilities, else a score.
    pub threshold: f64,
    /// The positive class's precision.
    pub precision: f64,
    /// Its recall.
    pub recall: f64,
    /// Its F1.
    pub f1: f64,
    /// The fraction of all rows that are predicted as positive.
    pub positive_fraction: f64,
}

impl Predictions {
    /// The curves of the positive class or, without one, of each class that some rows have and some
    /// do not. A regression has none.
    pub fn compute_curves(&self) -> Result<Vec<ClassCurves>, Error> {
        let Some(classes) = self.get_scored_classes() else { return Ok(Vec::new()) };
        let mut all_curves = Vec::new();
        for class in classes.reported_classes() {
            let curve = classes.build_curve(class, &classes.scores, &self.weights)?;
            let collect_curves = || {
                Some(ClassCurves {
                    class: classes.labels[class].clone(),
                    roc: curve.roc()?,
                    auc: curve.auc()?,
                    precision_recall: curve.precision_recall()?,
                    average_precision: curve.average_precision()?,
                })
            };
            all_curves.extend(collect_curves());
        }
        Ok(all_curves)
    }

    /// The probabilities in ten equal bins, of which the empty ones are omitted: those of the
    /// positive class or, without one, of all classes together.
    pub fn compute_calibration_curve(&self) -> Vec<CalibrationBin> {
        let Some(classes) = self.get_scored_classes() else { return Vec::new() };
        let mut sums = [CalibrationBin::default(); CALIBRATION_BIN_COUNT];
        for (row, probabilities) in classes.probabilities.chunks(classes.labels.len()).enumerate() {
            for class in classes.reported_classes() {
                let index = (probabilities[class] * CALIBRATION_BIN_COUNT as f64) as usize;
                let sum = &mut sums[index.min(CALIBRATION_BIN_COUNT - 1)];
                sum.predicted += self.weights[row] * probabilities[class];
                sum.observed +=
                    self.weights[row] * f64::from(classes.actual[row] as usize == class);
                sum.weight += self.weights[row];
            }
        }
        let average = |CalibrationBin { predicted, observed, weight }| CalibrationBin {
            predicted: predicted / weight,
            observed: observed / weight,
            weight,
        };
        sums.into_iter().filter(|sum| sum.weight > 0.0).map(average).collect()
    }

    /// For two classes, the highest thresholds that reach recalls from 10% to 99%.
    pub fn tabulate_thresholds(&self) -> Result<Vec<ThresholdRow>, Error> {
        let binary = self.get_scored_classes().filter(|classes| classes.labels.len() == 2);
        let Some(classes) = binary else { return Ok(Vec::new()) };
        let matrix =
            if classes.probabilities.is_empty() { &classes.scores } else { &classes.probabilities };
        let curve = classes.build_curve(classes.reported_classes().start, matrix, &self.weights)?;
        let tabulate = |recall: f64| {
            let points = curve.points();
            let index =
                points.partition_point(|point| curve.confusion_at(point).recall(1) < recall);
            let point = points.get(index)?;
            let confusion = curve.confusion_at(point);
            Some(ThresholdRow {
                threshold: point.threshold,
                precision: confusion.precision(1),
                recall: confusion.recall(1),
                f1: confusion.f1(1),
                positive_fraction: (point.true_positives + point.false_positives)
                    / confusion.total(),
            })
        };
        let mut table: Vec<ThresholdRow> =
            TABULATED_RECALLS.into_iter().filter_map(tabulate).collect();
        table.dedup();
        Ok(table)
    }

    fn get_scored_classes(&self) -> Option<&ClassPredictions> {
        match &self.outputs {
            Outputs::Classes(classes) if !classes.scores.is_empty() => Some(classes),
            _ => None,
        }
    }
}
