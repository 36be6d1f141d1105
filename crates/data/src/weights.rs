//! Row and class weights. A weight of 2 is a repeated row, and a weight of 0 is no row.

use serde::{Deserialize, Serialize};

use crate::{Classes, DataError, Label};

fn is_weight(value: f64) -> bool {
    value.is_finite() && value >= 0.0
}

/// Checks that there is one finite, non-negative weight for each row, and that some are positive.
pub fn check_weights(weights: Option<&[f64]>, rows: usize) -> Result<(), DataError> {
    let Some(weights) = weights else { return Ok(()) };
    DataError::check_length("weights", weights.len(), rows)?;
    match weights.iter().position(|&weight| !is_weight(weight)) {
        Some(row) => Err(DataError::BadWeight { row, value: weights[row] }),
        None if rows > 0 && weights.iter().all(|&weight| weight == 0.0) => {
            Err(DataError::AllWeightsZero)
        }
        None => Ok(()),
    }
}

/// The cost of an error in each class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClassWeights {
    /// Every row counts the same.
    #[default]
    Equal,
    /// Every class counts the same in total.
    Balanced,
    /// A factor for each class named here, by its label as text; the others keep 1.
    Given(Vec<(String, f64)>),
}

impl ClassWeights {
    /// Factors for some classes: `ClassWeights::given([("fraud", 20.0)])`.
    pub fn given<L: Label>(factors: impl IntoIterator<Item = (L, f64)>) -> Self {
        Self::Given(factors.into_iter().map(|(label, value)| (label.to_string(), value)).collect())
    }

    /// The factor of each class, given each row's class index and weight.
    pub fn factors<L: Label>(
        &self,
        classes: &Classes<L>,
        indices: &[u32],
        weights: Option<&[f64]>,
    ) -> Result<Vec<f64>, DataError> {
        check_weights(weights, indices.len())?;
        classes.check_indices(indices)?;
        let mut factors = vec![1.0; classes.len()];
        match self {
            Self::Equal => {}
            Self::Balanced => {
                let totals = classes.totals(indices, weights);
                let present_count = totals.iter().filter(|&&total| total > 0.0).count();
                let mean_total = totals.iter().sum::<f64>() / present_count as f64;
                for (factor, total) in factors.iter_mut().zip(totals) {
                    *factor = if total > 0.0 { mean_total / total } else { 1.0 };
                }
            }
            Self::Given(given) => {
                let names: Vec<String> = classes.labels().iter().map(L::to_string).collect();
                for (class, value) in given {
                    if !is_weight(*value) {
                        let class = class.clone();
                        let value = *value;
                        return Err(DataError::BadClassWeight { class, value });
                    }
                    let is_equivalent = |name: &String| name.order(class).is_eq();
                    let exact_index = names.iter().position(|name| name == class);
                    let index = exact_index.or_else(|| names.iter().position(is_equivalent));
                    let unknown = || DataError::UnknownClass { class: class.clone() };
                    factors[index.ok_or_else(unknown)?] = *value;
                }
            }
        }
        Ok(factors)
    }

    /// Each row's weight times its class's factor, after checking both.
    pub fn row_weights<L: Label>(
        &self,
        classes: &Classes<L>,
        indices: &[u32],
        weights: Option<&[f64]>,
    ) -> Result<Vec<f64>, DataError> {
        let factors = self.factors(classes, indices, weights)?;
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        Ok((0..indices.len()).map(|row| weight(row) * factors[indices[row] as usize]).collect())
    }
}
