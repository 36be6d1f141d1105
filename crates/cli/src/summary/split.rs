//! Which split a fit used, and why.

use serde_json::{Value, json};
use widemargin::data::table::{SplitColumn, quoted};
use widemargin::{LabelledTable, SplitKind, SplitPolicy, TableFit};

/// The columns that a split may follow. They are copied before the fit consumes the table.
pub(crate) struct SplitColumns {
    group: Option<SplitColumn>,
    time: Option<SplitColumn>,
}

impl SplitColumns {
    pub(crate) fn new(table: &LabelledTable) -> Self {
        let [group, time] =
            [SplitKind::Group, SplitKind::Time].map(|kind| table.get_split_column(kind).cloned());
        Self { group, time }
    }

    /// `policy` is the value of `--split`.
    pub(crate) fn summarize(
        self,
        fit: &TableFit,
        policy: Option<SplitPolicy>,
    ) -> Option<SplitSummary> {
        let validation_kind = fit.validation.as_ref().map(|validation| validation.split);
        let kind = validation_kind.or(fit.model.training().split)?;
        let column = match kind {
            SplitKind::Group => self.group,
            SplitKind::Time => self.time,
            _ => None,
        };
        let is_forced = policy.is_some_and(|policy| policy != SplitPolicy::Auto);
        Some(SplitSummary { kind, column, is_forced })
    }
}

pub(crate) struct SplitSummary {
    kind: SplitKind,
    column: Option<SplitColumn>,
    is_forced: bool,
}

impl SplitSummary {
    pub(super) fn describe(&self) -> String {
        format!("{}: {}", describe_split_kind(self.kind), self.describe_reason())
    }

    pub(super) fn to_json(&self) -> Value {
        json!({
            "split": self.kind,
            "split_column": self.column.as_ref().map(|column| &column.name),
            "split_column_detected": self.column.as_ref().map(|column| column.is_detected),
            "split_reason": self.describe_reason(),
        })
    }

    fn describe_reason(&self) -> String {
        let Some(SplitColumn { name, is_detected }) = &self.column else {
            return match (self.kind, self.is_forced) {
                (SplitKind::Time, _) => "--split was given, so the file's order is the time",
                (_, true) => "--split was given",
                (SplitKind::Copies, false) => "some rows are duplicates",
                (_, false) => "no groups, time order or duplicates were found",
            }
            .into();
        };
        let name = quoted(name);
        match (self.kind, is_detected) {
            (SplitKind::Time, true) => format!("the rows are sorted by {name} (detected)"),
            (SplitKind::Time, false) => format!("--time-column is {name}"),
            (_, true) => format!("{name} is an identifier that repeats (detected)"),
            (_, false) => format!("--group-column is {name}"),
        }
    }
}

pub(super) fn describe_split_kind(kind: SplitKind) -> &'static str {
    match kind {
        SplitKind::Random => "stratified random",
        SplitKind::Copies => "stratified, with the copies of a row on one side",
        SplitKind::Group => "by group",
        SplitKind::Time => "forward in time",
        _ => "given folds",
    }
}
