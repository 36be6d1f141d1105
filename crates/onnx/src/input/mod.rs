//! The graph's inputs, and their encoding as a matrix of features.

mod calendar;
mod category;

use widemargin::Model;
use widemargin::data::table::{ColumnType, Encoding, InputColumn, NumericEncoding, Schema};

use crate::ExportError;
use crate::graph::{Graph, Tensor};
use crate::proto::DataType;

/// Adds the inputs of `model`, and returns their features, of shape [rows, features].
pub(crate) fn add_features<'g>(graph: &'g Graph, model: &Model) -> Result<Tensor<'g>, ExportError> {
    let features = match model.schema().filter(|schema| !schema.is_sparse()) {
        Some(schema) => {
            let blocks = schema.input_columns().map(|column| add_column(graph, schema, column));
            graph.concatenate(&blocks.collect::<Result<Vec<_>, _>>()?, 1)
        }
        None => graph.add_input("features", DataType::Double, &[model.feature_count()]),
    };
    // Otherwise such a row would silently get the first class.
    let is_invalid = is_not_finite(features).cast(DataType::Double).reduce_sum(1).greater(0.0);
    Ok(features.fail_if(is_invalid, "an input without an imputation value is NaN or infinite"))
}

fn add_column<'g>(
    graph: &'g Graph,
    schema: &Schema,
    column: InputColumn,
) -> Result<Tensor<'g>, ExportError> {
    let add_input = |data_type| graph.add_input(column.name, data_type, &[]).unsqueeze(1);
    let markers = schema.missing_markers();
    match column.encoding {
        Encoding::Numeric(encoding) => {
            let is_date = column.format.column_type == ColumnType::Date;
            Ok(encode_numbers(
                add_input(DataType::Double),
                encoding,
                if is_date { &[] } else { markers },
            ))
        }
        Encoding::Category(encoding) => {
            Ok(category::encode_one_hot(add_input(DataType::String), encoding, markers))
        }
        Encoding::Text(_) => Err(ExportError::FreeText { column: column.name.into() }),
    }
}

fn encode_numbers<'g>(
    values: Tensor<'g>,
    encoding: &NumericEncoding,
    missing_markers: &[String],
) -> Tensor<'g> {
    let sentinels = missing_markers.iter().filter_map(|marker| marker.parse::<f64>().ok());
    let is_missing = sentinels
        .fold(is_not_finite(values), |is_missing, sentinel| is_missing.or(values.equal(sentinel)));
    let clamped = encoding.range.map_or(values, |[low, high]| values.clamp(low, high));
    let mut blocks =
        vec![is_missing.select(encoding.imputation_value.unwrap_or(f64::NAN), clamped)];
    if encoding.has_missing_indicator {
        blocks.push(is_missing.cast(DataType::Double));
    }
    blocks.extend(
        encoding.calendar.iter().map(|&cycle| calendar::encode_cycle(values, is_missing, cycle)),
    );
    values.graph.concatenate(&blocks, 1)
}

/// x · 0 is NaN exactly where x is NaN or infinite.
fn is_not_finite(values: Tensor) -> Tensor {
    (values * 0.0).is_nan()
}
