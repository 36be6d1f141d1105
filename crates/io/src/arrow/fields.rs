//! Reading the values of an Arrow array as fields.

use std::iter::StepBy;
use std::slice::IterMut;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, downcast_integer_array};
use arrow_schema::{DataType, TimeUnit};
use widemargin_data::table::{Cell, SECONDS_PER_DAY};

use crate::builder::{ColumnBuilder, ColumnSpec, Field};
use crate::cell::trim_padding;

/// The cells of one column among row-major cells.
type ColumnCells<'a> = StepBy<IterMut<'a, Cell>>;

/// The fields of one array.
pub(super) trait ReadFields<'a>: Sync {
    fn read_field(&self, row: usize) -> Field<'a>;

    /// Fills `cells` from `first_row` on. It is compiled for each type of array, so that the loop
    /// has no dynamic call.
    fn encode_fields(
        &self,
        first_row: usize,
        spec: &ColumnSpec,
        cells: ColumnCells,
    ) -> ColumnBuilder {
        let mut column = ColumnBuilder::default();
        for (row, cell) in (first_row..).zip(cells) {
            *cell = column.encode(spec, self.read_field(row));
        }
        column
    }
}

impl<'a, F: Fn(usize) -> Field<'a> + Sync> ReadFields<'a> for F {
    #[inline(always)]
    fn read_field(&self, row: usize) -> Field<'a> {
        self(row)
    }
}

pub(super) type FieldReader<'a> = Box<dyn ReadFields<'a> + 'a>;

/// `None` if the array's type cannot be read.
pub(super) fn create_field_reader<'a>(array: &'a dyn Array) -> Option<FieldReader<'a>> {
    /// Reads the non-null values of a typed array.
    macro_rules! read {
        ($array:expr, $convert:expr) => {{
            let (typed, convert) = ($array, $convert);
            Box::new(
                move |row| {
                    if typed.is_null(row) { Field::Missing } else { convert(typed.value(row)) }
                },
            )
        }};
    }
    /// Reads a temporal array in any of its four units, as `convert(ticks, unit)`.
    macro_rules! read_ticks {
        ($unit:expr, $convert:expr, $($name:ident => $type:ty),*) => {
            match $unit {
                $(TimeUnit::$name => read!(array.as_primitive_opt::<$type>()?, |ticks| $convert(i64::from(ticks), TimeUnit::$name)),)*
            }
        };
    }
    let read_text = |text: &'a str| Field::Text(trim_padding(text));
    let read_decimal =
        |scale: i8| move |unscaled: i128| Field::Number(unscaled as f64 / 10f64.powi(scale.into()));
    Some(match *array.data_type() {
        DataType::Null => Box::new(|_| Field::Missing),
        DataType::Boolean => read!(array.as_boolean(), Field::Boolean),
        DataType::Float64 => read!(array.as_primitive::<Float64Type>(), Field::Number),
        DataType::Float32 => {
            read!(array.as_primitive::<Float32Type>(), |value: f32| Field::Number(value.into()))
        }
        DataType::Float16 => {
            read!(array.as_primitive::<Float16Type>(), |value| Field::Number(f64::from(value)))
        }
        DataType::Decimal128(_, scale) => {
            read!(array.as_primitive::<Decimal128Type>(), read_decimal(scale))
        }
        DataType::Utf8 => read!(array.as_string::<i32>(), read_text),
        DataType::LargeUtf8 => read!(array.as_string::<i64>(), read_text),
        DataType::Utf8View => read!(array.as_string_view(), read_text),
        DataType::Date32 => {
            read!(array.as_primitive::<Date32Type>(), |days: i32| Field::Date(days.into()))
        }
        DataType::Date64 => {
            read!(array.as_primitive::<Date64Type>(), |ticks| to_date(ticks, TimeUnit::Millisecond))
        }
        DataType::Timestamp(unit, _) => read_ticks!(unit, to_date,
            Second => TimestampSecondType, Millisecond => TimestampMillisecondType,
            Microsecond => TimestampMicrosecondType, Nanosecond => TimestampNanosecondType),
        DataType::Duration(unit) => read_ticks!(unit, to_duration,
            Second => DurationSecondType, Millisecond => DurationMillisecondType,
            Microsecond => DurationMicrosecondType, Nanosecond => DurationNanosecondType),
        DataType::Time32(unit) | DataType::Time64(unit) => read_ticks!(unit, to_duration,
            Second => Time32SecondType, Millisecond => Time32MillisecondType,
            Microsecond => Time64MicrosecondType, Nanosecond => Time64NanosecondType),
        DataType::Dictionary(..) => {
            let dictionary = array.as_any_dictionary();
            let keys = create_field_reader(dictionary.keys())?;
            let values = create_field_reader(dictionary.values())?;
            let key_range = 0..dictionary.values().len() as i128;
            Box::new(move |row| match keys.read_field(row) {
                Field::Integer(key) if key_range.contains(&key) => {
                    match values.read_field(key as usize) {
                        Field::Text(text) => Field::Literal(text),
                        field => field,
                    }
                }
                _ => Field::Missing,
            })
        }
        _ => downcast_integer_array!(
            array => read!(array, |value| Field::Integer(i128::from(value))),
            _ => return None
        ),
    })
}

fn to_date(ticks: i64, unit: TimeUnit) -> Field<'static> {
    let ticks_per_day = 86_400 * count_ticks_per_second(unit);
    let fraction = to_seconds(ticks.rem_euclid(ticks_per_day), unit) / SECONDS_PER_DAY;
    Field::Date(ticks.div_euclid(ticks_per_day) as f64 + fraction)
}

fn to_duration(ticks: i64, unit: TimeUnit) -> Field<'static> {
    Field::Duration(to_seconds(ticks, unit) / SECONDS_PER_DAY)
}

/// Rounds as the parser of text does, so that a table has the same values in every container.
fn to_seconds(ticks: i64, unit: TimeUnit) -> f64 {
    let ticks_per_second = count_ticks_per_second(unit);
    let nanoseconds = ticks % ticks_per_second * (1_000_000_000 / ticks_per_second);
    (ticks / ticks_per_second) as f64 + nanoseconds as f64 * 1e-9
}

fn count_ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1_000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => 1_000_000_000,
    }
}
