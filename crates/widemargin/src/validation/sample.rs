//! Nested stratified samples of the rows.

use widemargin_data::folds::shuffled_strata;

use crate::Dataset;
use crate::dataset::compute_strata;

/// Each stratum contributes at least this many rows to a sample, if it has them.
const MIN_STRATUM_SIZE: usize = 10;

/// The rows of each stratum in a seeded order. A sample takes the first few of each, so a larger
/// sample contains every smaller one.
#[derive(Debug)]
pub(crate) struct StratifiedOrder {
    strata: Vec<Vec<usize>>,
}

impl StratifiedOrder {
    pub(crate) fn new(strata: &[u32], seed: u64) -> Self {
        Self { strata: shuffled_strata(strata, seed) }
    }

    pub(crate) fn row_count(&self) -> usize {
        self.strata.iter().map(Vec::len).sum()
    }

    pub(crate) fn min_stratum_size(&self) -> usize {
        self.strata.iter().map(Vec::len).min().unwrap_or(0)
    }

    /// About `size` rows, or more if there are many small strata, in ascending order.
    pub(crate) fn draw_sample(&self, size: usize) -> Vec<usize> {
        self.draw_quotas(size, MIN_STRATUM_SIZE)
    }

    fn draw_quotas(&self, size: usize, min_quota: usize) -> Vec<usize> {
        let row_count = self.row_count();
        let take_quota = |rows: &Vec<usize>| {
            let quota = (rows.len() * size.min(row_count)).div_ceil(row_count);
            rows[..quota.max(min_quota).min(rows.len())].to_vec()
        };
        let mut sample: Vec<usize> = self.strata.iter().flat_map(take_quota).collect();
        sample.sort_unstable();
        sample
    }
}

/// `data`, or a stratified sample of about `max_row_count` rows if it has more.
pub(crate) fn draw_subset(data: Dataset<'_>, max_row_count: usize, seed: u64) -> Dataset<'_> {
    if data.rows.len() <= max_row_count {
        return data;
    }
    let all_rows: Vec<usize> = (0..data.rows.len()).collect();
    let order = StratifiedOrder::new(&compute_strata(&data.targets, &all_rows), seed);
    let min_quota = MIN_STRATUM_SIZE.min(max_row_count / order.strata.len());
    data.select(&order.draw_quotas(max_row_count, min_quota))
}
