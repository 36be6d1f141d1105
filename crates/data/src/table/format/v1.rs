//! Version 1 of a schema's columns, and their migration to version 2.

use serde::Deserialize;

use super::v2;

#[derive(Deserialize)]
pub(super) struct Column {
    name: String,
    #[serde(rename = "use")]
    usage: Usage,
    #[serde(default)]
    point_thousands: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Usage {
    Number { fill: Option<f64> },
    Date { fill: f64, order: Option<v2::DateOrder> },
    Category { levels: Levels, fill: usize },
    Class(Levels),
    Value,
    Weight,
    Nothing,
}

#[derive(Deserialize)]
struct Levels {
    exact: bool,
    known: Vec<Level>,
}

#[derive(Deserialize)]
struct Level {
    label: String,
    key: String,
}

impl Column {
    /// Version 1 has no indicators, clamping or calendar features, and imputes a category's mode.
    pub(super) fn migrate(self) -> v2::Field {
        let mut parsing =
            v2::Parsing { point_thousands: self.point_thousands, ..Default::default() };
        let role = match self.usage {
            Usage::Number { fill } => {
                v2::Role::Numeric(v2::Numeric { impute: fill, ..Default::default() })
            }
            Usage::Date { fill, order } => {
                parsing.date = true;
                parsing.date_order = order;
                v2::Role::Numeric(v2::Numeric { impute: Some(fill), ..Default::default() })
            }
            Usage::Category { levels, fill } => v2::Role::Category {
                levels: levels.migrate(),
                missing: v2::MissingCategory::Impute(fill),
            },
            Usage::Class(levels) => v2::Role::ClassTarget(levels.migrate()),
            Usage::Value => v2::Role::NumericTarget,
            Usage::Weight => v2::Role::Weight,
            Usage::Nothing => v2::Role::Unused,
        };
        v2::Field { name: self.name, role, parsing }
    }
}

impl Levels {
    fn migrate(self) -> v2::Levels {
        let migrate = |Level { label, key }| v2::Level { label, key: Some(key), verbatim: false };
        v2::Levels { exact: self.exact, values: self.known.into_iter().map(migrate).collect() }
    }
}
