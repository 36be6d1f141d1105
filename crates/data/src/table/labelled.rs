//! The targets, weights, groups and times of a table's rows.

use super::column::{ColumnType, Unit, Value};
use super::error::{TableError, TableErrorKind};
use super::identifier::{Identifier, detect_identifier, detect_named_identifier};
use super::levels::Levels;
use super::limits::MAX_CLASSES;
use super::note::Note;
use super::roles::{ColumnRoles, Role, Roles, Task};
use super::storage::Table;
use super::target::{check_classes, select_target, suggest_targets};
use super::time_order::{forward_fill_times, is_panel, is_time_ordered};
use super::totals::check_no_totals;
use super::value_counts::ValueCounts;
use crate::Classes;

/// The target of each row.
#[derive(Debug, Clone, PartialEq)]
pub enum Targets {
    /// A class.
    Classes {
        /// The classes that occur.
        classes: Classes<String>,
        /// The class index of each row.
        indices: Vec<u32>,
    },
    /// A number.
    Continuous(Vec<f64>),
}

/// A column that constrains how rows are split for validation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SplitColumn {
    /// Its name.
    pub name: String,
    /// Whether it was detected, and not given in [`Roles`].
    pub is_detected: bool,
}

/// The rows of a table that have a target. `targets`, `weights`, `groups` and `times` have one
/// element for each of `rows`.
#[derive(Debug, Clone, PartialEq)]
pub struct Labelled {
    /// The indices of the rows, ascending.
    pub rows: Vec<usize>,
    /// Their targets.
    pub targets: Targets,
    /// Their weights, if the table has them.
    pub weights: Option<Vec<f64>>,
    /// Their group indices, if there is a group column.
    pub groups: Option<Vec<u32>>,
    /// The column of `groups`.
    pub group_column: Option<SplitColumn>,
    /// Their times, if there is a time column. Larger is later, whatever the order of the rows.
    pub times: Option<Vec<f64>>,
    /// The column of `times`.
    pub time_column: Option<SplitColumn>,
    /// Rows that were skipped, and spellings that were merged.
    pub notes: Vec<Note>,
    pub(super) roles: ColumnRoles,
    pub(super) target: usize,
    pub(super) levels: Levels,
}

impl Labelled {
    /// Selects the target of a training table, checks that it suits the task, and detects the group
    /// and time columns that `roles` does not give.
    pub fn new(table: &Table, roles: &Roles) -> Result<Self, TableError> {
        if table.columns.len() == 1 && table.sparse.is_none() && !table.metadata.is_array {
            return Err(table.error(TableErrorKind::OneColumn));
        }
        let task = roles.task;
        let mut roles = roles.resolve(table)?;
        let target = select_target(table, &roles, task)?;
        roles.by_column[target] = Role::Target;
        check_no_totals(table, &roles, target)?;
        let mut labelled = match task {
            Task::Classification => Self::fit_classes(table, roles, target)?,
            Task::Regression => Self::from_numbers(table, roles, target)?,
        };
        if labelled.rows.is_empty() {
            return Err(table.column_error(target, TableErrorKind::NoTargets));
        }
        labelled.read_groups(table)?;
        labelled.read_times(table)?;
        Ok(labelled)
    }

    /// The index of the target's column.
    pub fn target(&self) -> usize {
        self.target
    }

