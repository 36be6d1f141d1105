//! One-hot encoding. ONNX has no Unicode normalization, and its case folding depends on the locale,
//! so the graph has a lookup table of each level's usual spellings.

use std::collections::BTreeMap;

use widemargin::data::table::{CategoryEncoding, Level, MISSING_MARKERS, MissingCategory};

use crate::graph::Tensor;
use crate::proto::DataType;

/// The index that the lookup gives to an unknown spelling.
const UNSEEN_INDEX: i64 = -1;

/// Maps a column of strings to a matrix of shape [rows, features].
pub(super) fn encode_one_hot<'g>(
    cells: Tensor<'g>,
    encoding: &CategoryEncoding,
    missing_markers: &[String],
) -> Tensor<'g> {
    let level_count = encoding.levels.as_slice().len() as i64;
    let (missing_index, feature_count) = match encoding.missing {
        MissingCategory::Level => (level_count, level_count + 1),
        MissingCategory::Imputed(level) => (level as i64, level_count),
        MissingCategory::Unseen => (UNSEEN_INDEX, level_count),
    };
    let indices = cells.look_up(index_spellings(encoding, missing_markers, missing_index));
    indices.equal(cells.graph.add_vector(0..feature_count)).cast(DataType::Double)
}

/// In order of precedence: verbatim levels, the markers of a missing value, and the other levels.
fn index_spellings(
    encoding: &CategoryEncoding,
    missing_markers: &[String],
    missing_index: i64,
) -> BTreeMap<String, i64> {
    let mut index_by_spelling = BTreeMap::new();
    let mut insert = |spellings: Vec<String>, index| {
        for spelling in spellings {
            index_by_spelling.entry(spelling).or_insert(index);
        }
    };
    let levels = encoding.levels.as_slice().iter().zip(0..);
    let (verbatim_levels, other_levels): (Vec<_>, Vec<_>) =
        levels.partition(|(level, _)| level.is_verbatim);
    for (level, index) in verbatim_levels {
        insert(list_spellings(level, true), index);
    }
    let markers = MISSING_MARKERS.into_iter().chain(missing_markers.iter().map(String::as_str));
    insert(markers.flat_map(list_letter_cases).collect(), missing_index);
    for (level, index) in other_levels {
        insert(list_spellings(level, encoding.levels.is_exact()), index);
    }
    index_by_spelling
}

fn list_spellings(level: &Level, is_exact: bool) -> Vec<String> {
    let mut spellings = vec![level.label.clone(), level.key.clone()];
    if !is_exact {
        spellings.extend(list_letter_cases(&level.key));
        // A column of integers becomes one of floats in many tools, once a value is missing.
        if level.key.parse::<i32>().is_ok_and(|integer| integer.to_string() == level.key) {
            spellings.push(format!("{}.0", level.key));
        }
    }
    spellings
}

/// `text` as it is, and in lower, upper and title case.
fn list_letter_cases(text: &str) -> [String; 4] {
    let capitalize = |word: &str| {
        let (initial, rest) = word.split_at(word.ceil_char_boundary(1));
        initial.to_uppercase() + &rest.to_lowercase()
    };
    [
        text.into(),
        text.to_lowercase(),
        text.to_uppercase(),
        text.split_inclusive(' ').map(capitalize).collect(),
    ]
}
