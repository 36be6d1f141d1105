//! Parquet files, decoded to Arrow record batches.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_schema::{ArrowError, SchemaRef};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use crate::arrow::{ArrowSource, catch_corruption};
use crate::builder::Layout;
use crate::error::IoErrorKind;
use crate::limits::{MAX_VALUES, get_max_decompressed_bytes};
use crate::stream::source::Input;

const FORMAT: &str = "Parquet";
/// The values in one record batch.
const BATCH_VALUES: usize = 1 << 18;
/// Each batch has a fixed cost for each column.
const MIN_BATCH_ROWS: usize = 1024;
/// Opening a group costs time in proportion to all columns.
const MAX_GROUP_COUNT: usize = 16;

/// A `path` is read page by page. Other input, such as a pipe, is read into memory, since the
/// metadata is at its end.
pub(crate) fn open_parquet(
    name: &str,
    path: Option<&Path>,
    mut input: Input,
) -> Result<(Layout, ArrowSource), IoErrorKind> {
    if let Some(path) = path {
        return open_source(name, || File::open(path));
    }
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(IoErrorKind::Read)?;
    let bytes = Bytes::from(bytes);
    open_source(name, || Ok(bytes.clone()))
}

/// `open_handle` returns the file's bytes, with a read position of their own.
fn open_source<Handle: ChunkReader + 'static>(
    name: &str,
    open_handle: impl Fn() -> io::Result<Handle>,
) -> Result<(Layout, ArrowSource), IoErrorKind> {
    let handle = open_handle().map_err(IoErrorKind::Read)?;
    let metadata =
        catch_corruption(FORMAT, || ArrowReaderMetadata::load(&handle, Default::default()))?;
    check_sizes(&metadata, handle.len())?;
    let reader = catch_corruption(FORMAT, || ParallelReader::new(open_handle, &metadata))?;
    ArrowSource::open(name, FORMAT, Box::new(reader), 1)
}

fn check_sizes(metadata: &ArrowReaderMetadata, file_bytes: u64) -> Result<(), IoErrorKind> {
    let column_count = metadata.schema().fields().len().max(1);
    let mut value_count: u64 = 0;
    let mut decompressed_bytes: u64 = 0;
    for group in metadata.metadata().row_groups() {
        value_count = value_count
            .saturating_add((group.num_rows() as u64).saturating_mul(column_count as u64));
        for column in group.columns() {
            let start = column.dictionary_page_offset().unwrap_or(column.data_page_offset());
            let end = start.saturating_add(column.compressed_size());
            if start < 0 || end < start || end as u64 > file_bytes {
                return Err(IoErrorKind::Corrupt {
                    format: FORMAT,
                    cause: "a column lies outside the file".into(),
                });
            }
            decompressed_bytes =
                decompressed_bytes.saturating_add(column.uncompressed_size() as u64);
        }
    }
    if value_count > MAX_VALUES as u64 {
        Err(IoErrorKind::TooManyValues)
    } else if decompressed_bytes > get_max_decompressed_bytes(file_bytes) {
        Err(IoErrorKind::CompressionRatioExceeded)
    } else {
        Ok(())
    }
}

/// Decodes groups of adjacent columns on separate threads, and joins them into one batch.
struct ParallelReader {
    schema: SchemaRef,
    groups: Vec<ParquetRecordBatchReader>,
}

impl ParallelReader {
    fn new<Handle: ChunkReader + 'static>(
        open_handle: impl Fn() -> io::Result<Handle>,
        metadata: &ArrowReaderMetadata,
    ) -> Result<Self, ParquetError> {
        let schema = metadata.schema().clone();
        let columns = Vec::from_iter(0..schema.fields().len());
        let batch_rows = (BATCH_VALUES / columns.len().max(1)).max(MIN_BATCH_ROWS);
        let open_group = |columns: &[usize]| {
            let mask = ProjectionMask::roots(metadata.parquet_schema(), columns.iter().copied());
            ParquetRecordBatchReaderBuilder::new_with_metadata(open_handle()?, metadata.clone())
                .with_projection(mask)
                .with_batch_size(batch_rows)
                .build()
        };
        let groups = columns.chunks(columns.len().div_ceil(MAX_GROUP_COUNT).max(1));
        Ok(Self { groups: groups.map(open_group).collect::<Result<_, _>>()?, schema })
    }
}

impl Iterator for ParallelReader {
    type Item = Result<RecordBatch, ArrowError>;

    fn next(&mut self) -> Option<Self::Item> {
        let parts: Vec<_> = self.groups.par_iter_mut().filter_map(Iterator::next).collect();
        let join_parts = |parts: Vec<RecordBatch>| {
            let columns = parts.iter().flat_map(|part| part.columns().iter().cloned());
            RecordBatch::try_new(self.schema.clone(), columns.collect())
        };
        let has_rows = !parts.is_empty();
        has_rows.then(|| parts.into_iter().collect::<Result<_, _>>().and_then(join_parts))
    }
}

impl RecordBatchReader for ParallelReader {
    fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }
}
