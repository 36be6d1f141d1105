//! The user's assignment of roles to columns.

use serde::{Deserialize, Serialize};

use super::error::{TableError, TableErrorKind};
use super::storage::Table;

/// The kind of target.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// A class.
    #[default]
    Classification,
    /// A number.
    Regression,
}

/// The roles of a table's columns, each given by name or by position from 1.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Roles {
    /// The kind of target.
    pub task: Task,
    /// The column to predict. By default, the one with a name in [`Roles::TARGET_NAMES`]; failing
    /// that the last, unless another column is as likely.
    pub target: Option<String>,
    /// The column of row weights.
    pub weight: Option<String>,
    /// The column whose equal values keep rows together in a split. By default, an identifier that
    /// repeats, such as `patient_id`.
    pub group: Option<String>,
    /// The column of dates or numbers that orders the rows in time. By default, a date or timestamp
    /// that the table is sorted by. It is also a feature, unless it is ignored.
    pub time: Option<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns to use although they look like identifiers or uninformative dates.
    pub keep: Vec<String>,
    /// Columns whose values are categories (or classes) exactly as spelled, even numbers and `NA`.
    pub categorical: Vec<String>,
}

/// The role of one column.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A feature, unless it is detected to be an identifier.
    Unassigned,
    Target,
    Weight,
    Group,
    DetectedGroup,
    Ignored,
    Kept,
    Categorical,
}

impl Role {
    fn describe(self) -> &'static str {
        match self {
            Self::Target => "the target",
            Self::Weight => "the weight",
            Self::Group | Self::DetectedGroup => "the group",
            Self::Ignored => "ignored",
            Self::Unassigned | Self::Kept | Self::Categorical => "a feature",
        }
    }

    pub(super) fn is_feature(self) -> bool {
        matches!(self, Self::Unassigned | Self::Kept | Self::Categorical)
    }
}

/// [`Roles`], resolved against one table.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct ColumnRoles {
    pub by_column: Vec<Role>,
    /// The columns that were listed as categorical, whatever their role.
    pub categorical: Vec<usize>,
    pub time: Option<usize>,
}

impl ColumnRoles {
    pub(super) fn unassigned(table: &Table) -> Self {
        let by_column = vec![Role::Unassigned; table.columns.len()];
        Self { by_column, categorical: Vec::new(), time: None }
    }

    pub(super) fn find(&self, role: Role) -> Option<usize> {
        self.by_column.iter().position(|&assigned| assigned == role)
    }

    pub(super) fn filter(
        &self,
        predicate: impl Fn(Role) -> bool + Clone,
    ) -> impl DoubleEndedIterator<Item = usize> + Clone {
        (0..self.by_column.len()).filter(move |&column| predicate(self.by_column[column]))
    }
}

impl Roles {
    /// The names that mark a column as the target, in any letter case.
    pub const TARGET_NAMES: [&str; 5] = ["label", "class", "target", "outcome", "y"];

    pub(super) fn resolve(&self, table: &Table) -> Result<ColumnRoles, TableError> {
        let mut roles = ColumnRoles::unassigned(table);
        let assignments = [
            (Role::Target, self.target.as_slice()),
            (Role::Weight, self.weight.as_slice()),
            (Role::Group, self.group.as_slice()),
            (Role::Ignored, &self.ignore),
            (Role::Kept, &self.keep),
            (Role::Categorical, &self.categorical),
        ];
        for (role, names) in assignments {
            for name in names {
                let column = table.find(name)?;
                if role == Role::Categorical {
                    roles.categorical.push(column);
                }
                match (roles.by_column[column], role) {
                    (Role::Target | Role::Group, Role::Categorical)
                    | (Role::Weight | Role::Group, Role::Ignored) => {}
                    (Role::Unassigned | Role::Kept, _) => roles.by_column[column] = role,
                    (first, second) if first == second => {}
                    (first, second) => {
                        let first = first.describe();
                        let second = second.describe();
                        return Err(table.column_error(
                            column,
                            TableErrorKind::ConflictingRoles { first, second },
                        ));
                    }
                }
            }
        }
        roles.time = self.time.as_deref().map(|name| table.find(name)).transpose()?;
        if let Some(column) = roles.time.filter(|&column| roles.by_column[column] == Role::Target) {
            let kind = TableErrorKind::ConflictingRoles { first: "the target", second: "the time" };
            return Err(table.column_error(column, kind));
        }
        Ok(roles)
    }
}