    fn fit_classes(table: &Table, roles: ColumnRoles, target: usize) -> Result<Self, TableError> {
        let column = &table.columns[target];
        let is_exact = roles.categorical.contains(&target);
        if column.column_type() == ColumnType::Number && !is_exact {
            (0..table.len()).try_for_each(|row| table.get_number(row, target).map(drop))?;
        }
        let counts = ValueCounts::of_column(table, target, is_exact);
        let to_error = |kind| table.column_error(target, kind);
        if !is_exact && !column.is_categorical {
            check_classes(table, &roles, target, &counts).map_err(to_error)?;
        }
        let labels: Vec<_> =
            counts.levels.as_slice().iter().map(|level| level.label.clone()).collect();
        match &labels[..] {
            [class] => return Err(to_error(TableErrorKind::OneClass { class: class.clone() })),
            _ if labels.len() > MAX_CLASSES => {
                return Err(to_error(TableErrorKind::TooManyClasses { classes: labels.len() }));
            }
            _ => {}
        }
        let mut labelled = Self::from_classes(table, roles, target, &labels, &counts.level_of_row)?;
        labelled.notes.splice(..0, counts.notes);
        Ok(Self { levels: counts.levels, ..labelled })
    }

    /// `label_of_row` indexes `labels`, which may repeat.
    pub(super) fn from_classes(
        table: &Table,
        roles: ColumnRoles,
        target: usize,
        labels: &[String],
        label_of_row: &[Option<u32>],
    ) -> Result<Self, TableError> {
        let is_verbatim =
            roles.categorical.contains(&target) || table.columns[target].is_categorical;
        let (classes, class_of_label) = match is_verbatim {
            true => Classes::encode_verbatim(labels),
            false => Classes::encode(labels)
                .map_err(|_| table.error(TableErrorKind::InconsistentShape))?,
        };
        let indices = label_of_row.iter().flatten().map(|&label| class_of_label[label as usize]);
        let targets = Targets::Classes { classes, indices: indices.collect() };
        let (rows, skipped): (Vec<_>, Vec<_>) =
            (0..table.len()).partition(|&row| label_of_row[row].is_some());
        let mut labelled = Self::from_targets(table, roles, target, rows, targets)?;

        let is_word = |text: &str| text.contains(char::is_alphabetic);
        let is_declared =
            |text: &str| table.metadata.missing_markers.iter().any(|marker| marker == text);
        let texts = skipped.into_iter().map(|row| table.text(row, target));
        let mut markers = texts.filter(|text| is_word(text) && !is_declared(text));
        if let Some(marker) = markers.next()
            && table.columns[target].column_type() == ColumnType::Text
        {
            labelled
                .notes
                .push(Note::MissingLabels { rows: 1 + markers.count(), marker: marker.into() });
        }
        Ok(labelled)
    }

    pub(super) fn from_numbers(
        table: &Table,
        roles: ColumnRoles,
        target: usize,
    ) -> Result<Self, TableError> {
        let mut rows = Vec::new();
        let mut values = Vec::new();
        for row in 0..table.len() {
            match table.get_number(row, target) {
                Ok(None) => {}
                Ok(Some(value)) => {
                    rows.push(row);
                    values.push(value);
                }
                Err(_) if table.iter_numbers(target).next().is_none() => {
                    let candidates = suggest_targets(table, &roles, Task::Regression);
                    return Err(
                        table.column_error(target, TableErrorKind::TextTarget { candidates })
                    );
                }
                Err(error) => return Err(error),
            }
        }
        let mut labelled =
            Self::from_targets(table, roles, target, rows, Targets::Continuous(values))?;
        let is_duration = table.columns[target].format.unit == Some(Unit::Duration);
        labelled.notes.extend(is_duration.then_some(Note::DurationTarget));
        Ok(labelled)
    }

    fn from_targets(
        table: &Table,
        roles: ColumnRoles,
        target: usize,
        rows: Vec<usize>,
        targets: Targets,
    ) -> Result<Self, TableError> {
        let skipped_count = table.len() - rows.len();
        Ok(Self {
            weights: read_weights(table, roles.find(Role::Weight), &rows)?,
            notes: Vec::from_iter(
                (skipped_count > 0).then_some(Note::Skipped { rows: skipped_count }),
            ),
            groups: None,
            group_column: None,
            times: None,
            time_column: None,
            levels: Levels::default(),
            rows,
            targets,
            roles,
            target,
        })
    }

