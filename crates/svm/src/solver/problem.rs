//! The quadratic program that every formulation reduces to.

use super::variable::Variable;

/// Visiting the variables with this stride samples them evenly, even if the rows are sorted.
const SAMPLING_STRIDE: usize = 31;

/// Minimise ½ βᵀKβ − pᵀβ + ε Σ|β|, with each β in its box and each group's sum fixed at its
/// initial value.
#[derive(Debug, Clone, Default)]
pub(crate) struct Problem {
    /// With their initial values.
    pub(crate) variables: Vec<Variable>,
    /// p
    pub(crate) linear_term: Vec<f64>,
    /// ε
    pub(crate) epsilon: f64,
}

impl Problem {
    /// Adds a variable with the initial value zero. The two `bounds` may be in either order.
    pub(crate) fn add_variable(
        &mut self,
        point: u32,
        linear_term: f64,
        bounds: (f64, f64),
        group: u8,
    ) {
        let lower = bounds.0.min(bounds.1);
        let upper = bounds.0.max(bounds.1);
        self.variables.push(Variable { value: 0.0, lower, upper, point, group });
        self.linear_term.push(linear_term);
    }

    /// Changes as few variables of `group` as possible so that they add up to `sum`.
    pub(crate) fn set_group_sum(&mut self, group: u8, sum: f64) {
        let mut residual = sum - self.compute_group_sum(group);
        // A residual from rounding must not create another support vector.
        let tolerance = 1e-13 * residual.abs();
        let priorities: [fn(&Variable) -> bool; 3] =
            [Variable::is_free, |variable| variable.value != 0.0, |_| true];
        for has_priority in priorities {
            for start in 0..SAMPLING_STRIDE {
                let sample = self.variables.iter_mut().skip(start).step_by(SAMPLING_STRIDE);
                for variable in
                    sample.filter(|variable| variable.group == group && has_priority(variable))
                {
                    if residual.abs() <= tolerance {
                        return;
                    }
                    // Any positive ε keeps the variable from changing sign.
                    let lower = variable.get_lower_breakpoint(1.0);
                    let upper = variable.get_upper_breakpoint(1.0);
                    let updated = (variable.value + residual).clamp(lower, upper);
                    residual -= updated - variable.value;
                    variable.value = updated;
                }
            }
        }
    }

    /// Moves the initial values to a feasible point near `get_value(point)`.
    pub(crate) fn warm_start(&mut self, get_value: impl Fn(u32) -> f64) {
        let sums = [self.compute_group_sum(0), self.compute_group_sum(1)];
        for variable in &mut self.variables {
            let value = get_value(variable.point);
            // A value that was at its bound stays there, even if rescaling has rounded it.
            let inflated = value * (1.0 + 1e-9);
            let is_interior = (variable.lower..variable.upper).contains(&inflated);
            let value = if is_interior { value } else { inflated };
            variable.value = value.clamp(variable.lower, variable.upper);
        }
        self.set_group_sum(0, sums[0]);
        self.set_group_sum(1, sums[1]);
    }

    fn compute_group_sum(&self, group: u8) -> f64 {
        let members = self.variables.iter().filter(|variable| variable.group == group);
        members.map(|variable| variable.value).sum()
    }
}
