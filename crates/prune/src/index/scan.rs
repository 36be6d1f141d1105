//! A scan of dense rows in `f32` tiles, which skips each cell whose bounding box is too distant.

use std::ops::Range;

use rayon::prelude::*;
use widemargin_data::sample_evenly;
use widemargin_simd::{Level, PanelMask, Panels, Query, TopKBuffer};

use super::candidates::{CandidateLists, Neighbours, SearchBuffers};
use super::cell::{Cell, QueryBatch, compute_offset, pack_rows};
use super::error_bound::{
    EXCLUDED, ErrorBound, MIN_SIMILARITY, RadiusFilter, compute_scale, is_exact_in_f32,
};
use super::query::{KnnQuery, NeighbourIndex};
use crate::bit_set::{PANEL_WIDTH, iterate_bits};
use crate::points::Points;

/// The number of points whose median is the origin. Centring keeps norms, and so errors, small.
const CENTRE_SAMPLE_SIZE: usize = 127;

/// The initial candidates come from this many cells more than the rank needs. They set the
/// thresholds that prune the remaining cells.
const EXTRA_INITIAL_CELLS: usize = 6;

#[derive(Debug)]
pub(super) struct ScanIndex {
    level: Level,
    scale: f64,
    /// Whether every similarity is exact, so that ties, frequent in integer rows, need no check.
    is_exact: bool,
    cells: Vec<Cell>,
    /// Each of these has one column for each cell.
    lower_corners: Panels<f32>,
    upper_corners: Panels<f32>,
    centroids: Panels<f32>,
}

impl ScanIndex {
    pub(super) fn new(points: &Points) -> Self {
        let feature_count = points.rows.features();
        let centre = estimate_medians(points);
        let iterate_centred = |point: usize| {
            points.row(point).entries().map(|(feature, value)| value - centre[feature])
        };
        let find_max_abs =
            |point| iterate_centred(point).fold(0.0, |max, value| value.abs().max(max));
        let max_abs_value =
            (0..points.len()).into_par_iter().map(find_max_abs).reduce(|| 0.0, f64::max);
        let scale = compute_scale(max_abs_value);
        let max_squared_norm = max_abs_value * max_abs_value * feature_count as f64;
        let build_cell = |panel| {
            let mut values = Vec::with_capacity(PANEL_WIDTH * feature_count);
            for point in points.panel(panel) {
                iterate_centred(point).for_each(|value| values.push((scale * value) as f32));
            }
            Cell::new(values, feature_count)
        };
        let cells: Vec<Cell> = (0..points.panel_count()).into_par_iter().map(build_cell).collect();
        let pack_field = |get_field: fn(&Cell) -> &[f32]| {
            let rows: Vec<&[f32]> = cells.iter().map(get_field).collect();
            pack_rows(&rows, rows.iter().map(|row| compute_offset(row)))
        };
        Self {
            level: Level::best(),
            scale,
            is_exact: is_exact_in_f32(max_squared_norm) && points.are_integers(),
            lower_corners: pack_field(|cell| &cell.lower_corner),
            upper_corners: pack_field(|cell| &cell.upper_corner),
            centroids: pack_field(|cell| &cell.centroid),
            cells,
        }
    }

    fn compute_error_bound(&self, point: usize) -> ErrorBound {
        let cell = &self.cells[point / PANEL_WIDTH];
        if self.is_exact {
            return ErrorBound::ZERO;
        }
        ErrorBound::new(cell.offsets[point % PANEL_WIDTH], cell.centroid.len())
    }

    /// For each cell, an upper bound on the similarity between its points and any of `queries`.
    fn compute_cell_bounds(&self, queries: &Range<usize>) -> Vec<f32> {
        let cell = &self.cells[queries.start / PANEL_WIDTH];
        let corners = match queries.len() {
            1 => [cell.row(queries.start % PANEL_WIDTH); 2],
            _ => [&cell.lower_corner[..], &cell.upper_corner],
        };
        let mut bounds = vec![0.0; self.lower_corners.stride()];
        self.level.compute_box_bounds(
            corners,
            [&self.lower_corners, &self.upper_corners],
            &mut bounds,
        );
        bounds[self.cells.len()..].fill(EXCLUDED);
        bounds
    }

    /// The cells whose bound is at least `threshold`.
    fn filter_cells(&self, queries: &Range<usize>, threshold: f32) -> Vec<usize> {
        let thresholds = [threshold; PANEL_WIDTH];
        let mut cells = Vec::new();
        for (group, bounds) in self.compute_cell_bounds(queries).as_chunks().0.iter().enumerate() {
            let mask = self.level.mask_at_least(bounds, &thresholds);
            cells.extend(iterate_bits(mask).map(|bit| group * PANEL_WIDTH + bit));
        }
        cells
    }

    /// Returns up to `count` cells by descending score, and whether that is all but the excluded.
    fn select_top_cells(&self, scores: &[f32], count: usize) -> (Vec<u32>, bool) {
        let mut list = TopKBuffer::default();
        list.reset(MIN_SIMILARITY);
        self.level.insert_panels(scores.as_chunks().0, 0, &mut list);
        let is_complete = list.values().len() <= count;
        if !is_complete {
            let threshold = self.level.select_by_rank(&mut list, count as u32..=count as u32, None);
            self.level.raise_threshold(&mut list, threshold);
        }
        let mut cells = list.columns().to_vec();
        cells.sort_by(|&left, &right| scores[right as usize].total_cmp(&scores[left as usize]));
        cells.truncate(count);
        (cells, is_complete)
    }

