//! Generated problems, whose shapes select each of the solvers.

use rand::RngExt;
use widemargin_data::seeded_rng;
use widemargin_svm::Rows;

pub(crate) struct Dataset {
    pub(crate) rows: Rows<'static>,
    /// A noisy linear function of the row.
    pub(crate) targets: Vec<f64>,
}

impl Dataset {
    /// Each value is non-zero with probability `density`. The layout is sparse below 1.
    pub(crate) fn generate(row_count: usize, feature_count: usize, density: f64) -> Self {
        let mut rng = seeded_rng(row_count as u64);
        let mut values = Vec::new();
        let mut targets = Vec::new();
        for _ in 0..row_count {
            let mut target = rng.random_range(-0.5..0.5);
            for feature in 0..feature_count {
                let value =
                    if rng.random_bool(density) { rng.random_range(-0.5..1.0) } else { 0.0 };
                target += value * (feature as f64).cos();
                values.push(value);
            }
            targets.push(target);
        }
        let rows = Rows::dense(values, feature_count).unwrap();
        Self { rows: if density < 1.0 { rows.to_sparse().into_owned() } else { rows }, targets }
    }

    /// Splits the targets at their quantiles into classes of equal size.
    pub(crate) fn assign_classes(&self, class_count: usize) -> Vec<usize> {
        let get_rank = |target: &f64| self.targets.iter().filter(|&other| other < target).count();
        let row_count = self.targets.len();
        self.targets.iter().map(|target| get_rank(target) * class_count / row_count).collect()
    }

    /// Row weights of 0.5, 1 and 1.5 in turn.
    pub(crate) fn generate_weights(&self) -> Vec<f64> {
        (0..self.targets.len()).map(|row| 0.5 * (1 + row % 3) as f64).collect()
    }
}

/// Narrow and wide problems in both layouts.
pub(crate) fn generate_all_shapes() -> [Dataset; 4] {
    [(120, 5, 1.0), (150, 12, 0.3), (40, 160, 1.0), (60, 300, 0.05)].map(
        |(row_count, feature_count, density)| Dataset::generate(row_count, feature_count, density),
    )
}
