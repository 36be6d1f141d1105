//! Regularization of the weights.

use serde::{Deserialize, Serialize};

use crate::error::{Domain, PerceptronError};

/// A penalty on the weights, of strength α. It never applies to the bias.
///
/// An L1 penalty sets weights to exactly zero in [`Variant::Last`](crate::Variant::Last) and
/// [`Variant::Pocket`](crate::Variant::Pocket); an average is zero only where the weight always was.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Penalty {
    /// No penalty.
    #[default]
    None,
    /// α·‖w‖₁.
    L1(f64),
    /// α·‖w‖²/2.
    L2(f64),
    /// A convex combination of the two.
    ElasticNet {
        /// The total strength.
        alpha: f64,
        /// The fraction of it that is L1, from 0 to 1.
        l1_ratio: f64,
    },
}

impl Penalty {
    /// The `alpha` and `l1_ratio` of the equivalent elastic net.
    fn to_elastic_net(self) -> (f64, f64) {
        match self {
            Self::None => (0.0, 0.0),
            Self::L1(alpha) => (alpha, 1.0),
            Self::L2(alpha) => (alpha, 0.0),
            Self::ElasticNet { alpha, l1_ratio } => (alpha, l1_ratio),
        }
    }

    pub(crate) fn validate(self) -> Result<(), PerceptronError> {
        let (alpha, l1_ratio) = self.to_elastic_net();
        Domain::NonNegative.validate("the penalty's alpha", alpha)?;
        Domain::ClosedUnitInterval.validate("the penalty's L1 ratio", l1_ratio)
    }

    pub(crate) fn l1_strength(self) -> f64 {
        let (alpha, l1_ratio) = self.to_elastic_net();
        alpha * l1_ratio
    }

    pub(crate) fn l2_strength(self) -> f64 {
        let (alpha, l1_ratio) = self.to_elastic_net();
        alpha * (1.0 - l1_ratio)
    }

    pub(crate) fn is_active(self) -> bool {
        let (alpha, _) = self.to_elastic_net();
        alpha > 0.0
    }

    pub(crate) fn evaluate(self, weights: &[f64]) -> f64 {
        let l1 = self.l1_strength();
        let l2 = self.l2_strength();
        weights.iter().map(|weight| l1 * weight.abs() + l2 * weight * weight / 2.0).sum()
    }
}
