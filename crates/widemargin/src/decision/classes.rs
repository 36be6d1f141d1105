//! The rule that turns class scores into labels and probabilities.

use widemargin_data::Classes;
use widemargin_data::one_vs_rest::select_class;

use super::{Calibration, Objective, threshold};
use crate::estimator::Scores;
use crate::{Error, Metric};

/// How a label follows from the class scores. It never depends on whether probabilities were
/// requested.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum DecisionRule {
    /// The class of the highest score. The probabilities are adjusted to agree: if another class
    /// is more probable, the label's probability becomes 1.000001 times that one's, and all are
    /// normalized again.
    HighestScore,
    /// The class of the highest score of an estimator that was trained with unequal class costs.
    /// It need not be the most probable class.
    LowestCost,
    /// The second of two classes if its score exceeds this value, and otherwise the first.
    Threshold(f64),
    /// The class of the highest probability.
    MostProbable,
}

impl DecisionRule {
    /// A predicted class's probability is raised to this multiple of any other that exceeds it.
    pub const AGREEMENT_FACTOR: f64 = 1.000_001;
}

/// A classifier's classes, its decision rule and its calibration.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ClassDecision {
    /// The classes, sorted.
    pub classes: Classes<String>,
    /// How a label is chosen.
    pub rule: DecisionRule,
    /// How scores become probabilities, if they were fitted.
    pub calibration: Option<Calibration>,
}

/// Out-of-fold rows with their classes.
#[derive(Clone, Copy)]
pub(super) struct Samples<'a> {
    pub(super) indices: &'a [u32],
    pub(super) weights: &'a [f64],
    pub(super) scores: &'a Scores,
}

impl ClassDecision {
    pub(super) fn fit(
        classes: &Classes<String>,
        objective: &Objective,
        samples: Samples,
        is_balanced: bool,
        with_probabilities: bool,
    ) -> Result<Self, Error> {
        let calibration =
            with_probabilities.then(|| Calibration::fit(samples, &objective.is_class_present));
        let rule = if objective.metric == Metric::LogLoss {
            DecisionRule::MostProbable
        } else if objective.tunes_threshold() {
            let positive = objective.positive.unwrap_or(1);
            DecisionRule::Threshold(threshold::tune_threshold(objective.metric, positive, samples)?)
        } else if is_balanced || objective.has_class_weights {
            if classes.len() == 2 { DecisionRule::Threshold(0.0) } else { DecisionRule::LowestCost }
        } else {
            DecisionRule::HighestScore
        };
        let decision = Self { classes: classes.clone(), rule, calibration };
        match objective.threshold {
            Some(threshold) => decision.with_threshold(objective.positive, threshold),
            None => Ok(decision),
        }
    }

    /// Predicts the `positive` class where its probability, or without probabilities its score,
    /// exceeds `threshold`.
    pub(crate) fn with_threshold(
        self,
        positive: Option<u32>,
        threshold: f64,
    ) -> Result<Self, Error> {
        let Some(positive) = positive.filter(|_| self.classes.len() == 2) else {
            return Err(Error::Inapplicable {
                setting: "a threshold",
                context: "more than two classes",
            });
        };
        let sign = if positive == 1 { 1.0 } else { -1.0 };
        let score = match self.calibration.as_ref().and_then(Calibration::get_binary_sigmoid) {
            Some(sigmoid) if threshold > 0.0 && threshold < 1.0 => {
                let log_odds = sign * (threshold / (1.0 - threshold)).ln();
                (log_odds - sigmoid.intercept) / sigmoid.slope
            }
            Some(_) => {
                return Err(Error::invalid_setting(
                    "the threshold",
                    threshold,
                    "a probability between 0 and 1",
                ));
            }
            None => sign * threshold,
        };
        if !score.is_finite() {
            return Err(Error::invalid_setting("the threshold", threshold, "a finite number"));
        }
        Ok(Self { rule: DecisionRule::Threshold(score), ..self })
    }

