//! NumPy's .npy: a matrix of features, or a vector of labels.

use std::fmt::Display;
use std::io::{self, BufReader, Read};

use npyz::{DType, Deserialize, Endianness, NpyFile, NpyHeader, Order, TypeChar, half::f16};
use widemargin_data::table::Column;

use crate::builder::{ColumnSpec, Field, Layout, RowSource, TableBuilder};
use crate::cell::trim_padding;
use crate::error::{IoError, IoErrorKind, try_reserve};
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES, MAX_VALUES};
use crate::stream::Extent;
use crate::stream::source::Input;

/// NumPy writes 128 bytes for an array of a plain type.
const MAX_HEADER_BYTES: usize = 1024;
/// The values in one batch.
const BATCH_VALUES: usize = 1 << 18;

pub(crate) struct NpySource {
    header: NpyHeader,
    data: BufReader<Input>,
    row_count: usize,
    next_row: usize,
}

fn to_npy_error(error: impl Display) -> IoErrorKind {
    IoErrorKind::Corrupt { format: "npy", cause: error.to_string() }
}

impl NpySource {
    pub(crate) fn open(name: &str, input: Input) -> Result<(Layout, Self), IoErrorKind> {
        let mut data = BufReader::with_capacity(1 << 16, input);
        let header = read_header(&mut data)?;
        let (row_count, column_count) = match *header.shape() {
            [row_count] => (row_count as usize, 1),
            [row_count, column_count] if column_count > 0 => {
                (row_count as usize, column_count as usize)
            }
            _ => {
                return Err(IoErrorKind::Unsupported {
                    what: "an array without one or two dimensions",
                });
            }
        };
        if column_count > MAX_COLUMNS {
            return Err(IoErrorKind::TooManyColumns);
        }
        let specs =
            (0..column_count).map(|index| ColumnSpec::new(Column::default_name(index), None));
        let mut layout = Layout::new(name, false, specs.collect());
        layout.metadata.is_binary = true;
        layout.metadata.is_array = true;
        Ok((layout, Self { header, data, row_count, next_row: 0 }))
    }

    fn read_typed_rows(
        &mut self,
        specs: &[ColumnSpec],
        row_count: usize,
    ) -> Result<TableBuilder, IoErrorKind> {
        if row_count.saturating_mul(specs.len()) > MAX_VALUES {
            return Err(IoErrorKind::TooManyValues);
        }
        let dtype = self.header.dtype();
        let unsupported =
            || IoErrorKind::UnsupportedType { column: specs[0].name.clone(), name: dtype.descr() };
        let DType::Plain(type_string) = &dtype else { return Err(unsupported()) };
        macro_rules! read_numbers {
            ($type:ty) => {
                self.read_as(specs, row_count, |value: &$type| Field::Number(*value as f64))
            };
        }
        let is_native =
            type_string.endianness() == Endianness::Little && self.header.order() == Order::C;
        match (type_string.type_char(), type_string.size_field()) {
            (TypeChar::Float, 8) if is_native => {
                self.read_floats(specs, row_count, f64::from_le_bytes)
            }
            (TypeChar::Float, 4) if is_native => {
                self.read_floats(specs, row_count, |bytes| f32::from_le_bytes(bytes).into())
            }
            (TypeChar::Float, 8) => {
                self.read_as(specs, row_count, |value: &f64| Field::Number(*value))
            }
            (TypeChar::Float, 4) => read_numbers!(f32),
            (TypeChar::Float, 2) => {
                self.read_as(specs, row_count, |value: &f16| Field::Number(value.to_f64()))
            }
            (TypeChar::Int, 8) => {
                self.read_as(specs, row_count, |value: &i64| Field::Integer((*value).into()))
            }
            (TypeChar::Int, 4) => read_numbers!(i32),
            (TypeChar::Int, 2) => read_numbers!(i16),
            (TypeChar::Int, 1) => read_numbers!(i8),
            (TypeChar::Uint, 8) => {
                self.read_as(specs, row_count, |value: &u64| Field::Integer((*value).into()))
            }
            (TypeChar::Uint, 4) => read_numbers!(u32),
            (TypeChar::Uint, 2) => read_numbers!(u16),
            (TypeChar::Uint, 1) => read_numbers!(u8),
            (TypeChar::Bool, _) => {
                self.read_as(specs, row_count, |value: &bool| Field::Boolean(*value))
            }
            (TypeChar::UnicodeStr | TypeChar::ByteStr, size)
                if (1..=MAX_LINE_BYTES as u64).contains(&size) =>
            {
                self.read_as(specs, row_count, |value: &String| Field::Text(trim_padding(value)))
            }
            (TypeChar::Object, _) => Err(IoErrorKind::ObjectArray),
            _ => Err(unsupported()),
        }
    }

