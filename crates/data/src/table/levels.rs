//! The categories or classes that a model knows, and the matching of cells to them.

use std::collections::HashMap;

use super::column::{Cell, Column, ColumnType, Value};
use super::normalize::{is_missing_marker, normalize_text};

/// An `f64` represents every integer below this.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

/// One category or class.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Level {
    /// Its most frequent spelling in training.
    pub label: String,
    /// The normalised text that cells are matched by.
    pub key: String,
    /// Whether only cells with exactly the letter case and digits of `key` match. Such a level
    /// takes precedence over the others, and over the markers of a missing value.
    pub is_verbatim: bool,
}

/// The levels of a categorical column or a class target.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Levels {
    is_exact: bool,
    levels: Vec<Level>,
    index_by_key: HashMap<String, usize>,
    index_by_spelling: HashMap<String, usize>,
}

/// The result of looking a cell up in [`Levels`].
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LevelMatch {
    Known(usize),
    Missing,
    Unseen,
}

impl Levels {
    pub(super) fn new(levels: Vec<Level>, is_exact: bool) -> Self {
        let mut index_by_key = HashMap::new();
        let mut index_by_spelling = HashMap::new();
        for (index, level) in levels.iter().enumerate() {
            let map = if level.is_verbatim { &mut index_by_spelling } else { &mut index_by_key };
            map.entry(level.key.clone()).or_insert(index);
        }
        Self { is_exact, levels, index_by_key, index_by_spelling }
    }

    /// Levels that match these labels as spelled or, where one is a number, by value.
    pub(super) fn from_labels(labels: &[String]) -> Self {
        let mut levels = Vec::new();
        for label in labels {
            let level = |key, is_verbatim| Level { label: label.clone(), key, is_verbatim };
            levels.push(level(normalize_text(label), !label.is_empty()));
            levels.extend(label.parse().ok().map(|number: f64| level(number.to_string(), false)));
        }
        Self::new(levels, true)
    }

    /// The levels, in the order of their features.
    pub fn as_slice(&self) -> &[Level] {
        &self.levels
    }

    /// Whether letter case and a final full stop distinguish all keys. Otherwise a cell is converted
    /// to lower case before it is compared with those that are not verbatim.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub(super) fn find(&self, column: &Column, cell: Cell) -> LevelMatch {
        let text = column.get_text(cell);
        if !self.index_by_spelling.is_empty()
            && let Some(&index) = self.index_by_spelling.get(&get_spelling(&text, self.is_exact))
        {
            return LevelMatch::Known(index);
        }
        let value = column.get_value(cell);
        if value == Value::Missing || is_missing_marker(&text) {
            return LevelMatch::Missing;
        }
        // Training may have read `1.50` as a number, and so know it as `1.5`.
        let find_by_value = || match value {
            Value::Number(number) if self.is_exact && number.fract() != 0.0 => {
                self.index_by_key.get(&number.to_string())
            }
            _ => None,
        };
        let key = get_key(column, cell, self.is_exact);
        let index = self.index_by_key.get(&key).or_else(find_by_value).copied();
        index.or_else(|| self.find_boolean(&key)).map_or(LevelMatch::Unseen, LevelMatch::Known)
    }

    /// Between a true and a false level, `1` and `yes` match `True`.
    fn find_boolean(&self, key: &str) -> Option<usize> {
        let [first, second] = &self.levels[..] else { return None };
        let first_value = parse_boolean(&first.key)?;
        let are_opposites = parse_boolean(&second.key)? != first_value && !self.is_exact;
        are_opposites.then_some(usize::from(parse_boolean(key)? != first_value))
    }
}

/// The normalised text of a cell, with its letter case.
pub(super) fn get_spelling(text: &str, is_exact: bool) -> String {
    // Some files end each line, and so its label, with a full stop.
    let stem = text.strip_suffix('.').filter(|stem| !is_exact && !stem.ends_with('.'));
    normalize_text(stem.unwrap_or(text))
}

/// The text that identifies a cell's level. `1` and `1.0` have one key, but a code such as `007`
/// goes by its spelling. With `is_exact`, so do `1.10` and letter case.
pub(super) fn get_key(column: &Column, cell: Cell, is_exact: bool) -> String {
    let text = column.get_text(cell);
    let is_code = |number: f64| {
        matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
            || number.abs() >= MAX_EXACT_INTEGER
            || column.column_type() == ColumnType::Date
            || column.format.unit.is_some()
            || (is_exact && (number.fract() != 0.0 || text.contains(['e', 'E'])))
    };
    match column.get_value(cell) {
        Value::Number(number) if !is_code(number) => (number + 0.0).to_string(),
        _ if is_exact => get_spelling(&text, true),
        _ => get_spelling(&text, false).to_lowercase(),
    }
}

/// The value of a boolean word or digit in lower case.
pub(super) fn parse_boolean(key: &str) -> Option<bool> {
    match key {
        "yes" | "y" | "true" | "t" | "1" => Some(true),
        "no" | "n" | "false" | "f" | "0" => Some(false),
        _ => None,
    }
}
