//! Loading one sheet of an xlsx workbook.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveDate;
use widemargin_data::table::Note;

use crate::builder::Field;
use crate::cell::date::to_days;
use crate::cell::trim_padding;
use crate::error::IoErrorKind;
use crate::limits::get_max_decompressed_bytes;
use crate::stream::source::Input;

type Workbook = Xlsx<Cursor<Vec<u8>>>;

enum SheetValue {
    Typed(Field<'static>),
    Text(Box<str>),
}

/// The bounding box of a sheet's cells.
#[derive(Default)]
pub(super) struct Sheet {
    values: Vec<SheetValue>,
    /// Row-major indices into `values`; [`Sheet::EMPTY`] for an empty cell.
    grid: Vec<u32>,
    pub width: usize,
    /// The sheet's row and column of the first cell, from 0.
    pub origin: (u32, u32),
    merged_ranges: Vec<Dimensions>,
}

fn to_xlsx_error(error: impl Display) -> IoErrorKind {
    IoErrorKind::Corrupt { format: "xlsx", cause: error.to_string() }
}

/// The sheet with this `name`, or else the first visible one that holds a table.
pub(super) fn load_sheet(
    mut input: Input,
    name: Option<&str>,
) -> Result<(Sheet, Option<Note>), IoErrorKind> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes).map_err(IoErrorKind::Read)?;
    let max_bytes = get_max_decompressed_bytes(bytes.len() as u64);
    check_archive(&bytes, max_bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(to_xlsx_error)?;
    let worksheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let candidates =
        worksheets.filter(|sheet| name.is_some() || sheet.visible == SheetVisible::Visible);
    let mut sheets: Vec<String> = candidates.map(|sheet| sheet.name.clone()).collect();
    if let Some(name) = name {
        return match sheets.iter().find(|sheet| sheet.to_lowercase() == name.to_lowercase()) {
            Some(sheet) => Ok((Sheet::read(&mut workbook, sheet, max_bytes)?, None)),
            None => Err(IoErrorKind::UnknownSheet { name: name.into(), sheets }),
        };
    }
    let mut selected = None;
    for (index, name) in sheets.iter().enumerate() {
        let sheet = Sheet::read(&mut workbook, name, max_bytes)?;
        if sheet.is_table() {
            selected = Some((index, sheet));
            break;
        } else if selected.is_none() && sheet.height() > 0 {
            selected = Some((index, sheet));
        }
    }
    let (index, sheet) = selected.ok_or(IoErrorKind::Empty)?;
    let name = sheets.remove(index);
    Ok((sheet, (!sheets.is_empty()).then_some(Note::Sheet { name, others: sheets })))
}

/// The sizes that an archive declares may be false, so its parts are decompressed to measure them.
fn check_archive(bytes: &[u8], max_bytes: u64) -> Result<(), IoErrorKind> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(to_xlsx_error)?;
    if archive.index_for_name("[Content_Types].xml").is_none() {
        return Err(IoErrorKind::Unsupported { what: "a zip archive other than xlsx" });
    }
    let mut total_bytes = 0;
    for index in 0..archive.len() {
        let mut part = archive.by_index(index).map_err(to_xlsx_error)?.take(max_bytes + 1);
        total_bytes += io::copy(&mut part, &mut io::sink()).map_err(to_xlsx_error)?;
        if total_bytes > max_bytes {
            return Err(IoErrorKind::CompressionRatioExceeded);
        }
    }
    Ok(())
}

impl Sheet {
    const EMPTY: u32 = u32::MAX;

