//! Seeded problems.

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_svm::{AsRows, Kernel, Rows};

/// Rows with a target for every formulation.
#[derive(Clone)]
pub(crate) struct Sample {
    pub(crate) rows: Vec<Vec<f64>>,
    pub(crate) labels: Vec<u32>,
    pub(crate) values: Vec<f64>,
    pub(crate) weights: Vec<f64>,
    pub(crate) sparse: bool,
}

impl Sample {
    /// Two overlapping classes on either side of a curved surface in [−1, 1]^features.
    pub(crate) fn curved(count: usize, features: usize, seed: u64) -> Self {
        Self::curved_with_density(count, features, 1.0, seed)
    }

    /// The same, where each feature but the first two is non-zero with probability `density`.
    pub(crate) fn curved_with_density(
        count: usize,
        features: usize,
        density: f64,
        seed: u64,
    ) -> Self {
        let mut rng = seeded_rng(seed);
        let mut rows = Vec::new();
        let mut values = Vec::new();
        for _ in 0..count {
            let mut cell = |feature| {
                let kept = feature < 2 || rng.random_bool(density);
                if kept { rng.random_range(-1.0..1.0) } else { 0.0 }
            };
            let row: Vec<f64> = (0..features).map(&mut cell).collect();
            let rest = row[1..].iter().sum::<f64>() / (features as f64 * density).sqrt();
            values.push((3.0 * row[0]).sin() + rest + rng.random_range(-0.4..0.4));
            rows.push(row);
        }
        let labels = values.iter().map(|&value| u32::from(value > 0.0)).collect();
        Self { rows, labels, values, weights: vec![1.0; count], sparse: false }
    }

    /// The same rows in `count` classes of equal size, by their values.
    pub(crate) fn in_classes(mut self, count: usize) -> Self {
        let rank = |value: &f64| self.values.iter().filter(|&other| other < value).count();
        self.labels = self.values.iter().map(|v| (rank(v) * count / self.len()) as u32).collect();
        self
    }

    /// The same rows with unequal weights, some of them zero.
    pub(crate) fn weighted(mut self) -> Self {
        let cycle = [1.0, 0.25, 3.0, 0.0, 1.5, 1.0, 0.7].into_iter().cycle();
        self.weights = cycle.take(self.len()).collect();
        self
    }

    pub(crate) fn sparse(self) -> Self {
        Self { sparse: true, ..self }
    }

    /// The same rows with each value replaced by the indicator of exceeding `threshold`.
    pub(crate) fn binarized(mut self, threshold: f64) -> Self {
        self.rows.iter_mut().flatten().for_each(|x| *x = f64::from(*x > threshold));
        self
    }

    /// Keeps two numeric features, and makes the others indicators with unequal scales. Every fifth
    /// indicator is mostly on.
    pub(crate) fn with_scaled_indicators(mut self) -> Self {
        for row in &mut self.rows {
            for (feature, value) in row.iter_mut().enumerate().skip(2) {
                let is_on = (*value > 0.8) != (feature % 5 == 0);
                *value = f64::from(is_on) * (0.1 + 0.03 * feature as f64);
            }
        }
        self
    }

    /// The same rows with a different scale for each feature, and shifted by `offset`.
    pub(crate) fn unscaled(mut self, offset: f64) -> Self {
        for row in &mut self.rows {
            let units = [1.0, 30.0, 0.01, 900.0].into_iter().cycle();
            row.iter_mut().zip(units).for_each(|(x, unit)| *x = *x * unit + offset);
        }
        self
    }

    /// The listed rows, in the order listed.
    pub(crate) fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        fn pick<T: Clone>(all: &[T], rows: &[usize]) -> Vec<T> {
            rows.iter().map(|&row| all[row].clone()).collect()
        }
        let rows: Vec<usize> = rows.into_iter().collect();
        Self {
            rows: pick(&self.rows, &rows),
            labels: pick(&self.labels, &rows),
            values: pick(&self.values, &rows),
            weights: pick(&self.weights, &rows),
            sparse: self.sparse,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The rows in their layout.
    pub(crate) fn to_rows(&self) -> Rows<'static> {
        let dense = self.rows.as_rows().unwrap();
        if self.sparse { dense.to_sparse().into_owned() } else { dense.into_owned() }
    }
}

/// Rows of one feature.
pub(crate) fn column(values: &[f64]) -> Vec<[f64; 1]> {
    values.iter().map(|&value| [value]).collect()
}

pub(crate) fn rbf(gamma: f64) -> Kernel {
    Kernel::Rbf { gamma }
}

pub(crate) fn quadratic(gamma: f64) -> Kernel {
    Kernel::Polynomial { gamma, coef0: 1.0, degree: 2 }
}

/// One kernel of each built-in kind.
pub(crate) fn kernels(gamma: f64) -> [Kernel; 6] {
    let [rbf, laplacian, exponential] = distance_kernels(gamma);
    let sigmoid = Kernel::Sigmoid { gamma, coef0: -0.5 };
    [rbf, quadratic(gamma), Kernel::Linear, sigmoid, laplacian, exponential]
}

pub(crate) fn distance_kernels(gamma: f64) -> [Kernel; 3] {
    [rbf(gamma), Kernel::Laplacian { gamma }, Kernel::Exponential { gamma }]
}
