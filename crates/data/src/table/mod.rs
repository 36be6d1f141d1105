//! Typed tables, and their encoding as [`Rows`](crate::Rows).
//!
//! 1. [`Labelled::new`] selects the target and reads the labels, weights, groups and times: all
//!    that is needed to split the rows.
//! 2. [`Schema::fit`] learns each column's [`Encoding`] from the training rows: imputation values,
//!    one-hot levels, calendar features and TF-IDF vocabularies.
//! 3. [`Schema::encode`] applies it to rows of this or any later table.
//!
//! `widemargin-io` builds a [`Table`] from a file or a data frame, and has an example.

mod calendar;
mod column;
mod column_encoder;
mod date_selection;
mod encode;
mod encoding;
mod error;
mod fit;
mod format;
mod hint;
mod identifier;
mod labelled;
mod levels;
mod limits;
mod lines;
mod location;
mod matching;
mod normalize;
mod note;
mod roles;
mod schema;
mod sparse;
mod statistics;
mod storage;
mod summary;
mod target;
mod time_order;
mod totals;
mod value_counts;
mod vocabulary;

pub use calendar::{CalendarFeature, DateOrder, SECONDS_PER_DAY, format_date};
pub use column::{Cell, Column, ColumnFormat, ColumnType, DictionaryEntry, Unit, Value};
pub use encode::Encoded;
pub use encoding::{CategoryEncoding, Encoding, Feature, MissingCategory, NumericEncoding};
pub use error::{TableError, TableErrorKind};
pub use hint::Hint;
pub use labelled::{Labelled, SplitColumn, Targets};
pub use levels::{Level, Levels};
pub use limits::{MAX_CLASSES, MAX_VALUES};
pub use lines::Lines;
pub use location::{Location, quoted};
pub use normalize::{MISSING_MARKERS, is_missing_marker};
pub use note::{DropReason, Note};
pub use roles::{Roles, Task};
pub use schema::{InputColumn, Schema};
pub use storage::{Table, TableMetadata, find_column};
pub use summary::ColumnSummary;
pub use vocabulary::Vocabulary;
