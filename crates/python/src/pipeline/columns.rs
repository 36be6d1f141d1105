//! Encoding data frames with a schema, by the same code with which the command encodes files.

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use widemargin::data::table::{
    Cell, Column, ColumnType, DictionaryEntry, Encoded, Encoding, Feature, Hint, InputColumn,
    Labelled, Location, Note, Roles, Schema, Table, TableError, TableErrorKind, TableMetadata,
    Task, Value,
};
use widemargin::data::{Row, Rows};
use widemargin_io::IoError;

use super::frame::Frame;
use super::problem::TargetValues;
use crate::arrays::into_matrix;
use crate::threads;

/// A fitted schema, on its way to the model that is trained on its rows.
#[pyclass(frozen, module = "widemargin._core")]
pub(crate) struct FittedSchema(pub(super) Schema);

/// Fits a schema to `frame`, and returns it with the encoded rows, groups, times and notes.
pub(super) fn encode_training_frame<'py>(
    py: Python<'py>,
    frame: &Frame,
    target: (String, TargetValues),
    weights: Option<Vec<f64>>,
    thread_count: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let reader = frame.open()?;
    let (target_name, targets) = target;
    let (task, column, cells) = build_target_column(&targets)?;
    let fit = || -> Result<_, IoError> {
        let features = reader.read()?;
        let position = (features.columns().len() + 1).to_string();
        let metadata =
            TableMetadata { source: "y".into(), is_binary: true, ..TableMetadata::default() };
        let lines = (0..cells.len() as u64).collect();
        let table = features
            .with_target(&target_name, Table::new(metadata, vec![column], cells, lines)?)?;
        // A column may be named like the target's position, but none has the target's name.
        let target = if table.has_header() { target_name.clone() } else { position };
        let categorical = Vec::from_iter((task == Task::Classification).then(|| target.clone()));
        let roles = Roles { task, target: Some(target), categorical, ..Roles::default() };
        let mut labelled = Labelled::new(&table, &roles)?;
        if let Some(row) = (0..table.len()).find(|row| labelled.rows.get(*row) != Some(row)) {
            return Err(
                TableError::new(Location::file("y"), TableErrorKind::EmptyTarget { row }).into()
            );
        }
        labelled.weights = weights;
        let schema = Schema::fit(&table, &labelled, &labelled.rows)?;
        let notes = [table.notes(), schema.notes()].concat();
        let mut encoded = schema.encode_owned(table, &labelled.rows)?;
        encoded.notes.splice(..0, notes);
        Ok((schema, labelled, encoded))
    };
    let (schema, labelled, encoded) =
        threads::run(py, thread_count, |_| fit().map_err(describe_error))?;
    let result = PyDict::new(py);
    result.set_item("rows", export_rows(py, &encoded.rows)?)?;
    result.set_item("notes", describe_notes(&encoded.notes, &schema))?;
    result.set_item("groups", labelled.groups.map(|groups| PyArray1::from_vec(py, groups)))?;
    result.set_item("times", labelled.times.map(|times| PyArray1::from_vec(py, times)))?;
    result.set_item("schema", FittedSchema(schema))?;
    Ok(result)
}

/// Like [`encode_training_frame`], for anomaly detection, which has no target.
pub(super) fn encode_unlabelled_frame<'py>(
    py: Python<'py>,
    frame: &Frame,
    thread_count: usize,
) -> PyResult<Bound<'py, PyDict>> {
    let reader = frame.open()?;
    let fit = || -> Result<_, IoError> {
        let table = reader.read()?;
        // X has no target, whatever its columns are named.
        let names = table.columns().iter().map(|column| column.name.clone());
        let keep = names.filter(|name| Roles::TARGET_NAMES.contains(&&*name.trim().to_lowercase()));
        let roles = Roles { keep: keep.collect(), ..Roles::default() };
        let schema = Schema::fit_without_target(&table, &roles)?;
        let encoded = schema.encode_all(&table)?;
        let notes = [table.notes(), schema.notes(), &encoded.notes].concat();
        Ok((schema, encoded.rows, notes))
    };
    let (schema, rows, notes) = threads::run(py, thread_count, |_| fit().map_err(describe_error))?;
    let result = PyDict::new(py);
    result.set_item("rows", export_rows(py, &rows)?)?;
    result.set_item("notes", describe_notes(&notes, &schema))?;
    result.set_item("schema", FittedSchema(schema))?;
    Ok(result)
}

