//! Counting a column's values, and deciding which spellings are one level.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::column::{Cell, Column, Value};
use super::levels::{Level, Levels, get_key, get_spelling, parse_boolean};
use super::normalize::is_missing_marker;
use super::note::Note;
use super::storage::Table;
use crate::Label;

/// A column gives at most this many notes on its spellings.
const MAX_NOTES: usize = 5;
/// A variant in letter case is a level of its own if it has at least this many rows…
const MIN_VARIANT_ROWS: usize = 5;
/// …and at least this fraction of the rows of the most frequent variant.
const MIN_VARIANT_FRACTION: f64 = 0.1;

/// The distinct cells of a column in some rows.
pub(super) struct DistinctCells {
    /// Each distinct cell, with its number of rows.
    pub counts: Vec<(Cell, usize)>,
    /// For each of the rows, an index into `counts`.
    pub index_of_row: Vec<u32>,
}

impl DistinctCells {
    pub(super) fn new(table: &Table, column: usize, rows: impl Iterator<Item = usize>) -> Self {
        let mut counts = Vec::new();
        let mut index_of_entry = vec![None; table.columns[column].dictionary.len()];
        let mut index_of_number = HashMap::new();
        let count_row = |row| {
            let cell = table.get_cell(row, column);
            let slot = match cell.as_index().and_then(|entry| index_of_entry.get_mut(entry)) {
                Some(slot) => slot,
                None => index_of_number.entry(cell.0.to_bits()).or_default(),
            };
            let index = *slot.get_or_insert_with(|| {
                counts.push((cell, 0));
                counts.len() as u32 - 1
            });
            counts[index as usize].1 += 1;
            index
        };
        let index_of_row = rows.map(count_row).collect();
        Self { counts, index_of_row }
    }
}

/// The levels of a column in some rows, in the order of class labels.
pub(super) struct ValueCounts {
    pub levels: Levels,
    /// The number of rows of each level.
    pub row_counts: Vec<usize>,
    /// The level of each of the rows; `None` where the value is missing.
    pub level_of_row: Vec<Option<u32>>,
    pub notes: Vec<Note>,
}

/// The cells that have one level, most frequent first, as indices into [`DistinctCells::counts`].
struct LevelMembers {
    key: String,
    is_verbatim: bool,
    members: Vec<usize>,
}

impl LevelMembers {
    /// A verbatim level sorts with the keys of the others, which may be in lower case.
    fn get_sort_key(&self, is_exact: bool) -> String {
        if is_exact { self.key.clone() } else { self.key.to_lowercase() }
    }
}

impl ValueCounts {
    /// With `is_exact`, every spelling is a level, including markers such as `NA`.
    pub(super) fn new(
        table: &Table,
        index: usize,
        rows: impl Iterator<Item = usize>,
        is_exact: bool,
    ) -> Self {
        let DistinctCells { counts, index_of_row } = DistinctCells::new(table, index, rows);
        let column = &table.columns[index];
        let mut grouper = Grouper { column, counts: &counts, is_exact, notes: Vec::new() };
        let groups = grouper.group_cells(&table.metadata.missing_markers);
        let mut groups: Vec<_> =
            groups.into_iter().map(|group| (group.get_sort_key(is_exact), group)).collect();
        groups.sort_by(|left, right| left.0.order(&right.0));

        let mut level_of_cell = vec![None; counts.len()];
        let mut levels = Vec::new();
        let mut row_counts = Vec::new();
        for (_, LevelMembers { key, is_verbatim, members }) in groups {
            members.iter().for_each(|&member| level_of_cell[member] = Some(levels.len() as u32));
            row_counts.push(grouper.count_rows(&members));
            levels.push(Level { label: grouper.get_label(members[0]), key, is_verbatim });
        }
        Self {
            levels: Levels::new(levels, is_exact),
            row_counts,
            level_of_row: index_of_row.iter().map(|&cell| level_of_cell[cell as usize]).collect(),
            notes: grouper.notes,
        }
    }

    pub(super) fn of_column(table: &Table, column: usize, is_exact: bool) -> Self {
        Self::new(table, column, 0..table.len(), is_exact)
    }
}

struct Grouper<'a> {
    column: &'a Column,
    counts: &'a [(Cell, usize)],
    is_exact: bool,
    notes: Vec<Note>,
}

