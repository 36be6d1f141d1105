//! One pass over every ε-neighbourhood: its size, its purity and the points that it protects.

use std::ops::Range;

use widemargin_simd::PanelMask;

use super::parameters::{EPSILON_PROGRESS, Parameters, compute_squared_radius};
use crate::bit_set::{AtomicBitSet, PANEL_WIDTH, iterate_points, mask_point};
use crate::dataset::{IndexedDataset, MIXED_CLASS};
use crate::error::PruneError;
use crate::points::Points;
use crate::settings::Settings;

/// The cache of neighbourhoods takes this much, or the size of the rows if that is more. One that
/// exceeds its equal part is searched again when needed, so memory stays linear.
const MIN_CACHE_BYTES: usize = 64 << 20;

pub(super) const TABLE_PROGRESS: Range<f64> = EPSILON_PROGRESS.end..0.7;

#[derive(Debug)]
pub(super) struct NeighbourhoodInfo {
    /// The number of rows.
    pub(super) size: u32,
    pub(super) is_interior: bool,
    cached_members: Option<Box<[PanelMask]>>,
}

impl NeighbourhoodInfo {
    pub(super) fn quota(&self, parameters: Parameters) -> usize {
        if self.is_interior { parameters.low_pts } else { parameters.min_pts }
    }
}

#[derive(Debug)]
pub(super) struct NeighbourhoodTable {
    pub(super) parameters: Parameters,
    /// One for each point.
    pub(super) entries: Vec<NeighbourhoodInfo>,
    pub(super) protected_points: AtomicBitSet,
    squared_radius: f64,
}

impl NeighbourhoodTable {
    pub(super) fn new(
        dataset: &IndexedDataset,
        settings: &Settings,
        parameters: Parameters,
    ) -> Result<Self, PruneError> {
        let points = &dataset.points;
        let squared_radius = compute_squared_radius(parameters.epsilon);
        let protected_points = AtomicBitSet::new(points.len());
        let summaries: Vec<PanelSummary> =
            (0..points.panel_count()).map(|panel| PanelSummary::new(dataset, panel)).collect();
        let cache_bytes = MIN_CACHE_BYTES.max(size_of::<f64>() * points.rows.values().len());
        let max_cached_masks = cache_bytes / points.len() / size_of::<PanelMask>();

        let build_entry = |(point, members): (usize, &Vec<PanelMask>)| {
            let class = dataset.point_classes[point];
            let count_rows =
                |mask: &PanelMask| summaries[mask.panel as usize].count_rows(points, *mask);
            let has_only_class = |mask: &PanelMask| {
                mask.columns & !summaries[mask.panel as usize].select_class(class) == 0
            };
            let entry = NeighbourhoodInfo {
                size: members.iter().map(count_rows).sum(),
                is_interior: class != MIXED_CLASS && members.iter().all(has_only_class),
                cached_members: (members.len() <= max_cached_masks).then(|| members[..].into()),
            };
            if entry.size as usize <= entry.quota(parameters) {
                members.iter().for_each(|&mask| protected_points.insert(mask));
            }
            entry
        };
        let search_panel = |sets: &mut Vec<Vec<PanelMask>>, queries: Range<usize>| {
            sets.resize(PANEL_WIDTH, Vec::new());
            sets.iter_mut().for_each(Vec::clear);
            dataset.index.find_within(points, queries.clone(), squared_radius, sets);
            queries.zip(&*sets).map(build_entry).collect::<Vec<_>>()
        };
        let panels = dataset.map_panels(settings, TABLE_PROGRESS, search_panel)?;
        let entries = panels.into_iter().flatten().collect();
        Ok(Self { parameters, entries, protected_points, squared_radius })
    }

    /// Replaces `members` by the points within ε of `point`.
    pub(super) fn load_neighbourhood(
        &self,
        dataset: &IndexedDataset,
        point: usize,
        members: &mut Vec<PanelMask>,
    ) {
        members.clear();
        if let Some(cached) = &self.entries[point].cached_members {
            members.extend_from_slice(cached);
        } else {
            let sets = std::slice::from_mut(members);
            dataset.index.find_within(&dataset.points, point..point + 1, self.squared_radius, sets);
        }
    }
}

/// One panel's attributes as bit masks, so that a subset is tested without visiting its points.
struct PanelSummary {
    duplicated_columns: u64,
    /// Each class that occurs, with its columns.
    class_columns: Vec<(u32, u64)>,
}

impl PanelSummary {
    fn new(dataset: &IndexedDataset, panel: usize) -> Self {
        let mut summary = Self { duplicated_columns: 0, class_columns: Vec::new() };
        for point in dataset.points.panel(panel) {
            let bit = mask_point(point).columns;
            if dataset.points.multiplicity(point) > 1 {
                summary.duplicated_columns |= bit;
            }
            let class = dataset.point_classes[point];
            match summary.class_columns.iter_mut().find(|(other, _)| *other == class) {
                Some((_, columns)) => *columns |= bit,
                None => summary.class_columns.push((class, bit)),
            }
        }
        summary
    }

    fn select_class(&self, class: u32) -> u64 {
        let entry = self.class_columns.iter().find(|&&(other, _)| other == class);
        entry.map_or(0, |&(_, columns)| columns)
    }

    fn count_rows(&self, points: &Points, mask: PanelMask) -> u32 {
        let duplicated = PanelMask { columns: mask.columns & self.duplicated_columns, ..mask };
        let extra_rows = iterate_points(duplicated).map(|point| points.multiplicity(point) - 1);
        mask.columns.count_ones() + extra_rows.sum::<u32>()
    }
}
