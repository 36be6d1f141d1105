//! From a table to the rows that a model takes.

use std::borrow::Cow;

use widemargin_data::table::{Encoded, Feature, Note, Schema, Table};
use widemargin_data::{Classes, Rows, Scaler, Scaling};

use crate::{Error, Model};

/// A value this many training ranges from the training values is probably in another unit.
const MAX_RANGE_COUNT: f64 = 10.0;
const MAX_STANDARD_DEVIATIONS: f64 = 100.0;

impl Model {
    /// What to read new files with: the [`schema`](Self::schema) or, for a model of plain rows,
    /// columns of numbers that match by position.
    pub fn columns(&self) -> Cow<'_, Schema> {
        let build_numeric = || {
            Schema::from_feature_count(self.feature_count(), self.classes().map(Classes::labels))
        };
        self.schema().map_or_else(|| Cow::Owned(build_numeric()), Cow::Borrowed)
    }

    /// A table's rows as features to predict from, with notes on missing values, unseen categories
    /// and values far outside the training range.
    pub fn encode(&self, table: &Table) -> Result<Encoded, Error> {
        let schema = self.columns();
        let mut encoded = schema.encode_all(table)?;
        let preprocessor = &self.members()[0].preprocessor;
        if schema.is_sparse() || preprocessor.selected_features().is_some() {
            return Ok(encoded);
        }
        let counts = count_outliers(preprocessor.scaler(), &encoded.rows);
        if counts.iter().any(|&count| count > 0) {
            for (feature, cells) in schema.features().into_iter().zip(counts) {
                if let (Feature::Column(name), 1..) = (feature, cells) {
                    encoded.notes.push(Note::Outlying { column: name.into(), cells });
                }
            }
        }
        Ok(encoded)
    }
}

fn count_outliers(scaler: &Scaler, rows: &Rows) -> Vec<usize> {
    let knots = scaler.knots();
    let is_outlier = |feature: usize, value: f64| match (&knots, scaler.scaling()) {
        (Some(knots), _) => {
            let (low, high) = (knots[feature][0].0, knots[feature][knots[feature].len() - 1].0);
            high > low && (value - low).abs() > MAX_RANGE_COUNT * (high - low)
        }
        // Its maps are not centred, so a scaled value says nothing about the range.
        (None, _) if scaler.is_sparse() => false,
        (None, Scaling::MinMax) => scaler.apply(feature, value).abs() > MAX_RANGE_COUNT,
        (None, Scaling::Standard) => scaler.apply(feature, value).abs() > MAX_STANDARD_DEVIATIONS,
        (None, _) => false,
    };
    let mut counts = vec![0; rows.features()];
    for row in rows.iter() {
        row.entries().for_each(|(feature, value)| {
            counts[feature] += usize::from(is_outlier(feature, value))
        });
    }
    counts
}