    /// Reads the usual layout a row at a time, several times as fast as the library reads values.
    fn read_floats<const SIZE: usize>(
        &mut self,
        specs: &[ColumnSpec],
        row_count: usize,
        decode: impl Fn([u8; SIZE]) -> f64,
    ) -> Result<TableBuilder, IoErrorKind> {
        let mut rows = TableBuilder::new(specs.len());
        let mut values = vec![[0; SIZE]; specs.len()];
        for number in (self.next_row as u64 + 1..).take(row_count) {
            self.data.read_exact(values.as_flattened_mut()).map_err(to_npy_error)?;
            try_reserve(&mut rows.cells, specs.len())?;
            rows.push_row(number, specs, values.iter().map(|&bytes| Field::Number(decode(bytes))));
        }
        Ok(rows)
    }

    fn read_as<T: Deserialize>(
        &mut self,
        specs: &[ColumnSpec],
        row_count: usize,
        to_field: impl Fn(&T) -> Field,
    ) -> Result<TableBuilder, IoErrorKind> {
        let value_count = row_count * specs.len();
        let file = NpyFile::with_header(self.header.clone(), &mut self.data);
        let mut values = file.data::<T>().map_err(to_npy_error)?.take(value_count);
        let mut rows = TableBuilder::new(specs.len());
        let first_number = self.next_row as u64 + 1;
        if self.header.order() == Order::Fortran {
            let values: Vec<T> = values.collect::<io::Result<_>>().map_err(to_npy_error)?;
            try_reserve(&mut rows.cells, value_count)?;
            for row in 0..row_count {
                rows.push_row(
                    first_number + row as u64,
                    specs,
                    values[row..].iter().step_by(row_count).map(&to_field),
                );
            }
            return Ok(rows);
        }
        for number in (first_number..).take(row_count) {
            // Memory grows with the data that is there, and not with the shape that is declared.
            try_reserve(&mut rows.cells, specs.len())?;
            for (index, (spec, value)) in specs.iter().zip(&mut values).enumerate() {
                rows.push(index, spec, to_field(&value.map_err(to_npy_error)?));
            }
            rows.lines.push(number);
        }
        Ok(rows)
    }
}

/// Bounds the header's size, nesting and numbers before the library parses it as a Python literal.
fn read_header(input: &mut impl Read) -> Result<NpyHeader, IoErrorKind> {
    const MAX_BRACKETS: usize = 8;
    const MAX_SHAPE_DIGITS: usize = 18;
    let mut bytes = vec![0; 12];
    input.read_exact(&mut bytes).map_err(to_npy_error)?;
    let length = match bytes[6] {
        1 => 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]])),
        _ => 12 + u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]) as usize,
    };
    if !(bytes.len()..=MAX_HEADER_BYTES).contains(&length) {
        return Err(to_npy_error("its header has an invalid length"));
    }
    bytes.resize(length, 0);
    input.read_exact(&mut bytes[12..]).map_err(to_npy_error)?;
    let count = |is_match: fn(&&u8) -> bool| bytes[10..].iter().filter(is_match).count();
    if count(|byte| b"([{".contains(byte)) > MAX_BRACKETS {
        return Err(IoErrorKind::Unsupported { what: "a structured array" });
    } else if count(|byte| byte.is_ascii_digit()) > MAX_SHAPE_DIGITS {
        return Err(IoErrorKind::TooManyValues);
    }
    NpyHeader::from_reader(&bytes[..]).map_err(to_npy_error)
}

impl RowSource for NpySource {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError> {
        let mut row_count = self.row_count - self.next_row;
        if extent == Extent::Batch && self.header.order() == Order::C {
            row_count = row_count.min(BATCH_VALUES.div_ceil(layout.specs.len()));
        }
        let rows = self.read_typed_rows(&layout.specs, row_count);
        self.next_row += row_count;
        rows.map_err(|kind| kind.in_file(&layout.metadata.source))
    }

    fn is_finished(&self) -> bool {
        self.next_row == self.row_count
    }
}
