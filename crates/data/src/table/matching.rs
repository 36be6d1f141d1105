//! Matching the columns and classes of a new table to a schema.

use std::borrow::Cow;
use std::collections::HashMap;

use super::column::ColumnFormat;
use super::error::{TableError, TableErrorKind};
use super::labelled::{Labelled, read_weights};
use super::levels::{LevelMatch, Levels};
use super::normalize::fold_case;
use super::note::Note;
use super::roles::{ColumnRoles, Role};
use super::schema::{Schema, SchemaColumn, Usage};
use super::storage::Table;
use super::value_counts::DistinctCells;

impl Schema {
    /// For a reader: the format of each column of a new file, or `None` where it is not used.
    pub fn get_formats(
        &self,
        names: &[impl AsRef<str>],
        has_header: bool,
    ) -> Result<Vec<Option<&ColumnFormat>>, TableErrorKind> {
        let mut formats = vec![None; names.len()];
        for (column, index) in self.columns.iter().zip(self.match_names(names, has_header)?) {
            if let Some(index) = index.filter(|_| column.usage != Usage::Unused) {
                formats[index] = Some(&column.format);
            }
        }
        Ok(formats)
    }

    /// The targets and weights of a table to score the model on. Classes are spelled as in
    /// training, and may include new ones. There may be no rows.
    pub fn labelled(&self, table: &Table) -> Result<Labelled, TableError> {
        let indices = self.match_columns(table)?;
        let mut roles = ColumnRoles::unassigned(table);
        let mut target = None;
        for (column, index) in self.columns.iter().zip(indices) {
            match index {
                Some(index) if column.usage == Usage::Weight => {
                    roles.by_column[index] = Role::Weight
                }
                Some(index) if column.is_target() => target = Some((index, &column.usage)),
                _ => {}
            }
        }
        match target {
            Some((index, Usage::ClassTarget(levels))) => match_classes(table, roles, index, levels),
            Some((index, _)) => Labelled::from_numbers(table, roles, index),
            None => Err(table.error(TableErrorKind::MissingTarget { name: self.target().into() })),
        }
    }

    /// The weight of every row of a table, if it has the weight column or weights of its own.
    pub fn read_weights(&self, table: &Table) -> Result<Option<Vec<f64>>, TableError> {
        let mut matches = self.columns.iter().zip(self.match_columns(table)?);
        let column =
            matches.find_map(|(column, index)| index.filter(|_| column.usage == Usage::Weight));
        read_weights(table, column, &Vec::from_iter(0..table.len()))
    }

    /// The table's index of each of the schema's columns. Every input is found.
    pub(super) fn match_columns(&self, table: &Table) -> Result<Vec<Option<usize>>, TableError> {
        let indices = match (self.is_sparse(), table.sparse.is_some()) {
            (true, false) => Err(TableErrorKind::ExpectedLibsvm),
            (false, true) => Err(TableErrorKind::UnexpectedLibsvm),
            _ => self.match_names(&table.names(), table.has_header()),
        };
        indices.map_err(|kind| table.error(kind))
    }

    fn match_names(
        &self,
        names: &[impl AsRef<str>],
        has_header: bool,
    ) -> Result<Vec<Option<usize>>, TableErrorKind> {
        if !(self.has_header && has_header) {
            return self.match_positions(names.len());
        }
        let mut indices = vec![None; self.columns.len()];
        let mut is_matched = vec![false; names.len()];
        // Exact names first, then case-folded ones. Duplicate names pair off in order.
        let keys: [fn(&str) -> Cow<str>; 2] = [|name| name.into(), |name| fold_case(name).into()];
        for get_key in keys {
            let mut unmatched: HashMap<Cow<str>, Vec<usize>> = HashMap::new();
            for index in (0..names.len()).rev().filter(|&index| !is_matched[index]) {
                unmatched.entry(get_key(names[index].as_ref())).or_default().push(index);
            }
            for (column, slot) in self.columns.iter().zip(&mut indices) {
                if slot.is_none()
                    && let Some(index) =
                        unmatched.get_mut(&get_key(&column.name)).and_then(Vec::pop)
                {
                    *slot = Some(index);
                    is_matched[index] = true;
                }
            }
        }
        let matches = self.columns.iter().zip(&indices);
        let absent = matches.filter(|(column, index)| index.is_none() && column.is_input());
        let names: Vec<String> = absent.map(|(column, _)| column.name.clone()).collect();
        if names.is_empty() { Ok(indices) } else { Err(TableErrorKind::MissingColumns { names }) }
    }

    /// The file has all the columns, or all but the target, or only the inputs.
    fn match_positions(&self, column_count: usize) -> Result<Vec<Option<usize>>, TableErrorKind> {
        let layouts: [fn(&SchemaColumn) -> bool; 3] =
            [|_| true, |column| !column.is_target(), SchemaColumn::is_input];
        let is_present = layouts
            .into_iter()
            .find(|is_present| {
                self.columns.iter().filter(|column| is_present(column)).count() == column_count
            })
            .ok_or(TableErrorKind::ColumnCount {
                found: column_count,
                expected: self.columns.len(),
            })?;
        let mut indices = 0..;
        Ok(self.columns.iter().map(|column| is_present(column).then(|| indices.next())?).collect())
    }
}

fn match_classes(
    table: &Table,
    mut roles: ColumnRoles,
    target: usize,
    levels: &Levels,
) -> Result<Labelled, TableError> {
    let column = &table.columns[target];
    roles.categorical.extend(levels.is_exact().then_some(target));
    let distinct = DistinctCells::new(table, target, 0..table.len());
    let mut labels = Vec::new();
    let mut label_of_cell = Vec::new();
    let mut unseen_row_count = 0;
    let mut first_unseen = None;
    for &(cell, row_count) in &distinct.counts {
        let label = match levels.find(column, cell) {
            LevelMatch::Missing => None,
            LevelMatch::Known(level) => Some(levels.as_slice()[level].label.clone()),
            LevelMatch::Unseen => {
                let label = column.get_text(cell).into_owned();
                unseen_row_count += row_count;
                first_unseen.get_or_insert_with(|| label.clone());
                Some(label)
            }
        };
        label_of_cell.push(label.is_some().then_some(labels.len() as u32));
        labels.extend(label);
    }
    let label_of_row: Vec<_> =
        distinct.index_of_row.iter().map(|&cell| label_of_cell[cell as usize]).collect();
    let mut labelled = Labelled::from_classes(table, roles, target, &labels, &label_of_row)?;
    labelled
        .notes
        .extend(first_unseen.map(|example| Note::NewClasses { rows: unseen_row_count, example }));
    Ok(labelled)
}
