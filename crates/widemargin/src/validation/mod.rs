//! How rows are split for validation: stratified, by group or forward in time.

mod copies;
mod sample;
mod time;

use serde::{Deserialize, Serialize};
use widemargin_data::DataError;
use widemargin_data::folds::{Split, holdout, stratified};

use crate::dataset::{compute_strata, gather};
use crate::{Dataset, Error};
pub(crate) use sample::{StratifiedOrder, draw_subset};
pub(crate) use time::assign_time_blocks;

/// How rows are split into folds and a holdout.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitPolicy {
    /// By time if the rows have times, else by group if they have groups or copies, else at random.
    /// Groups that last throughout and each have one target take precedence over times.
    #[default]
    Auto,
    /// Stratified and at random, ignoring times, groups and copies.
    Random,
    /// By group, ignoring times. The rows must have groups.
    Group,
    /// Forward in time. Rows without times are taken to be in chronological order.
    Time,
}

/// The split that was used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SplitKind {
    /// Stratified, at random.
    Random,
    /// Stratified, with the copies of a row on one side.
    Copies,
    /// Stratified, with each group, and the copies of a row, on one side.
    Group,
    /// Validation rows are later than training rows.
    Time,
    /// The folds that came with the [`Dataset`].
    Given,
}

/// Splits the rows of one data set. All indices are its row numbers.
#[derive(Debug)]
pub(crate) struct Splitter {
    pub(crate) kind: SplitKind,
    strata: Vec<u32>,
    /// Groups and copies, merged. A split by time has none.
    pub(crate) groups: Option<Vec<u32>>,
    pub(crate) times: Option<Vec<f64>>,
    given_folds: Option<Vec<Split>>,
}

impl Splitter {
    /// `data` must have no rows of weight zero.
    pub(crate) fn new(data: &Dataset, policy: SplitPolicy) -> Result<Self, Error> {
        let all_rows: Vec<usize> = (0..data.rows.len()).collect();
        let strata = compute_strata(&data.targets, &all_rows);
        let random =
            Self { kind: SplitKind::Random, strata, groups: None, times: None, given_folds: None };
        let has_times =
            data.times.as_ref().is_some_and(|times| times.iter().any(|&time| time != times[0]));
        let is_by_time = policy == SplitPolicy::Time
            || (policy == SplitPolicy::Auto && has_times && !time::would_leak_groups(data));
        if data.folds.is_some() {
            Ok(Self { kind: SplitKind::Given, given_folds: data.folds.clone(), ..random })
        } else if policy == SplitPolicy::Random {
            Ok(random)
        } else if is_by_time {
            let row_order = || all_rows.iter().map(|&row| row as f64).collect();
            let times = data.times.clone().filter(|_| has_times).unwrap_or_else(row_order);
            let aligned =
                data.groups.as_ref().and_then(|groups| time::align_groups(&times, groups));
            Ok(Self { kind: SplitKind::Time, times: Some(aligned.unwrap_or(times)), ..random })
        } else if let Some(groups) = &data.groups {
            let merged = copies::find_copies(data).map(|copies| copies::merge(groups, &copies));
            let groups = merged.unwrap_or_else(|| groups.clone());
            Ok(Self { kind: SplitKind::Group, groups: Some(groups), ..random })
        } else if policy == SplitPolicy::Group {
            Err(Error::Inapplicable { setting: "a split by group", context: "rows without groups" })
        } else {
            let groups = copies::find_copies(data);
            let kind = if groups.is_some() { SplitKind::Copies } else { SplitKind::Random };
            Ok(Self { kind, groups, ..random })
        }
    }

    pub(crate) fn strata(&self) -> &[u32] {
        &self.strata
    }

    /// Holds out about `fraction` of the rows.
    pub(crate) fn split_holdout(&self, fraction: f64, seed: u64) -> Result<Split, Error> {
        let shuffled = holdout(&self.strata, self.groups.as_deref(), fraction, seed)?;
        Ok(self.times.as_ref().map_or(shuffled, |times| time::split_holdout(times, fraction)))
    }

    /// Splits into `fold_count` folds. Unless `is_required`, there are fewer if the rows or groups
    /// are fewer.
    pub(crate) fn split_folds(
        &self,
        fold_count: usize,
        is_required: bool,
        seed: u64,
    ) -> Result<Vec<Split>, Error> {
        if let Some(folds) = &self.given_folds {
            return Ok(folds.clone());
        }
        let split = |count| stratified(&self.strata, self.groups.as_deref(), count, seed);
        let shuffled = match split(fold_count) {
            Err(DataError::FoldCount { unit_count, .. }) if !is_required => {
                split(unit_count.max(2))
            }
            folds => folds,
        }?;
        Ok(self.times.as_ref().map_or(shuffled, |times| time::split_folds(times, fold_count)))
    }

    /// The units that a confidence interval treats as independent, if they are not the rows.
    pub(crate) fn assign_units(&self, indices: &[usize]) -> Option<Vec<u32>> {
        let blocks = self.times.as_ref().map(|times| assign_time_blocks(&gather(times, indices)));
        blocks.or_else(|| self.groups.as_ref().map(|groups| gather(groups, indices)))
    }
}
