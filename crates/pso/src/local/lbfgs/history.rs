//! The limited-memory approximation to the inverse Hessian.

use std::collections::VecDeque;

use nalgebra::DVector;

/// The number of correction pairs to keep.
const CAPACITY: usize = 200;
/// A pair is kept if the cosine between s and y exceeds this, so the approximation stays definite.
const MIN_COSINE: f64 = 1e-10;

/// Pairs of a step s and the change y in the gradient, oldest first.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct History {
    pairs: VecDeque<(DVector<f64>, DVector<f64>)>,
}

impl History {
    /// Returns the largest yᵀy / sᵀy, a lower bound on the largest eigenvalue of the Hessian.
    pub(super) fn estimate_max_curvature(&self) -> Option<f64> {
        self.pairs.iter().map(|(s, y)| y.norm() / s.dot(y) * y.norm()).reduce(f64::max)
    }

    pub(super) fn push(&mut self, s: DVector<f64>, y: DVector<f64>) {
        if s.dot(&y) > MIN_COSINE * s.norm() * y.norm() {
            self.pairs.push_back((s, y));
        }
        if self.pairs.len() > CAPACITY {
            self.pairs.pop_front();
        }
    }

    /// Returns −H⁻¹·gradient by the two-loop recursion, or `None` if there are no pairs.
    pub(super) fn compute_direction(&self, gradient: &DVector<f64>) -> Option<DVector<f64>> {
        // The initial matrix has the lowest curvature seen. BFGS corrects steps that are too long
        // much sooner than steps that are too short.
        let inverse_curvatures = self.pairs.iter().map(|(s, y)| s.norm_squared() / s.dot(y));
        let initial_scale = inverse_curvatures.reduce(f64::max)?;
        let mut direction = -gradient;
        let mut alphas = Vec::with_capacity(self.pairs.len());
        for (s, y) in self.pairs.iter().rev() {
            let alpha = s.dot(&direction) / s.dot(y);
            direction.axpy(-alpha, y, 1.0);
            alphas.push(alpha);
        }
        direction *= initial_scale;
        for ((s, y), alpha) in self.pairs.iter().zip(alphas.iter().rev()) {
            let beta = y.dot(&direction) / s.dot(y);
            direction.axpy(alpha - beta, s, 1.0);
        }
        Some(direction)
    }
}
