//! The removal of rows. Each removal depends on the earlier ones, so this part is sequential.
//!
//! Counts only decrease, so a row that is not removable now never will be, and is not checked again.

use std::cmp::Reverse;

use rand::seq::SliceRandom;
use widemargin_data::seeded_rng;
use widemargin_simd::{Level, PanelMask};

use super::parameters::Parameters;
use super::table::{NeighbourhoodTable, TABLE_PROGRESS};
use crate::bit_set::{AtomicBitSet, PANEL_WIDTH, iterate_points, mask_point};
use crate::dataset::IndexedDataset;
use crate::error::PruneError;
use crate::settings::Settings;

const LOADS_PER_PROGRESS_REPORT: usize = 16;

/// Returns the rows that density pruning keeps, ascending.
pub(crate) fn select_by_density(
    dataset: &IndexedDataset,
    settings: &Settings,
    parameters: Parameters,
) -> Result<Vec<usize>, PruneError> {
    let table = NeighbourhoodTable::new(dataset, settings, parameters)?;
    Thinning::new(dataset, settings, &table).run()
}

/// A row at its position in the visiting order.
#[derive(Clone, Copy)]
struct Visit {
    row: u32,
    point: u32,
    class: u32,
    is_removed: bool,
}

struct Thinning<'a> {
    dataset: &'a IndexedDataset<'a>,
    settings: &'a Settings,
    table: &'a NeighbourhoodTable,
    level: Level,
    visits: Vec<Visit>,
    /// For each point, the number of rows that remain in its neighbourhood.
    counts: Vec<[u32; PANEL_WIDTH]>,
    class_sizes: Vec<usize>,
    /// For each point, the positions in `visits` of its rows that may still be removable.
    removable_visits: Vec<Vec<u32>>,
    /// The points that have no such row.
    exhausted_points: AtomicBitSet,
    /// The neighbourhood of `loaded_point`, which a duplicate of that point can reuse.
    neighbourhood: Vec<PanelMask>,
    loaded_point: Option<u32>,
    load_count: usize,
}

impl<'a> Thinning<'a> {
    fn new(
        dataset: &'a IndexedDataset<'a>,
        settings: &'a Settings,
        table: &'a NeighbourhoodTable,
    ) -> Self {
        let visits = order_visits(dataset, settings);
        let mut removable_visits = vec![Vec::new(); dataset.points.len()];
        for (position, visit) in (0..).zip(&visits) {
            if !table.protected_points.contains(visit.point as usize) {
                removable_visits[visit.point as usize].push(position);
            }
        }
        let mut counts = vec![[0; PANEL_WIDTH]; dataset.points.panel_count()];
        for (count, entry) in counts.as_flattened_mut().iter_mut().zip(&table.entries) {
            *count = entry.size;
        }
        Self {
            dataset,
            settings,
            table,
            level: Level::best(),
            visits,
            counts,
            class_sizes: dataset.class_sizes.clone(),
            removable_visits,
            exhausted_points: AtomicBitSet::new(dataset.points.len()),
            neighbourhood: Vec::new(),
            loaded_point: None,
            load_count: 0,
        }
    }

    fn run(mut self) -> Result<Vec<usize>, PruneError> {
        let mut candidates = Vec::new();
        for current in 0..self.visits.len() {
            let Visit { point, is_removed, .. } = self.visits[current];
            let quota = self.table.entries[point as usize].quota(self.table.parameters);
            if is_removed || self.get_count(point) <= quota {
                continue;
            }
            self.load_neighbourhood(point, current)?;
            self.list_candidates(&mut candidates);
            for &(_, position) in &candidates {
                if self.get_count(point) <= quota {
                    break;
                }
                let candidate = self.visits[position as usize];
                if position as usize != current && self.is_removable(candidate) {
                    self.load_neighbourhood(candidate.point, current)?;
                    self.level.decrement_counts(&self.neighbourhood, &mut self.counts);
                    self.class_sizes[candidate.class as usize] -= 1;
                    self.visits[position as usize].is_removed = true;
                }
            }
        }
        let remaining = self.visits.iter().filter(|visit| !visit.is_removed);
        let mut kept: Vec<usize> = remaining.map(|visit| visit.row as usize).collect();
        kept.sort_unstable();
        Ok(kept)
    }

    fn get_count(&self, point: u32) -> usize {
        self.counts.as_flattened()[point as usize] as usize
    }

    /// For a row that is not protected.
    fn is_removable(&self, Visit { point, class, is_removed, .. }: Visit) -> bool {
        let min_pts = self.table.parameters.min_pts;
        !is_removed && self.get_count(point) > min_pts && self.class_sizes[class as usize] > min_pts
    }

    /// Loads the neighbourhood of `point`, and periodically reports the position `current`.
    fn load_neighbourhood(&mut self, point: u32, current: usize) -> Result<(), PruneError> {
        if self.loaded_point.replace(point) == Some(point) {
            return Ok(());
        }
        self.table.load_neighbourhood(self.dataset, point as usize, &mut self.neighbourhood);
        self.load_count += 1;
        if !self.load_count.is_multiple_of(LOADS_PER_PROGRESS_REPORT) {
            return Ok(());
        }
        let fraction = current as f64 / self.visits.len() as f64;
        self.settings.report_progress(TABLE_PROGRESS.end + (1.0 - TABLE_PROGRESS.end) * fraction)
    }

    /// Lists the removable rows of the loaded neighbourhood, by descending count and then position.
    fn list_candidates(&mut self, candidates: &mut Vec<(Reverse<u32>, u32)>) {
        candidates.clear();
        for &mask in &self.neighbourhood {
            for point in iterate_points(self.exhausted_points.subtract_from(mask)) {
                let mut positions = std::mem::take(&mut self.removable_visits[point]);
                positions.retain(|&position| self.is_removable(self.visits[position as usize]));
                if positions.is_empty() {
                    self.exhausted_points.insert(mask_point(point));
                }
                let count = Reverse(self.counts.as_flattened()[point]);
                candidates.extend(positions.iter().map(|&position| (count, position)));
                self.removable_visits[point] = positions;
            }
        }
        candidates.sort_unstable();
    }
}

fn order_visits(dataset: &IndexedDataset, settings: &Settings) -> Vec<Visit> {
    let mut rows = dataset.active_rows.clone();
    if !settings.keeps_input_order {
        rows.shuffle(&mut seeded_rng(settings.seed));
    }
    let row_points = dataset.map_rows_to_points();
    let build_visit = |row: u32| {
        let point = row_points[row as usize]?;
        Some(Visit { row, point, class: dataset.row_classes[row as usize], is_removed: false })
    };
    rows.into_iter().filter_map(build_visit).collect()
}
