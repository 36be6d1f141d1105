//! The cost and pruning rate of each mode, extrapolated from searches around a few probe rows.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use widemargin_data::sample_evenly;

use crate::bit_set::iterate_points;
use crate::boundary::build_boundary_query;
use crate::dataset::IndexedDataset;
use crate::density::{Parameters, compute_squared_radius, resolve_min_pts};
use crate::error::PruneError;
use crate::index::{KnnQuery, Neighbours, SearchBuffers};
use crate::settings::Settings;

/// One row in this many is probed, within these bounds. A probe takes up to a dozen searches.
const ROWS_PER_PROBE: usize = 100;
const MIN_PROBE_COUNT: usize = 32;
const MAX_PROBE_COUNT: usize = 128;

/// The number of a probe's neighbours that are checked for a reason to keep it.
const CHECKED_NEIGHBOUR_COUNT: usize = 4;

/// The members that represent a neighbourhood's centre, and the limit on the members whose distance
/// to them is measured, as a count and in nanoseconds.
const CENTRE_SAMPLE_SIZE: usize = 5;
const MAX_MEASURED_MEMBERS: usize = 1024;
const MAX_MEASUREMENT_COST: f64 = 100_000.0;

/// The nanoseconds to sort and pack one row, and to rank one nearest neighbour.
const ROW_COST: f64 = 400.0;
const RANK_COST: f64 = 8.0;

/// Once ε is known, each neighbourhood is searched once for its size, and most of them again when a
/// row there is visited or removed. Those searches are not batched, which costs more.
const SEARCHES_PER_POINT: f64 = 2.5;

/// The approximate cost and pruning rate of both modes.
///
/// A rate can be too high by as much as 0.25, since a sample misses some of the reasons to keep a
/// row. Seconds are counted work, at the speed of one core of a recent server, and are usually
/// within a factor of three.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The parameters of density mode, with ε from a sample unless it was set.
    pub parameters: Parameters,
    /// The fraction of the rows that density mode would remove.
    pub rate: f64,
    /// The seconds that density mode would take.
    pub seconds: f64,
    /// The fraction of the rows that boundary mode would remove.
    pub boundary_rate: f64,
    /// The seconds that boundary mode would take.
    pub boundary_seconds: f64,
}

impl Estimate {
    pub(crate) fn compute(
        dataset: &IndexedDataset,
        settings: &Settings,
    ) -> Result<Self, PruneError> {
        let points = &dataset.points;
        let min_pts = resolve_min_pts(dataset, settings);
        let epsilon = match settings.epsilon {
            Some(epsilon) => Measurement { value: epsilon, cost: 0.0 },
            None => average_probes(dataset, settings, &|probe| {
                let nearest = probe.find_nearest(KnnQuery::exact(points, min_pts));
                Measurement { value: nearest.squared_radius.sqrt(), cost: nearest.cost }
            })?,
        };
        let low_pts = settings.resolve_low_pts(min_pts)?;
        let parameters = Parameters { epsilon: epsilon.value, min_pts, low_pts };
        let density =
            average_probes(dataset, settings, &|probe| probe.measure_removal(parameters))?;
        let query = build_boundary_query(dataset, settings);
        let interior = average_probes(dataset, settings, &|probe| probe.measure_interior(query))?;

        let extrapolate_seconds = |point_cost: f64| {
            1e-9 * (ROW_COST * points.row_count() as f64 + point_cost * points.len() as f64)
        };
        Ok(Self {
            parameters,
            rate: density.value,
            seconds: extrapolate_seconds(epsilon.cost + SEARCHES_PER_POINT * density.cost),
            boundary_rate: interior.value * (1.0 - settings.resolve_interior_fraction()),
            boundary_seconds: extrapolate_seconds(interior.cost),
        })
    }
}

/// A value at one probe, and the nanoseconds that pruning would spend there to find it.
struct Measurement {
    value: f64,
    cost: f64,
}

fn average_probes(
    dataset: &IndexedDataset,
    settings: &Settings,
    measure: &(dyn Fn(Probe) -> Measurement + Sync),
) -> Result<Measurement, PruneError> {
    let probe_count = dataset.points.row_count() / ROWS_PER_PROBE;
    let probes = dataset.points.sample_points(probe_count.clamp(MIN_PROBE_COUNT, MAX_PROBE_COUNT));
    let run_probe = |&point: &usize| {
        settings.report_progress(0.0)?;
        Ok(measure(Probe { dataset, point }))
    };
    let measurements: Vec<Measurement> =
        probes.par_iter().map(run_probe).collect::<Result<_, PruneError>>()?;
    let compute_mean = |get_field: fn(&Measurement) -> f64| {
        measurements.iter().map(get_field).sum::<f64>() / measurements.len() as f64
    };
    Ok(Measurement { value: compute_mean(|each| each.value), cost: compute_mean(|each| each.cost) })
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    dataset: &'a IndexedDataset<'a>,
    point: usize,
}

