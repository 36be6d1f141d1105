//! Version 2 of the schema, and its conversion to and from the in-memory types.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::table::schema::{self, SchemaColumn, Usage};
use crate::table::{calendar, column, encoding, levels, sparse, vocabulary};

pub(super) const VERSION: u32 = 2;

#[derive(Serialize)]
pub(super) struct Schema {
    pub version: u32,
    pub has_header: bool,
    pub fields: Vec<Field>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sparse: Option<FeatureIndices>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
    pub strict: bool,
    pub sparse_output: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FeatureIndices {
    Range { first: u32, last: u32 },
    Listed(Vec<u32>),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Field {
    pub name: String,
    pub role: Role,
    #[serde(default, skip_serializing_if = "Parsing::is_default")]
    pub parsing: Parsing,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Numeric(Numeric),
    Category { levels: Levels, missing: MissingCategory },
    Text { terms: Vec<String>, idf: Vec<f64> },
    ClassTarget(Levels),
    NumericTarget,
    Weight,
    Unused,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Numeric {
    pub impute: Option<f64>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub indicator: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clamp: Option<[f64; 2]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calendar: Vec<CalendarFeature>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Levels {
    pub exact: bool,
    pub values: Vec<Level>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Level {
    pub label: String,
    /// Absent where it equals the label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub verbatim: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Parsing {
    pub date: bool,
    pub date_order: Option<DateOrder>,
    pub century_start: Option<i32>,
    pub unit: Option<Unit>,
    pub point_thousands: bool,
}

impl Parsing {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// Defines a file enum, and its conversions to and from an in-memory enum.
macro_rules! file_enum {
    ($name:ident = $memory:path { $($variant:ident = $counterpart:ident $(($value:ident: $type:ty))?),* }) => {
        #[derive(PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(super) enum $name { $($variant $(($type))?),* }

        impl From<$memory> for $name {
            fn from(value: $memory) -> Self {
                use $memory as Memory;
                match value { $(Memory::$counterpart $(($value))? => Self::$variant $(($value))?),* }
            }
        }

        impl From<$name> for $memory {
            fn from(value: $name) -> Self {
                match value { $($name::$variant $(($value))? => Self::$counterpart $(($value))?),* }
            }
        }
    };
}

file_enum!(DateOrder = calendar::DateOrder { DayFirst = DayFirst, MonthFirst = MonthFirst });
file_enum!(CalendarFeature = calendar::CalendarFeature { Hour = Hour, Weekday = Weekday, Month = Month });
file_enum!(Unit = column::Unit { Duration = Duration, Magnitude = Magnitude, Suffix = Suffix(text: String) });
file_enum!(MissingCategory = encoding::MissingCategory {
    Level = Level, Unseen = Unseen, Impute = Imputed(level: usize)
});

impl From<&schema::Schema> for Schema {
    fn from(schema: &schema::Schema) -> Self {
        let to_file = |indices| match indices {
            sparse::FeatureIndices::Range { first, last } => FeatureIndices::Range { first, last },
            sparse::FeatureIndices::Listed(indices) => FeatureIndices::Listed(indices),
        };
        Self {
            version: VERSION,
            has_header: schema.has_header,
            fields: schema.columns.iter().map(Field::from).collect(),
            sparse: schema.feature_indices.clone().map(to_file),
            missing: schema.missing_markers.clone(),
            strict: schema.is_strict,
            sparse_output: schema.has_sparse_output,
        }
    }
}

impl From<Schema> for schema::Schema {
    fn from(file: Schema) -> Self {
        let from_file = |indices| match indices {
            FeatureIndices::Range { first, last } => sparse::FeatureIndices::Range { first, last },
            FeatureIndices::Listed(indices) => sparse::FeatureIndices::Listed(indices),
        };
        Self {
            has_header: file.has_header,
            columns: file.fields.into_iter().map(SchemaColumn::from).collect(),
            feature_indices: file.sparse.map(from_file),
            missing_markers: file.missing,
            is_strict: file.strict,
            has_sparse_output: file.sparse_output,
            notes: Vec::new(),
        }
    }
}

impl From<&SchemaColumn> for Field {
    fn from(SchemaColumn { name, usage, format }: &SchemaColumn) -> Self {
        let role = match usage {
            Usage::Input(encoding::Encoding::Numeric(numeric)) => Role::Numeric(Numeric {
                impute: numeric.imputation_value,
                indicator: numeric.has_missing_indicator,
                clamp: numeric.range,
                calendar: numeric.calendar.iter().map(|&cycle| cycle.into()).collect(),
            }),
            Usage::Input(encoding::Encoding::Category(category)) => Role::Category {
                levels: (&category.levels).into(),
                missing: category.missing.into(),
            },
            Usage::Input(encoding::Encoding::Text(vocabulary)) => {
                Role::Text { terms: vocabulary.terms().into(), idf: vocabulary.idf().into() }
            }
            Usage::ClassTarget(levels) => Role::ClassTarget(levels.into()),
            Usage::ContinuousTarget => Role::NumericTarget,
            Usage::Weight => Role::Weight,
            Usage::Unused => Role::Unused,
        };
        let parsing = Parsing {
            date: format.column_type == column::ColumnType::Date,
            date_order: format.date_order.map(Into::into),
            century_start: format.century_start,
            unit: format.unit.clone().map(Into::into),
            point_thousands: format.has_point_thousands,
        };
        Self { name: name.clone(), role, parsing }
    }
}

impl From<Field> for SchemaColumn {
    fn from(Field { name, role, parsing }: Field) -> Self {
        let usage = match role {
            Role::Numeric(numeric) => {
                Usage::Input(encoding::Encoding::Numeric(encoding::NumericEncoding {
                    imputation_value: numeric.impute,
                    has_missing_indicator: numeric.indicator,
                    range: numeric.clamp,
                    calendar: numeric.calendar.into_iter().map(Into::into).collect(),
                }))
            }
            Role::Category { levels, missing } => {
                let category =
                    encoding::CategoryEncoding { levels: levels.into(), missing: missing.into() };
                Usage::Input(encoding::Encoding::Category(category))
            }
            Role::Text { terms, idf } => {
                Usage::Input(encoding::Encoding::Text(vocabulary::Vocabulary::new(terms, idf)))
            }
            Role::ClassTarget(levels) => Usage::ClassTarget(levels.into()),
            Role::NumericTarget => Usage::ContinuousTarget,
            Role::Weight => Usage::Weight,
            Role::Unused => Usage::Unused,
        };
        let format = column::ColumnFormat {
            column_type: if parsing.date {
                column::ColumnType::Date
            } else {
                column::ColumnType::Number
            },
            unit: parsing.unit.map(Into::into),
            has_point_thousands: parsing.point_thousands,
            date_order: parsing.date_order.map(Into::into),
            century_start: parsing.century_start,
        };
        Self::new(name, usage, format)
    }
}

impl From<&levels::Levels> for Levels {
    fn from(levels: &levels::Levels) -> Self {
        let to_file = |level: &levels::Level| Level {
            label: level.label.clone(),
            key: (level.key != level.label).then(|| level.key.clone()),
            verbatim: level.is_verbatim,
        };
        Self { exact: levels.is_exact(), values: levels.as_slice().iter().map(to_file).collect() }
    }
}

impl From<Levels> for levels::Levels {
    fn from(file: Levels) -> Self {
        let from_file = |Level { label, key, verbatim }| levels::Level {
            key: key.unwrap_or_else(|| label.clone()),
            label,
            is_verbatim: verbatim,
        };
        Self::new(file.values.into_iter().map(from_file).collect(), file.exact)
    }
}
