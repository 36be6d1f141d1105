//! One panel of dense points with its bounding box, and a batch of queries from one such cell.

use std::ops::Range;

use widemargin_simd::{Level, Panels, Query};

use super::error_bound::{EXCLUDED, MIN_SIMILARITY};
use crate::bit_set::{PANEL_WIDTH, iterate_bits};

/// −½‖x‖², which turns an inner product into a similarity.
pub(super) fn compute_offset(row: &[f32]) -> f32 {
    (-0.5 * row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>()) as f32
}

/// Packs rows so that a tile gives their similarity to a query.
pub(super) fn pack_rows(rows: &[&[f32]], offsets: impl Iterator<Item = f32>) -> Panels<f32> {
    let mut panels = Panels::zeroed(rows.len(), rows[0].len());
    panels.set_dense(Level::best(), rows);
    let padded = offsets.chain(std::iter::repeat(EXCLUDED)).take(panels.stride());
    padded.enumerate().for_each(|(column, offset)| panels.set_offset(column, offset));
    panels
}

/// The points are centred and scaled.
#[derive(Debug)]
pub(super) struct Cell {
    panel: Panels<f32>,
    /// The same points in row-major order.
    values: Vec<f32>,
    pub(super) offsets: Vec<f32>,
    pub(super) lower_corner: Vec<f32>,
    pub(super) upper_corner: Vec<f32>,
    pub(super) centroid: Vec<f32>,
}

impl Cell {
    pub(super) fn new(values: Vec<f32>, feature_count: usize) -> Self {
        let rows: Vec<&[f32]> = values.chunks(feature_count).collect();
        let offsets: Vec<f32> = rows.iter().map(|row| compute_offset(row)).collect();
        let mut lower_corner = vec![f32::MAX; feature_count];
        let mut upper_corner = vec![f32::MIN; feature_count];
        let mut centroid = vec![0.0; feature_count];
        for row in &rows {
            for (feature, &value) in row.iter().enumerate() {
                lower_corner[feature] = lower_corner[feature].min(value);
                upper_corner[feature] = upper_corner[feature].max(value);
                centroid[feature] += value / rows.len() as f32;
            }
        }
        let panel = pack_rows(&rows, offsets.iter().copied());
        Self { panel, values, offsets, lower_corner, upper_corner, centroid }
    }

    pub(super) fn row(&self, column: usize) -> &[f32] {
        let feature_count = self.centroid.len();
        &self.values[column * feature_count..][..feature_count]
    }
}

/// Consecutive points of one cell, which are compared with other cells a tile at a time.
pub(super) struct QueryBatch<'a> {
    level: Level,
    pub(super) cell: &'a Cell,
    pub(super) columns: Range<usize>,
    /// The lowest similarity that matters to each column of `cell`.
    thresholds: [f32; PANEL_WIDTH],
    active_queries: Vec<Query<'a, f32>>,
    tile: Vec<[f32; PANEL_WIDTH]>,
}

impl<'a> QueryBatch<'a> {
    pub(super) fn new(level: Level, cells: &'a [Cell], queries: &Range<usize>) -> Self {
        let cell = &cells[queries.start / PANEL_WIDTH];
        let first_column = queries.start % PANEL_WIDTH;
        let columns = first_column..first_column + queries.len();
        let mut thresholds = [f32::INFINITY; PANEL_WIDTH];
        thresholds[columns.clone()].fill(MIN_SIMILARITY);
        let tile = vec![[0.0; PANEL_WIDTH]; queries.len()];
        Self { level, cell, columns, thresholds, active_queries: Vec::new(), tile }
    }

    /// `index` counts from the first query of the batch.
    pub(super) fn set_threshold(&mut self, index: usize, threshold: f32) {
        self.thresholds[self.columns.start + index] = threshold;
    }

    pub(super) fn min_threshold(&self) -> f32 {
        self.thresholds[self.columns.clone()].iter().copied().fold(f32::INFINITY, f32::min)
    }

    /// Returns a mask of the queries whose threshold the bounding box of `other` can meet, and for
    /// each of those its similarities to the points of `other`.
    pub(super) fn compute_tile(&mut self, other: &Cell) -> (u64, &[[f32; PANEL_WIDTH]]) {
        let mut active_mask = 1;
        if self.columns.len() > 1 {
            let mut bounds = [0.0; PANEL_WIDTH];
            // A point is a box whose two corners coincide.
            let corners = [&other.lower_corner[..], &other.upper_corner];
            self.level.compute_box_bounds(corners, [&self.cell.panel; 2], &mut bounds);
            active_mask = self.level.mask_at_least(&bounds, &self.thresholds) >> self.columns.start;
        }
        let cell = self.cell;
        let build_query = |index: usize| {
            let column = self.columns.start + index;
            Query::dense(cell.row(column), cell.offsets[column])
        };
        self.active_queries.clear();
        self.active_queries.extend(iterate_bits(active_mask).map(build_query));
        let tile = &mut self.tile[..self.active_queries.len()];
        self.level.products(&self.active_queries, &other.panel, tile.as_flattened_mut());
        (active_mask, tile)
    }
}