    fn read_groups(&mut self, table: &Table) -> Result<(), TableError> {
        let given = self.roles.find(Role::Group);
        let Some(column) = given.or_else(|| detect_group(table, &self.roles)) else {
            return Ok(());
        };
        let is_exact = self.roles.categorical.contains(&column);
        let counts = ValueCounts::new(table, column, self.rows.iter().copied(), is_exact);
        let mut next_group = counts.row_counts.len() as u32;
        let get_group = |(&row, group): (&usize, Option<u32>)| match group {
            Some(group) => Ok(group),
            None if given.is_some() => {
                Err(table.cell_error(row, column, TableErrorKind::MissingGroup))
            }
            // Where the column was only detected, a row without a value is a group of its own.
            None => {
                next_group += 1;
                Ok(next_group - 1)
            }
        };
        let groups = self.rows.iter().zip(counts.level_of_row).map(get_group);
        self.groups = Some(groups.collect::<Result<_, _>>()?);
        let name = table.columns[column].name.clone();
        self.group_column = Some(SplitColumn { name, is_detected: given.is_none() });
        if given.is_none() {
            self.roles.by_column[column] = Role::DetectedGroup;
        }
        Ok(())
    }

    fn read_times(&mut self, table: &Table) -> Result<(), TableError> {
        let given = self.roles.time;
        let is_candidate = |role| matches!(role, Role::Unassigned | Role::Kept | Role::Ignored);
        // Series that follow one another are split by their group, if they have one.
        let is_ordered = |&column: &usize| {
            is_time_ordered(table, column) || (self.groups.is_none() && is_panel(table, column))
        };
        let detect = || self.roles.filter(is_candidate).find(is_ordered);
        let Some(column) = given.or_else(detect) else { return Ok(()) };
        if given.is_some() {
            for &row in &self.rows {
                let time = table.get_number(row, column)?;
                time.ok_or_else(|| table.cell_error(row, column, TableErrorKind::MissingTime))?;
            }
        }
        let times = forward_fill_times(table, column);
        self.times = Some(self.rows.iter().map(|&row| times[row]).collect());
        let name = table.columns[column].name.clone();
        self.time_column = Some(SplitColumn { name, is_detected: given.is_none() });
        self.roles.time = Some(column);
        Ok(())
    }
}

/// The identifier that repeats. Of several, an entity's comes first, and then the coarsest, since
/// the others are likely to be nested in it. There is none if nothing else could be a feature.
fn detect_group(table: &Table, roles: &ColumnRoles) -> Option<usize> {
    let rank = |column| match detect_named_identifier(table, column)? {
        Identifier::Repeated { names_entity, group_count } => {
            Some((!names_entity, group_count, column))
        }
        _ => None,
    };
    let (.., group) = roles.filter(|role| role == Role::Unassigned).filter_map(rank).min()?;
    let is_usable = |column: usize| {
        roles.by_column[column] != Role::Unassigned || detect_identifier(table, column).is_none()
    };
    roles.filter(Role::is_feature).any(is_usable).then_some(group)
}

/// The weights of `rows`, from `column` or else from the table's format.
pub(super) fn read_weights(
    table: &Table,
    column: Option<usize>,
    rows: &[usize],
) -> Result<Option<Vec<f64>>, TableError> {
    let Some(column) = column else {
        let weights = table.metadata.row_weights.as_ref();
        return Ok(weights.map(|weights| rows.iter().map(|&row| weights[row]).collect()));
    };
    let read_weight = |&row: &usize| match table.value(row, column) {
        Value::Number(weight) if weight >= 0.0 => Ok(weight),
        Value::AmbiguousNumber => {
            Err(table.invalid_cell_error(row, column, table.get_cell(row, column)))
        }
        _ => {
            let text = table.text(row, column).into_owned();
            Err(table.cell_error(row, column, TableErrorKind::InvalidWeight { text }))
        }
    };
    rows.iter().map(read_weight).collect::<Result<_, _>>().map(Some)
}
