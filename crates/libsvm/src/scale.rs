//! Fitting and applying a range as `svm-scale` does, down to the order of its arithmetic.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use widemargin_data::Row;
use widemargin_io::libsvm::Examples;

use crate::error::LibsvmError;
use crate::printf::{push_entry, push_general, write_lines};
use crate::range::{Interval, Range};

/// Copying this many bytes of text takes about as long as formatting one number.
const BYTES_PER_NUMBER: usize = 16;

impl Interval {
    /// Between 0 and −0, the later value wins, as in LIBSVM.
    fn extend_to(self, value: f64) -> Self {
        let min = if self.min < value { self.min } else { value };
        let max = if self.max > value { self.max } else { value };
        Self { min, max }
    }

    /// The affine map of this interval onto `target`. The result is not finite if it overflows.
    fn map_value(self, target: Self, value: f64) -> f64 {
        let width = self.max - self.min;
        match value {
            _ if value == self.min => target.min,
            _ if value == self.max => target.max,
            _ if width.is_finite() => {
                target.min + (target.max - target.min) * (value - self.min) / width
            }
            _ => width,
        }
    }
}

/// The bounds of one feature over the rows before `next_row`.
struct FeatureBounds {
    index: u32,
    interval: Interval,
    next_row: usize,
}

impl FeatureBounds {
    /// Includes a zero if the feature is absent from any row before `row`. Index 0 has no such zeros.
    fn include_absent_rows(&mut self, row: usize) {
        if self.next_row < row && self.index > 0 {
            self.interval = self.interval.extend_to(0.0);
        }
    }
}

impl Range {
    /// The range that maps the examples' features onto `limits`, and their labels onto
    /// `label_limits`. An absent feature is zero, except at index 0. Constant features are omitted.
    pub fn fit(examples: &Examples, limits: Interval, label_limits: Option<Interval>) -> Self {
        let rows = &examples.rows;
        let mut all_bounds: Vec<FeatureBounds> = Vec::new();
        // One more than each index's position in `all_bounds`. Zeros leave unused pages unmapped.
        let mut slots = vec![0_u32; rows.features()];
        for (row, values) in rows.iter().enumerate() {
            values.entries().for_each(|(index, value)| {
                if slots[index] == 0 {
                    let interval = Interval { min: value, max: value };
                    all_bounds.push(FeatureBounds { index: index as u32, interval, next_row: 0 });
                    slots[index] = all_bounds.len() as u32;
                }
                let bounds = &mut all_bounds[slots[index] as usize - 1];
                bounds.include_absent_rows(row);
                bounds.interval = bounds.interval.extend_to(value);
                bounds.next_row = row + 1;
            });
        }
        all_bounds.iter_mut().for_each(|bounds| bounds.include_absent_rows(rows.len()));
        all_bounds.retain(|bounds| bounds.interval.min != bounds.interval.max);
        all_bounds.sort_unstable_by_key(|bounds| bounds.index);
        let features = all_bounds.iter().map(|bounds| (bounds.index, bounds.interval)).collect();

        let empty = Interval { min: f64::MAX, max: f64::MIN };
        let label_bounds = examples.labels.iter().copied().fold(empty, Interval::extend_to);
        Self { labels: label_limits.map(|target| (target, label_bounds)), limits, features }
    }

    /// Writes the scaled examples, and returns the number of entries written. The outer error is the
    /// writer's. The inner one names the first row whose values overflow.
    pub fn scale(
        &self,
        examples: &Examples,
        writer: &mut (dyn Write + Send),
    ) -> io::Result<Result<usize, LibsvmError>> {
        let Examples { labels, rows, .. } = examples;
        let formatter = RowFormatter::new(self, rows.features());
        let first_overflow = AtomicUsize::new(usize::MAX);
        let push_line = |row: usize, text: &mut Vec<u8>| {
            let label = match self.labels {
                Some((target, source)) => source.map_value(target, labels[row]),
                None => labels[row],
            };
            push_general(text, label, 17);
            text.push(b' ');
            if !(formatter.push_row(rows.row(row), text) && label.is_finite()) {
                first_overflow.fetch_min(row, Relaxed);
            }
        };
        let copy_cost = rows.len() * (formatter.zero_row.len() / BYTES_PER_NUMBER);
        let mut counter = EntryCounter { writer, entry_count: 0 };
        let line_count = rows.len().min(labels.len());
        write_lines(&mut counter, line_count, rows.values().len() + copy_cost, &push_line)?;
        Ok(match first_overflow.into_inner() {
            usize::MAX => Ok(counter.entry_count),
            row => Err(LibsvmError::Row { row, cause: "scaling overflows".into() }),
        })
    }
}

struct RowFormatter {
    limits: Interval,
    /// One more than each index's position in `features`, or 0 if the feature is dropped.
    slots: Vec<u32>,
    /// Each feature's source interval, and its span of `zero_row`.
    features: Vec<(Interval, std::ops::Range<usize>)>,
    /// The text of a scaled row of zeros, from which absent features are copied.
    zero_row: Vec<u8>,
}

impl RowFormatter {
    fn new(range: &Range, feature_count: usize) -> Self {
        let mut slots = vec![0; feature_count];
        let mut features = Vec::new();
        let mut zero_row = Vec::new();
        for &(index, source) in range.features.iter().filter(|(_, source)| source.min != source.max)
        {
            let start = zero_row.len();
            let scaled_zero = source.map_value(range.limits, 0.0);
            if index > 0 && scaled_zero != 0.0 {
                push_entry(&mut zero_row, index as usize, scaled_zero, 6);
            }
            features.push((source, start..zero_row.len()));
            if let Some(slot) = slots.get_mut(index as usize) {
                *slot = features.len() as u32;
            }
        }
        Self { limits: range.limits, slots, features, zero_row }
    }

    /// Returns whether every stored value is still finite after scaling.
    fn push_row(&self, row: Row, text: &mut Vec<u8>) -> bool {
        let mut copied_length = 0;
        let mut is_finite = true;
        row.entries().filter(|&(index, _)| self.slots[index] > 0).for_each(|(index, value)| {
            let (source, span) = &self.features[self.slots[index] as usize - 1];
            if copied_length < span.start {
                text.extend_from_slice(&self.zero_row[copied_length..span.start]);
            }
            let scaled = source.map_value(self.limits, value);
            if scaled != 0.0 {
                push_entry(text, index, scaled, 6);
            }
            copied_length = span.end;
            is_finite &= scaled.is_finite();
        });
        text.extend_from_slice(&self.zero_row[copied_length..]);
        is_finite
    }
}

/// Counts the `index:value` entries that pass through it.
struct EntryCounter<'a> {
    writer: &'a mut (dyn Write + Send),
    entry_count: usize,
}

impl Write for EntryCounter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written_length = self.writer.write(bytes)?;
        self.entry_count += memchr::memchr_iter(b':', &bytes[..written_length]).count();
        Ok(written_length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}