    /// The inverse of [`with_threshold`](Self::with_threshold), if the rule is a threshold.
    pub(crate) fn get_threshold(&self, positive: Option<u32>) -> Option<f64> {
        let DecisionRule::Threshold(score) = self.rule else { return None };
        let sigmoid = self.calibration.as_ref().and_then(Calibration::get_binary_sigmoid);
        Some(match (sigmoid.map(|sigmoid| sigmoid.probability(score)), positive) {
            (Some(probability), Some(0)) => 1.0 - probability,
            (Some(probability), _) => probability,
            (None, Some(0)) => 0.0 - score,
            (None, _) => score,
        })
    }

    /// The second of two classes is predicted where its score exceeds this. With more, it is 0.
    pub(crate) fn get_boundary(&self) -> f64 {
        match (self.rule, self.calibration.as_ref().and_then(Calibration::get_binary_sigmoid)) {
            (DecisionRule::Threshold(score), _) => score,
            (DecisionRule::MostProbable, Some(sigmoid)) if sigmoid.slope > 0.0 => {
                -sigmoid.intercept / sigmoid.slope
            }
            _ => 0.0,
        }
    }

    /// Checks a loaded decision. `has_pair_values` says whether the model is one one-vs-one SVM.
    pub(crate) fn check_shape(&self, has_pair_values: bool) -> Result<(), Error> {
        let class_count = self.classes.len();
        let is_binary = matches!(self.rule, DecisionRule::Threshold(_))
            || (self.needs_pair_values() && !has_pair_values);
        Error::check_model_count(
            "the decision",
            "classes",
            class_count,
            if is_binary { 2 } else { class_count.max(2) },
        )?;
        match &self.calibration {
            Some(Calibration::Pairwise(pairwise)) => {
                let pair_count = class_count * (class_count - 1) / 2;
                Error::check_model_count(
                    "the calibration",
                    "sigmoids",
                    pairwise.sigmoids.len(),
                    pair_count,
                )
            }
            Some(Calibration::Softmax { intercepts, .. }) => Error::check_model_count(
                "the calibration",
                "intercepts",
                intercepts.len(),
                class_count,
            ),
            None => Ok(()),
        }
    }

    /// Whether the probabilities need the decision value of each pair of classes.
    pub(crate) fn needs_pair_values(&self) -> bool {
        self.classes.len() > 2 && matches!(self.calibration, Some(Calibration::Pairwise(_)))
    }

    /// Each row's class index.
    pub(crate) fn predict(&self, scores: &Scores) -> Result<Vec<u32>, Error> {
        let class_count = self.classes.len();
        let rows = scores.values.chunks(class_count);
        Ok(match self.rule {
            DecisionRule::HighestScore | DecisionRule::LowestCost => {
                rows.map(select_class).collect()
            }
            DecisionRule::Threshold(threshold) => {
                rows.map(|row| u32::from(row[1] > threshold)).collect()
            }
            DecisionRule::MostProbable => {
                self.compute_probabilities(scores)?.chunks(class_count).map(select_class).collect()
            }
        })
    }

    /// Each row's probability of each class, in row-major order.
    pub(crate) fn compute_probabilities(&self, scores: &Scores) -> Result<Vec<f64>, Error> {
        let calibration =
            self.calibration.as_ref().ok_or(widemargin_svm::SvmError::NoProbabilities)?;
        let class_count = self.classes.len();
        let mut probabilities = calibration.compute_probabilities(scores, class_count)?;
        if self.rule == DecisionRule::HighestScore {
            for (row, scores) in
                probabilities.chunks_mut(class_count).zip(scores.values.chunks(class_count))
            {
                make_most_probable(row, select_class(scores));
            }
        }
        Ok(probabilities)
    }
}

fn make_most_probable(probabilities: &mut [f64], class: u32) {
    let most_probable = select_class(probabilities);
    if most_probable != class {
        probabilities[class as usize] =
            DecisionRule::AGREEMENT_FACTOR * probabilities[most_probable as usize];
        let sum: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|probability| *probability /= sum);
    }
}
