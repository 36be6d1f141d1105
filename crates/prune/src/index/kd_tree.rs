//! kiddo's kd-tree, in `f64`, for rows of few features.

use std::fmt::{self, Debug};
use std::ops::Range;

use kiddo::{ImmutableKdTree, SquaredEuclidean};
use widemargin_simd::PanelMask;

use super::candidates::{Neighbours, SearchBuffers};
use super::error_bound::RadiusFilter;
use super::query::{KnnQuery, NeighbourIndex};
use crate::bit_set::mask_point;
use crate::error::PruneError;
use crate::points::Points;

/// The largest number of features that [`Search::Tree`](crate::Search::Tree) supports.
pub const MAX_TREE_FEATURES: usize = 16;

/// A squared distance and its point.
type Match = (f64, u32);

/// The squared distances within which kiddo's sums, taken in another order, may disagree with ours.
fn compute_error_interval(squared_distance: f64) -> Range<f64> {
    let error = 1e-12 * squared_distance + f64::MIN_POSITIVE;
    squared_distance - error..(squared_distance + error).min(f64::MAX)
}

/// The smallest squared radius within which `matches` contain `rank` rows.
fn select_squared_radius(points: &Points, matches: &mut [Match], rank: u32) -> f64 {
    let compare = |left: &Match, right: &Match| left.0.total_cmp(&right.0);
    let last = matches.len().min(rank as usize) - 1;
    let (closer, &mut (farthest, _), _) = matches.select_nth_unstable_by(last, compare);
    if !points.has_duplicates() {
        return farthest;
    }
    closer.sort_unstable_by(compare);
    let mut row_count = 0;
    for &mut (squared_distance, point) in closer {
        row_count += points.multiplicity(point as usize);
        if row_count >= rank {
            return squared_distance;
        }
    }
    farthest
}

/// The one query that is compiled for each feature count. kiddo's nearest-neighbour search would
/// double that code, so nearest neighbours are found by radius too.
trait RadiusSearch: Debug + Send + Sync {
    fn search_radius(&self, query: &[f64], squared_radius: f64, matches: &mut Vec<Match>);
}

struct SizedTree<const FEATURES: usize>(ImmutableKdTree<f64, FEATURES>);

impl<const FEATURES: usize> Debug for SizedTree<FEATURES> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("SizedTree").finish_non_exhaustive()
    }
}

impl<const FEATURES: usize> RadiusSearch for SizedTree<FEATURES> {
    fn search_radius(&self, query: &[f64], squared_radius: f64, matches: &mut Vec<Match>) {
        let query = self.0.query(&query.as_chunks().0[0]);
        let results = query.within::<SquaredEuclidean<f64>>(squared_radius).unsorted();
        matches.clear();
        results.visit(|result| matches.push((result.distance, result.item)));
    }
}

fn build_tree<const FEATURES: usize>(values: &[f64]) -> Result<Box<dyn RadiusSearch>, PruneError> {
    match ImmutableKdTree::<f64, FEATURES>::new_from_slice(values.as_chunks().0) {
        Ok(tree) => Ok(Box::new(SizedTree(tree))),
        Err(cause) => Err(PruneError::TreeConstruction { cause: cause.to_string() }),
    }
}

#[derive(Debug)]
pub(super) struct KdTree(Box<dyn RadiusSearch>);

impl KdTree {
    pub(super) fn new(points: &Points) -> Result<Self, PruneError> {
        // Padding the rows to fewer distinct sizes would cost up to eight times the time.
        macro_rules! list_builders {
            ($($features:literal)*) => { [$(build_tree::<$features>),*] };
        }
        let builders: [_; MAX_TREE_FEATURES] =
            list_builders!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        let feature_count = points.rows.features();
        let Some(build) = builders.get(feature_count - 1) else {
            return Err(PruneError::TooManyFeatures { feature_count, limit: MAX_TREE_FEATURES });
        };
        let values = (0..points.len()).flat_map(|point| points.row(point).values().iter());
        build(&values.collect::<Vec<_>>()).map(Self)
    }
}

impl NeighbourIndex for KdTree {
    fn find_nearest(
        &self,
        points: &Points,
        queries: Range<usize>,
        KnnQuery { rank, .. }: KnnQuery,
        SearchBuffers { neighbours, .. }: &mut SearchBuffers,
        visit: &mut dyn FnMut(usize, &Neighbours),
    ) -> bool {
        let mut matches = Vec::new();
        let window = points.len().min(2 * rank as usize);
        for query in queries {
            // The adjacent points in the spatial order are close, and bound the radius from above.
            let first = query.saturating_sub(window / 2).min(points.len() - window);
            let measure = |point| (points.squared_distance(query, point), point as u32);
            matches.clear();
            matches.extend((first..first + window).map(measure));
            let bound =
                compute_error_interval(select_squared_radius(points, &mut matches, rank)).end;
            let search_bound = compute_error_interval(bound).end;
            self.0.search_radius(&points.row(query).values().to_f64(), search_bound, &mut matches);

            let interval =
                compute_error_interval(select_squared_radius(points, &mut matches, rank));
            let certain = matches.iter().filter(|(distance, _)| *distance < interval.start);
            neighbours.points.clear();
            neighbours.points.extend(certain.map(|&(_, point)| point));
            let undecided = matches.iter().filter(|(distance, _)| interval.contains(distance));
            neighbours.resolve_undecided(points, query, rank, undecided.map(|&(_, point)| point));
            visit(query, neighbours);
        }
        true
    }

    fn find_within(
        &self,
        points: &Points,
        queries: Range<usize>,
        squared_radius: f64,
        sets: &mut [Vec<PanelMask>],
    ) -> usize {
        let interval = compute_error_interval(squared_radius);
        let mut filter = RadiusFilter::new(points, squared_radius);
        let mut matches = Vec::new();
        for (query, set) in queries.zip(sets) {
            self.0.search_radius(&points.row(query).values().to_f64(), interval.end, &mut matches);
            for &(approximate, point) in &matches {
                if approximate < interval.start || filter.is_within(query, point as usize) {
                    let mask = mask_point(point as usize);
                    match set.last_mut() {
                        Some(last) if last.panel == mask.panel => last.columns |= mask.columns,
                        _ => set.push(mask),
                    }
                }
            }
        }
        filter.exact_distance_count
    }

    fn estimate_cost(
        &self,
        points: &Points,
        _: usize,
        _: f64,
        found_count: usize,
        _: usize,
    ) -> f64 {
        /// The nanoseconds for each point found, and the factor by which each feature raises that.
        const POINT_COST: f64 = 10.0;
        const FEATURE_FACTOR: f64 = 1.3;
        POINT_COST * FEATURE_FACTOR.powi(points.rows.features() as i32) * found_count as f64
    }
}
