//! Which columns a model depends on: by permutation, and by its learned metric.

use std::collections::BTreeMap;
use std::ops::Range;

use rand::seq::SliceRandom;
use widemargin_data::table::Feature;
use widemargin_data::{Observer, Rows, Stage, seeded_rng};

use super::Model;
use crate::dataset::compute_strata;
use crate::preprocess::Relevance;
use crate::validation::draw_subset;
use crate::{Dataset, Error};

/// Each column is permuted this many times, among at most this many rows.
const PERMUTATION_COUNT: usize = 5;
const MAX_ROW_COUNT: usize = 1000;
/// Of more columns, only those with the most mutual information with the target are permuted.
const MAX_COLUMN_COUNT: usize = 64;

/// The permutation importance of one column.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// The column's name or, if it has none, `feature 7`.
    pub column: String,
    /// By how much the model's metric worsens, on average, when the column is permuted.
    pub loss: f64,
    /// The standard deviation of that over the permutations.
    pub deviation: f64,
}

impl Model {
    /// The columns, most important first, measured on up to 1,000 rows of `data`, which should be
    /// held out. Of more than 64 columns, only the 64 most related to the target are listed.
    pub fn importances(&self, data: &Dataset) -> Result<Vec<Importance>, Error> {
        self.measure_importances(data, &Observer::default())
    }

    /// As [`importances`](Self::importances), but `observer` may stop it with [`Error::Cancelled`].
    pub fn measure_importances(
        &self,
        data: &Dataset,
        observer: &Observer,
    ) -> Result<Vec<Importance>, Error> {
        compute_importances([(self, data)], observer)
    }

    /// Each column's share of the learned metric's distances, greatest first. It is empty if no
    /// metric was learned.
    pub fn column_weights(&self) -> Vec<(String, f64)> {
        let feature_weights = &self.training.feature_weights;
        let sum_column = |(name, features): (String, Range<usize>)| {
            Some((name, feature_weights.get(features)?.iter().sum()))
        };
        if feature_weights.is_empty() {
            return Vec::new();
        }
        let mut weights: Vec<(String, f64)> =
            self.list_columns().into_iter().filter_map(sum_column).collect();
        weights.sort_by(|a, b| b.1.total_cmp(&a.1));
        weights
    }

    /// Each column's name and features. A column of categories or text has several.
    fn list_columns(&self) -> Vec<(String, Range<usize>)> {
        let features = match &self.schema {
            Some(schema) => schema.features(),
            None => (0..self.feature_count() as u32).map(Feature::Index).collect(),
        };
        let mut end = 0;
        let describe_column = |features: &[Feature]| {
            end += features.len();
            let name = features[0].column().map_or_else(|| features[0].to_string(), str::to_owned);
            (name, end - features.len()..end)
        };
        features
            .chunk_by(|a, b| a.column().is_some() && a.column() == b.column())
            .map(describe_column)
            .collect()
    }

    /// For each column, the loss of score from each of its permutations.
    fn measure_permutations(
        &self,
        data: &Dataset,
        observer: &Observer,
    ) -> Result<Vec<(String, Vec<f64>)>, Error> {
        let seed = self.training.seed;
        let mut data = draw_subset(data.view().drop_unweighted_rows(), MAX_ROW_COUNT, seed);
        let rows = data.rows.clone();
        let mut order: Vec<usize> = (0..rows.len()).collect();
        let mut columns = self.list_columns();
        if columns.len() > MAX_COLUMN_COUNT {
            let strata = compute_strata(&data.targets, &order);
            let relevance =
                Relevance::measure(&rows, &strata, &data.normalize_weights()).compute_weights(1.0);
            let get_relevance = |features: &Range<usize>| {
                features
                    .clone()
                    .filter_map(|feature| relevance.get(feature).copied())
                    .fold(0.0, f64::max)
            };
            columns.sort_by(|a, b| get_relevance(&b.1).total_cmp(&get_relevance(&a.1)));
            columns.truncate(MAX_COLUMN_COUNT);
        }
        let metric = self.training.metric;
        let sign = if metric.is_loss() { -1.0 } else { 1.0 };
        let original_score = self.predict_dataset(&data)?.compute_score(metric)?;
        let mut rng = seeded_rng(seed);
        let mut losses = vec![Vec::new(); columns.len()];
        for round in 0..PERMUTATION_COUNT {
            order.shuffle(&mut rng);
            for ((_, features), losses) in columns.iter().zip(&mut losses) {
                if observer.should_stop(Stage::Train, round as f64 / PERMUTATION_COUNT as f64) {
                    return Err(Error::Cancelled);
                }
                data.rows = permute_features(&rows, &order, features)?;
                losses.push(
                    sign * (original_score - self.predict_dataset(&data)?.compute_score(metric)?),
                );
            }
        }
        Ok(columns.into_iter().map(|(name, _)| name).zip(losses).collect())
    }
}

/// Pools the permutations of several models, each on its own held-out rows.
pub(crate) fn compute_importances<'a>(
    holdouts: impl IntoIterator<Item = (&'a Model, &'a Dataset<'a>)>,
    observer: &Observer,
) -> Result<Vec<Importance>, Error> {
    let mut losses_by_column: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for (model, data) in holdouts {
        for (column, losses) in model.measure_permutations(data, observer)? {
            losses_by_column.entry(column).or_default().extend(losses);
        }
    }
    let summarize = |(column, losses): (String, Vec<f64>)| {
        let loss = losses.iter().sum::<f64>() / losses.len() as f64;
        let square_sum: f64 = losses.iter().map(|value| (value - loss).powi(2)).sum();
        Importance { column, loss, deviation: (square_sum / (losses.len() - 1) as f64).sqrt() }
    };
    let mut importances: Vec<Importance> = losses_by_column.into_iter().map(summarize).collect();
    importances.sort_by(|a, b| b.loss.total_cmp(&a.loss));
    Ok(importances)
}

/// The rows, with row i taking its `features` from row `order[i]`.
fn permute_features(
    rows: &Rows,
    order: &[usize],
    features: &Range<usize>,
) -> Result<Rows<'static>, Error> {
    let splice_row = |(row, &source): (usize, &usize)| {
        let parts =
            [(row, 0..features.start), (source, features.clone()), (row, features.end..usize::MAX)];
        parts.into_iter().flat_map(|(row, range)| {
            rows.row(row).nonzeros().filter(move |entry| range.contains(&entry.0))
        })
    };
    Ok(Rows::from_entries(order.iter().enumerate().map(splice_row), rows.features())?)
}
