//! The caller's settings for the search.

use std::ops::RangeInclusive;

use serde::Serialize;
use widemargin_data::Scaling;

use crate::EstimatorKind;

pub(crate) const DEFAULT_PARTICLE_COUNT: usize = 6;

/// How much is searched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Effort {
    /// C and γ of an RBF kernel on min-max scaled features, and ε in regression.
    Fast,
    /// Also the kernel and a learned metric, on robustly scaled features.
    #[default]
    Standard,
    /// More families of models, of which the best few are averaged.
    Thorough,
}

/// The sampler that proposes C, γ and ε. All use the same folds and solver, and all but the classic
/// swarm have the same starting points and expand the same bounds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub enum Strategy {
    /// The adaptive particle swarm.
    #[default]
    Swarm,
    /// The textbook particle swarm, as in the paper.
    ClassicSwarm,
    /// A regular grid: LIBSVM's usual 110 points, unless ranges or a number of trials are given.
    Grid,
    /// Uniform random points, as many as the swarm would propose.
    Random,
}

/// The values that a hyperparameter may take: one number, or a range to search.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct ParameterRange {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

impl From<f64> for ParameterRange {
    fn from(value: f64) -> Self {
        Self { low: value, high: value }
    }
}

impl From<RangeInclusive<f64>> for ParameterRange {
    fn from(range: RangeInclusive<f64>) -> Self {
        Self { low: *range.start(), high: *range.end() }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
pub(crate) struct SearchOptions {
    pub(crate) c: Option<ParameterRange>,
    pub(crate) gamma: Option<ParameterRange>,
    pub(crate) epsilon: Option<ParameterRange>,
    pub(crate) estimator: Option<EstimatorKind>,
    pub(crate) scaling: Option<Scaling>,
    pub(crate) skips_metric_learning: bool,
    pub(crate) effort: Effort,
    pub(crate) strategy: Strategy,
    pub(crate) particle_count: Option<usize>,
    pub(crate) trial_count: Option<usize>,
    pub(crate) is_exhaustive: bool,
}

impl SearchOptions {
    /// Whether only C, γ and ε are searched. A given γ is in the units of one kernel on one scaling.
    pub(crate) fn has_one_family(&self) -> bool {
        self.effort == Effort::Fast
            || self.gamma.is_some()
            || self.estimator == Some(EstimatorKind::Perceptron)
    }

    /// The number of points that a sampler proposes at once.
    pub(super) fn batch_size(&self) -> usize {
        let particle_count = self.particle_count.unwrap_or(DEFAULT_PARTICLE_COUNT);
        particle_count.min(self.trial_count.unwrap_or(usize::MAX))
    }

    /// The number of points that a sampler proposes for one family.
    pub(super) fn trial_budget(&self) -> usize {
        let generation_count =
            if self.effort == Effort::Standard && !self.has_one_family() { 2 } else { 3 };
        self.trial_count.unwrap_or(generation_count * self.batch_size())
    }
}