/// The encoded rows of `frame`, and the notes on them.
pub(super) fn encode_frame<'py>(
    py: Python<'py>,
    schema: &Schema,
    frame: &Frame,
    thread_count: usize,
) -> PyResult<(Bound<'py, PyAny>, Vec<String>)> {
    let reader = frame.open()?;
    let encode =
        || -> Result<Encoded, IoError> { Ok(schema.encode_all(&reader.read_for(schema)?)?) };
    let encoded = threads::run(py, thread_count, |_| encode().map_err(describe_error))?;
    Ok((export_rows(py, &encoded.rows)?, describe_notes(&encoded.notes, schema)))
}

fn build_target_column(targets: &TargetValues) -> PyResult<(Task, Column, Vec<Cell>)> {
    let mut column = Column::default();
    match targets {
        TargetValues::Continuous(values) => Ok((
            Task::Regression,
            column,
            values.as_slice()?.iter().copied().map(Cell::from_number).collect(),
        )),
        TargetValues::Classes(names, indices) => {
            let to_entry = |name: &String| {
                let number = name.parse().ok().filter(|number: &f64| number.is_finite());
                DictionaryEntry {
                    text: name.as_str().into(),
                    value: number.map_or(Value::Text, Value::Number),
                    count: 0,
                }
            };
            column.format.column_type = ColumnType::Text;
            column.dictionary = names.iter().map(to_entry).collect();
            let indices = indices.as_slice()?;
            for &index in indices {
                if let Some(entry) = column.dictionary.get_mut(index as usize) {
                    entry.count += 1;
                }
            }
            Ok((
                Task::Classification,
                column,
                indices.iter().copied().map(Cell::from_index).collect(),
            ))
        }
    }
}

/// An array, or the parts of a CSR matrix: what [`Matrix`](crate::arrays::Matrix) reads.
fn export_rows<'py>(py: Python<'py>, rows: &Rows) -> PyResult<Bound<'py, PyAny>> {
    if !rows.is_sparse() {
        return Ok(
            into_matrix(py, rows.values().to_vec(), [rows.len(), rows.features()])?.into_any()
        );
    }
    let mut offsets = vec![0_usize];
    let mut indices = Vec::new();
    for row in rows.iter() {
        if let Row::Sparse { indices: row_indices, .. } = row {
            indices.extend_from_slice(row_indices);
        }
        offsets.push(indices.len());
    }
    let values = PyArray1::from_vec(py, rows.values().to_vec());
    let parts =
        (PyArray1::from_vec(py, offsets), PyArray1::from_vec(py, indices), values, rows.features());
    Ok(parts.into_pyobject(py)?.into_any())
}

/// Omits the imputation notes of columns that have a missing indicator.
fn describe_notes(notes: &[Note], schema: &Schema) -> Vec<String> {
    let has_indicator = |input: &InputColumn| matches!(input.encoding, Encoding::Numeric(numeric) if numeric.has_missing_indicator);
    let indicator_columns: Vec<&str> =
        schema.input_columns().filter(has_indicator).map(|input| input.name).collect();
    let is_expected = |note: &Note| matches!(note, Note::Filled { column, .. } if indicator_columns.contains(&column.as_str()));
    notes.iter().filter(|note| !is_expected(note)).map(Note::to_string).collect()
}

fn describe_error(error: IoError) -> String {
    let message = error.to_string();
    let Some(hint) = error.hint() else { return message };
    let wording = match hint {
        Hint::Decimal => "convert the column to a numeric dtype",
        Hint::DateOrder => "convert the column to a datetime dtype",
        Hint::InvalidCell => "correct it, or replace it with a missing value",
        _ => "correct X",
    };
    hint.reword(&message, wording)
}

/// Whether the features of a row of numbers are those numbers.
pub(super) fn is_identity(schema: &Schema) -> bool {
    schema.input_columns().all(|input| {
        matches!(input.encoding, Encoding::Numeric(numeric) if numeric.range.is_none())
            && input.encoding.feature_count() == 1
            && input.format.column_type == ColumnType::Number
    }) && schema.missing_markers().is_empty()
}

/// For a model of a LIBSVM file, the column that scikit-learn's reader puts each feature in.
pub(super) fn find_svmlight_columns(schema: &Schema) -> Vec<u32> {
    let get_index = |feature| if let Feature::Index(index) = feature { Some(index) } else { None };
    let indices: Vec<u32> = schema.features().into_iter().filter_map(get_index).collect();
    let base = u32::from(indices.first() != Some(&0));
    indices.into_iter().map(|index| index - base).collect()
}
