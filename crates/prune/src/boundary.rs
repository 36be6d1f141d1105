//! Boundary mode: keep the rows that a margin depends on, and a stratified sample of the interior.

use std::ops::Range;

use rand::RngExt;
use widemargin_data::seeded_rng;

use crate::bit_set::{AtomicBitSet, PANEL_WIDTH, mask_point};
use crate::dataset::{IndexedDataset, MIXED_CLASS, find_common_class};
use crate::error::PruneError;
use crate::index::{KnnQuery, Neighbours, SearchBuffers};
use crate::settings::Settings;

/// The multiply-adds that an approximate search may spend: about three seconds of one core.
const WORK_BUDGET: usize = 100_000_000_000;

/// The cost of a distance beyond its features, in multiply-adds.
const DISTANCE_OVERHEAD: usize = 12;

/// However large the data, each row is compared with this many panels of likely neighbours.
const MIN_PANEL_COUNT: usize = 24;

pub(crate) struct BoundarySelection {
    /// Each kept row with its representative weight, by ascending index.
    pub(crate) weighted_rows: Vec<(usize, f64)>,
    pub(crate) is_exact: bool,
}

pub(crate) fn build_boundary_query(dataset: &IndexedDataset, settings: &Settings) -> KnnQuery {
    let points = &dataset.points;
    let exact_query = KnnQuery::exact(points, settings.resolve_neighbour_count());
    if settings.is_exhaustive {
        return exact_query;
    }
    let panel_work = PANEL_WIDTH * (points.rows.features() + DISTANCE_OVERHEAD);
    let max_panels = (WORK_BUDGET / panel_work / points.len()).max(MIN_PANEL_COUNT);
    KnnQuery { max_panels, ..exact_query }
}

pub(crate) fn select_boundary_rows(
    dataset: &IndexedDataset,
    settings: &Settings,
    weights: Option<&[f64]>,
) -> Result<BoundarySelection, PruneError> {
    let (boundary_points, is_exact) = find_boundary_points(dataset, settings)?;
    let get_weight = |row: u32| weights.map_or(1.0, |weights| weights[row as usize]);
    let mut weighted_rows = Vec::new();
    let mut interior_rows_by_class = vec![Vec::new(); dataset.class_sizes.len()];
    for (point, &class) in dataset.point_classes.iter().enumerate() {
        let rows = dataset.points.members(point);
        let boundary_row_count = match class {
            _ if !boundary_points.contains(point) => 0,
            MIXED_CLASS => rows.len(),
            // No row has more duplicates of one point among its k nearest neighbours than k.
            _ => rows.len().min(settings.resolve_neighbour_count()),
        };
        let (boundary_rows, interior_rows) = rows.split_at(boundary_row_count);
        weighted_rows.extend(boundary_rows.iter().map(|&row| (row as usize, get_weight(row))));
        for &row in interior_rows {
            interior_rows_by_class[dataset.row_classes[row as usize] as usize].push(row);
        }
    }

    // Dense points are in spatial order, so each run of them is a spatial stratum.
    let mut rng = seeded_rng(settings.seed);
    for rows in interior_rows_by_class {
        let stratum_count =
            (settings.resolve_interior_fraction() * rows.len() as f64).ceil() as u64;
        let compute_offset = |stratum: u64| (stratum * rows.len() as u64 / stratum_count) as usize;
        for stratum in 0..stratum_count {
            let members = &rows[compute_offset(stratum)..compute_offset(stratum + 1)];
            let representative = if settings.keeps_input_order {
                members[members.len() / 2]
            } else {
                members[rng.random_range(0..members.len())]
            };
            let total_weight = members.iter().map(|&row| get_weight(row)).sum();
            weighted_rows.push((representative as usize, total_weight));
        }
    }
    weighted_rows.sort_unstable_by_key(|&(row, _)| row);
    Ok(BoundarySelection { weighted_rows, is_exact })
}

/// Returns each point that has another class among its nearest neighbours, with those neighbours,
/// and whether the search was exact.
fn find_boundary_points(
    dataset: &IndexedDataset,
    settings: &Settings,
) -> Result<(AtomicBitSet, bool), PruneError> {
    let IndexedDataset { points, index, point_classes, .. } = dataset;
    let query = build_boundary_query(dataset, settings);
    let boundary_points = AtomicBitSet::new(points.len());
    let panel_classes: Vec<u32> = point_classes
        .chunks(PANEL_WIDTH)
        .map(|classes| find_common_class(classes.iter().copied()))
        .collect();
    let is_interior_panel = |queries: &Range<usize>| {
        let class = panel_classes[queries.start / PANEL_WIDTH];
        let have_same_class =
            |panels: Vec<usize>| panels.iter().all(|&panel| panel_classes[panel] == class);
        class != MIXED_CLASS
            && index.find_enclosing_panels(queries, query.rank).is_some_and(have_same_class)
    };
    let search_panel = |buffers: &mut SearchBuffers, queries: Range<usize>| {
        let mut insert_if_mixed = |_, neighbours: &Neighbours| {
            if dataset.has_mixed_classes(&neighbours.points) {
                for &point in &neighbours.points {
                    boundary_points.insert(mask_point(point as usize));
                }
            }
        };
        is_interior_panel(&queries)
            || index.find_nearest(points, queries, query, buffers, &mut insert_if_mixed)
    };
    let exact_flags = dataset.map_panels(settings, 0.0..1.0, search_panel)?;
    Ok((boundary_points, !exact_flags.contains(&false)))
}
