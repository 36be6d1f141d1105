//! Summaries and JSON on standard output.

use std::io::{self, Write};
use std::iter::once;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;
use widemargin::data::escape::{escape_controls, escape_json_controls};

use crate::summary::{Block, SummaryFields, TextTable};

const BOLD: Style = Style::new().bold();
const LABEL_WIDTH: usize = 16;

pub(crate) fn print_json(json: &serde_json::Value) -> io::Result<()> {
    writeln!(io::stdout(), "{}", escape_json_controls(&json.to_string()))
}

/// Prints `blocks`, separated by blank lines.
pub(crate) fn print_blocks(blocks: &[Block]) -> io::Result<()> {
    let paragraphs = blocks.iter().map(|block| match block {
        Block::Fields(fields) => render_fields(fields),
        Block::Table(table) => render_table(table),
    });
    let text = paragraphs.collect::<Vec<_>>().join("\n");
    anstream::stdout().write_all(text.as_bytes())
}

fn render_fields(fields: &SummaryFields) -> String {
    let lines = fields.iter().map(|(label, value)| {
        format!("{BOLD}{label:<LABEL_WIDTH$}{BOLD:#} {}\n", escape_controls(value))
    });
    lines.collect()
}

fn render_table(table: &TextTable) -> String {
    let mut widths = vec![0; table.header.len()];
    for row in once(&table.header).chain(&table.rows) {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = escape_controls(cell).width().max(*width);
        }
    }
    let mut text = format!("{BOLD}{}{BOLD:#}\n", render_row(table, &table.header, &widths));
    text.extend(table.rows.iter().map(|row| render_row(table, row, &widths) + "\n"));
    text
}

/// Pads by display width, which differs from the character count that `format!` pads by.
fn render_row(table: &TextTable, row: &[String], widths: &[usize]) -> String {
    let cells = row.iter().enumerate().map(|(column, cell)| {
        let cell = escape_controls(cell);
        let padding = " ".repeat(widths[column] - cell.width());
        if table.is_numeric(column) {
            format!("{padding}{cell}  ")
        } else {
            format!("{cell}{padding}  ")
        }
    });
    cells.collect::<String>().trim_end().to_owned()
}
