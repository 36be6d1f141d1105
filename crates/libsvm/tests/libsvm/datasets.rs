//! Small seeded data files.

use rand::RngExt;
use widemargin_data::seeded_rng;

use crate::sandbox::Sandbox;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Dataset {
    /// Overlapping classes with these labels, which first appear in this order.
    Classes(&'static [i32]),
    /// As `Classes`, but the first label has only two rows, and the rows are sorted by class.
    Rare(&'static [i32]),
    /// A noisy regression target.
    Continuous,
}

type Example = (f64, [f64; 4]);

impl Dataset {
    fn generate_examples(self, count: usize, seed: u64) -> Vec<Example> {
        let mut rng = seeded_rng(seed);
        let generate_example = |row: usize| {
            let mut x = [(); 4].map(|()| f64::from(rng.random_range(-1000..=1000)) / 1000.0);
            let class = match self {
                Self::Classes(labels) => row % labels.len(),
                Self::Rare(_) if row < 2 => 0,
                Self::Rare(labels) => 1 + row * (labels.len() - 1) / count,
                Self::Continuous => 0,
            };
            x[class % 3] += 0.75 * (1 + class / 3) as f64;
            // The last feature is often absent.
            x[3] = x[3].max(0.0);
            match self {
                Self::Classes(labels) | Self::Rare(labels) => (labels[class].into(), x),
                Self::Continuous => (x[0] * x[1] + x[2] + rng.random_range(-0.3..0.3), x),
            }
        };
        (0..count).map(generate_example).collect()
    }

    /// Writes `train` and `test`, as features or as a precomputed kernel.
    pub(crate) fn write_files(self, sandbox: &Sandbox, row_count: usize, precomputed: bool) {
        let train = self.generate_examples(row_count, 1);
        let test = self.generate_examples(row_count / 2, 2);
        let format_line = |(row, (label, x)): (usize, &Example)| {
            let entries: String = if precomputed {
                // Serial numbers run backwards, so that they differ from the row indices.
                let kernel = train.iter().rev().map(|(_, z)| {
                    1.0 / (1.0 + x.iter().zip(z).map(|(x, z)| (x - z) * (x - z)).sum::<f64>())
                });
                let values = [(row_count - row) as f64].into_iter().chain(kernel).enumerate();
                values.map(|(index, value)| format!(" {index}:{value:.9}")).collect()
            } else {
                let nonzeros = (1..).zip(x).filter(|entry| *entry.1 != 0.0);
                nonzeros.map(|(index, value)| format!(" {index}:{value:.3}")).collect()
            };
            format!("{}{entries}\n", (label * 1e3).round() / 1e3)
        };
        for (name, examples) in [("train", &train), ("test", &test)] {
            sandbox
                .write_file(name, examples.iter().enumerate().map(format_line).collect::<String>());
        }
    }
}
