//! What a data file holds, and how `fit` would use it.

use serde_json::{Value, json};
use widemargin::data::table::{
    ColumnSummary, DropReason, Encoding, Labelled, Note, Roles, Schema, SplitColumn, Table,
    TableError, TableErrorKind, Targets, quoted,
};

use super::numbers::{format_count, format_percent, format_quantity};
use super::{Block, TextTable, merge_objects, truncate_text};
use crate::failure::reword_hint;

/// A longer table would scroll the rest out of the terminal. The JSON is complete.
const MAX_TABLE_ROWS: usize = 100;
const MAX_EXAMPLES: usize = 3;

pub(crate) struct TableSummary<'a> {
    table: &'a Table,
    columns: Vec<ColumnSummary>,
    /// `None` if the target is ambiguous or unsuitable.
    labelled: Option<Labelled>,
    /// `None` if fitting fails.
    schema: Option<Schema>,
    pub(crate) notes: Vec<Note>,
    /// The errors that would stop `fit`.
    pub(crate) problems: Vec<String>,
}

impl<'a> TableSummary<'a> {
    /// Fails only if `roles` names columns wrongly.
    pub(crate) fn new(table: &'a Table, roles: &Roles) -> Result<Self, TableError> {
        let mut summary = Self {
            table,
            columns: table.summarize(),
            labelled: None,
            schema: None,
            notes: table.notes().to_vec(),
            problems: Vec::new(),
        };
        let Err(error) = summary.fit(roles) else { return Ok(summary) };
        if is_role_error(&error.kind) {
            return Err(error);
        }
        // An invalid cell does no harm in a column that is ignored or categorical.
        let is_overridden = |index: usize| {
            roles.ignore.iter().chain(&roles.categorical).any(|name| table.find(name) == Ok(index))
        };
        let columns =
            summary.columns.iter().enumerate().filter(|&(index, _)| !is_overridden(index));
        let mut errors: Vec<_> = columns.filter_map(|(_, column)| column.error.as_ref()).collect();
        if !errors.contains(&&error) {
            errors.push(&error);
        }
        summary.problems =
            errors.into_iter().map(|error| reword_hint(error, error.hint())).collect();
        Ok(summary)
    }

    fn fit(&mut self, roles: &Roles) -> Result<(), TableError> {
        let labelled = self.labelled.insert(Labelled::new(self.table, roles)?);
        self.notes.extend_from_slice(&labelled.notes);
        let schema = self.schema.insert(Schema::fit(self.table, labelled, &labelled.rows)?);
        let encoded = schema.encode(self.table, &labelled.rows)?;
        // The table of columns shows what is dropped and missing.
        let is_new = |note: &&Note| {
            note.depends_on_targets() || !matches!(note, Note::Dropped { .. } | Note::Filled { .. })
        };
        self.notes.extend(schema.notes().iter().chain(&encoded.notes).filter(is_new).cloned());
        Ok(())
    }

    pub(crate) fn build_blocks(&self) -> Vec<Block> {
        let rows = format_quantity(self.table.len(), "row");
        let width = match self.table.sparse() {
            Some(rows) => {
                format!("LIBSVM format with {}", format_quantity(rows.values().len(), "value"))
            }
            None if self.table.has_header() => format_quantity(self.columns.len(), "column"),
            None => format!("{} without a header", format_quantity(self.columns.len(), "column")),
        };
        let class_counts = self.count_classes();
        let mut fields = vec![("Data", format!("{rows}, {width}"))];
        fields.extend(
            self.schema.as_ref().map(|schema| ("Features", format_count(schema.feature_count()))),
        );
        if let Some(target) = self.get_target() {
            let kind = class_counts
                .as_ref()
                .map_or("a number".into(), |counts| format_quantity(counts.len(), "class"));
            fields.push(("Target", format!("{}, {kind}", quoted(target))));
        }
        fields.extend(
            self.get_split_column(|rows| &rows.group_column).map(|name| ("Groups", quoted(name))),
        );
        fields.extend(
            self.get_split_column(|rows| &rows.time_column).map(|name| ("Time", quoted(name))),
        );

        let mut blocks = vec![Block::Fields(fields)];
        if self.table.sparse().is_none() {
            let format_column = |(index, column): (usize, &ColumnSummary)| {
                vec![
                    (index + 1).to_string(),
                    truncate_text(&column.name, 28),
                    column.column_type.to_string(),
                    self.describe_usage(index).into(),
                    format_count(column.missing_count),
                    self.describe_values(index),
                ]
            };
            let header = ["#", "Column", "Type", "Use", "Missing", "Values"];
            let rows = self.columns.iter().enumerate().map(format_column);
            blocks.extend(
                TextTable::new(header, rows)
                    .with_numeric_columns([0, 4])
                    .truncate_rows(MAX_TABLE_ROWS),
            );
        }
        if let Some(class_counts) = class_counts {
            let total: usize = class_counts.iter().map(|&(_, row_count)| row_count).sum();
            let format_class = |&(label, row_count): &(&str, usize)| {
                vec![
                    truncate_text(label, 32),
                    format_count(row_count),
                    format_percent(row_count as f64 / total as f64),
                ]
            };
            let class_table = TextTable::new(
                ["Class", "Rows", "Fraction"],
                class_counts.iter().map(format_class),
            );
            blocks.extend(class_table.truncate_rows(MAX_TABLE_ROWS));
        }
        blocks
    }

