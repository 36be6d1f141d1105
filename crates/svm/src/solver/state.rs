//! The solver's iterate, and its KKT conditions.

use super::variable::{Variable, merge_terms};

/// The extreme one-sided gradients of one group. The KKT conditions are `g_max <= g_min`.
#[derive(Debug, Clone, Copy)]
pub(super) struct GradientBounds {
    /// The maximum over I_up.
    pub(super) g_max: f64,
    /// The minimum over I_low.
    pub(super) g_min: f64,
}

impl GradientBounds {
    pub(super) const EMPTY: Self = Self { g_max: f64::NEG_INFINITY, g_min: f64::INFINITY };

    #[inline]
    pub(super) fn include(&mut self, g_up: f64, g_low: f64) {
        if g_up > self.g_max {
            self.g_max = g_up;
        }
        if g_low < self.g_min {
            self.g_min = g_low;
        }
    }

    /// The mean of the finite bounds.
    pub(super) fn midpoint(self) -> f64 {
        match (self.g_max.is_finite(), self.g_min.is_finite()) {
            (true, true) => (self.g_max + self.g_min) / 2.0,
            (true, false) => self.g_max,
            (false, true) => self.g_min,
            (false, false) => 0.0,
        }
    }
}

/// The result of one pass over all variables.
#[derive(Debug, Clone, Copy)]
pub(super) struct KktSummary {
    pub(super) groups: [GradientBounds; 2],
    pub(super) free_count: usize,
    pub(super) nonzero_count: usize,
}

impl KktSummary {
    /// The largest violation of the KKT conditions.
    pub(super) fn violation(&self) -> f64 {
        self.groups.iter().map(|group| group.g_max - group.g_min).fold(0.0, f64::max)
    }
}

/// Variables with the gradient g = p − Kβ of the smooth part of the maximised dual objective.
#[derive(Debug, Clone)]
pub(super) struct State {
    pub(super) variables: Vec<Variable>,
    pub(super) gradient: Vec<f64>,
    pub(super) epsilon: f64,
    pub(super) group_count: usize,
}

impl State {
    pub(super) fn len(&self) -> usize {
        self.variables.len()
    }

    /// Each variable with its one-sided gradients (g_up, g_low), which are equal if it is free.
    #[inline]
    pub(super) fn iter_gradients(&self) -> impl Iterator<Item = (&Variable, f64, f64)> {
        self.variables.iter().zip(&self.gradient).map(|(variable, gradient)| {
            let g_up = gradient + variable.get_up_offset(self.epsilon);
            let g_low = gradient + variable.get_low_offset(self.epsilon);
            (variable, g_up, g_low)
        })
    }

    pub(super) fn summarize_kkt(&self) -> KktSummary {
        let mut summary =
            KktSummary { groups: [GradientBounds::EMPTY; 2], free_count: 0, nonzero_count: 0 };
        for (variable, g_up, g_low) in self.iter_gradients() {
            summary.groups[usize::from(variable.group & 1)].include(g_up, g_low);
            summary.free_count += usize::from(g_up == g_low);
            summary.nonzero_count += usize::from(variable.value != 0.0);
        }
        summary
    }

    /// The subproblem in the variables `indices`, with the others fixed.
    pub(super) fn extract_subproblem(&self, indices: &[u32]) -> Self {
        Self {
            variables: indices.iter().map(|&index| self.variables[index as usize]).collect(),
            gradient: indices.iter().map(|&index| self.gradient[index as usize]).collect(),
            ..*self
        }
    }

    /// Copies a subproblem's values back, and returns (point, −Δβ) for the gradient update.
    pub(super) fn copy_values(&mut self, indices: &[u32], subproblem: &Self) -> Vec<(u32, f64)> {
        merge_terms(indices.iter().zip(&subproblem.variables).map(|(&index, updated)| {
            let previous =
                std::mem::replace(&mut self.variables[index as usize].value, updated.value);
            (updated.point, previous - updated.value)
        }))
    }

    pub(super) fn set_gradients(&mut self, indices: &[u32], gradients: &[f64]) {
        for (&index, &gradient) in indices.iter().zip(gradients) {
            self.gradient[index as usize] = gradient;
        }
    }

    pub(super) fn collect_points(&self) -> Vec<u32> {
        self.variables.iter().map(|variable| variable.point).collect()
    }

    pub(super) fn collect_values(&self) -> Vec<f64> {
        self.variables.iter().map(|variable| variable.value).collect()
    }

    /// The Lagrange multiplier of each equality constraint: the mean gradient of its free variables.
    pub(super) fn compute_thresholds(&self) -> [f64; 2] {
        let mut sums = [0.0; 2];
        let mut counts = [0.0; 2];
        for (variable, g_up, _) in self.iter_gradients().filter(|(variable, ..)| variable.is_free())
        {
            sums[usize::from(variable.group)] += g_up;
            counts[usize::from(variable.group)] += 1.0;
        }
        [0, 1].map(|group| {
            if counts[group] > 0.0 {
                sums[group] / counts[group]
            } else {
                self.summarize_kkt().groups[group].midpoint()
            }
        })
    }
}