#[derive(Default)]
struct SearchResult {
    points: Vec<u32>,
    squared_radius: f64,
    /// In nanoseconds.
    cost: f64,
}

impl Probe<'_> {
    fn find_nearest(self, query: KnnQuery) -> SearchResult {
        let IndexedDataset { points, index, .. } = self.dataset;
        let mut result = SearchResult::default();
        let mut store = |point, neighbours: &Neighbours| {
            result.points.clone_from(&neighbours.points);
            result.squared_radius = neighbours.compute_squared_radius(points, point);
            // Ties can make the neighbours far more numerous than the rank.
            let ranked_count = neighbours.points.len().max(points.len().min(query.rank as usize));
            result.cost = RANK_COST * ranked_count as f64
                + points.estimate_distance_cost(point) * neighbours.exact_distance_count() as f64;
        };
        let queries = self.point..self.point + 1;
        index.find_nearest(points, queries, query, &mut SearchBuffers::default(), &mut store);
        self.add_index_cost(result, query.max_panels)
    }

    fn find_within(self, squared_radius: f64) -> SearchResult {
        let IndexedDataset { points, index, .. } = self.dataset;
        let mut sets = [Vec::new()];
        let exact_distance_count =
            index.find_within(points, self.point..self.point + 1, squared_radius, &mut sets);
        let members = sets[0].iter().copied().flat_map(iterate_points);
        let result = SearchResult {
            points: members.map(|point| point as u32).collect(),
            squared_radius,
            cost: points.estimate_distance_cost(self.point) * exact_distance_count as f64,
        };
        self.add_index_cost(result, points.panel_count())
    }

    fn add_index_cost(self, mut result: SearchResult, max_panels: usize) -> SearchResult {
        let IndexedDataset { points, index, .. } = self.dataset;
        let SearchResult { squared_radius, points: found, .. } = &result;
        result.cost +=
            index.estimate_cost(points, self.point, *squared_radius, found.len(), max_panels);
        result
    }

    /// The probability that density mode removes a row at this point.
    fn measure_removal(self, Parameters { epsilon, min_pts, low_pts }: Parameters) -> Measurement {
        let count_rows = |result: &SearchResult| -> usize {
            let points = result.points.iter();
            points.map(|&point| self.dataset.points.multiplicity(point as usize) as usize).sum()
        };
        let squared_radius = compute_squared_radius(epsilon);
        let is_protecting = |neighbour: Self| {
            let result = neighbour.find_within(squared_radius);
            let is_boundary = self.dataset.has_mixed_classes(&result.points);
            count_rows(&result) <= if is_boundary { min_pts } else { low_pts }
        };
        let neighbourhood = self.find_within(squared_radius);
        let size = count_rows(&neighbourhood);
        let is_kept =
            size <= min_pts || self.select_outermost(&neighbourhood.points).any(is_protecting);
        let value = if is_kept { 0.0 } else { 1.0 - min_pts as f64 / size as f64 };
        Measurement { value, cost: neighbourhood.cost }
    }

    /// 1 if neither this point nor its neighbours have another class among their nearest neighbours,
    /// and otherwise 0.
    fn measure_interior(self, query: KnnQuery) -> Measurement {
        let is_mixed = |result: &SearchResult| self.dataset.has_mixed_classes(&result.points);
        let nearest = self.find_nearest(query);
        let is_boundary = is_mixed(&nearest)
            || self
                .select_outermost(&nearest.points)
                .any(|other| is_mixed(&other.find_nearest(query)));
        Measurement { value: f64::from(!is_boundary), cost: nearest.cost }
    }

    /// The members farthest from a neighbourhood's centre, whose own neighbourhoods differ the most.
    fn select_outermost(self, members: &[u32]) -> impl Iterator<Item = Self> {
        let points = &self.dataset.points;
        let sample_members =
            |count: usize| sample_evenly(members.iter(), count).map(|&point| point as usize);
        let measure_member = |member: usize| {
            let centres = sample_members(CENTRE_SAMPLE_SIZE);
            (centres.map(|centre| points.squared_distance(member, centre)).sum(), member)
        };
        let member_cost = CENTRE_SAMPLE_SIZE as f64 * points.estimate_distance_cost(self.point);
        let member_count = ((MAX_MEASUREMENT_COST / member_cost) as usize)
            .clamp(4 * CHECKED_NEIGHBOUR_COUNT, MAX_MEASURED_MEMBERS);
        let mut ranked: Vec<(f64, usize)> =
            sample_members(member_count).map(measure_member).collect();
        ranked.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        ranked
            .into_iter()
            .take(CHECKED_NEIGHBOUR_COUNT)
            .map(move |(_, point)| Self { point, ..self })
    }
}
