//! Python's data frames as Arrow record batches.

use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{
    ArrayRef, BooleanArray, DictionaryArray, DurationMicrosecondArray, Float64Array, Int64Array,
    LargeStringArray, RecordBatch, RecordBatchIterator, RecordBatchReader,
    TimestampMicrosecondArray,
};
use numpy::PyReadonlyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3_arrow::PyRecordBatchReader;
use widemargin_io::{ReadOptions, Reader};

use crate::arrays::FloatArray;
use crate::value_error;

/// The name of the data in messages.
const SOURCE: &str = "X";
/// NumPy's "not a time".
const NAT: i64 = i64::MIN;

/// `_pipeline.frames.Frame`.
#[derive(FromPyObject)]
pub(crate) struct Frame<'py> {
    /// A list of [`Column`]s, or an object with the Arrow C stream interface.
    columns: Bound<'py, PyAny>,
    has_header: bool,
}

/// `_pipeline.frames.Column`.
#[derive(FromPyObject)]
struct Column<'py> {
    name: String,
    kind: String,
    values: Bound<'py, PyAny>,
    labels: Vec<String>,
}

impl Frame<'_> {
    pub(super) fn open(&self) -> PyResult<Reader> {
        let batches: Box<dyn RecordBatchReader + Send> =
            if self.columns.hasattr("__arrow_c_stream__")? {
                self.columns.extract::<PyRecordBatchReader>()?.into_reader()?
            } else {
                let columns: Vec<Column> = self.columns.extract()?;
                let arrays = columns.iter().map(|column| Ok((&column.name, column.to_arrow()?)));
                let batch = RecordBatch::try_from_iter(arrays.collect::<PyResult<Vec<_>>>()?)
                    .map_err(value_error)?;
                let schema = batch.schema();
                Box::new(RecordBatchIterator::new([Ok(batch)], schema))
            };
        let options = ReadOptions { header: Some(self.has_header), ..ReadOptions::default() };
        Ok(Reader::from_arrow(SOURCE, batches, &options))
    }
}

impl Column<'_> {
    fn to_arrow(&self) -> PyResult<ArrayRef> {
        if self.kind == "number" {
            return Ok(Arc::new(Float64Array::from(
                self.values.extract::<FloatArray>()?.to_vec()?,
            )));
        }
        let integers: PyReadonlyArray1<i64> = self.values.extract()?;
        let integers = integers.as_slice()?.iter().copied();
        let ticks = integers.clone().map(|ticks| (ticks != NAT).then_some(ticks));
        let codes = integers.clone().map(|code| (code >= 0).then_some(code));
        Ok(match self.kind.as_str() {
            "integer" => Arc::new(Int64Array::from_iter_values(integers)),
            "date" => Arc::new(TimestampMicrosecondArray::from_iter(ticks)),
            "duration" => Arc::new(DurationMicrosecondArray::from_iter(ticks)),
            "boolean" => Arc::new(BooleanArray::from_iter(codes.map(|code| Some(code? == 1)))),
            "text" => Arc::new(LargeStringArray::from_iter(
                codes.map(|code| self.labels.get(code? as usize)),
            )),
            "category" => {
                let labels = Arc::new(LargeStringArray::from_iter_values(&self.labels));
                Arc::new(
                    DictionaryArray::<Int64Type>::try_new(codes.collect(), labels)
                        .map_err(value_error)?,
                )
            }
            kind => return Err(value_error(format!("{kind:?} is not a kind of column"))),
        })
    }
}
