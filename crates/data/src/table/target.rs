//! Selection of the target column, and checks that it suits the task.

use super::column::{ColumnType, Value};
use super::error::{TableError, TableErrorKind};
use super::identifier::detect_identifier;
use super::limits::MAX_CLASSES;
use super::normalize::fold_case;
use super::roles::{ColumnRoles, Role, Roles, Task};
use super::storage::Table;
use super::value_counts::{ValueCounts, is_code_list_member};

/// Integers with more distinct values than this may well be a quantity.
const MAX_INTEGER_CLASSES: usize = 20;
/// Text with more distinct values than this is not suggested as a target.
const MAX_SUGGESTED_CLASSES: usize = 100;

fn iter_candidates(roles: &ColumnRoles) -> impl DoubleEndedIterator<Item = usize> + Clone {
    let columns = roles.filter(|role| matches!(role, Role::Unassigned | Role::Categorical));
    columns.filter(|&column| roles.time != Some(column))
}

/// The column that the user or its name marks as the target.
pub(super) fn find_named_target(table: &Table, roles: &ColumnRoles) -> Option<usize> {
    let get_name = |column: usize| fold_case(&table.columns[column].name);
    roles.find(Role::Target).or_else(|| {
        let has_target_name =
            |&column: &usize| Roles::TARGET_NAMES.contains(&get_name(column).as_str());
        let mut named: Vec<usize> = iter_candidates(roles).filter(has_target_name).collect();
        if named.len() > 1 {
            named.retain(|&column| !is_coordinate(table, column));
        }
        if let [target] = named[..] { Some(target) } else { None }
    })
}

/// Whether a column is named `y` but cannot be a class, as in `x,y,label`.
pub(super) fn is_coordinate(table: &Table, column: usize) -> bool {
    fold_case(&table.columns[column].name) == "y" && !could_be_class(table, column)
}

pub(super) fn select_target(
    table: &Table,
    roles: &ColumnRoles,
    task: Task,
) -> Result<usize, TableError> {
    let candidates = iter_candidates(roles);
    let default = table
        .metadata
        .default_target
        .filter(|&default| candidates.clone().any(|column| column == default));
    let named = find_named_target(table, roles);
    // In ARFF, an attribute named `y` or `class` need not be the target, but is if the last cannot be.
    let is_suitable = |&column: &usize| {
        named.is_none() || task == Task::Regression || could_be_class(table, column)
    };
    if let Some(target) = roles.find(Role::Target).or(default.filter(is_suitable)).or(named) {
        return Ok(target);
    }
    if table.metadata.is_array {
        return Err(table.error(TableErrorKind::NoLabelFile));
    }
    let is_unambiguous = |&last: &usize| match table.has_header() {
        true => candidates.clone().all(|other| other == last || !could_be_class(table, other)),
        false => task == Task::Regression || !is_first_column_likely(table, roles, last),
    };
    candidates.clone().next_back().filter(is_unambiguous).ok_or_else(|| {
        table.error(TableErrorKind::AmbiguousTarget {
            candidates: suggest_targets(table, roles, task),
        })
    })
}

/// Without a header, the class comes first or last. The first column is likely if it could be the
/// class and is unlike the columns between: they could not, or it alone holds ±1.
fn is_first_column_likely(table: &Table, roles: &ColumnRoles, last: usize) -> bool {
    let mut others = iter_candidates(roles).filter(|&column| column != last);
    let Some(first) = others.next().filter(|&first| could_be_class(table, first)) else {
        return false;
    };
    let holds_signs = |column| {
        (0..table.len()).all(|row| matches!(table.value(row, column), Value::Number(1.0 | -1.0)))
    };
    (table.columns.len() > 2 && !others.clone().any(|column| could_be_class(table, column)))
        || (holds_signs(first) && !others.chain([last]).any(holds_signs))
}

fn could_be_class(table: &Table, column: usize) -> bool {
    let column_type = table.columns[column].column_type();
    let max_classes = match column_type {
        ColumnType::Text => MAX_SUGGESTED_CLASSES,
        ColumnType::Number => MAX_INTEGER_CLASSES,
        ColumnType::Date => return false,
    };
    let max_classes = max_classes.min(table.len() / 2);
    (2..=max_classes).contains(&table.count_distinct(column, max_classes))
        && (column_type == ColumnType::Text
            || table.iter_numbers(column).all(|number| number.fract() == 0.0))
}

/// The names of the columns without another role that could be the target of `task`.
pub(super) fn suggest_targets(table: &Table, roles: &ColumnRoles, task: Task) -> Vec<String> {
    let is_suitable = |&column: &usize| match task {
        Task::Classification => could_be_class(table, column),
        Task::Regression => {
            table.columns[column].column_type() == ColumnType::Number
                && !could_be_class(table, column)
        }
    };
    iter_candidates(roles)
        .filter(is_suitable)
        .filter(|&column| detect_identifier(table, column).is_none())
        .map(|column| table.columns[column].name.clone())
        .collect()
}

/// Checks that the values of a target that was not declared categorical recur as classes do.
pub(super) fn check_classes(
    table: &Table,
    roles: &ColumnRoles,
    target: usize,
    counts: &ValueCounts,
) -> Result<(), TableErrorKind> {
    let column = &table.columns[target];
    let is_class_marker = |text: &str| {
        is_code_list_member(column, text)
            && counts.levels.as_slice().iter().any(|level| level.key == text)
    };
    let mut missing_entries =
        column.dictionary.iter().filter(|entry| entry.value == Value::Missing);
    if let Some(entry) = missing_entries.find(|entry| is_class_marker(&entry.text)) {
        return Err(TableErrorKind::AmbiguousClass {
            text: entry.text.to_string(),
            row_count: entry.count,
        });
    }
    let distinct_count = counts.row_counts.len();
    let singleton_count = counts.row_counts.iter().filter(|&&row_count| row_count == 1).count();
    let is_mostly_singletons = 2 * singleton_count > distinct_count;
    let suggest = || suggest_targets(table, roles, Task::Classification);
    if column.column_type() != ColumnType::Number {
        return match distinct_count > 10 && is_mostly_singletons {
            true => Err(TableErrorKind::IdentifierTarget { distinct_count, candidates: suggest() }),
            false => Ok(()),
        };
    }
    let numbers = table.iter_numbers(target);
    let has_fractions = numbers.clone().any(|number| number.fract() != 0.0);
    let span = numbers.clone().fold(f64::MIN, f64::max) - numbers.fold(f64::MAX, f64::min);
    // Class codes are nearly consecutive, and each has many rows.
    let is_scattered = span > 2.0 * distinct_count as f64 && table.len() < 10 * distinct_count;
    // The more distinct values there are, the less evidence marks them as measurements.
    let is_continuous = match distinct_count {
        0..=4 => false,
        5..=10 => has_fractions && is_mostly_singletons,
        11..=MAX_INTEGER_CLASSES => is_mostly_singletons,
        21..=100 => has_fractions || is_scattered || is_mostly_singletons,
        101..=MAX_CLASSES => has_fractions || is_scattered || 4 * singleton_count > distinct_count,
        _ => true,
    };
    let is_named_class =
        ["label", "class"].iter().any(|word| fold_case(&column.name).contains(word));
    if is_continuous {
        Err(TableErrorKind::ContinuousTarget { distinct_count, candidates: suggest() })
    } else if distinct_count > MAX_INTEGER_CLASSES && !is_named_class {
        Err(TableErrorKind::AmbiguousTask { distinct_count })
    } else {
        Ok(())
    }
}
