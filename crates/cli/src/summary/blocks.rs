//! The layout elements of a summary, independent of the output medium.

use super::numbers::format_count;

/// Label and value pairs. An empty label continues the previous field.
pub(crate) type SummaryFields = Vec<(&'static str, String)>;

pub(crate) enum Block {
    Fields(SummaryFields),
    Table(TextTable),
}

/// A table of strings. Every row has as many cells as the header.
pub(crate) struct TextTable {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    /// The indices of the right-aligned columns.
    numeric_columns: Vec<usize>,
}

impl TextTable {
    /// A table in which every column but the first is numeric.
    pub(crate) fn new(
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        let header: Vec<String> = header.into_iter().map(Into::into).collect();
        let numeric_columns = (1..header.len()).collect();
        Self { header, rows: rows.into_iter().collect(), numeric_columns }
    }

    pub(crate) fn with_numeric_columns(self, columns: impl IntoIterator<Item = usize>) -> Self {
        Self { numeric_columns: columns.into_iter().collect(), ..self }
    }

    /// The first `max_row_count` rows, followed by the count of any omitted rows.
    pub(crate) fn truncate_rows(mut self, max_row_count: usize) -> Vec<Block> {
        let omitted_count = self.rows.len().saturating_sub(max_row_count);
        self.rows.truncate(max_row_count);
        let mut blocks = vec![Block::Table(self)];
        if omitted_count > 0 {
            let message = format!("{} more; --json lists all", format_count(omitted_count));
            blocks.push(Block::Fields(vec![("Not shown", message)]));
        }
        blocks
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        self.numeric_columns.contains(&column)
    }
}
