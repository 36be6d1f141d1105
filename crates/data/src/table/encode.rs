//! Encoding a table's rows as features.

use std::ops::Range;

use rayon::prelude::*;

use super::column::Cell;
use super::column_encoder::ColumnEncoder;
use super::error::{TableError, TableErrorKind};
use super::limits::MAX_VALUES;
use super::note::Note;
use super::schema::{Schema, Usage};
use super::sparse::FeatureIndices;
use super::storage::Table;
use crate::{Row, Rows};

/// Fewer cells are encoded before another thread wakes.
const MIN_CHUNK_CELL_COUNT: usize = 1 << 15;

/// Encoded rows, with notes on their cells.
#[derive(Debug, Clone, PartialEq)]
pub struct Encoded {
    /// One row for each that was requested. They are sparse for LIBSVM format, for free text and
    /// where most features are one-hot.
    pub rows: Rows<'static>,
    /// Imputed and unreadable cells, and categories and features that training did not have.
    pub notes: Vec<Note>,
}

impl Schema {
    /// Encodes these rows of a table, in the order listed.
    pub fn encode(&self, table: &Table, rows: &[usize]) -> Result<Encoded, TableError> {
        table.check_rows(rows)?;
        let mut encoder = RowEncoder::new(self, table)?;
        if let (Some(indices), Some(matrix)) = (&self.feature_indices, &table.sparse) {
            return Ok(encode_libsvm(indices, matrix.select(rows)));
        }
        let rows = match self.has_sparse_output {
            true => encoder.encode_sparse_rows(rows)?,
            false => encoder.encode_dense_rows(rows)?,
        };
        Ok(Encoded { rows, notes: encoder.collect_notes() })
    }

    /// Encodes every row of a table.
    pub fn encode_all(&self, table: &Table) -> Result<Encoded, TableError> {
        self.encode(table, &Vec::from_iter(0..table.len()))
    }

    /// Like [`Schema::encode`], but in the table's own memory where `rows` ascend and there are no
    /// more features than columns.
    pub fn encode_owned(&self, mut table: Table, rows: &[usize]) -> Result<Encoded, TableError> {
        table.check_rows(rows)?;
        self.match_columns(&table)?;
        let width = table.columns.len();
        let feature_count = self.feature_count();
        let is_ascending = rows.is_sorted_by(|left, right| left < right);
        let is_whole = is_ascending && rows.len() == table.len();
        if let (Some(indices), Some(matrix)) =
            (&self.feature_indices, table.sparse.take_if(|_| is_whole))
        {
            return Ok(encode_libsvm(indices, matrix));
        }
        let is_dense = !self.is_sparse() && !self.has_sparse_output;
        // Its error needs the cells that encoding in place takes.
        let has_unit_row = table.is_unit_row(0) || table.is_unit_row(1);
        if !is_dense || !is_ascending || feature_count > width || has_unit_row {
            return self.encode(&table, rows);
        }
        let mut cells = std::mem::take(&mut table.cells);
        let mut encoder = RowEncoder::new(self, &table)?;
        let mut features = vec![0.0; feature_count];
        for (position, &row) in rows.iter().enumerate() {
            features.fill(0.0);
            encoder.encode_dense(row, &cells[row * width..][..width], &mut features)?;
            for (cell, &value) in cells[position * feature_count..].iter_mut().zip(&features) {
                *cell = Cell(value);
            }
        }
        cells.truncate(rows.len() * feature_count);
        let mut values: Vec<f64> = cells.into_iter().map(|cell| cell.0).collect();
        values.shrink_to_fit();
        Ok(Encoded {
            rows: Rows::trusted_dense(values, feature_count),
            notes: encoder.collect_notes(),
        })
    }
}

fn encode_libsvm(indices: &FeatureIndices, rows: Rows) -> Encoded {
    let (rows, note) = indices.encode(rows);
    Encoded { rows, notes: Vec::from_iter(note) }
}

/// A schema, bound to one table.
#[derive(Clone)]
struct RowEncoder<'a> {
    table: &'a Table,
    feature_count: usize,
    encoders: Vec<ColumnEncoder<'a>>,
    /// A partition of `encoders`, each part with whether it is a run of adjacent columns whose
    /// numbers can be copied at once.
    runs: Vec<(Range<usize>, bool)>,
}

impl<'a> RowEncoder<'a> {
    fn new(schema: &'a Schema, table: &'a Table) -> Result<Self, TableError> {
        let is_strict = schema.is_strict || table.metadata.is_strict;
        let mut encoders = Vec::new();
        let mut feature_count = 0;
        for (column, index) in schema.columns.iter().zip(schema.match_columns(table)?) {
            if let (Usage::Input(encoding), Some(index)) = (&column.usage, index) {
                let encoder = ColumnEncoder::new(table, index, encoding, feature_count, is_strict);
                encoder.check_type(column.format.column_type)?;
                encoders.push(encoder);
                feature_count += encoding.feature_count();
            }
        }
        let are_adjacent = |left: &ColumnEncoder, right: &ColumnEncoder| {
            left.is_identity() && right.is_identity() && left.column_index + 1 == right.column_index
        };
        let mut runs = Vec::new();
        let mut start = 0;
        for run in encoders.chunk_by(are_adjacent) {
            runs.push((start..start + run.len(), run[0].is_identity()));
            start += run.len();
        }
        Ok(Self { table, feature_count, encoders, runs })
    }

