//! Inference of a column's type, unit, decimal mark and date order from its cells.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use widemargin_data::table::{
    Cell, Column, ColumnFormat, ColumnType, DictionaryEntry, TableMetadata, Unit, Value,
};

use super::column::{ColumnBuilder, Entry};
use super::spec::ColumnSpec;
use super::type_counts::TypeCounts;
use crate::cell::CellType;
use crate::cell::unit::{get_exponent, parse_duration, parse_in_unit, split_unit};
use crate::options::Decimal;

/// Dictionary entries per parallel task.
const ENTRIES_PER_TASK: usize = 4096;
/// A mix of numbers and words with at most this many distinct values is a category.
const MAX_MIXED_LEVELS: usize = 20;
/// This many distinct words among measurements are placeholders such as `unknown`, however frequent.
const MAX_PLACEHOLDERS: usize = 5;

struct TypedEntry {
    text: Box<str>,
    count: usize,
    cell_type: CellType,
}

/// Types the dictionary of a column with these `cells`, and records in `spec` what later batches
/// must agree with.
pub(super) fn infer_column(
    spec: &mut ColumnSpec,
    builder: ColumnBuilder,
    cells: impl ExactSizeIterator<Item = Cell>,
    metadata: &TableMetadata,
) -> Column {
    let has_durations = builder.has_durations;
    let mut entries = classify_entries(builder, spec, &metadata.missing_markers);
    let eager_count = cells.len() - entries.iter().map(|entry| entry.count).sum::<usize>();
    if spec.column_type.is_none() {
        spec.unit = detect_unit(&entries, eager_count).or(has_durations.then_some(Unit::Duration));
    }
    let mut counts = TypeCounts::default();
    counts.numbers = eager_count;
    for entry in &mut entries {
        if let (CellType::Text, Some(unit)) = (entry.cell_type, &spec.unit) {
            entry.cell_type =
                parse_in_unit(&entry.text, unit).map_or(CellType::Text, CellType::Number);
        }
        counts.add(entry.cell_type, entry.count);
    }
    let column_type = match (spec.column_type, counts.majority_type()) {
        (Some(declared), _) => declared,
        (None, None) => ColumnType::Number,
        (None, Some(majority)) if metadata.is_strict || majority == ColumnType::Date => majority,
        (None, Some(_)) => resolve_mixed_type(&counts, &entries, cells),
    };
    let eager_mark = spec.eager_mark();
    spec.decimal = spec.decimal.or(counts.decimal());
    spec.date_order = spec.date_order.or(counts.date_order());
    spec.has_valid_values |=
        if column_type == ColumnType::Date { eager_count + counts.dates } else { counts.numbers }
            > 0;

    let is_number = column_type == ColumnType::Number;
    let has_grouping_point = |entry: &TypedEntry| {
        matches!(entry.cell_type, CellType::Number(number) if number.resolve(None).is_none())
            && entry.text.contains('.')
    };
    let format = ColumnFormat {
        column_type,
        unit: spec.unit.clone().filter(|_| is_number),
        has_point_thousands: is_number
            && spec.decimal == Some(Decimal::Comma)
            && entries.iter().any(has_grouping_point),
        date_order: spec
            .date_order
            .filter(|_| counts.depends_on_order && column_type == ColumnType::Date),
        century_start: None,
    };
    let resolve = |entry: TypedEntry| {
        let value = resolve_value(&entry, column_type, spec, eager_mark);
        DictionaryEntry { text: entry.text, value, count: entry.count }
    };
    Column {
        name: spec.name.clone(),
        format,
        dictionary: entries.into_iter().map(resolve).collect(),
        is_categorical: spec.is_categorical,
        has_valid_values: spec.has_valid_values,
    }
}

fn classify_entries(
    builder: ColumnBuilder,
    spec: &ColumnSpec,
    missing_markers: &[String],
) -> Vec<TypedEntry> {
    let classify = |(text, Entry { count, known_type }): (Box<str>, Entry)| {
        // `-999` also marks `-999.0`.
        let matches = |marker: &String| {
            text.eq_ignore_ascii_case(marker)
                || marker.parse::<f64>().is_ok_and(|number| text.parse() == Ok(number))
        };
        let cell_type = match known_type {
            _ if missing_markers.iter().any(matches) => CellType::Missing,
            Some(known_type) => known_type,
            None => CellType::parse(&text, spec.century_start),
        };
        TypedEntry { text, count, cell_type }
    };
    if builder.dictionary.len() < 2 * ENTRIES_PER_TASK {
        return builder.dictionary.into_iter().map(classify).collect();
    }
    Vec::from_iter(builder.dictionary)
        .into_par_iter()
        .with_min_len(ENTRIES_PER_TASK)
        .map(classify)
        .collect()
}

