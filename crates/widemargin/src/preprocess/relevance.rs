//! Feature weights from the mutual information between a feature's bins and the target.

use widemargin_data::Rows;

/// The most bins of about equal weight. Fewer rows get fewer, so that each has enough.
const MAX_BIN_COUNT: usize = 12;
const MIN_BIN_SIZE: usize = 30;
/// The fraction of the mean relevance that every feature has, since some matter only with others.
const MIN_RELEVANCE: f64 = 0.05;

/// Each feature's mutual information with the target, and its variance.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Relevance {
    information: Vec<f64>,
    variances: Vec<f64>,
}

/// A feature's value in some rows of one stratum.
#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    stratum: u32,
    weight: f64,
}

impl Relevance {
    /// Rows of weight zero have no effect, whatever their stratum.
    pub(crate) fn measure(rows: &Rows, strata: &[u32], weights: &[f64]) -> Self {
        let weighted_rows = || (0..rows.len()).filter(|&row| weights[row] > 0.0);
        let mut totals =
            vec![0.0; weighted_rows().map(|row| strata[row] as usize + 1).max().unwrap_or(0)];
        let mut columns = vec![Vec::new(); rows.features()];
        for row in weighted_rows() {
            let (stratum, weight) = (strata[row], weights[row]);
            totals[stratum as usize] += weight;
            let entries = rows.row(row).nonzeros();
            entries.for_each(|(feature, value)| {
                columns[feature].push(Entry { value, stratum, weight })
            });
        }
        let row_count = weighted_rows().count();
        let measure_column =
            |column| compute_statistics(add_zeros(column, &totals), &totals, row_count);
        let (information, variances) = columns.into_iter().map(measure_column).unzip();
        Self { information, variances }
    }

    /// Each feature's relevance to the power `exponent`, scaled to keep the total variance. So the
    /// distances stay about as large, and a γ means the same in every fold.
    pub(crate) fn compute_weights(&self, exponent: f64) -> Vec<f64> {
        let mean = self.information.iter().sum::<f64>() / self.information.len() as f64;
        let weight = |information: &f64| (information / mean + MIN_RELEVANCE).powf(exponent);
        let weights: Vec<f64> = self.information.iter().map(weight).collect();
        let weighted_variance: f64 = weights
            .iter()
            .zip(&self.variances)
            .map(|(weight, variance)| weight * weight * variance)
            .sum();
        let scale = (self.variances.iter().sum::<f64>() / weighted_variance).sqrt();
        weights
            .into_iter()
            .map(|weight| if scale.is_normal() { weight * scale } else { 1.0 })
            .collect()
    }
}

/// A column's entries in order, with one for the zeros of each stratum.
fn add_zeros(mut column: Vec<Entry>, totals: &[f64]) -> Vec<Entry> {
    let mut zeros = totals.to_vec();
    column.iter().for_each(|entry| zeros[entry.stratum as usize] -= entry.weight);
    let nonempty =
        (0..).zip(zeros).filter(|&(stratum, weight)| weight > 1e-9 * totals[stratum as usize]);
    column.extend(nonempty.map(|(stratum, weight)| Entry { value: 0.0, stratum, weight }));
    column.sort_by(|a, b| a.value.total_cmp(&b.value));
    column
}

/// The mutual information, less its bias under independence, and the variance.
fn compute_statistics(column: Vec<Entry>, totals: &[f64], row_count: usize) -> (f64, f64) {
    let total: f64 = totals.iter().sum();
    let average = |term: &dyn Fn(f64) -> f64| {
        column.iter().map(|entry| entry.weight * term(entry.value)).sum::<f64>() / total
    };
    let mean = average(&|value| value);
    let variance = average(&|value| (value - mean).powi(2));

    let bin_capacity = total / (row_count / MIN_BIN_SIZE).clamp(2, MAX_BIN_COUNT) as f64;
    let mut bin = vec![0.0; totals.len()];
    let mut bin_weight = 0.0;
    let mut bin_count = 0.0;
    let mut information = 0.0;
    let mut runs = column.chunk_by(|a, b| a.value == b.value).peekable();
    while let Some(tied) = runs.next() {
        tied.iter().for_each(|entry| bin[entry.stratum as usize] += entry.weight);
        bin_weight += tied.iter().map(|entry| entry.weight).sum::<f64>();
        // A value that fills a bin by itself gets its own.
        let next_weight =
            runs.peek().map_or(bin_capacity, |tied| tied.iter().map(|entry| entry.weight).sum());
        if bin_weight >= bin_capacity || next_weight >= bin_capacity {
            for (joint, stratum) in bin.iter_mut().zip(totals).filter(|(joint, _)| **joint > 0.0) {
                information += *joint / total * (*joint * total / (bin_weight * stratum)).ln();
                *joint = 0.0;
            }
            bin_weight = 0.0;
            bin_count += 1.0;
        }
    }
    // Miller and Madow's correction.
    let stratum_count = totals.iter().filter(|&&total| total > 0.0).count() as f64;
    (
        (information - (bin_count - 1.0) * (stratum_count - 1.0) / (2.0 * row_count as f64))
            .max(0.0),
        variance,
    )
}
