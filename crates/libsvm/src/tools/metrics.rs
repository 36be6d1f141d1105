//! Accuracy and regression metrics, in LIBSVM's arithmetic so that every printed digit matches.

#[derive(Default)]
pub(crate) struct Metrics {
    pub(crate) row_count: usize,
    pub(crate) correct_count: usize,
    /// The sums of (p − t)², p, t, p², t² and pt, for a prediction p and its label t.
    sums: [f64; 6],
}

impl Metrics {
    pub(crate) fn add_rows(&mut self, predictions: &[f64], labels: &[f64]) {
        for (&p, &t) in predictions.iter().zip(labels) {
            self.row_count += 1;
            self.correct_count += usize::from(p == t);
            let terms = [(p - t) * (p - t), p, t, p * p, t * t, p * t];
            self.sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
        }
    }

    pub(crate) fn mean_squared_error(&self) -> f64 {
        self.sums[0] / self.row_count as f64
    }

    pub(crate) fn squared_correlation(&self) -> f64 {
        let n = self.row_count as f64;
        let [_, p, t, pp, tt, pt] = self.sums;
        (n * pt - p * t).powi(2) / ((n * pp - p * p) * (n * tt - t * t))
    }
}
