//! Detection of columns that identify rows or entities instead of describing them.
//!
//! In a file sorted by class, a serial number leaks the label, and an entity's identifier lets the
//! model memorise the entity. The whole column is examined, and never the target.

use super::column::{Column, ColumnType, Value};
use super::normalize::{fold_case, split_name};
use super::storage::Table;
use super::vocabulary::count_prose_words;

/// Names that mean nothing else. pandas saves its index as `Unnamed: 0` on the second round trip.
const IDENTIFIER_NAMES: [&str; 9] =
    ["id", "uuid", "guid", "rowid", "row_id", "rownames", "row_number", "rownumber", "unnamed: 0"];
/// Things that are commonly measured several times, and the keys that identify a person.
const ENTITIES: [&str; 15] = [
    "patient",
    "subject",
    "participant",
    "respondent",
    "person",
    "speaker",
    "customer",
    "client",
    "user",
    "student",
    "employee",
    "session",
    "email",
    "mrn",
    "ssn",
];
/// Words that end the name of a numbering, as in `invoice_no`.
const NUMBERING_WORDS: [&str; 7] = ["no", "nr", "num", "number", "code", "key", "ref"];
/// Other words that end the name of a serial number.
const SERIAL_WORDS: [&str; 11] = [
    "serial",
    "index",
    "idx",
    "row",
    "seq",
    "reference",
    "invoice",
    "order",
    "ticket",
    "record",
    "case",
];
/// Endings of ordinary words that end in "id".
const ORDINARY_ENDINGS: [&str; 16] = [
    "acid", "aid", "valid", "fluid", "liquid", "lipid", "grid", "humid", "solid", "covid", "roid",
    "noid", "loid", "hybrid", "rapid", "rigid",
];
/// Quantities that may count up in steps of one.
const TIME_WORDS: [&str; 12] = [
    "year",
    "yr",
    "quarter",
    "month",
    "week",
    "day",
    "hour",
    "age",
    "time",
    "timestamp",
    "date",
    "epoch",
];

/// Fewer rows than this can be consecutive, or all distinct, by chance.
const MIN_ROWS_FOR_SEQUENCE: usize = 6;
/// The rows needed to recognise a numbering that is shuffled or has gaps.
const MIN_ROWS_FOR_SERIAL: usize = 30;
/// An identifier with fewer levels is an ordinary category, such as a region's…
const MIN_GROUPS: usize = 16;
/// …unless it is that of one of the [`ENTITIES`].
const MIN_ENTITY_GROUPS: usize = 5;
/// Integers are serial numbers if they are all distinct although this many equal pairs were to be
/// expected of measurements (the birthday problem). The chance of that is below e⁻²⁰.
const MIN_EXPECTED_COLLISIONS: f64 = 20.0;
/// Free text has at least this many words in a cell, on average.
const MIN_MEAN_WORDS: usize = 3;
/// Prose with more distinct values than this is free text, however often they recur.
const MAX_PROSE_LEVELS: usize = 1000;

/// The kind of identifier that a column is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Identifier {
    RowNumber,
    Unique,
    /// It repeats, and so defines groups of rows.
    Repeated {
        names_entity: bool,
        group_count: usize,
    },
}

pub(super) fn detect_identifier(table: &Table, index: usize) -> Option<Identifier> {
    let column = &table.columns[index];
    if let Some(identifier) = detect_named_identifier(table, index) {
        return Some(identifier);
    }
    match column.column_type() {
        ColumnType::Number if column.format.unit.is_none() => detect_serial_number(table, index),
        ColumnType::Text if !column.is_categorical && !is_free_text(table, index) => {
            has_distinct_codes(table, index).then_some(Identifier::Unique)
        }
        _ => None,
    }
}

/// Detects the identifiers that their names reveal: `id`, `patient_id`, `CUSTOMERID`, `subject`.
pub(super) fn detect_named_identifier(table: &Table, index: usize) -> Option<Identifier> {
    let column = &table.columns[index];
    let words = split_name(&column.name);
    let joined = words.concat();
    let is_bare = IDENTIFIER_NAMES.contains(&fold_case(&column.name).as_str());
    let entity_suffix = ENTITIES.iter().find_map(|entity| joined.strip_prefix(entity));
    let has_id = words.iter().any(|word| ["id", "uuid", "guid"].contains(&word.as_str()))
        || words.last().is_some_and(|word| ends_with_id(word));
    let names_entity = is_bare
        || (has_id && ENTITIES.iter().any(|entity| joined.contains(entity)))
        || entity_suffix.is_some_and(|suffix| NUMBERING_WORDS.contains(&suffix));
    if !(names_entity || has_id || entity_suffix == Some("")) {
        return None;
    }
    let has_identifier_values = match column.column_type() {
        ColumnType::Number => has_only_integers(table, index),
        ColumnType::Text => is_bare || !is_free_text(table, index),
        ColumnType::Date => is_bare,
    };
    if !has_identifier_values {
        return None;
    }
    let present_count = table.len() - column.count_missing();
    let group_count = table.count_distinct(index, table.len());
    let min_groups = if names_entity { MIN_ENTITY_GROUPS } else { MIN_GROUPS };
    if (min_groups..present_count).contains(&group_count) {
        Some(Identifier::Repeated { names_entity, group_count })
    } else {
        (is_bare || 2 * group_count > present_count).then_some(Identifier::Unique)
    }
}

