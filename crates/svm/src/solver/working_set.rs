//! The selection of the next working set.

use super::state::{KktSummary, State};

/// An odd multiplier and its inverse modulo 2³². They permute the indices of tied variables, so that
/// sorted input is still sampled evenly.
const PERMUTATION: u32 = 0x9E37_79B1;
const INVERSE_PERMUTATION: u32 = 0x0E8B_2F51;
const _: () = assert!(PERMUTATION.wrapping_mul(INVERSE_PERMUTATION) == 1);

/// The k largest of a stream of scores, by repeated partial selection. Most scores are rejected by one
/// comparison.
struct TopK {
    /// The score's ordered bits, then the permuted index.
    keys: Vec<u64>,
    k: usize,
    /// The smallest key that can still be among the k largest, and its score.
    min_key: u64,
    min_score: f32,
}

impl TopK {
    fn new(k: usize) -> Self {
        Self { keys: Vec::with_capacity(2 * k), k, min_key: 0, min_score: f32::MIN }
    }

    #[inline]
    fn push(&mut self, score: f32, index: usize) {
        if score >= self.min_score {
            let permuted_index = (index as u32).wrapping_mul(PERMUTATION);
            let key = u64::from(to_ordered_bits(score)) << 32 | u64::from(permuted_index);
            if key >= self.min_key {
                self.keys.push(key);
                if self.keys.len() == 2 * self.k {
                    self.truncate();
                }
            }
        }
    }

    fn truncate(&mut self) {
        if self.keys.len() > self.k {
            self.min_key = *self.keys.select_nth_unstable_by(self.k - 1, |a, b| b.cmp(a)).1;
            self.min_score = from_ordered_bits((self.min_key >> 32) as u32);
            self.keys.truncate(self.k);
        }
    }

    fn into_indices(self) -> impl Iterator<Item = u32> {
        self.keys.into_iter().map(|key| (key as u32).wrapping_mul(INVERSE_PERMUTATION))
    }
}

/// An order-preserving map from floats to integers.
#[inline]
fn to_ordered_bits(value: f32) -> u32 {
    if value.is_sign_negative() { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}

fn from_ordered_bits(bits: u32) -> f32 {
    f32::from_bits(if bits >> 31 == 1 { bits ^ 1 << 31 } else { !bits })
}

pub(super) struct WorkingSet {
    /// In ascending order.
    pub(super) indices: Vec<u32>,
    pub(super) has_all_violators: bool,
}

#[derive(Default)]
pub(super) struct WorkingSetSelector {
    /// The variables that the previous working set selected by their violation.
    newly_added: Vec<u32>,
    round_count: u32,
}

impl WorkingSetSelector {
    /// Selects at most `size` variables: the free ones, and the largest violators of I_up and I_low.
    ///
    /// If the free variables would leave too little room for violators, only those that the previous
    /// round added are kept, and the others are ranked by their violation too.
    pub(super) fn select_working_set(
        &mut self,
        state: &State,
        summary: &KktSummary,
        size: usize,
    ) -> WorkingSet {
        let keeps_all_free = summary.free_count <= size * 3 / 4;
        let mut indices = std::mem::take(&mut self.newly_added);
        indices.retain(|&index| !keeps_all_free && state.variables[index as usize].is_free());
        indices.truncate(size / 2);
        let mut is_kept = vec![false; if keeps_all_free { 0 } else { state.len() }];
        indices.iter().for_each(|&index| is_kept[index as usize] = true);

        let kept_count = if keeps_all_free { summary.free_count } else { indices.len() };
        let side_count = 2 * state.group_count;
        let count_per_side = ((size - kept_count) / side_count).max(1);
        let mut sides: Vec<TopK> = (0..side_count).map(|_| TopK::new(count_per_side)).collect();
        let midpoints = summary.groups.map(|group| group.midpoint());
        // The largest violators are concentrated where the model is worst. If most support vectors are
        // bounded, many of them are needed everywhere, and a random sample of violators finds them sooner.
        let samples_violators = summary.nonzero_count >= 2 * summary.free_count;
        self.round_count = self.round_count.wrapping_add(1);
        let scale = 1.0 / summary.violation();
        for (index, (variable, g_up, g_low)) in state.iter_gradients().enumerate() {
            if keeps_all_free && g_up == g_low {
                indices.push(index as u32);
            } else if keeps_all_free || !is_kept[index] {
                let group = usize::from(variable.group & 1);
                let up_violation = g_up - midpoints[group];
                let low_violation = midpoints[group] - g_low;
                let is_low = low_violation > up_violation;
                let violation = if is_low { low_violation } else { up_violation };
                let mut score = (violation * scale) as f32;
                if samples_violators && score > 0.0 {
                    score *= draw_priority(index as u32, self.round_count);
                }
                sides[2 * group + usize::from(is_low)].push(score, index);
            }
        }
        sides.iter_mut().for_each(TopK::truncate);
        let has_all_violators = keeps_all_free && sides.iter().all(|side| side.min_score <= 0.0);
        self.newly_added = sides.into_iter().flat_map(TopK::into_indices).collect();
        indices.extend(&self.newly_added);
        sort_indices(&mut indices, state.len());
        WorkingSet { indices, has_all_violators }
    }
}

/// u⁻⁴ for a pseudo-random u in (0, 1]. Ranking by violation times this is priority sampling, with a
/// probability proportional to the fourth root of the violation.
#[inline]
fn draw_priority(index: u32, round: u32) -> f32 {
    let hash = (index ^ round.wrapping_mul(0x85EB_CA6B)).wrapping_mul(PERMUTATION);
    let hash = (hash ^ hash >> 15).wrapping_mul(0x2C1B_3C6D);
    let uniform = ((hash >> 8) + 1) as f32 / (1 << 24) as f32;
    uniform.powi(-4)
}

/// Sorts distinct `indices` below `limit`, through a bit set if they are dense enough.
fn sort_indices(indices: &mut Vec<u32>, limit: usize) {
    if indices.len() * 64 < limit {
        return indices.sort_unstable();
    }
    let mut words = vec![0_u64; limit.div_ceil(64)];
    indices.drain(..).for_each(|index| words[index as usize / 64] |= 1 << (index % 64));
    for (mut word, start) in words.into_iter().zip((0..).step_by(64)) {
        while word != 0 {
            indices.push(start + word.trailing_zeros());
            word &= word - 1;
        }
    }
}
