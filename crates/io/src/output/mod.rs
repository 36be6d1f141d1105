//! Writing files.

mod atomic;
mod csv;
mod json_lines;
mod original;

pub use self::csv::CsvWriter;
pub use atomic::{AtomicFile, check_not_input, write_atomically};
pub use json_lines::JsonLinesWriter;
pub use original::Original;