fn ends_with_id(word: &str) -> bool {
    let is_ordinary = ORDINARY_ENDINGS.iter().any(|ending| word.ends_with(ending));
    // Words of three letters: bid, kid, lid, mid.
    let is_short_word = ["bid", "kid", "lid", "mid"].contains(&word);
    word.ends_with("id") && !is_ordinary && !is_short_word
}

/// Whether a text column holds sentences that hardly recur.
pub(super) fn is_free_text(table: &Table, index: usize) -> bool {
    const SAMPLE_SIZE: usize = 200;
    let column = &table.columns[index];
    let texts = column.dictionary.iter().filter(|entry| entry.value == Value::Text);
    let distinct_count = texts.clone().count();
    let present_count = table.len() - column.count_missing();
    let is_varied = 2 * distinct_count > present_count || distinct_count > MAX_PROSE_LEVELS;
    let word_counts = texts.take(SAMPLE_SIZE).map(|entry| count_prose_words(&entry.text));
    !column.is_categorical
        && is_varied
        && distinct_count >= MIN_ROWS_FOR_SEQUENCE
        && word_counts.sum::<usize>() >= MIN_MEAN_WORDS * distinct_count.min(SAMPLE_SIZE)
}

/// Whether over 90% of the values are distinct, or over half are and they contain digits.
fn has_distinct_codes(table: &Table, index: usize) -> bool {
    let column = &table.columns[index];
    let present_count = table.len() - column.count_missing();
    let distinct_count = table.count_distinct(index, table.len());
    let are_codes = || {
        let words = column.dictionary.iter().filter(|entry| !entry.text.contains(char::is_numeric));
        2 * words.count() < distinct_count
    };
    (present_count >= MIN_ROWS_FOR_SEQUENCE && 10 * distinct_count > 9 * present_count)
        || (present_count >= MIN_ROWS_FOR_SERIAL
            && 2 * distinct_count > present_count
            && are_codes())
}

fn has_only_integers(table: &Table, column: usize) -> bool {
    table.iter_numbers(column).all(|number| number.fract() == 0.0)
}

/// Detects distinct integers that number the rows. Other cells, as in a row of totals, are ignored.
fn detect_serial_number(table: &Table, index: usize) -> Option<Identifier> {
    let name = &table.columns[index].name;
    let mut numbers = collect_distinct_integers(table, index)?;
    let count = numbers.len();
    let is_sorted = numbers.is_sorted() || numbers.iter().rev().is_sorted();
    numbers.sort_unstable_by(f64::total_cmp);
    let (&min, &max) = numbers.first().zip(numbers.last())?;
    let words = split_name(name);
    let is_time = words.iter().any(|word| TIME_WORDS.contains(&word.trim_end_matches('s')));
    let is_year = min >= 1800.0 && max <= 2100.0 && !has_serial_name(&words);
    let has_repeats = numbers.array_windows().any(|[left, right]| left == right);
    if is_time || is_year || has_repeats || count < table.len() * 9 / 10 {
        return None;
    }
    let span = max - min + 1.0;
    if is_sorted && span == count as f64 && count >= MIN_ROWS_FOR_SEQUENCE {
        return Some(Identifier::RowNumber);
    }
    let is_unnamed_first = index == 0 && *name == Column::default_name(0);
    if (is_unnamed_first && table.has_header()) || words == ["index"] {
        return Some(Identifier::Unique);
    }
    if count < MIN_ROWS_FOR_SERIAL {
        return None;
    }
    // Evenly spaced values are a designed grid, such as depths or doses.
    let is_grid = numbers.array_windows().all(|[left, right]| right - left == numbers[1] - min);
    let expected_collisions = (count * (count - 1)) as f64 / (2.0 * span);
    let is_dense = 2.0 * count as f64 >= span || expected_collisions >= MIN_EXPECTED_COLLISIONS;
    // Long numbers that share their leading digits, in order.
    let has_prefix = is_sorted && min >= 1e4 && 10.0 * span < min;
    if span == count as f64 {
        Some(Identifier::RowNumber)
    } else {
        let is_serial = has_serial_name(&words) || (is_unnamed_first && min >= 1e3);
        (is_serial || (!is_grid && (is_dense || has_prefix))).then_some(Identifier::Unique)
    }
}

/// The column's numbers, unless one is fractional or the first few already repeat.
fn collect_distinct_integers(table: &Table, column: usize) -> Option<Vec<f64>> {
    const PREFIX_LENGTH: usize = 64;
    let mut prefix: Vec<f64> = table.iter_numbers(column).take(PREFIX_LENGTH).collect();
    prefix.sort_unstable_by(f64::total_cmp);
    let is_distinct = prefix.is_sorted_by(|left, right| left < right);
    (is_distinct && has_only_integers(table, column)).then(|| table.iter_numbers(column).collect())
}

/// `serial`, `invoice_no`, `ORDERNUMBER`.
fn has_serial_name(words: &[String]) -> bool {
    let Some(last) = words.last() else { return false };
    let suffix = SERIAL_WORDS.iter().find_map(|word| last.strip_prefix(word)).unwrap_or(last);
    suffix.is_empty() || NUMBERING_WORDS.contains(&suffix) || last.ends_with("number")
}