    fn scan_cells(&self, cells: &[u32], batch: &mut QueryBatch, candidates: &mut CandidateLists) {
        for &cell in cells {
            let (active_mask, tile) = batch.compute_tile(&self.cells[cell as usize]);
            self.level.insert_tile(tile, cell as usize, active_mask, &mut candidates.lists);
            for index in iterate_bits(active_mask) {
                candidates.trim_list(self.level, index);
                batch.set_threshold(index, candidates.lists[index].threshold());
            }
        }
    }
}

fn estimate_medians(points: &Points) -> Vec<f64> {
    let sample = sample_evenly(0..points.len(), CENTRE_SAMPLE_SIZE);
    let find_median = |feature: usize| {
        let mut values: Vec<f64> =
            sample.clone().map(|point| points.row(point).get(feature)).collect();
        *values.select_nth_unstable_by(sample.len() / 2, f64::total_cmp).1
    };
    (0..points.rows.features()).map(find_median).collect()
}

impl NeighbourIndex for ScanIndex {
    fn find_nearest(
        &self,
        points: &Points,
        queries: Range<usize>,
        KnnQuery { rank, max_panels }: KnnQuery,
        SearchBuffers { neighbours, candidates }: &mut SearchBuffers,
        visit: &mut dyn FnMut(usize, &Neighbours),
    ) -> bool {
        let mut batch = QueryBatch::new(self.level, &self.cells, &queries);
        candidates.reset(rank, queries.clone().map(|query| self.compute_error_bound(query)));
        // Cells are scanned in order of their centroid's similarity to that of the queries' cell.
        let mut scores = vec![0.0; self.centroids.stride()];
        let centroid = Query::dense(&batch.cell.centroid, compute_offset(&batch.cell.centroid));
        self.level.products(&[centroid], &self.centroids, &mut scores);
        // Their own cell is first despite rounding, so that each query finds itself.
        scores[queries.start / PANEL_WIDTH] = 1.0;

        let initial_count = (rank as usize).div_ceil(PANEL_WIDTH) + EXTRA_INITIAL_CELLS;
        let (initial_cells, _) = self.select_top_cells(&scores, initial_count);
        self.scan_cells(&initial_cells, &mut batch, candidates);
        initial_cells.iter().for_each(|&cell| scores[cell as usize] = EXCLUDED);
        let threshold = batch.min_threshold();
        for (score, bound) in scores.iter_mut().zip(self.compute_cell_bounds(&queries)) {
            *score = if bound >= threshold { *score } else { EXCLUDED };
        }
        let (remaining_cells, is_exact) = self.select_top_cells(&scores, max_panels);
        self.scan_cells(&remaining_cells, &mut batch, candidates);

        for (index, query) in queries.enumerate() {
            candidates.resolve_list(self.level, points, index, query, neighbours);
            visit(query, neighbours);
        }
        is_exact
    }

    fn find_enclosing_panels(&self, queries: &Range<usize>, rank: u32) -> Option<Vec<usize>> {
        let cell = &self.cells[queries.start / PANEL_WIDTH];
        if cell.offsets.len() < rank as usize {
            return None;
        }
        // The queries' own cell has enough points, all within its diagonal.
        let corners = cell.upper_corner.iter().zip(&cell.lower_corner);
        let diagonal: Vec<f32> = corners.map(|(upper, lower)| upper - lower).collect();
        let min_offset = cell.offsets.iter().copied().fold(0.0, f32::min);
        let error_bound = ErrorBound::new(min_offset, diagonal.len());
        let [threshold, _] = error_bound.bracket_computed(compute_offset(&diagonal));
        Some(self.filter_cells(queries, threshold))
    }

    fn find_within(
        &self,
        points: &Points,
        queries: Range<usize>,
        squared_radius: f64,
        sets: &mut [Vec<PanelMask>],
    ) -> usize {
        let mut batch = QueryBatch::new(self.level, &self.cells, &queries);
        let bracket_query =
            |query| self.compute_error_bound(query).bracket_radius(squared_radius, self.scale);
        let thresholds: Vec<[f32; 2]> = queries.clone().map(bracket_query).collect();
        for (index, &[possible, _]) in thresholds.iter().enumerate() {
            batch.set_threshold(index, possible);
        }

        let mut filter = RadiusFilter::new(points, squared_radius);
        let mut active_thresholds = Vec::new();
        let mut masks = vec![[0; 2]; queries.len()];
        for cell in self.filter_cells(&queries, batch.min_threshold()) {
            let (active_mask, tile) = batch.compute_tile(&self.cells[cell]);
            active_thresholds.clear();
            active_thresholds.extend(iterate_bits(active_mask).map(|index| thresholds[index]));
            self.level.mask_rows_at_least(tile, &active_thresholds, &mut masks);
            for (index, &masks) in iterate_bits(active_mask).zip(&masks) {
                filter.append_panel(queries.start + index, cell, masks, &mut sets[index]);
            }
        }
        filter.exact_distance_count
    }

    fn estimate_cost(
        &self,
        points: &Points,
        point: usize,
        squared_radius: f64,
        _: usize,
        max_panels: usize,
    ) -> f64 {
        /// The nanoseconds to compare one query with a panel, and the increase for each feature.
        const PANEL_COST: f64 = 12.0;
        const FEATURE_COST: f64 = 0.6;
        let [threshold, _] =
            self.compute_error_bound(point).bracket_radius(squared_radius, self.scale);
        let scanned_count = self.filter_cells(&(point..point + 1), threshold).len().min(max_panels);
        let panel_count = scanned_count + self.cells.len() / PANEL_WIDTH;
        panel_count as f64 * (PANEL_COST + FEATURE_COST * points.rows.features() as f64)
    }
}
