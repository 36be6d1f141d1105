//! Escaping of characters in user data that a terminal would interpret.

use std::borrow::Cow;

/// Whether `character` is a control code or a bidirectional formatting character.
fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces control characters with Rust's escape sequences.
pub fn escape_controls(text: &str) -> Cow<'_, str> {
    replace_controls(text, |character| character.escape_default().to_string())
}

/// Replaces those in serialized JSON with its own escape sequences. JSON permits control characters
/// from DEL upward, so `serde_json` emits them.
pub fn escape_json_controls(json: &str) -> Cow<'_, str> {
    replace_controls(json, |character| format!("\\u{:04x}", u32::from(character)))
}

fn replace_controls(text: &str, escape: fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(is_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_control(character) {
            escaped.push_str(&escape(character));
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}
