//! Rows with their targets, weights, groups and times, checked once.

use widemargin_data::folds::{Split, strata_of_values};
use widemargin_data::table::Targets;
use widemargin_data::{AsRows, Classes, DataError, Label, Rows, check_weights};

use crate::Error;

/// What a [`Pipeline`](crate::Pipeline) is fitted to, or a [`Model`](crate::Model) is scored on.
///
/// ```
/// use widemargin::Dataset;
///
/// let rows = [[0.1], [0.2], [0.7], [0.9]];
/// let data = Dataset::values(&rows, &[1.0, 2.0, 7.0, 9.0])?
///     .weighted(vec![1.0, 1.0, 2.0, 0.5])?
///     .grouped(vec![0, 0, 1, 2])?;
/// assert_eq!(data.rows().len(), 4);
/// # Ok::<(), widemargin::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Dataset<'a> {
    pub(crate) rows: Rows<'a>,
    pub(crate) targets: Targets,
    pub(crate) weights: Option<Vec<f64>>,
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) times: Option<Vec<f64>>,
    pub(crate) folds: Option<Vec<Split>>,
}

impl<'a> Dataset<'a> {
    /// Rows with a class each. A model identifies its classes by their labels as text.
    pub fn classes<L: Label>(
        rows: &'a (impl AsRows + ?Sized),
        labels: &[L],
    ) -> Result<Self, Error> {
        let (typed_classes, typed_indices) = Classes::encode(labels)?;
        let names: Vec<String> = typed_classes.labels().iter().map(L::to_string).collect();
        let (classes, name_indices) = Classes::encode(&names)?;
        let indices = typed_indices.into_iter().map(|class| name_indices[class as usize]).collect();
        Self::new(rows.as_rows()?, Targets::Classes { classes, indices })
    }

    /// Rows with a number each, for regression.
    pub fn values(rows: &'a (impl AsRows + ?Sized), values: &[f64]) -> Result<Self, Error> {
        Self::new(rows.as_rows()?, Targets::Continuous(values.to_vec()))
    }

    /// Rows with targets that are encoded already.
    pub fn new(rows: Rows<'a>, targets: Targets) -> Result<Self, Error> {
        if rows.is_empty() {
            return Err(DataError::NoRows.into());
        }
        match &targets {
            Targets::Classes { classes, indices } => {
                DataError::check_length("labels", indices.len(), rows.len())?;
                classes.check_indices(indices)?;
            }
            Targets::Continuous(values) => {
                DataError::check_length("targets", values.len(), rows.len())?;
                if let Some(row) = values.iter().position(|value| !value.is_finite()) {
                    return Err(DataError::BadTarget { row, value: values[row].to_string() }.into());
                }
            }
        }
        Ok(Self { rows, targets, weights: None, groups: None, times: None, folds: None })
    }

    /// Weights the rows, in training and in scores. Weights are relative frequencies: only their
    /// ratios matter, and a weight of zero is no row.
    pub fn weighted(self, weights: impl Into<Option<Vec<f64>>>) -> Result<Self, Error> {
        let weights = weights.into();
        check_weights(weights.as_deref(), self.rows.len())?;
        Ok(Self { weights, ..self })
    }

    /// Keeps rows with the same group number on the same side of every split.
    pub fn grouped(self, groups: impl Into<Option<Vec<u32>>>) -> Result<Self, Error> {
        let groups = groups.into();
        if let Some(groups) = &groups {
            DataError::check_length("groups", groups.len(), self.rows.len())?;
        }
        Ok(Self { groups, ..self })
    }

    /// Gives each row a time, so that validation rows are always later than training rows.
    pub fn timed(self, times: impl Into<Option<Vec<f64>>>) -> Result<Self, Error> {
        let times = times.into();
        if let Some(times) = &times {
            DataError::check_length("times", times.len(), self.rows.len())?;
            if let Some(time) = times.iter().find(|time| !time.is_finite()) {
                return Err(Error::invalid_setting("a row's time", time, "a finite number"));
            }
        }
        Ok(Self { times, ..self })
    }

    /// Cross-validates on these splits, in place of the pipeline's own folds.
    pub fn with_folds(self, folds: Vec<Split>) -> Result<Self, Error> {
        let mut indices = folds.iter().flat_map(|fold| fold.train.iter().chain(&fold.test));
        if let Some(index) = indices.find(|&&index| index >= self.rows.len()) {
            return Err(Error::invalid_setting("a fold's row", index, "below the number of rows"));
        }
        Ok(Self { folds: Some(folds), ..self })
    }

