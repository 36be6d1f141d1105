//! The columns of a source, and the assembly of its tables.

use widemargin_data::table::{
    ColumnType, Schema, Table, TableError, TableErrorKind, TableMetadata, find_column,
};

use super::inference::infer_column;
use super::spec::ColumnSpec;
use super::table::TableBuilder;
use crate::error::IoError;
use crate::options::{Decimal, ReadOptions};
use crate::stream::Extent;

/// The rows of a source in any format but LIBSVM's.
pub(crate) trait RowSource: Send {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError>;

    fn is_finished(&self) -> bool;
}

/// What every batch of a source has in common.
pub(crate) struct Layout {
    pub specs: Vec<ColumnSpec>,
    /// Its notes go with the first batch.
    pub metadata: TableMetadata,
    /// Whether a record of empty cells is a row, as it must be where each gets a prediction.
    pub keeps_empty_rows: bool,
}

impl Layout {
    pub(crate) fn new(source: &str, has_header: bool, specs: Vec<ColumnSpec>) -> Self {
        let metadata =
            TableMetadata { source: source.into(), has_header, ..TableMetadata::default() };
        Self { specs, metadata, keeps_empty_rows: false }
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.specs.iter().map(|spec| spec.name.as_str()).collect()
    }

    /// Lets what the model and then the user say about the columns override what the file suggests.
    pub(crate) fn configure(
        &mut self,
        options: &ReadOptions,
        schema: Option<&Schema>,
    ) -> Result<(), TableErrorKind> {
        self.metadata.is_strict = options.strict;
        self.metadata.missing_markers = options.missing.clone();
        if let Some(schema) = schema {
            self.apply_schema(schema, options)?;
        }
        // A number that is parsed at once is never compared with the markers.
        let is_numeric = |marker: &String| marker.contains(|digit: char| digit.is_ascii_digit());
        let has_numeric_marker = self.metadata.missing_markers.iter().any(is_numeric);
        for spec in &mut self.specs {
            spec.date_order = options.dates.or(spec.date_order);
            spec.decimal = spec.decimal.or(options.decimal);
            spec.keeps_text |= has_numeric_marker;
        }
        for name in &options.spelled {
            let index = find_column(&self.names(), name)?;
            self.specs[index].keeps_text = true;
        }
        Ok(())
    }

    fn apply_schema(
        &mut self,
        schema: &Schema,
        options: &ReadOptions,
    ) -> Result<(), TableErrorKind> {
        if schema.is_sparse() {
            return Err(TableErrorKind::ExpectedLibsvm);
        }
        self.keeps_empty_rows = true;
        self.metadata.missing_markers.extend_from_slice(schema.missing_markers());
        let formats = schema.get_formats(&self.names(), self.metadata.has_header)?;
        for (spec, format) in self.specs.iter_mut().zip(formats) {
            let Some(format) = format else { continue };
            // The new file need not be written as the training file was, so its cells must show
            // that points are not thousands. A format that declares numbers has settled that.
            if format.has_point_thousands && options.decimal.is_none() && spec.column_type.is_none()
            {
                spec.decimal.take_if(|mark| *mark == Decimal::Point);
                spec.is_point_ambiguous = true;
            }
            spec.column_type = Some(format.column_type);
            spec.keeps_text = format.column_type != ColumnType::Number;
            spec.unit = format.unit.clone();
            spec.date_order = format.date_order;
            spec.century_start = format.century_start;
        }
        Ok(())
    }

    /// Infers the columns' types, and assembles the table.
    pub(crate) fn build(&mut self, rows: TableBuilder) -> Result<Table, TableError> {
        let TableBuilder { columns, cells, lines, row_weights, notes } = rows;
        let mut metadata = self.metadata.clone();
        self.metadata.notes.clear();
        metadata.notes.extend(notes);
        if !row_weights.is_empty() {
            let weights = metadata.row_weights.insert(vec![1.0; lines.len()]);
            row_weights.into_iter().for_each(|(row, weight)| weights[row] = weight);
        }
        let width = self.specs.len();
        let infer = |(index, (spec, builder))| {
            let column_cells = cells.iter().skip(index).step_by(width).copied();
            infer_column(spec, builder, column_cells, &metadata)
        };
        let columns = self.specs.iter_mut().zip(columns).enumerate().map(infer).collect();
        Table::new(metadata, columns, cells, lines)
    }
}
