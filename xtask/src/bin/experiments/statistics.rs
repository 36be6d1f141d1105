//! The mean and standard deviation of a quantity over splits.

use std::fmt;

/// `Display` gives "mean ± deviation", with the format's precision and, for the mean, its sign.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Statistics {
    pub(crate) mean: f64,
    /// The sample standard deviation, with n − 1 degrees of freedom.
    pub(crate) standard_deviation: f64,
}

impl FromIterator<f64> for Statistics {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let values = Vec::from_iter(values);
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let sum_of_squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, standard_deviation: (sum_of_squares / (count - 1.0)).sqrt() }
    }
}

impl fmt::Display for Statistics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision = formatter.precision().unwrap_or(2);
        self.mean.fmt(formatter)?;
        write!(formatter, " ± {:.precision$}", self.standard_deviation)
    }
}

#[test]
fn displays_the_mean_and_the_sample_standard_deviation() {
    let statistics = Statistics::from_iter([1.0, 3.0, 5.0]);
    assert_eq!(format!("{statistics:+.1}"), "+3.0 ± 2.0");
}