    /// The same data, borrowing nothing.
    pub fn into_owned(self) -> Dataset<'static> {
        let Self { rows, targets, weights, groups, times, folds } = self;
        Dataset { rows: rows.into_owned(), targets, weights, groups, times, folds }
    }

    /// The rows.
    pub fn rows(&self) -> &Rows<'a> {
        &self.rows
    }

    /// Their targets.
    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// The same data, borrowing the rows.
    pub(crate) fn view(&self) -> Dataset<'_> {
        Dataset {
            rows: self.rows.view(),
            targets: self.targets.clone(),
            weights: self.weights.clone(),
            groups: self.groups.clone(),
            times: self.times.clone(),
            folds: self.folds.clone(),
        }
    }

    /// The data without its rows of weight zero.
    pub(crate) fn drop_unweighted_rows(self) -> Self {
        let weighted_rows = self.find_weighted_rows();
        if weighted_rows.len() < self.rows.len() { self.select(&weighted_rows) } else { self }
    }

    /// A copy of the rows at `indices`.
    pub(crate) fn select(&self, indices: &[usize]) -> Dataset<'static> {
        Dataset {
            rows: self.rows.select(indices),
            targets: gather_targets(&self.targets, indices),
            weights: self.weights.as_ref().map(|weights| gather(weights, indices)),
            groups: self.groups.as_ref().map(|groups| gather(groups, indices)),
            times: self.times.as_ref().map(|times| gather(times, indices)),
            folds: self.folds.as_ref().map(|folds| restrict_folds(folds, indices, self.rows.len())),
        }
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row])
    }

    /// The weights, scaled so that the positive ones have a mean of 1.
    pub(crate) fn normalize_weights(&self) -> Vec<f64> {
        let Some(weights) = &self.weights else { return vec![1.0; self.rows.len()] };
        // Dividing by the maximum first avoids overflow, and makes equal weights exactly 1.
        let max_weight = weights.iter().copied().fold(0.0, f64::max);
        let ratios = || weights.iter().map(|weight| weight / max_weight);
        let mean_ratio =
            ratios().sum::<f64>() / ratios().filter(|&ratio| ratio > 0.0).count() as f64;
        ratios().map(|ratio| ratio / mean_ratio).collect()
    }

    pub(crate) fn find_weighted_rows(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&row| self.weight(row) > 0.0).collect()
    }
}

/// Renumbers `folds` for the subset `indices` of `row_count` rows, and drops those left empty.
pub(crate) fn restrict_folds(folds: &[Split], indices: &[usize], row_count: usize) -> Vec<Split> {
    let mut positions = vec![None; row_count];
    indices.iter().enumerate().for_each(|(position, &row)| positions[row] = Some(position));
    let restrict = |rows: &[usize]| {
        let mut kept: Vec<usize> = rows.iter().filter_map(|&row| positions[row]).collect();
        kept.sort_unstable();
        kept
    };
    let restricted =
        folds.iter().map(|fold| Split { train: restrict(&fold.train), test: restrict(&fold.test) });
    restricted.filter(|fold| !fold.train.is_empty() && !fold.test.is_empty()).collect()
}

/// The entries of `values` at `indices`.
pub(crate) fn gather<T: Copy>(values: &[T], indices: &[usize]) -> Vec<T> {
    indices.iter().map(|&index| values[index]).collect()
}

/// The targets at `indices`, with all of the classes.
pub(crate) fn gather_targets(targets: &Targets, indices: &[usize]) -> Targets {
    match targets {
        Targets::Classes { classes, indices: class_indices } => {
            Targets::Classes { classes: classes.clone(), indices: gather(class_indices, indices) }
        }
        Targets::Continuous(values) => Targets::Continuous(gather(values, indices)),
    }
}

/// The distinct class `indices`, in ascending order, and targets that have only those classes.
pub(crate) fn compact_classes(indices: &[u32]) -> Result<(Vec<u32>, Targets), Error> {
    let (present, indices) = Classes::encode(indices)?;
    let names: Vec<String> = present.labels().iter().map(u32::to_string).collect();
    let (classes, _) = Classes::encode(&names)?;
    Ok((present.labels().to_vec(), Targets::Classes { classes, indices }))
}

/// The strata of the rows at `indices`: their classes, or quantile bins of their values.
pub(crate) fn compute_strata(targets: &Targets, indices: &[usize]) -> Vec<u32> {
    match targets {
        Targets::Classes { indices: class_indices, .. } => gather(class_indices, indices),
        Targets::Continuous(values) => strata_of_values(&gather(values, indices)),
    }
}

/// The number of scores for each row: one for each class, or the predicted value.
pub(crate) fn count_scores(targets: &Targets) -> usize {
    match targets {
        Targets::Classes { classes, .. } => classes.len(),
        Targets::Continuous(_) => 1,
    }
}
