//! The distinct rows, called points. Duplicates share every distance, so they are searched once.

use std::ops::Range;

use rayon::prelude::*;
use widemargin_data::{Row, Rows};

use crate::bit_set::PANEL_WIDTH;
use crate::spatial_order::{SortEntry, sort_spatially};

/// Distinct rows. If they are dense, nearby points have nearby indices.
#[derive(Debug)]
pub(crate) struct Points<'a> {
    pub(crate) rows: Rows<'a>,
    /// The rows at point `p` are `members[offsets[p]..offsets[p + 1]]`, ascending.
    members: Vec<u32>,
    offsets: Vec<u32>,
}

impl<'a> Points<'a> {
    /// The points of `active_rows`, which is not empty.
    pub(crate) fn new(rows: Rows<'a>, active_rows: &[u32]) -> Self {
        let get_row = |row: u32| rows.row(row as usize);
        let mut hashed_rows: Vec<(u64, u32)> =
            active_rows.par_iter().map(|&row| (get_row(row).compute_hash(), row)).collect();
        hashed_rows.par_sort_unstable();
        // A hash collision can split a point in two, which costs time but changes no distance.
        let are_duplicates = |&(left_hash, left): &(u64, u32),
                              &(right_hash, right): &(u64, u32)| {
            left_hash == right_hash && get_row(left).has_same_values(get_row(right))
        };
        let groups: Vec<&[(u64, u32)]> = hashed_rows.chunk_by(are_duplicates).collect();
        let mut order: Vec<SortEntry> =
            (0..).zip(&groups).map(|(index, group)| SortEntry::new(index, group[0].1)).collect();
        if !rows.is_sparse() {
            sort_spatially(&rows, &mut order);
        }
        let mut members = Vec::with_capacity(active_rows.len());
        let mut offsets = vec![0];
        for entry in order {
            members.extend(groups[entry.index as usize].iter().map(|&(_, row)| row));
            offsets.push(members.len() as u32);
        }
        Self { rows, members, offsets }
    }

    pub(crate) fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of rows at all points.
    pub(crate) fn row_count(&self) -> usize {
        self.members.len()
    }

    pub(crate) fn panel_count(&self) -> usize {
        self.len().div_ceil(PANEL_WIDTH)
    }

    /// The points of a panel.
    pub(crate) fn panel(&self, panel: usize) -> Range<usize> {
        panel * PANEL_WIDTH..self.len().min((panel + 1) * PANEL_WIDTH)
    }

    /// The points of about `count` rows that are evenly spaced in the spatial order, and so are a
    /// stratified sample.
    pub(crate) fn sample_points(&self, count: usize) -> Vec<usize> {
        let step = self.row_count().div_ceil(count);
        let find_point =
            |position| self.offsets.partition_point(|&offset| offset as usize <= position) - 1;
        (step / 2..self.row_count()).step_by(step).map(find_point).collect()
    }

    pub(crate) fn has_duplicates(&self) -> bool {
        self.row_count() > self.len()
    }

    /// Whether every value is an integer, as in one-hot and count features.
    pub(crate) fn are_integers(&self) -> bool {
        let is_integer = |value: f64| value == f64::from(value as i32);
        (0..self.len()).all(|point| self.row(point).values().iter().all(is_integer))
    }

    /// The indices of the rows at a point.
    #[inline]
    pub(crate) fn members(&self, point: usize) -> &[u32] {
        &self.members[self.offsets[point] as usize..self.offsets[point + 1] as usize]
    }

    /// The number of rows at a point.
    #[inline]
    pub(crate) fn multiplicity(&self, point: usize) -> u32 {
        self.offsets[point + 1] - self.offsets[point]
    }

    #[inline]
    pub(crate) fn row(&self, point: usize) -> Row<'_> {
        self.rows.row(self.members[self.offsets[point] as usize] as usize)
    }

    /// The one definition of distance. An index only narrows down where it must be computed.
    #[inline]
    pub(crate) fn squared_distance(&self, first: usize, second: usize) -> f64 {
        self.row(first).squared_distance(self.row(second))
    }

    /// The approximate nanoseconds that one distance from `point` takes.
    pub(crate) fn estimate_distance_cost(&self, point: usize) -> f64 {
        const CALL_COST: f64 = 15.0;
        /// Merging two sparse rows mispredicts a branch at almost every value.
        const SPARSE_VALUE_COST: f64 = 14.0;
        const DENSE_VALUE_COST: f64 = 0.8;
        let value_cost = if self.rows.is_sparse() { SPARSE_VALUE_COST } else { DENSE_VALUE_COST };
        CALL_COST + value_cost * self.row(point).values().len() as f64
    }
}
