//! Formatting of names and paths that come from the user.

use std::path::Path;

use super::numbers::format_count;

/// Longer class labels and column names are truncated, in characters.
pub(crate) const MAX_LABEL_LENGTH: usize = 32;
const MAX_LIST_LENGTH: usize = 12;

/// Truncates `text` to `max_length` characters, including an ellipsis.
pub(crate) fn truncate_text(text: &str, max_length: usize) -> String {
    if text.chars().count() <= max_length {
        return text.into();
    }
    text.chars().take(max_length - 1).chain(['…']).collect()
}

/// The first few items, followed by the count of the rest.
pub(crate) fn format_list(mut items: impl Iterator<Item = impl ToString>) -> String {
    let first_items = items.by_ref().take(MAX_LIST_LENGTH);
    let names: Vec<_> =
        first_items.map(|item| truncate_text(&item.to_string(), MAX_LABEL_LENGTH)).collect();
    match items.count() {
        0 => names.join(", "),
        omitted_count => format!("{} and {} more", names.join(", "), format_count(omitted_count)),
    }
}

/// Quotes `path` as one shell argument that cannot be mistaken for a flag.
pub(crate) fn quote_for_shell(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into_owned() };
    shlex::try_quote(&path).map_or_else(|_| "FILE".into(), String::from)
}