/// The unit of more than half the cells that are not missing, or the magnitudes of `950, 12K, 3.2M`.
fn detect_unit(entries: &[TypedEntry], eager_count: usize) -> Option<Unit> {
    let mut present_count = eager_count;
    let mut text_count = 0;
    let mut duration_count = 0;
    let mut suffix_counts: BTreeMap<String, usize> = BTreeMap::new();
    for entry in entries.iter().filter(|entry| !matches!(entry.cell_type, CellType::Missing)) {
        present_count += entry.count;
        if matches!(entry.cell_type, CellType::Text) {
            text_count += entry.count;
            duration_count += parse_duration(&entry.text).map_or(0, |_| entry.count);
            if let Some((_, suffix)) = split_unit(&entry.text) {
                *suffix_counts.entry(suffix).or_default() += entry.count;
            }
        }
    }
    let suffixed_count: usize = suffix_counts.values().sum();
    if suffix_counts.len() > 1 && suffix_counts.keys().all(|suffix| get_exponent(suffix).is_some())
    {
        return (10 * suffixed_count >= 9 * text_count).then_some(Unit::Magnitude);
    }
    // Codes such as 1A, 1B and 2A have several suffixes, each of them frequent.
    let suffix = suffix_counts.into_iter().max_by_key(|&(_, count)| count);
    let (unit, count) = match suffix.filter(|&(_, count)| 10 * count >= 9 * suffixed_count) {
        Some((suffix, count)) if count >= duration_count => (Unit::Suffix(suffix), count),
        _ => (Unit::Duration, duration_count),
    };
    (2 * count > present_count).then_some(unit)
}

/// Whether a column is numbers with some unreadable cells, or text with some numbers.
fn resolve_mixed_type(
    counts: &TypeCounts,
    entries: &[TypedEntry],
    cells: impl Iterator<Item = Cell>,
) -> ColumnType {
    let word_count = counts.texts + counts.dates;
    if word_count == 0 || counts.numbers == 0 {
        return if word_count == 0 { ColumnType::Number } else { ColumnType::Text };
    }
    let count_entries = |types: &[ColumnType]| {
        entries
            .iter()
            .filter_map(|entry| entry.cell_type.column_type())
            .filter(|found| types.contains(found))
            .count()
    };
    let mut eager_numbers = HashSet::new();
    for number in cells.filter_map(Cell::as_number) {
        if eager_numbers.insert(number.to_bits()) && eager_numbers.len() > MAX_MIXED_LEVELS {
            break;
        }
    }
    let distinct_numbers = eager_numbers.len() + count_entries(&[ColumnType::Number]);
    let distinct_words = count_entries(&[ColumnType::Text, ColumnType::Date]);
    let distinct_count = distinct_numbers + distinct_words;
    let are_words_rare = word_count <= (counts.present() / 10).max(1);
    let is_number = if distinct_count <= MAX_MIXED_LEVELS && counts.present() >= 2 * distinct_count
    {
        // In `0, 1, 2, 3+` the word recurs; a typo does not.
        are_words_rare && word_count < 2 * distinct_words
    } else {
        are_words_rare
            || (distinct_words <= MAX_PLACEHOLDERS && distinct_numbers >= 4 * distinct_words)
    };
    if is_number { ColumnType::Number } else { ColumnType::Text }
}

fn resolve_value(
    entry: &TypedEntry,
    column_type: ColumnType,
    spec: &ColumnSpec,
    eager_mark: Option<Decimal>,
) -> Value {
    match (entry.cell_type, column_type) {
        (CellType::Missing, _) => Value::Missing,
        (CellType::Number(_), ColumnType::Text) if spec.unit.is_some() => Value::Text,
        (CellType::Number(number), ColumnType::Number | ColumnType::Text) => {
            match number.resolve(spec.decimal) {
                Some(number) => Value::Number(number),
                None if spec.decimal.is_none() && column_type == ColumnType::Number => {
                    // Without evidence `1.234` is a fraction, like the numbers that were parsed at once.
                    let is_fraction = eager_mark.is_some() && !entry.text.contains(',');
                    let fraction = number.resolve(eager_mark).filter(|_| is_fraction);
                    fraction.map_or(Value::AmbiguousNumber, Value::Number)
                }
                None => Value::Text,
            }
        }
        (CellType::Date(date), ColumnType::Date) => match date.resolve(spec.date_order) {
            Some(days) => Value::Number(days),
            None if spec.date_order.is_none() => Value::AmbiguousDate,
            None => Value::SwappedDate,
        },
        _ => Value::Text,
    }
}
