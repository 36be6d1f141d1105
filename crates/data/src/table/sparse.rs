//! The feature indices of a table in LIBSVM format.

use super::note::Note;
use crate::Rows;

/// Up to this many indices are features whether or not they occur, so that the count is the file's.
const MAX_UNCONDITIONAL_RANGE: usize = 1 << 17;

/// The file's index of each feature.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum FeatureIndices {
    /// Every index from `first`, which is 0 only if training had an index 0, to `last`.
    Range { first: u32, last: u32 },
    /// Those that occur, where a range would be larger than the data.
    Listed(Vec<u32>),
}

impl FeatureIndices {
    pub(super) fn fit(matrix: &Rows, rows: impl Iterator<Item = usize> + Clone) -> Self {
        let indices = rows.flat_map(|row| matrix.row(row).entries()).map(|(index, _)| index as u32);
        let extend = |(first, last, count): (u32, u32, usize), index| {
            (first.min(index), last.max(index), count + 1)
        };
        let (first, last, entry_count) = indices.clone().fold((1, 0, 0), extend);
        if entry_count > 0 && last as usize <= entry_count.max(MAX_UNCONDITIONAL_RANGE) {
            return Self::Range { first, last };
        }
        let mut listed: Vec<u32> = indices.collect();
        listed.sort_unstable();
        listed.dedup();
        Self::Listed(listed)
    }

    pub(super) fn is_valid(&self) -> bool {
        match self {
            Self::Range { first, last } => *first <= 1 && first <= last && *last <= i32::MAX as u32,
            Self::Listed(listed) => listed.is_sorted_by(|left, right| left < right),
        }
    }

    pub(super) fn len(&self) -> usize {
        match self {
            Self::Range { first, last } => (last - first) as usize + 1,
            Self::Listed(listed) => listed.len(),
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = u32> {
        (0..self.len()).map(move |feature| match self {
            Self::Range { first, .. } => first + feature as u32,
            Self::Listed(listed) => listed[feature],
        })
    }

    fn find_feature(&self, index: u32) -> Option<u32> {
        match self {
            Self::Range { first, last } => index.checked_sub(*first).filter(|_| index <= *last),
            Self::Listed(listed) => listed.binary_search(&index).ok().map(|feature| feature as u32),
        }
    }

    /// Renumbers the entries of `rows` in place, and removes those that training did not have.
    pub(super) fn encode(&self, rows: Rows) -> (Rows<'static>, Option<Note>) {
        let mut unseen_count = 0;
        let mut first_unseen = None;
        let rows = rows.renumber(self.len(), |index, value| {
            let feature = self.find_feature(index);
            if feature.is_none() && value != 0.0 {
                unseen_count += 1;
                first_unseen.get_or_insert(index);
            }
            feature
        });
        (rows, first_unseen.map(|example| Note::UnseenFeatures { entries: unseen_count, example }))
    }
}
