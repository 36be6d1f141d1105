//! Probabilities from out-of-fold scores. Row weights are frequencies, and count here; class
//! weights are costs, and do not.

use widemargin_svm::{CalibrationSample, PlattScaler, class_pairs};

use super::classes::Samples;
use crate::Error;
use crate::estimator::Scores;

/// The sigmoid of a pair of classes that no validation row tells apart: 0.88 on the margin.
const DEFAULT_SIGMOID: PlattScaler = PlattScaler { slope: 2.0, intercept: 0.0 };
const SOFTMAX_ITERATION_COUNT: usize = 30;
/// A Gaussian prior of this precision keeps the softmax's slope finite on separable scores.
const SLOPE_PRIOR_PRECISION: f64 = 0.02;

/// How scores become probabilities.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Calibration {
    /// Platt's sigmoid for each pair of classes, then pairwise coupling, as in LIBSVM. It serves
    /// two classes, and more where the estimator is a single one-vs-one SVM.
    Pairwise(widemargin_svm::Calibration),
    /// P(c) ∝ exp(slope · score(c) + intercept(c)).
    Softmax {
        /// The inverse temperature.
        slope: f64,
        /// One for each class.
        intercepts: Vec<f64>,
    },
}

impl Calibration {
    /// `is_class_present` says which classes have training rows.
    pub(super) fn fit(samples: Samples, is_class_present: &[bool]) -> Self {
        let class_count = is_class_present.len();
        if class_count > 2 && samples.scores.pair_values.is_empty() {
            return fit_softmax(samples, class_count);
        }
        let fit_pair = |(pair_index, (first, second)): (usize, (usize, usize))| {
            let sigmoid = fit_sigmoid(samples, class_count, pair_index, (first, second));
            (is_class_present[first] && is_class_present[second])
                .then(|| sigmoid.unwrap_or(DEFAULT_SIGMOID))
        };
        let sigmoids = class_pairs(class_count).enumerate().map(fit_pair).collect();
        Self::Pairwise(widemargin_svm::Calibration { sigmoids })
    }

    /// The probability of the second of two classes, as a function of its score.
    pub(crate) fn get_binary_sigmoid(&self) -> Option<PlattScaler> {
        match self {
            Self::Pairwise(pairwise) if pairwise.sigmoids.len() == 1 => pairwise.sigmoids[0],
            _ => None,
        }
    }

    pub(super) fn compute_probabilities(
        &self,
        scores: &Scores,
        class_count: usize,
    ) -> Result<Vec<f64>, Error> {
        let mut probabilities = vec![0.0; scores.values.len()];
        for (row, output) in probabilities.chunks_mut(class_count).enumerate() {
            match self {
                Self::Pairwise(pairwise) => {
                    pairwise
                        .write_probabilities(get_pair_values(scores, class_count, row), output)?;
                }
                Self::Softmax { slope, intercepts } => {
                    write_softmax(&scores.values[row * class_count..], *slope, intercepts, output);
                }
            }
        }
        Ok(probabilities)
    }
}

/// One row's decision value for each pair of classes. For two classes it is the second's score.
fn get_pair_values(scores: &Scores, class_count: usize, row: usize) -> &[f64] {
    let pair_count = class_count * (class_count - 1) / 2;
    match class_count {
        2 => &scores.values[2 * row + 1..][..1],
        _ => &scores.pair_values[row * pair_count..][..pair_count],
    }
}

/// Platt's sigmoid for one pair of classes, if both have rows.
pub(super) fn fit_sigmoid(
    samples: Samples,
    class_count: usize,
    pair_index: usize,
    (first, second): (usize, usize),
) -> Option<PlattScaler> {
    let get_class = |row: usize| samples.indices[row] as usize;
    let rows = (0..samples.indices.len()).filter(|&row| [first, second].contains(&get_class(row)));
    let to_sample = |row| CalibrationSample {
        score: get_pair_values(samples.scores, class_count, row)[pair_index],
        weight: samples.weights[row],
        positive: get_class(row) == second,
    };
    PlattScaler::fit(&rows.map(to_sample).collect::<Vec<_>>())
}

fn write_softmax(scores: &[f64], slope: f64, intercepts: &[f64], output: &mut [f64]) {
    for ((logit, score), intercept) in output.iter_mut().zip(scores).zip(intercepts) {
        *logit = (slope * score + intercept).clamp(f64::MIN, f64::MAX);
    }
    let max_logit = output.iter().copied().fold(f64::MIN, f64::max);
    output.iter_mut().for_each(|logit| *logit = (*logit - max_logit).exp());
    let sum: f64 = output.iter().sum();
    output.iter_mut().for_each(|value| *value /= sum);
}

/// Maximizes the likelihood by alternating a damped Newton step on the slope with a step of
/// iterative scaling on the intercepts. One pseudo-count per class keeps those finite.
fn fit_softmax(samples: Samples, class_count: usize) -> Calibration {
    let mut slope = 1.0;
    let mut intercepts = vec![0.0; class_count];
    let mut probabilities = vec![0.0; class_count];
    for _ in 0..SOFTMAX_ITERATION_COUNT {
        let mut gradient = SLOPE_PRIOR_PRECISION * slope;
        let mut curvature = SLOPE_PRIOR_PRECISION;
        let mut observed_counts = vec![1.0; class_count];
        let mut expected_counts = vec![1.0; class_count];
        for (row, scores) in samples.scores.values.chunks(class_count).enumerate() {
            let (class, weight) = (samples.indices[row] as usize, samples.weights[row]);
            write_softmax(scores, slope, &intercepts, &mut probabilities);
            let terms = || probabilities.iter().zip(scores);
            let mean: f64 = terms().map(|(probability, score)| probability * score).sum();
            let variance: f64 =
                terms().map(|(probability, score)| probability * (score - mean).powi(2)).sum();
            gradient += weight * (mean - scores[class]);
            curvature += weight * variance;
            observed_counts[class] += weight;
            expected_counts
                .iter_mut()
                .zip(&probabilities)
                .for_each(|(count, probability)| *count += weight * probability);
        }
        slope = (slope - gradient / curvature).clamp(slope / 2.0, slope * 2.0);
        for (class, intercept) in intercepts.iter_mut().enumerate() {
            *intercept += (observed_counts[class] / expected_counts[class]).ln();
        }
    }
    Calibration::Softmax { slope, intercepts }
}
