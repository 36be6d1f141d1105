//! Counts of the cell types in a column.

use widemargin_data::table::{ColumnType, DateOrder};

use crate::cell::CellType;
use crate::options::Decimal;

/// The number of cells of each type in a column, and their votes on its format.
#[derive(Debug, Clone, Default)]
pub(crate) struct TypeCounts {
    pub(super) numbers: usize,
    pub(super) dates: usize,
    pub(super) texts: usize,
    /// Cells that require a decimal point, minus those that require a comma.
    point_votes: isize,
    /// Cells that require the day first, minus those that require the month first.
    day_first_votes: isize,
    pub(super) depends_on_order: bool,
}

impl TypeCounts {
    pub(crate) fn add(&mut self, cell_type: CellType, count: usize) {
        let vote = |is_for: bool| if is_for { count as isize } else { -(count as isize) };
        match cell_type {
            CellType::Missing => {}
            CellType::Infinite => self.numbers += count,
            CellType::Text => self.texts += count,
            CellType::Number(number) => {
                self.numbers += count;
                self.point_votes +=
                    number.required_mark().map_or(0, |mark| vote(mark == Decimal::Point));
            }
            CellType::Date(date) => {
                self.dates += count;
                self.day_first_votes +=
                    date.required_order().map_or(0, |order| vote(order == DateOrder::DayFirst));
                self.depends_on_order |= date.depends_on_order();
            }
        }
    }

    pub(super) fn present(&self) -> usize {
        self.numbers + self.dates + self.texts
    }

    /// The type of at least half the cells that are not missing, and otherwise text.
    pub(crate) fn majority_type(&self) -> Option<ColumnType> {
        match self.present() {
            0 => None,
            present if 2 * self.numbers >= present => Some(ColumnType::Number),
            present if 2 * self.dates >= present => Some(ColumnType::Date),
            _ => Some(ColumnType::Text),
        }
    }

    pub(crate) fn decimal(&self) -> Option<Decimal> {
        let mark = if self.point_votes > 0 { Decimal::Point } else { Decimal::Comma };
        (self.point_votes != 0).then_some(mark)
    }

    pub(super) fn date_order(&self) -> Option<DateOrder> {
        let order =
            if self.day_first_votes > 0 { DateOrder::DayFirst } else { DateOrder::MonthFirst };
        (self.day_first_votes != 0).then_some(order)
    }
}
