//! The builder and its operations.

use serde::Serialize;
use widemargin_data::{AsRows, Label, Observer};

use crate::boundary::select_boundary_rows;
use crate::dataset::IndexedDataset;
use crate::density::{Neighbourhoods, Parameters, select_by_density};
use crate::error::PruneError;
use crate::estimate::Estimate;
use crate::index::Search;
use crate::selection::{Method, Selection};
use crate::settings::{Mode, Settings};

/// Selects training rows. Its settings are validated when it runs, and `Serialize` gives all of them
/// but the observer, for use as a fingerprint.
///
/// ```
/// use widemargin_prune::Pruner;
///
/// // 100 duplicates are thinned to a neighbourhood of 10.
/// let selection = Pruner::new().min_pts(10).select(&[[0.5]; 100], &["a"; 100])?;
/// assert_eq!(selection.kept.len(), 10);
/// # Ok::<(), widemargin_prune::PruneError>(())
/// ```
#[derive(Debug, Clone, Default, Serialize)]
#[serde(transparent)]
#[must_use]
pub struct Pruner {
    settings: Settings,
}

impl Pruner {
    /// Density pruning, with parameters derived from the data.
    pub fn new() -> Self {
        Self::default()
    }

    /// The selection rule. Default: [`Mode::Density`].
    pub fn mode(mut self, mode: Mode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// Density mode: the radius of a neighbourhood. Default: the mean distance from a row to its
    /// `min_pts`-th nearest other row. Setting it saves that search.
    pub fn epsilon(mut self, epsilon: impl Into<Option<f64>>) -> Self {
        self.settings.epsilon = epsilon.into();
        self
    }

    /// Density mode: the size of a neighbourhood of uniform density, and the quota of a boundary
    /// row. Default: 6.5% of the mean class size, rounded up and clamped to 4…512.
    pub fn min_pts(mut self, min_pts: impl Into<Option<usize>>) -> Self {
        self.settings.min_pts = min_pts.into();
        self
    }

    /// Density mode: the quota of an interior row. Default: 75% of `min_pts`, rounded up.
    pub fn low_pts(mut self, low_pts: impl Into<Option<usize>>) -> Self {
        self.settings.low_pts = low_pts.into();
        self
    }

    /// Boundary mode: the number of nearest neighbours searched for another class. Default: 32.
    pub fn neighbours(mut self, neighbour_count: impl Into<Option<usize>>) -> Self {
        self.settings.neighbour_count = neighbour_count.into();
        self
    }

    /// Boundary mode: the fraction of the interior rows to keep. Default: 0.05.
    pub fn interior_fraction(mut self, fraction: impl Into<Option<f64>>) -> Self {
        self.settings.interior_fraction = fraction.into();
        self
    }

    /// Whether boundary mode finds exact nearest neighbours at any cost. Default: `false`, so on
    /// large data of many features it searches only the few thousand most likely rows, and says so
    /// in [`Method::Boundary`]. Density mode is always exact.
    pub fn exhaustive(mut self, is_exhaustive: bool) -> Self {
        self.settings.is_exhaustive = is_exhaustive;
        self
    }

    /// Whether rows are visited in a seeded random order, or in input order. Default: `true`. In
    /// input order, a file sorted by class loses its first class from each group of duplicates.
    pub fn shuffle(mut self, shuffle: bool) -> Self {
        self.settings.keeps_input_order = !shuffle;
        self
    }

    /// The seed of that order. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// The neighbour search algorithm. Default: [`Search::Auto`].
    pub fn search(mut self, search: Search) -> Self {
        self.settings.search = search;
        self
    }

    /// Receives progress, and may end the work with [`PruneError::Cancelled`].
    pub fn observer(mut self, observer: Observer) -> Self {
        self.settings.observer = observer;
        self
    }

    /// Validates the settings that do not depend on the data.
    pub fn check(&self) -> Result<(), PruneError> {
        self.settings.validate()
    }

    /// Selects the rows to keep. Distances are Euclidean, so scale the features first.
    pub fn select<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<Selection<L>, PruneError> {
        self.select_rows(rows, labels, None)
    }

    /// Selects among the rows of positive weight, each of which counts as one row. The others are
    /// never kept, and neither their values nor their labels affect the result.
    pub fn select_weighted<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: &[f64],
    ) -> Result<Selection<L>, PruneError> {
        self.select_rows(rows, labels, Some(weights))
    }

    /// The parameters that density mode would use, without pruning. Labels matter only through the
    /// number of classes, so the folds of a cross-validation can share the result.
    pub fn parameters<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<Parameters, PruneError> {
        let (dataset, _) = IndexedDataset::new(&self.settings, rows.as_rows()?, labels, weights)?;
        Parameters::compute(&dataset, &self.settings)
    }

    /// The ε-neighbourhood of every row, before density mode removes any.
    pub fn neighbourhoods<'a, L: Label>(
        &self,
        rows: &'a (impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<Neighbourhoods<'a>, PruneError> {
        let (dataset, _) = IndexedDataset::new(&self.settings, rows.as_rows()?, labels, weights)?;
        Neighbourhoods::new(dataset, &self.settings)
    }

    /// The approximate cost and pruning rate of each mode, from a sample. It depends only on the
    /// data and the settings, so a decision based on it is reproducible.
    pub fn estimate<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<Estimate, PruneError> {
        let (dataset, _) = IndexedDataset::new(&self.settings, rows.as_rows()?, labels, weights)?;
        Estimate::compute(&dataset, &self.settings)
    }

    fn select_rows<L: Label>(
        &self,
        rows: &(impl AsRows + ?Sized),
        labels: &[L],
        weights: Option<&[f64]>,
    ) -> Result<Selection<L>, PruneError> {
        let settings = &self.settings;
        let (dataset, classes) = IndexedDataset::new(settings, rows.as_rows()?, labels, weights)?;
        let selection = match settings.mode {
            Mode::Density => {
                let parameters = Parameters::compute(&dataset, settings)?;
                let kept = select_by_density(&dataset, settings, parameters)?;
                Selection::new(&dataset, &classes, kept, None, Method::Density(parameters))
            }
            Mode::Boundary => {
                let boundary = select_boundary_rows(&dataset, settings, weights)?;
                let method = Method::Boundary {
                    neighbours: settings.resolve_neighbour_count(),
                    interior_share: settings.resolve_interior_fraction(),
                    exact: boundary.is_exact,
                };
                let (kept, weights) = boundary.weighted_rows.into_iter().unzip();
                Selection::new(&dataset, &classes, kept, Some(weights), method)
            }
        };
        settings.report_progress(1.0)?;
        Ok(selection)
    }
}
