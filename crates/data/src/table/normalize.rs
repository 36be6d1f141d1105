//! Normalisation of cell text and column names.

use unicode_normalization::UnicodeNormalization;

/// The texts that mean a missing value, in any letter case.
pub const MISSING_MARKERS: [&str; 9] = ["", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "NaT", "null"];

/// Whether `text` is one of the [`MISSING_MARKERS`].
pub fn is_missing_marker(text: &str) -> bool {
    MISSING_MARKERS.iter().any(|marker| text.eq_ignore_ascii_case(marker))
}

/// NFKC, without control or zero-width characters, and with single spaces between words.
pub(super) fn normalize_text(text: &str) -> String {
    let is_plain_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_graphic());
    if text.split(' ').all(is_plain_word) {
        return text.into();
    }
    let is_visible = |character: &char| {
        let is_zero_width = matches!(character, '\u{200b}' | '\u{feff}');
        character.is_whitespace() || !(character.is_control() || is_zero_width)
    };
    let visible: String = text.nfkc().filter(is_visible).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// [`normalize_text`], in lower case.
pub(super) fn fold_case(text: &str) -> String {
    normalize_text(text).to_lowercase()
}

/// The lower-case words of a column name in snake case, camel case or prose.
pub(super) fn split_name(name: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(name.len());
    let mut follows_lowercase = false;
    for character in name.chars() {
        if follows_lowercase && !character.is_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphanumeric() { character } else { ' ' });
        follows_lowercase = character.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}
