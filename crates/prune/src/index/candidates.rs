//! From approximate top-k lists to the exact nearest neighbours.

use widemargin_simd::{LANES, Level, TopKBuffer};

use super::error_bound::{ErrorBound, MIN_SIMILARITY};
use crate::points::Points;

/// The points nearest to a query: enough to contain the requested number of rows, and any that tie
/// with the farthest of those.
#[derive(Debug, Default)]
pub(crate) struct Neighbours {
    /// The last one is the farthest.
    pub(crate) points: Vec<u32>,
    /// The points that screening could not decide, each after its squared distance.
    undecided: Vec<(f64, u32)>,
}

impl Neighbours {
    /// The squared distance from the query to the farthest neighbour.
    pub(crate) fn compute_squared_radius(&self, points: &Points, query: usize) -> f64 {
        self.points.last().map_or(0.0, |&last| points.squared_distance(query, last as usize))
    }

    /// The number of exact distances that the search needed.
    pub(crate) fn exact_distance_count(&self) -> usize {
        if self.undecided.len() > 1 { self.undecided.len() } else { 0 }
    }

    /// Given the certain neighbours, appends the nearest `undecided` points up to `rank` rows.
    pub(super) fn resolve_undecided(
        &mut self,
        points: &Points,
        query: usize,
        rank: u32,
        undecided: impl Iterator<Item = u32>,
    ) {
        self.undecided.clear();
        self.undecided.extend(undecided.map(|point| (0.0, point)));
        // A single candidate must be the farthest neighbour, so its row need not be loaded.
        if self.undecided.len() > 1 {
            for (squared_distance, point) in &mut self.undecided {
                *squared_distance = points.squared_distance(query, *point as usize);
            }
            self.undecided.sort_unstable_by(|(left, _), (right, _)| left.total_cmp(right));
        }
        let get_multiplicity = |point: u32| points.multiplicity(point as usize);
        let mut row_count = if points.has_duplicates() {
            self.points.iter().copied().map(get_multiplicity).sum()
        } else {
            self.points.len() as u32
        };
        for ties in self.undecided.chunk_by(|(left, _), (right, _)| left == right) {
            self.points.extend(ties.iter().map(|&(_, point)| point));
            row_count += ties.iter().map(|&(_, point)| get_multiplicity(point)).sum::<u32>();
            if row_count >= rank {
                break;
            }
        }
    }
}

/// The buffers that one task reuses from panel to panel.
#[derive(Debug, Default)]
pub(crate) struct SearchBuffers {
    pub(super) neighbours: Neighbours,
    pub(super) candidates: CandidateLists,
}

/// For each query of a panel, the points that may be among its nearest neighbours.
#[derive(Debug, Default)]
pub(super) struct CandidateLists {
    pub(super) lists: Vec<TopKBuffer>,
    error_bounds: Vec<ErrorBound>,
    /// The length at which each list is next trimmed.
    trim_lengths: Vec<usize>,
    multiplicities: Vec<u32>,
    rank: u32,
}

impl CandidateLists {
    /// Starts an empty list for each error bound.
    pub(super) fn reset(&mut self, rank: u32, error_bounds: impl Iterator<Item = ErrorBound>) {
        self.rank = rank;
        self.error_bounds.clear();
        self.error_bounds.extend(error_bounds);
        self.lists.resize_with(self.error_bounds.len(), TopKBuffer::default);
        self.lists.iter_mut().for_each(|list| list.reset(MIN_SIMILARITY));
        self.trim_lengths.clear();
        self.trim_lengths.resize(self.error_bounds.len(), rank as usize);
    }

    /// Drops the points that are certainly farther than `rank` others, if the list has doubled since
    /// the last trim. The amortised cost for each inserted point is therefore constant.
    #[inline]
    pub(super) fn trim_list(&mut self, level: Level, index: usize) {
        let list = &mut self.lists[index];
        if list.values().len() >= self.trim_lengths[index] {
            let cutoff = level.select_by_rank(list, self.rank..=self.rank + self.rank / 4, None);
            let [possible, _] = self.error_bounds[index].bracket_computed(cutoff);
            level.raise_threshold(list, possible);
            self.trim_lengths[index] = 2 * list.values().len();
        }
    }

    /// Writes the exact neighbours of the point `query`, from the list at `index`.
    pub(super) fn resolve_list(
        &mut self,
        level: Level,
        points: &Points,
        index: usize,
        query: usize,
        neighbours: &mut Neighbours,
    ) {
        let list = &mut self.lists[index];
        let multiplicities = points.has_duplicates().then(|| {
            let counts = list.columns().iter().map(|&point| points.multiplicity(point as usize));
            self.multiplicities.clear();
            self.multiplicities.extend(counts.chain([0; LANES]));
            &self.multiplicities[..]
        });
        let cutoff = level.select_by_rank(list, self.rank..=self.rank, multiplicities);
        let [possible, certain] = self.error_bounds[index].bracket_computed(cutoff);
        level.raise_threshold(list, possible);

        let filter_points = |is_certain: bool| {
            let entries = list.values().iter().zip(list.columns());
            let matching =
                entries.filter(move |&(&similarity, _)| (similarity > certain) == is_certain);
            matching.map(|(_, &point)| point)
        };
        neighbours.points.clear();
        neighbours.points.extend(filter_points(true));
        if self.error_bounds[index] == ErrorBound::ZERO {
            neighbours.points.extend(filter_points(false));
        } else {
            neighbours.resolve_undecided(points, query, self.rank, filter_points(false));
        }
    }
}
