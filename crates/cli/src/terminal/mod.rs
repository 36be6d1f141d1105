//! Results go to standard output; diagnostics and progress go to standard error.

mod output;
mod progress;

use std::fmt::Display;
use std::io::Write;
use std::mem::discriminant;

use anstyle::AnsiColor;
use widemargin::data::escape::escape_controls;
use widemargin::data::table::Note;

pub(crate) use output::{print_blocks, print_json};

/// Missing values in hundreds of columns would otherwise scroll the results off the screen.
const MAX_NOTES_PER_KIND: usize = 12;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) is_quiet: bool,
}

impl Terminal {
    /// Prints the preprocessing notes for the file `source`.
    pub(crate) fn print_notes(self, source: &str, notes: &[Note]) {
        for group in notes.chunk_by(|left, right| discriminant(left) == discriminant(right)) {
            for note in group.iter().take(MAX_NOTES_PER_KIND) {
                self.print_note(format_args!("{source}: {}", crate::failure::describe_note(note)));
            }
            let omitted_count = group.len().saturating_sub(MAX_NOTES_PER_KIND);
            if omitted_count > 0 {
                self.print_note(format_args!("{source}: and {omitted_count} more of this kind"));
            }
        }
    }

    pub(crate) fn print_note(self, message: impl Display) {
        if !self.is_quiet {
            print_diagnostic("note", AnsiColor::Cyan, message);
        }
    }

    pub(crate) fn print_warning(self, message: impl Display) {
        if !self.is_quiet {
            print_diagnostic("warning", AnsiColor::Yellow, message);
        }
    }
}

pub(crate) fn print_error(message: impl Display) {
    print_diagnostic("error", AnsiColor::Red, message);
}

fn print_diagnostic(severity: &str, colour: AnsiColor, message: impl Display) {
    let style = colour.on_default().bold();
    let line = format!("{style}{severity}:{style:#} {}\n", escape_controls(&message.to_string()));
    // A failure to write to standard error cannot be reported.
    _ = anstream::stderr().write_all(line.as_bytes());
}