    pub(crate) fn build_json(&self) -> Value {
        let describe_column = |(index, column): (usize, &ColumnSummary)| {
            json!({
                "name": column.name,
                "kind": column.column_type,
                "use": self.describe_usage(index),
                "missing": column.missing_count,
                "distinct": column.value_counts.as_ref().map(Vec::len),
                "min": column.extreme_rows.map(|(row, _)| self.table.text(row, index)),
                "max": column.extreme_rows.map(|(_, row)| self.table.text(row, index)),
            })
        };
        let class_counts = self.count_classes();
        let classes = class_counts
            .iter()
            .flatten()
            .map(|(label, rows)| json!({ "label": label, "rows": rows }));
        let target = json!({
            "target": self.get_target(),
            "classes": class_counts.as_ref().map(Vec::len),
            "class_counts": Vec::from_iter(classes),
            "group_column": self.get_split_column(|rows| &rows.group_column),
            "time_column": self.get_split_column(|rows| &rows.time_column),
        });
        let file = json!({
            "rows": self.table.len(),
            "has_header": self.table.has_header(),
            "features": self.schema.as_ref().map(Schema::feature_count),
            "columns": Vec::from_iter(self.columns.iter().enumerate().map(describe_column)),
            "notes": self.notes,
            "problems": self.problems,
        });
        merge_objects(file, target)
    }

    fn get_target(&self) -> Option<&str> {
        self.labelled.as_ref().map(|labelled| self.columns[labelled.target()].name.as_str())
    }

    fn get_split_column(&self, select: fn(&Labelled) -> &Option<SplitColumn>) -> Option<&str> {
        select(self.labelled.as_ref()?).as_ref().map(|column| column.name.as_str())
    }

    fn count_classes(&self) -> Option<Vec<(&str, usize)>> {
        let Targets::Classes { classes, indices } = &self.labelled.as_ref()?.targets else {
            return None;
        };
        let mut counts: Vec<_> = classes.labels().iter().map(|label| (label.as_str(), 0)).collect();
        indices.iter().for_each(|&class| counts[class as usize].1 += 1);
        Some(counts)
    }

    fn describe_usage(&self, index: usize) -> &'static str {
        let column = &self.columns[index];
        match (self.schema.as_ref().map(|schema| schema.encoding(index)), column.drop_reason) {
            _ if self.labelled.as_ref().map(Labelled::target) == Some(index) => "target",
            _ if self.get_split_column(|rows| &rows.group_column) == Some(&column.name) => "group",
            (Some(Some(Encoding::Text(_))), _) => "free text",
            (Some(Some(_)), _) | (None, None) => "feature",
            (_, Some(DropReason::RowNumber)) => "row number",
            (_, Some(DropReason::Identifier)) => "identifier",
            _ => "left out",
        }
    }

    /// The range of a column, or its most frequent values.
    fn describe_values(&self, index: usize) -> String {
        let get_text = |row| truncate_text(&self.table.text(row, index), 24);
        match (&self.columns[index].value_counts, self.columns[index].extreme_rows) {
            (_, Some((min_row, max_row))) => {
                format!("{} to {}", get_text(min_row), get_text(max_row))
            }
            (None, _) => format!("many, such as {}", get_text(0)),
            (Some(counts), _) => {
                let mut counts: Vec<_> = counts.iter().collect();
                counts.sort_by_key(|(_, row_count)| std::cmp::Reverse(row_count));
                let mut examples: Vec<_> = counts
                    .iter()
                    .take(MAX_EXAMPLES)
                    .map(|(value, _)| truncate_text(value, 14))
                    .collect();
                if counts.len() > MAX_EXAMPLES {
                    examples.push(format!("{} more", format_count(counts.len() - MAX_EXAMPLES)));
                }
                examples.join(", ")
            }
        }
    }
}

fn is_role_error(kind: &TableErrorKind) -> bool {
    matches!(
        kind,
        TableErrorKind::UnknownColumn { .. }
            | TableErrorKind::DuplicateName { .. }
            | TableErrorKind::ConflictingRoles { .. }
    )
}
