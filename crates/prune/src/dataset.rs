//! Labelled rows, validated, deduplicated and indexed for neighbour search.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;
use widemargin_data::{Classes, DataError, Label, Rows, check_weights};

use crate::error::PruneError;
use crate::index::{NeighbourIndex, Search, build_index, choose_layout};
use crate::points::Points;
use crate::settings::Settings;

/// Row indices and counts are stored in 32 bits.
const MAX_ROW_COUNT: usize = i32::MAX as usize;

/// A squared distance between rows of smaller values cannot overflow.
const MAX_ABS_VALUE: f64 = 1e140;

/// The class of a group whose members have different classes.
pub(crate) const MIXED_CLASS: u32 = u32::MAX;

/// The class that all have, or else [`MIXED_CLASS`].
pub(crate) fn find_common_class(mut classes: impl Iterator<Item = u32>) -> u32 {
    let first = classes.next().unwrap_or(MIXED_CLASS);
    if classes.all(|class| class == first) { first } else { MIXED_CLASS }
}

#[derive(Debug)]
pub(crate) struct IndexedDataset<'a> {
    pub(crate) points: Points<'a>,
    pub(crate) index: Box<dyn NeighbourIndex>,
    pub(crate) search: Search,
    /// The rows of positive weight, ascending.
    pub(crate) active_rows: Vec<u32>,
    /// The class of every row, active or not.
    pub(crate) row_classes: Vec<u32>,
    /// The number of active rows in each class.
    pub(crate) class_sizes: Vec<usize>,
    /// The class of each point, or [`MIXED_CLASS`].
    pub(crate) point_classes: Vec<u32>,
}

impl<'a> IndexedDataset<'a> {
    pub(crate) fn new<L: Label>(
        settings: &Settings,
        rows: Rows<'a>,
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<(Self, Classes<L>), PruneError> {
        settings.validate()?;
        DataError::check_length("labels", labels.len(), rows.len())?;
        check_weights(weights, rows.len())?;
        let (classes, row_classes) = Classes::encode(labels)?;
        let dataset =
            Self::from_class_indices(settings, rows, row_classes, classes.len(), weights)?;
        Ok((dataset, classes))
    }

    fn from_class_indices(
        settings: &Settings,
        rows: Rows<'a>,
        row_classes: Vec<u32>,
        class_count: usize,
        weights: Option<&[f64]>,
    ) -> Result<Self, PruneError> {
        match rows.len() {
            0 => return Err(DataError::NoRows.into()),
            1..=MAX_ROW_COUNT => {}
            row_count => return Err(PruneError::TooManyRows { row_count, limit: MAX_ROW_COUNT }),
        }
        let has_weight = |&row: &u32| weights.is_none_or(|weights| weights[row as usize] > 0.0);
        let active_rows: Vec<u32> = (0..rows.len() as u32).filter(has_weight).collect();
        check_magnitudes(&rows, &active_rows)?;
        let mut class_sizes = vec![0; class_count];
        for &row in &active_rows {
            class_sizes[row_classes[row as usize] as usize] += 1;
        }

        settings.report_progress(0.0)?;
        let points = Points::new(choose_layout(rows), &active_rows);
        settings.report_progress(0.0)?;
        let (index, search) = build_index(&points, settings.search)?;
        let classify_point = |point| {
            find_common_class(points.members(point).iter().map(|&row| row_classes[row as usize]))
        };
        let point_classes = (0..points.len()).map(classify_point).collect();
        Ok(Self { points, index, search, active_rows, row_classes, class_sizes, point_classes })
    }

    /// Whether the rows at these points have more than one class.
    pub(crate) fn has_mixed_classes(&self, points: &[u32]) -> bool {
        let classes = points.iter().map(|&point| self.point_classes[point as usize]);
        find_common_class(classes) == MIXED_CLASS
    }

    /// The point of each row, or `None` if the row is not active.
    pub(crate) fn map_rows_to_points(&self) -> Vec<Option<u32>> {
        let mut row_points = vec![None; self.row_classes.len()];
        for point in 0..self.points.len() {
            for &row in self.points.members(point) {
                row_points[row as usize] = Some(point as u32);
            }
        }
        row_points
    }

    /// Calls `process_panel` on each panel's points in parallel, and reports that as the interval
    /// `progress`. Each task gets its own scratch value.
    pub(crate) fn map_panels<S: Default, T: Send>(
        &self,
        settings: &Settings,
        progress: Range<f64>,
        process_panel: impl Fn(&mut S, Range<usize>) -> T + Sync,
    ) -> Result<Vec<T>, PruneError> {
        let panel_count = self.points.panel_count();
        let started_count = AtomicUsize::new(0);
        let run_task = |scratch: &mut S, panel| {
            let fraction = started_count.fetch_add(1, Relaxed) as f64 / panel_count as f64;
            settings
                .report_progress(progress.start + fraction * (progress.end - progress.start))?;
            Ok(process_panel(scratch, self.points.panel(panel)))
        };
        (0..panel_count).into_par_iter().map_init(S::default, run_task).collect()
    }
}

fn check_magnitudes(rows: &Rows, active_rows: &[u32]) -> Result<(), PruneError> {
    // A fold without an early exit vectorises.
    if rows.values().iter().fold(true, |is_valid, value| is_valid & (value.abs() <= MAX_ABS_VALUE))
    {
        return Ok(());
    }
    active_rows.iter().map(|&row| row as usize).try_for_each(|row| {
        match rows.row(row).entries().find(|(_, value)| value.abs() > MAX_ABS_VALUE) {
            Some((feature, value)) => Err(PruneError::TooLarge { row, feature, value }),
            None => Ok(()),
        }
    })
}
