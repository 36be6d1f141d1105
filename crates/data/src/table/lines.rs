//! The mapping from rows to line numbers.

/// The line of a file on which each row begins, run-length encoded: rows on consecutive lines
/// take no memory.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Lines {
    row_count: usize,
    /// The first `(row, line)` of each run of consecutive lines.
    runs: Vec<(usize, u64)>,
}

impl Lines {
    /// Adds a row that begins on `line`.
    #[inline]
    pub fn push(&mut self, line: u64) {
        let continues_run = |&(first_row, first_line): &(usize, u64)| {
            first_line.checked_add((self.row_count - first_row) as u64) == Some(line)
        };
        if !self.runs.last().is_some_and(continues_run) {
            self.runs.push((self.row_count, line));
        }
        self.row_count += 1;
    }

    /// Adds the rows of `other`, with `line_offset` added to their line numbers.
    pub fn append(&mut self, other: &Self, line_offset: u64) {
        for &(row, line) in &other.runs {
            self.runs.push((self.row_count + row, line.saturating_add(line_offset)));
        }
        self.row_count += other.row_count;
    }

    /// The line on which `row` begins.
    pub fn get(&self, row: usize) -> u64 {
        let run_count = self.runs.partition_point(|&(first_row, _)| first_row <= row);
        let run = self.runs[..run_count].last();
        run.map_or(0, |&(first_row, line)| line.saturating_add((row - first_row) as u64))
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.row_count
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.row_count == 0
    }
}

impl FromIterator<u64> for Lines {
    fn from_iter<I: IntoIterator<Item = u64>>(numbers: I) -> Self {
        let mut lines = Self::default();
        numbers.into_iter().for_each(|line| lines.push(line));
        lines
    }
}
