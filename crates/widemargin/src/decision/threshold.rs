//! The decision threshold of two classes that maximizes a metric on out-of-fold scores.

use widemargin_data::metrics::{Confusion, ThresholdCurve};

use super::calibration::fit_sigmoid;
use super::classes::Samples;
use crate::{Error, Metric};

/// With fewer validation rows of a class, a tuned threshold would fit their noise.
const MIN_CLASS_SIZE: usize = 3;

/// The threshold on the second class's score.
///
/// The metric as a function of the threshold is jagged, and its peak is mostly noise. So each label
/// is averaged with its calibrated probability, which smooths the curve without shifting it.
pub(super) fn tune_threshold(
    metric: Metric,
    positive: u32,
    samples: Samples,
) -> Result<f64, Error> {
    let second_count = samples.indices.iter().filter(|&&class| class == 1).count();
    let min_count = second_count.min(samples.indices.len() - second_count);
    let Some(sigmoid) = fit_sigmoid(samples, 2, 0, (0, 1)).filter(|_| min_count >= MIN_CLASS_SIZE)
    else {
        return Ok(0.0);
    };
    let scores: Vec<f64> = samples.scores.values.chunks(2).map(|row| row[1]).collect();
    let smooth_label =
        |(&class, &score): (&u32, &f64)| f64::from(class).midpoint(sigmoid.probability(score));
    let labels: Vec<f64> = samples.indices.iter().zip(&scores).map(smooth_label).collect();
    let curve = ThresholdCurve::new(&labels, &scores, Some(samples.weights))?;
    let evaluate = |confusion: Confusion| match metric {
        Metric::F1 | Metric::AveragePrecision => confusion.f1(positive as usize),
        Metric::Mcc => confusion.mcc(),
        _ => confusion.balanced_accuracy(),
    };
    // Beyond the scores where the classes overlap, a threshold would only add errors.
    let list_scores = |class| {
        let rows = samples.indices.iter().zip(&scores);
        rows.filter(move |row| *row.0 == class).map(|row| *row.1)
    };
    let lowest_second = list_scores(1).fold(f64::MAX, f64::min);
    let highest_first = list_scores(0).fold(f64::MIN, f64::max);
    let intervals = curve.points().array_windows().filter(|[point, next]| {
        point.threshold >= lowest_second && next.threshold <= highest_first
    });
    // Each candidate lies midway between two scores, so both classes can be predicted.
    let candidates = intervals.map(|[point, next]| {
        (evaluate(curve.confusion_at(point)), point.threshold.midpoint(next.threshold))
    });
    Ok(candidates.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |(_, threshold)| threshold))
}
