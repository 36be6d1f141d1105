//! The roles of the columns.

use widemargin::data::table::{Roles, Task};

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "Columns (by name, or by position from 1)")]
pub(crate) struct ColumnFlags {
    /// The column to predict [default: the one named label, class, target, outcome or y, or the last]
    #[arg(short, long, value_name = "COLUMN")]
    target: Option<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Columns to use although they look like identifiers or uninformative dates
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    keep: Vec<String>,
    /// Columns whose values are categories exactly as spelled, even numbers and NA
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub(crate) categorical: Vec<String>,
    /// The column of row weights; a row of weight 0 is ignored
    #[arg(long, value_name = "COLUMN")]
    weight_column: Option<String>,
    /// The column whose equal values keep rows together in the folds and the holdout [default: an identifier that repeats]
    #[arg(long, value_name = "COLUMN")]
    group_column: Option<String>,
    /// The column of dates or numbers by which validation runs forward in time [default: a date that the rows are sorted by]
    #[arg(long, value_name = "COLUMN")]
    time_column: Option<String>,
}

impl ColumnFlags {
    pub(crate) fn roles(&self, task: Task) -> Roles {
        Roles {
            task,
            target: self.target.clone(),
            weight: self.weight_column.clone(),
            group: self.group_column.clone(),
            time: self.time_column.clone(),
            ignore: self.ignore.clone(),
            keep: self.keep.clone(),
            categorical: self.categorical.clone(),
        }
    }
}
