//! The preprocessing notes, without cell values: a report often goes to people who may not see the
//! data.

use maud::{Markup, html};
use widemargin::data::escape::escape_controls;
use widemargin::data::table::Note;

use crate::summary::numbers::format_count;

const MAX_NOTE_COUNT: usize = 40;

pub(super) fn render_notes(notes: &[Note]) -> Markup {
    let lines: Vec<_> = notes.iter().map(Note::redacted).take(MAX_NOTE_COUNT).collect();
    let omitted_count = notes.len() - lines.len();
    html! { @if !notes.is_empty() {
        h2 { "Preprocessing notes" }
        ul {
            @for line in &lines { li { (escape_controls(line)) } }
            @if omitted_count > 0 {
                li { (format_count(omitted_count)) " not shown; --json lists all" }
            }
        }
    } }
}
