//! The `schema` value of a model file. The file types are separate from the in-memory ones, so that
//! renaming a field cannot change the file.
//!
//! Version 1 has no `version` key. It is migrated on loading, and saved as version 2.

mod v1;
mod v2;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::column::ColumnType;
use super::encoding::{Encoding, MissingCategory};
use super::schema::{Schema, SchemaColumn, Usage};

/// The keys of every version, so that one pass reads any of them.
#[derive(Deserialize)]
struct AnySchema {
    version: Option<u32>,
    has_header: bool,
    // Version 1
    columns: Option<Vec<v1::Column>>,
    sparse: Option<v2::FeatureIndices>,
    #[serde(default)]
    missing: Vec<String>,
    // Version 2
    fields: Option<Vec<v2::Field>>,
    #[serde(default)]
    strict: bool,
    #[serde(default)]
    sparse_output: bool,
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        v2::Schema::from(self).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let AnySchema {
            version,
            has_header,
            columns,
            sparse,
            missing,
            fields,
            strict,
            sparse_output,
        } = AnySchema::deserialize(deserializer)?;
        let (fields, strict) = match (version, columns, fields) {
            // An unreadable cell was always an error in version 1.
            (None, Some(columns), None) => {
                (columns.into_iter().map(v1::Column::migrate).collect(), true)
            }
            (Some(v2::VERSION), None, Some(fields)) => (fields, strict),
            _ => {
                return Err(D::Error::custom(
                    "the schema's version and its columns are inconsistent",
                ));
            }
        };
        let version = v2::VERSION;
        let schema = Self::from(v2::Schema {
            version,
            has_header,
            fields,
            sparse,
            missing,
            strict,
            sparse_output,
        });
        validate(&schema).map_err(D::Error::custom)?;
        Ok(schema)
    }
}

fn validate(schema: &Schema) -> Result<(), &'static str> {
    let has_invalid_indices = schema
        .feature_indices
        .as_ref()
        .is_some_and(|indices| !indices.is_valid() || schema.columns.len() != 1);
    if schema.columns.iter().filter(|column| column.is_target()).count() > 1 {
        Err("the schema has more than one target")
    } else if !schema.columns.iter().all(is_valid_column) {
        Err("the schema has a column with an invalid encoding")
    } else if has_invalid_indices || (schema.is_sparse() && schema.inputs().count() > 0) {
        Err("the schema's feature indices are invalid")
    } else if schema.feature_count() == 0 {
        Err("the schema has no features")
    } else {
        Ok(())
    }
}

fn is_valid_column(column: &SchemaColumn) -> bool {
    /// Far above ln(documents), and far below where a sum of squares overflows.
    const MAX_IDF: f64 = 1e6;
    let Usage::Input(encoding) = &column.usage else { return true };
    match encoding {
        Encoding::Numeric(numeric) => {
            numeric.imputation_value.is_none_or(f64::is_finite)
                && numeric
                    .range
                    .is_none_or(|[min, max]| min.is_finite() && max.is_finite() && min <= max)
                && (numeric.calendar.is_empty() || column.format.column_type == ColumnType::Date)
        }
        Encoding::Category(category) => match category.missing {
            MissingCategory::Imputed(level) => level < category.levels.as_slice().len(),
            MissingCategory::Level | MissingCategory::Unseen => true,
        },
        Encoding::Text(vocabulary) => {
            vocabulary.terms().len() == vocabulary.idf().len()
                && vocabulary.idf().iter().all(|idf| (1.0..MAX_IDF).contains(idf))
        }
    }
}