    fn read(workbook: &mut Workbook, name: &str, max_bytes: u64) -> Result<Self, IoErrorKind> {
        let merged_ranges = workbook.merge_cells_by_sheet_name(name).map_err(to_xlsx_error)?;
        let mut reader = workbook.worksheet_cells_reader(name).map_err(to_xlsx_error)?;
        let mut positions = Vec::new();
        let mut values = Vec::new();
        let mut text_bytes = 0;
        while let Some(cell) = reader.next_cell().map_err(to_xlsx_error)? {
            let Some(value) = convert_value(cell.get_value()) else { continue };
            if let SheetValue::Text(text) = &value {
                text_bytes += text.len() as u64;
            }
            if text_bytes > max_bytes {
                return Err(IoErrorKind::CompressionRatioExceeded);
            }
            positions.push(cell.get_position());
            values.push(value);
        }
        let (rows, columns): (Vec<u32>, Vec<u32>) = positions.into_iter().unzip();
        let measure = |indices: &[u32]| {
            let (&first, &last) = indices.iter().min().zip(indices.iter().max())?;
            Some((first, (last - first) as usize + 1))
        };
        let Some(((top, height), (left, width))) = measure(&rows).zip(measure(&columns)) else {
            return Ok(Self::default());
        };
        if height.saturating_mul(width) as u64 > max_bytes {
            return Err(IoErrorKind::TooSparse);
        }
        let mut grid = vec![Self::EMPTY; height * width];
        for (index, (row, column)) in rows.into_iter().zip(columns).enumerate() {
            grid[(row - top) as usize * width + (column - left) as usize] = index as u32;
        }
        Ok(Self { values, grid, width, origin: (top, left), merged_ranges })
    }

    pub(super) fn height(&self) -> usize {
        self.grid.len().checked_div(self.width).unwrap_or(0)
    }

    /// Whether several rows have several cells.
    fn is_table(&self) -> bool {
        (0..self.height()).filter(|&row| self.count_filled(row) > 1).count() > 1
    }

    pub(super) fn count_filled(&self, row: usize) -> usize {
        self.grid[row * self.width..][..self.width]
            .iter()
            .filter(|&&index| index != Self::EMPTY)
            .count()
    }

    pub(super) fn iter_row(&self, row: usize) -> impl Iterator<Item = Field<'_>> {
        self.grid[row * self.width..][..self.width].iter().map(|&index| {
            match self.values.get(index as usize) {
                Some(SheetValue::Typed(field)) => *field,
                Some(SheetValue::Text(text)) => Field::Text(text),
                None => Field::Missing,
            }
        })
    }

    /// Copies the value of each merged range that begins at or below `first_row` to all its cells.
    pub(super) fn fill_merged_ranges(&mut self, first_row: usize) -> Result<(), IoErrorKind> {
        let (top, left) = self.origin;
        let mut filled_count = 0;
        for Dimensions { start, end } in std::mem::take(&mut self.merged_ranges) {
            let Some((row, column)) = start.0.checked_sub(top).zip(start.1.checked_sub(left))
            else {
                continue;
            };
            let rows = row as usize..self.height().min(end.0.saturating_sub(top) as usize + 1);
            let columns = column as usize..self.width.min(end.1.saturating_sub(left) as usize + 1);
            if rows.start < first_row || rows.is_empty() || columns.is_empty() {
                continue;
            }
            filled_count += rows.len() * columns.len();
            if filled_count > 2 * self.grid.len() {
                return Err(to_xlsx_error("its merged ranges overlap"));
            }
            let value = self.grid[rows.start * self.width + columns.start];
            rows.for_each(|row| self.grid[row * self.width..][columns.clone()].fill(value));
        }
        Ok(())
    }
}

fn convert_value(value: &DataRef) -> Option<SheetValue> {
    let convert_text = |text: &str| {
        let text = trim_padding(text);
        (!text.is_empty()).then(|| SheetValue::Text(text.replace(['\n', '\r'], " ").into()))
    };
    Some(SheetValue::Typed(match value {
        DataRef::Empty => return None,
        DataRef::SharedString(text) => return convert_text(text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return convert_text(text);
        }
        DataRef::Int(number) => Field::Number(*number as f64),
        DataRef::Float(number) => Field::Number(*number),
        DataRef::Bool(value) => Field::Boolean(*value),
        DataRef::Error(_) => Field::Missing,
        DataRef::DateTime(time) => convert_date(time),
    }))
}

fn convert_date(time: &ExcelDateTime) -> Field<'static> {
    /// The serial number of 10000-01-01.
    const END_OF_DATES: f64 = 2_958_466.0;
    let serial = time.as_f64();
    if !serial.is_finite() {
        return Field::Number(serial);
    } else if time.is_duration() || !(1.0..END_OF_DATES).contains(&serial) {
        return Field::Duration(serial);
    }
    let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
    let seconds = 3600 * u32::from(hour) + 60 * u32::from(minute) + u32::from(second);
    let seconds = f64::from(seconds) + f64::from(millisecond) * 1e6 * 1e-9;
    let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
    date.map_or(Field::Missing, |date| Field::Date(to_days(date, seconds)))
}