impl Grouper<'_> {
    fn group_cells(&mut self, user_markers: &[String]) -> Vec<LevelMembers> {
        let mut members_by_key: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        let mut groups = Vec::new();
        for (member, &(cell, _)) in self.counts.iter().enumerate() {
            let text = self.column.get_text(cell);
            let is_missing = self.column.get_value(cell) == Value::Missing;
            if is_missing_marker(&text) {
                let is_value =
                    !is_missing || self.is_exact || is_code_list_member(self.column, &text);
                let is_declared =
                    user_markers.iter().any(|marker| marker.eq_ignore_ascii_case(&text));
                if is_value && !is_declared && !text.is_empty() {
                    groups.push(LevelMembers {
                        key: text.into(),
                        is_verbatim: true,
                        members: vec![member],
                    });
                }
            } else if !is_missing {
                members_by_key
                    .entry(get_key(self.column, cell, self.is_exact))
                    .or_default()
                    .push(member);
            }
        }
        // Where letter case is all that varies, as in AA, Aa and aa, it is the information.
        let is_only_key = members_by_key.len() == 1;
        for (key, members) in members_by_key {
            self.split_variants(key, members, is_only_key, &mut groups);
        }
        groups
    }

    /// Adds the level of `key` to `groups`, and a verbatim one for each variant that is no typo.
    fn split_variants(
        &mut self,
        key: String,
        mut members: Vec<usize>,
        is_only_key: bool,
        groups: &mut Vec<LevelMembers>,
    ) {
        if members.len() == 1 {
            return groups.push(LevelMembers { key, is_verbatim: false, members });
        }
        members
            .sort_by_cached_key(|&member| Reverse((self.counts[member].1, self.get_label(member))));
        let mut variants: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for &member in &members {
            variants.entry(self.get_spelling(member)).or_default().push(member);
        }
        let first = members[0];
        let mut merged = variants.remove(&self.get_spelling(first)).unwrap_or_default();
        let min_rows = MIN_VARIANT_FRACTION * self.count_rows(&merged) as f64;
        let is_declared = self.is_exact || self.column.is_categorical;
        let is_text = self.column.get_value(self.counts[first].0) == Value::Text;
        let may_differ = is_text && parse_boolean(&key).is_none();
        for (spelling, members) in variants {
            let row_count = self.count_rows(&members);
            let is_frequent = row_count >= MIN_VARIANT_ROWS && row_count as f64 >= min_rows;
            if is_declared || (may_differ && (is_frequent || is_only_key)) {
                if !is_declared {
                    self.add_note(members[0], first, false);
                }
                groups.push(LevelMembers { key: spelling, is_verbatim: true, members });
            } else {
                merged.extend(members);
            }
        }
        if is_text {
            merged.iter().for_each(|&member| self.add_note(member, first, true));
        }
        groups.push(LevelMembers { key, is_verbatim: false, members: merged });
    }

    fn add_note(&mut self, member: usize, first: usize, is_merged: bool) {
        let spelling = self.get_label(member);
        let label = self.get_label(first);
        if self.notes.len() < MAX_NOTES && spelling != label {
            let column = self.column.name.clone();
            self.notes.push(match is_merged {
                true => Note::Merged { column, spelling, label },
                false => Note::CaseSensitive { column, spelling, label },
            });
        }
    }

    fn count_rows(&self, members: &[usize]) -> usize {
        members.iter().map(|&member| self.counts[member].1).sum()
    }

    fn get_label(&self, member: usize) -> String {
        self.column.get_text(self.counts[member].0).nfc().collect()
    }

    fn get_spelling(&self, member: usize) -> String {
        get_spelling(&self.column.get_text(self.counts[member].0), self.is_exact)
    }
}

/// Whether `text` is `NA` among abbreviations such as `EU` and `APAC`, and so may be one of them.
pub(super) fn is_code_list_member(column: &Column, text: &str) -> bool {
    let is_abbreviation = |text: &str| {
        (2..=5).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_uppercase())
            && parse_boolean(&text.to_ascii_lowercase()).is_none()
    };
    let mut values = column.dictionary.iter().filter(|entry| entry.value != Value::Missing);
    text == "NA"
        && values.clone().next().is_some()
        && values.all(|entry| is_abbreviation(&entry.text))
}
