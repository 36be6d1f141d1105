//! The scores of a swarm under a decreasing ε level.

use crate::context::Context;
use crate::epsilon_level::EpsilonLevel;
use crate::evaluation::Evaluation;
use crate::score::Score;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Relaxation {
    level: EpsilonLevel,
    pub(super) epsilon: f64,
    /// The cost and scaled violation of each personal best, since its score changes with ε.
    pub(super) personal_bests: Vec<(f64, f64)>,
}

impl Relaxation {
    /// Returns `None` if the first generation has no equalities.
    pub(super) fn new(evaluations: &[Evaluation], context: &Context) -> Option<Self> {
        let constraints = evaluations.iter().map(|evaluation| &evaluation.constraints);
        let level = EpsilonLevel::new(constraints, context.equality_tolerance)?;
        let personal_bests = vec![(f64::NAN, f64::NAN); evaluations.len()];
        Some(Self { level, epsilon: 0.0, personal_bests })
    }

    /// Updates ε, rescores the personal bests, and returns the scores of the generation.
    pub(super) fn score_generation(
        &mut self,
        evaluations: &[Evaluation],
        best_scores: &mut [Score],
        used_fraction: f64,
        context: &Context,
    ) -> Vec<Score> {
        self.epsilon = self.level.compute_epsilon(used_fraction);
        let mut scores = Vec::with_capacity(evaluations.len());
        for (index, Evaluation { cost, constraints }) in evaluations.iter().enumerate() {
            let values =
                (context.goal.apply_sign(*cost), self.level.sum_scaled_violations(constraints));
            scores.push(self.compute_score(values));
            best_scores[index] = self.compute_score(self.personal_bests[index]);
            if scores[index] < best_scores[index] {
                self.personal_bests[index] = values;
            }
        }
        scores
    }

    fn compute_score(&self, (cost, violation): (f64, f64)) -> Score {
        let counts_as_feasible = violation <= self.epsilon && cost.is_finite();
        Score::new(cost, if counts_as_feasible { 0.0 } else { violation })
    }
}