    fn get_cells(&self, row: usize) -> &'a [Cell] {
        let width = self.table.columns.len();
        &self.table.cells[row * width..][..width]
    }

    fn encode_dense_rows(&mut self, rows: &[usize]) -> Result<Rows<'static>, TableError> {
        if rows.len().saturating_mul(self.feature_count) > MAX_VALUES {
            return Err(self.table.error(TableErrorKind::TooLarge));
        }
        let feature_count = self.feature_count;
        let mut values = vec![0.0; rows.len() * feature_count];
        let chunk_length = self.choose_chunk_length(rows);
        let chunks = rows.par_chunks(chunk_length);
        let chunks = chunks.zip(values.par_chunks_mut((chunk_length * feature_count).max(1)));
        self.encode_chunks(chunks, |encoder, (rows, values)| {
            for (&row, features) in rows.iter().zip(values.chunks_exact_mut(feature_count)) {
                encoder.encode_dense(row, encoder.get_cells(row), features)?;
            }
            Ok(())
        })?;
        Ok(Rows::trusted_dense(values, self.feature_count))
    }

    /// `features` must be zero on entry.
    fn encode_dense(
        &mut self,
        row: usize,
        cells: &[Cell],
        features: &mut [f64],
    ) -> Result<(), TableError> {
        for (run, is_identity) in &self.runs {
            let encoders = &mut self.encoders[run.clone()];
            if *is_identity {
                let source = &cells[encoders[0].column_index..][..run.len()];
                let mut has_text = false;
                for (feature, cell) in features[encoders[0].first_feature..].iter_mut().zip(source)
                {
                    *feature = cell.0;
                    has_text |= cell.0.is_nan();
                }
                if !has_text {
                    continue;
                }
            }
            for encoder in encoders {
                let cell = cells[encoder.column_index];
                encoder.encode(row, cell, &mut |feature, value| features[feature] = value)?;
            }
        }
        Ok(())
    }

    fn encode_sparse_rows(&mut self, rows: &[usize]) -> Result<Rows<'static>, TableError> {
        let chunks = rows.par_chunks(self.choose_chunk_length(rows));
        let parts = self.encode_chunks(chunks, Self::encode_sparse_chunk)?;
        if parts.iter().map(|part| part.values().len()).sum::<usize>() > MAX_VALUES {
            return Err(self.table.error(TableErrorKind::TooLarge));
        }
        let entries = parts.iter().flat_map(Rows::iter).map(Row::entries);
        Ok(Rows::collect_sparse(entries, self.feature_count))
    }

    fn encode_sparse_chunk(&mut self, rows: &[usize]) -> Result<Rows<'static>, TableError> {
        let mut offsets = vec![0];
        let mut indices = Vec::new();
        let mut values = Vec::new();
        for &row in rows {
            let cells = self.get_cells(row);
            let mut push_entry = |feature: usize, value: f64| {
                if value != 0.0 {
                    indices.push(feature as u32);
                    values.push(value);
                }
            };
            for encoder in &mut self.encoders {
                encoder.encode(row, cells[encoder.column_index], &mut push_entry)?;
            }
            if values.len() > MAX_VALUES {
                return Err(self.table.error(TableErrorKind::TooLarge));
            }
            offsets.push(values.len());
        }
        let rows = Rows::sparse(offsets, indices, values, self.feature_count);
        rows.map_err(|_| self.table.error(TableErrorKind::InconsistentShape))
    }

    /// One chunk for each thread, since each has its own cache of levels.
    fn choose_chunk_length(&self, rows: &[usize]) -> usize {
        let min_length = MIN_CHUNK_CELL_COUNT.div_ceil(self.table.columns.len());
        rows.len().div_ceil(rayon::current_num_threads()).max(min_length)
    }

    /// Passes each chunk a copy of this encoder, and then adds up their counts. The error is the
    /// first row's at any thread count.
    fn encode_chunks<Chunk, Output: Send>(
        &mut self,
        chunks: impl IndexedParallelIterator<Item = Chunk>,
        encode: impl Fn(&mut Self, Chunk) -> Result<Output, TableError> + Sync,
    ) -> Result<Vec<Output>, TableError> {
        let encode_chunk = |chunk| {
            let mut encoder = self.clone();
            Ok((encode(&mut encoder, chunk)?, encoder.encoders))
        };
        let results: Vec<Result<_, TableError>> = chunks.map(encode_chunk).collect();
        let mut outputs = Vec::new();
        for result in results {
            let (output, encoders) = result?;
            self.encoders.iter_mut().zip(encoders).for_each(|(total, part)| total.add_counts(part));
            outputs.push(output);
        }
        Ok(outputs)
    }

    fn collect_notes(&self) -> Vec<Note> {
        let imputed = self.encoders.iter().filter_map(ColumnEncoder::report_imputed);
        imputed.chain(self.encoders.iter().filter_map(ColumnEncoder::report_rejected)).collect()
    }
}
