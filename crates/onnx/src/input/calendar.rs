//! The cyclic features of a date, in integer arithmetic.

use std::f64::consts::TAU;

use widemargin::data::table::{CalendarFeature, SECONDS_PER_DAY};

use crate::graph::Tensor;
use crate::proto::DataType;

const MILLISECONDS_PER_HOUR: i64 = 3_600_000;
const MILLISECONDS_PER_DAY: i64 = 24 * MILLISECONDS_PER_HOUR;
/// 1970-01-01 was a Thursday.
const EPOCH_WEEKDAY: i64 = 3;
/// The days from 0000-03-01 to 1970-01-01.
const EPOCH_DAY: i64 = 719_468;
/// The Gregorian calendar repeats after an era of 400 years.
const DAYS_PER_ERA: i64 = 146_097;

/// The sine and cosine of the position in `cycle` of a column of `days` since 1970-01-01, or zeros
/// where it `is_missing`.
pub(super) fn encode_cycle<'g>(
    days: Tensor<'g>,
    is_missing: Tensor<'g>,
    cycle: CalendarFeature,
) -> Tensor<'g> {
    let milliseconds =
        (is_missing.select(0.0, days) * SECONDS_PER_DAY * 1e3).round().cast(DataType::Int64);
    let time_of_day = milliseconds % MILLISECONDS_PER_DAY;
    let compute_day = || (milliseconds - time_of_day) / MILLISECONDS_PER_DAY;
    let position = match cycle {
        CalendarFeature::Hour => time_of_day / MILLISECONDS_PER_HOUR,
        CalendarFeature::Weekday => (compute_day() + EPOCH_WEEKDAY) % 7,
        CalendarFeature::Month => compute_month(compute_day()),
    };
    let period = cycle.period();
    let angles = (0..period).map(|position| TAU * position as f64 / period as f64);
    let values = angles.flat_map(|angle| [angle.sin(), angle.cos()]).chain([0.0, 0.0]);
    let lookup_table = days.graph.add_constant(&[period + 1, 2], values);
    lookup_table.gather(is_missing.select(period as i64, position).squeeze(1), 0)
}

/// The month, from 0 for January, by Hinnant's civil-from-days algorithm. Its years start in March,
/// so that a leap day is the last of its year.
fn compute_month(day: Tensor) -> Tensor {
    let day_of_era = (day + EPOCH_DAY) % DAYS_PER_ERA;
    let leap_day_count = day_of_era / 1460 - day_of_era / 36_524 + day_of_era / (DAYS_PER_ERA - 1);
    let year_of_era = (day_of_era - leap_day_count) / 365;
    let day_of_year = day_of_era - (year_of_era * 365 + year_of_era / 4 - year_of_era / 100);
    let month_from_march = (day_of_year * 5 + 2) / 153;
    (month_from_march + 2) % 12
}
