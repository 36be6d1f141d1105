//! A direct implementation of the rule, which updates every weight at every row.

use widemargin_perceptron::Hyperplane;

use crate::datasets::Dataset;

#[derive(Clone, Copy)]
pub(crate) struct Oracle {
    pub(crate) epochs: usize,
    pub(crate) learning_rate: f64,
    pub(crate) margin: f64,
    pub(crate) l1: f64,
    pub(crate) l2: f64,
}

pub(crate) const DEFAULT_ORACLE: Oracle =
    Oracle { epochs: 5, learning_rate: 1.0, margin: 0.0, l1: 0.0, l2: 0.0 };

impl Oracle {
    /// The hyperplane after each step, for `class` against the rest.
    pub(crate) fn trace_steps(self, (rows, labels): &Dataset, class: u32) -> Vec<Hyperplane> {
        let feature_count = rows[0].len();
        let mut w = vec![0.0; feature_count];
        let mut b = 0.0;
        let mut total_penalty = 0.0;
        let mut applied = vec![0.0; feature_count];
        let step = |(x, &label): (&Vec<f64>, &u32)| {
            let y = if label == class { 1.0 } else { -1.0 };
            let score = w.iter().zip(x).map(|(w, x)| w * x).sum::<f64>() + b;
            let step = if y * score <= self.margin { self.learning_rate * y } else { 0.0 };
            b += step;
            total_penalty += self.learning_rate * self.l1;
            for j in 0..feature_count {
                let unpenalized = w[j] * (1.0 - self.learning_rate * self.l2) + step * x[j];
                w[j] = match unpenalized {
                    unpenalized if unpenalized > 0.0 => {
                        (unpenalized - (total_penalty + applied[j])).max(0.0)
                    }
                    unpenalized if unpenalized < 0.0 => {
                        (unpenalized + (total_penalty - applied[j])).min(0.0)
                    }
                    _ => 0.0,
                };
                applied[j] += w[j] - unpenalized;
            }
            Hyperplane { weights: w.clone(), bias: b }
        };
        rows.iter().zip(labels).cycle().take(self.epochs * rows.len()).map(step).collect()
    }

    pub(crate) fn compute_last(self, dataset: &Dataset, class: u32) -> Hyperplane {
        self.trace_steps(dataset, class).pop().unwrap()
    }

    pub(crate) fn compute_average(self, dataset: &Dataset, class: u32) -> Hyperplane {
        let steps = self.trace_steps(dataset, class);
        let mean = |part: &dyn Fn(&Hyperplane) -> f64| {
            steps.iter().map(part).sum::<f64>() / steps.len() as f64
        };
        let weights =
            (0..dataset.0[0].len()).map(|j| mean(&|hyperplane| hyperplane.weights[j])).collect();
        Hyperplane { weights, bias: mean(&|hyperplane| hyperplane.bias) }
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: &Hyperplane, expected: &Hyperplane) {
    let weights = actual.weights.iter().zip(&expected.weights);
    let is_close =
        weights.chain([(&actual.bias, &expected.bias)]).all(|(a, b)| (a - b).abs() < 1e-7);
    assert!(is_close, "actual {actual:?}, expected {expected:?}");
}
