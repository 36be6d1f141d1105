//! Markdown tables whose columns also line up in a terminal.

use std::fmt;
use std::iter::once;

pub(crate) struct Table {
    caption: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    /// `name_heading` heads the column of row names, and `headings` the others.
    pub(crate) fn new<'a>(
        caption: impl Into<String>,
        name_heading: &'a str,
        headings: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let header = once(name_heading).chain(headings).map(String::from).collect();
        Self { caption: caption.into(), header, rows: Vec::new() }
    }

    pub(crate) fn add_row(&mut self, name: impl ToString, cells: impl IntoIterator<Item = String>) {
        self.rows.push(once(name.to_string()).chain(cells).collect());
    }

    fn measure_column_width(&self, column: usize) -> usize {
        let all_rows = once(&self.header).chain(&self.rows);
        all_rows.map(|row| row[column].chars().count()).fold(0, usize::max)
    }
}

impl fmt::Display for Table {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let columns = 0..self.header.len();
        let widths = Vec::from_iter(columns.map(|column| self.measure_column_width(column)));
        // The names are aligned left, and the other columns right.
        let mut rule = Vec::from_iter(widths.iter().map(|&width| format!("{:->width$}", ':')));
        rule[0] = "-".repeat(widths[0]);

        writeln!(formatter, "{}\n", self.caption)?;
        for row in [&self.header, &rule].into_iter().chain(&self.rows) {
            write!(formatter, "| {:<width$} |", row[0], width = widths[0])?;
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                write!(formatter, " {cell:>width$} |")?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}
