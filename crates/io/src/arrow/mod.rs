//! Arrow record batches, from a data frame or a Parquet file.

mod fields;

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::{RecordBatch, RecordBatchReader, new_empty_array};
use arrow_schema::DataType;
use rayon::prelude::*;
use widemargin_data::table::{Cell, ColumnType, DropReason, Note};

use crate::builder::{ColumnBuilder, ColumnSpec, Layout, RowSource, TableBuilder, merge_columns};
use crate::error::{IoError, IoErrorKind, try_reserve};
use crate::limits::MAX_COLUMNS;
use crate::stream::Extent;
use fields::{FieldReader, create_field_reader};

/// The cells that one task transposes, which stay in a core's own cache.
const CELLS_PER_TASK: usize = 1 << 15;
/// The tasks whose results are held at once.
const TASKS_PER_ROUND: usize = 64;

pub(crate) type BatchReader = Box<dyn RecordBatchReader + Send>;

pub(crate) struct ArrowSource {
    format: &'static str,
    /// `None` once it is exhausted.
    reader: Option<BatchReader>,
    /// The indices of the columns whose types can be read.
    columns: Vec<usize>,
    next_row_number: u64,
}

/// Runs a decoder, which may panic on corrupt data instead of returning an error.
pub(crate) fn catch_corruption<T, E: Display>(
    format: &'static str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T, IoErrorKind> {
    let cause = match catch_unwind(AssertUnwindSafe(decode)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its data is inconsistent".into(),
    };
    Err(IoErrorKind::Corrupt { format, cause })
}

impl ArrowSource {
    /// Messages count the rows from `first_row_number`.
    pub(crate) fn open(
        name: &str,
        format: &'static str,
        reader: BatchReader,
        first_row_number: u64,
    ) -> Result<(Layout, Self), IoErrorKind> {
        let schema = reader.schema();
        if schema.fields().len() > MAX_COLUMNS {
            return Err(IoErrorKind::TooManyColumns);
        }
        let mut layout = Layout::new(name, true, Vec::new());
        layout.metadata.is_binary = true;
        let mut columns = Vec::new();
        for (index, field) in schema.fields().iter().enumerate() {
            let data_type = field.data_type();
            // pandas saves an index that is not a range as a column with this name.
            let reason = if field.name().starts_with("__index_level_") {
                DropReason::Identifier
            } else if data_type.is_nested()
                || create_field_reader(&new_empty_array(data_type)).is_none()
            {
                DropReason::UnsupportedType
            } else {
                columns.push(index);
                layout.specs.push(create_spec(field.name(), data_type));
                continue;
            };
            layout.metadata.notes.push(Note::Dropped { column: field.name().clone(), reason });
        }
        if columns.is_empty() {
            return Err(IoErrorKind::NoColumns);
        }
        Ok((
            layout,
            Self { format, reader: Some(reader), columns, next_row_number: first_row_number },
        ))
    }

    fn read_batch(
        reader: &mut Option<BatchReader>,
        format: &'static str,
    ) -> Result<Option<RecordBatch>, IoErrorKind> {
        let batch =
            catch_corruption(format, || reader.as_mut().and_then(Iterator::next).transpose())?;
        reader.take_if(|_| batch.is_none());
        Ok(batch)
    }

    fn read_typed_rows(
        &mut self,
        specs: &[ColumnSpec],
        extent: Extent,
    ) -> Result<TableBuilder, IoErrorKind> {
        let Self { format, reader, columns, next_row_number } = self;
        let mut rows = TableBuilder::new(specs.len());
        let mut next_batch = Self::read_batch(reader, format)?;
        while let Some(batch) = next_batch {
            let mut convert = || append_batch(&mut rows, &batch, columns, specs, *next_row_number);
            // The next batch is decoded while this one is converted.
            let (converted, decoded) = match extent {
                Extent::All => rayon::join(convert, || Self::read_batch(reader, format)),
                Extent::Batch => (convert(), Ok(None)),
            };
            converted?;
            next_batch = decoded?;
            *next_row_number += batch.num_rows() as u64;
        }
        Ok(rows)
    }
}

impl RowSource for ArrowSource {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError> {
        self.read_typed_rows(&layout.specs, extent)
            .map_err(|kind| kind.in_file(&layout.metadata.source))
    }

    fn is_finished(&self) -> bool {
        self.reader.is_none()
    }
}

fn create_spec(name: &str, data_type: &DataType) -> ColumnSpec {
    match data_type {
        DataType::Date32 | DataType::Date64 | DataType::Timestamp(..) => {
            ColumnSpec::new(name, Some(ColumnType::Date))
        }
        DataType::Dictionary(..) => {
            ColumnSpec { is_categorical: true, ..ColumnSpec::new(name, Some(ColumnType::Text)) }
        }
        _ => ColumnSpec::new(name, None),
    }
}

fn append_batch(
    rows: &mut TableBuilder,
    batch: &RecordBatch,
    columns: &[usize],
    specs: &[ColumnSpec],
    first_row_number: u64,
) -> Result<(), IoErrorKind> {
    let create_reader = |&index: &usize| create_field_reader(batch.columns().get(index)?);
    let readers: Vec<FieldReader> =
        columns.iter().map(create_reader).collect::<Option<_>>().ok_or(IoErrorKind::NoColumns)?;
    let width = specs.len();
    let rows_per_task = CELLS_PER_TASK.div_ceil(width);
    let encode_task = |first_row: usize, cells: &mut [Cell]| -> Vec<ColumnBuilder> {
        let columns = readers.iter().zip(specs).enumerate();
        columns
            .map(|(index, (reader, spec))| {
                reader.encode_fields(first_row, spec, cells[index..].iter_mut().step_by(width))
            })
            .collect()
    };
    let rows_per_round = rows_per_task * TASKS_PER_ROUND;
    for first_row in (0..batch.num_rows()).step_by(rows_per_round) {
        let start = rows.cells.len();
        let cell_count = width * rows_per_round.min(batch.num_rows() - first_row);
        try_reserve(&mut rows.cells, cell_count)?;
        // Page faults take most of this step, so all threads share them.
        let zeros = rayon::iter::repeat_n(Cell::from_number(0.0), cell_count);
        rows.cells.par_extend(zeros.with_min_len(CELLS_PER_TASK));

        let cells = &mut rows.cells[start..];
        let tasks = cells.par_chunks_mut(rows_per_task * width).enumerate();
        let dictionaries: Vec<_> = tasks
            .map(|(task, cells)| encode_task(first_row + task * rows_per_task, cells))
            .collect();
        for (columns, cells) in
            dictionaries.into_iter().zip(cells.chunks_mut(rows_per_task * width))
        {
            merge_columns(&mut rows.columns, columns, cells);
        }
    }
    (first_row_number..).take(batch.num_rows()).for_each(|number| rows.lines.push(number));
    Ok(())
}
