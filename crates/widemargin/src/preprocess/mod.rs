//! All that is fitted before the estimator: scaling, the learned metric, the target's transform and
//! pruning.

mod distance;
mod gradients;
mod metric_learning;
mod projection;
mod pruning;
mod relevance;
mod target;

use widemargin_data::{Rows, Scaler, Scaling};

use crate::Error;
pub(crate) use distance::{compute_gamma_unit, normalize_distances};
pub(crate) use metric_learning::{MetricBudget, MetricLearner};
pub use projection::Projection;
pub use pruning::{PruningDecision, PruningPolicy};
pub(crate) use pruning::{PruningMethod, PruningOptions};
pub(crate) use relevance::Relevance;
pub use target::TargetScaler;

/// Sparse rows with more features than this, and than stored values, lose the features that never
/// occur, so that time and memory follow the non-zeros.
const MAX_UNCOMPACTED_FEATURE_COUNT: usize = 1 << 16;

/// Maps a model's input rows to the rows that its estimator takes: it selects the features that
/// occurred in training, scales them, and projects them by a full metric. A diagonal metric is part
/// of the scaler.
#[derive(Debug, Clone, PartialEq)]
pub struct Preprocessor {
    pub(crate) input_count: usize,
    pub(crate) selected_features: Option<Vec<u32>>,
    pub(crate) scaler: Scaler,
    pub(crate) projection: Option<Projection>,
}

impl Preprocessor {
    /// Fits the steps that need no labels.
    pub(crate) fn fit(scaling: Scaling, rows: &Rows, weights: &[f64]) -> Result<Self, Error> {
        let input_count = rows.features();
        let is_mostly_unused = input_count > MAX_UNCOMPACTED_FEATURE_COUNT.max(rows.values().len());
        let selected_features = is_mostly_unused.then(|| Rows::find_used_features(rows.iter()));
        let selected_rows = select_features(rows, selected_features.as_deref())?;
        let scaler = Scaler::fit(scaling, &selected_rows, Some(weights))?;
        Ok(Self { input_count, selected_features, scaler, projection: None })
    }

    /// The number of input features.
    pub fn input_count(&self) -> usize {
        self.input_count
    }

    /// The input features that are kept, in ascending order, unless all are.
    pub fn selected_features(&self) -> Option<&[u32]> {
        self.selected_features.as_deref()
    }

    /// The map of each selected feature.
    pub fn scaler(&self) -> &Scaler {
        &self.scaler
    }

    /// The full metric, if one was learned.
    pub fn projection(&self) -> Option<&Projection> {
        self.projection.as_ref()
    }

    /// Returns the preprocessed rows. They have as many features as the [`scaler`](Self::scaler).
    pub fn transform(&self, rows: &Rows) -> Result<Rows<'static>, Error> {
        rows.check_features(self.input_count)?;
        let scaled = self.scaler.transform(&select_features(rows, self.selected_features())?)?;
        match &self.projection {
            Some(projection) => projection.apply(&scaled),
            None => Ok(scaled),
        }
    }

    /// The input feature that a scaled feature comes from.
    pub(crate) fn get_input_feature(&self, feature: usize) -> usize {
        self.selected_features().map_or(feature, |selected| selected[feature] as usize)
    }

    /// Takes each input feature's map from input feature `get_source(feature)` of `earlier`.
    pub(crate) fn with_maps_from(
        self,
        earlier: &Self,
        get_source: impl Fn(usize) -> Option<usize>,
    ) -> Self {
        let find_scaled_source = |feature| {
            let source = get_source(self.get_input_feature(feature))?;
            earlier
                .selected_features()
                .map_or(Some(source), |selected| selected.binary_search(&(source as u32)).ok())
        };
        let scaler = self.scaler.clone().with_maps_from(&earlier.scaler, find_scaled_source);
        Self { scaler, ..self }
    }

    /// Multiplies every preprocessed value by `factor`.
    fn multiply(mut self, factor: f64) -> Self {
        match &mut self.projection {
            Some(projection) => projection.multiply(factor),
            None => {
                let factors = vec![factor; self.scaler.features()];
                self.scaler = self.scaler.weighted(&factors);
            }
        }
        self
    }
}

fn select_features<'a>(rows: &'a Rows, selected: Option<&[u32]>) -> Result<Rows<'a>, Error> {
    let Some(selected) = selected else { return Ok(rows.view()) };
    Ok(Rows::from_features(rows.iter(), selected)?)
}
