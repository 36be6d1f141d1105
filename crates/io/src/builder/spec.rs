//! What is known about a column before its cells are read.

use widemargin_data::table::{ColumnType, DateOrder, Unit};

use crate::options::Decimal;

/// What the format, the user or a model says about a column. Inference fills in the rest, which
/// then holds for every later batch.
#[derive(Debug, Clone, Default)]
pub(crate) struct ColumnSpec {
    pub name: String,
    pub column_type: Option<ColumnType>,
    pub unit: Option<Unit>,
    pub decimal: Option<Decimal>,
    /// Whether `1.234` may well be a thousand, so that it needs evidence of the decimal mark.
    pub is_point_ambiguous: bool,
    pub date_order: Option<DateOrder>,
    pub century_start: Option<i32>,
    /// Whether numbers go to the dictionary too, so that their text is kept.
    pub keeps_text: bool,
    pub is_categorical: bool,
    pub has_valid_values: bool,
}

impl ColumnSpec {
    pub(crate) fn new(name: impl Into<String>, column_type: Option<ColumnType>) -> Self {
        let keeps_text = matches!(column_type, Some(ColumnType::Text | ColumnType::Date));
        Self { name: name.into(), column_type, keeps_text, ..Self::default() }
    }

    /// The decimal mark of the numbers that are parsed at once, without the dictionary.
    #[inline]
    pub(crate) fn eager_mark(&self) -> Option<Decimal> {
        self.decimal.or((!self.is_point_ambiguous).then_some(Decimal::Point))
    }
}
