//! One-class probabilities, by Que and Lin's binning of the training scores.

/// The scores at which the probability of being normal increases by a tenth.
#[derive(Debug, Clone)]
pub(crate) struct DensityMarks(pub(super) Vec<f64>);

impl DensityMarks {
    pub(super) const COUNT: usize = 10;

    /// Five equal-frequency bins on each side of zero. Returns `None` if a side has too few scores.
    pub(crate) fn fit(mut scores: Vec<f64>) -> Option<Self> {
        const BINS_PER_SIDE: usize = DensityMarks::COUNT / 2;
        scores.sort_unstable_by(f64::total_cmp);
        let (below, above) = scores.split_at(scores.partition_point(|&score| score < 0.0));
        if below.len().min(above.len()) < BINS_PER_SIDE {
            return None;
        }
        let lower_edges = (0..BINS_PER_SIDE).map(|bin| below[bin * below.len() / BINS_PER_SIDE]);
        let upper_edges =
            (1..=BINS_PER_SIDE).map(|bin| above[bin * above.len() / BINS_PER_SIDE - 1]);
        let edges: Vec<f64> = lower_edges.chain([0.0]).chain(upper_edges).collect();
        Some(Self(edges.array_windows().map(|[lower, upper]| (lower + upper) / 2.0).collect()))
    }

    pub(super) fn estimate_probability(&self, score: f64) -> f64 {
        match self.0.iter().position(|&mark| score < mark) {
            Some(0) => 0.001,
            Some(bin) => bin as f64 / Self::COUNT as f64,
            None => 0.999,
        }
    }
}
