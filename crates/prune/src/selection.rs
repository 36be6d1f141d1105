//! The result of pruning.

use serde::{Deserialize, Serialize};
use widemargin_data::{Classes, Label};

use crate::dataset::IndexedDataset;
use crate::density::Parameters;
use crate::index::Search;

/// The rows that a pruner keeps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Selection<L> {
    /// The indices of the kept rows, ascending.
    pub kept: Vec<usize>,
    /// In boundary mode, the representative weight of each kept row: its own, plus those of the
    /// removed rows that it represents. Training with these preserves each class's total weight.
    pub stand_in_weights: Option<Vec<f64>>,
    /// The row counts of each class, in class order. Rows of weight zero are not counted.
    pub classes: Vec<ClassCount<L>>,
    /// The selection rule and its parameters.
    pub method: Method,
    /// The neighbour search algorithm; never [`Search::Auto`].
    pub search: Search,
}

/// One class's row count before and after pruning.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClassCount<L> {
    /// The class label.
    pub class: L,
    /// The row count before pruning.
    pub before: usize,
    /// The number of rows kept.
    pub after: usize,
}

/// A [`Mode`](crate::Mode) with the parameters that it ran with.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Density mode.
    Density(Parameters),
    /// Boundary mode.
    Boundary {
        /// The number of nearest neighbours searched for another class.
        neighbours: usize,
        /// The fraction of the interior rows that was kept.
        #[serde(rename = "interior_share")]
        interior_share: f64,
        /// Whether the neighbour search was exact for every row.
        exact: bool,
    },
}

impl<L: Label> Selection<L> {
    pub(crate) fn new(
        dataset: &IndexedDataset,
        classes: &Classes<L>,
        kept: Vec<usize>,
        stand_in_weights: Option<Vec<f64>>,
        method: Method,
    ) -> Self {
        let start_count =
            |(class, &before): (&L, _)| ClassCount { class: class.clone(), before, after: 0 };
        let mut classes: Vec<_> =
            classes.labels().iter().zip(&dataset.class_sizes).map(start_count).collect();
        for &row in &kept {
            classes[dataset.row_classes[row] as usize].after += 1;
        }
        Self { kept, stand_in_weights, classes, method, search: dataset.search }
    }
}

impl<L> Selection<L> {
    /// The number of rows before pruning.
    pub fn rows_before(&self) -> usize {
        self.classes.iter().map(|class| class.before).sum()
    }

    /// The number of rows removed.
    pub fn removed_row_count(&self) -> usize {
        self.rows_before().saturating_sub(self.kept.len())
    }

    /// The pruning rate: the fraction of the rows that was removed.
    pub fn rate(&self) -> f64 {
        self.removed_row_count() as f64 / self.rows_before() as f64
    }
}
