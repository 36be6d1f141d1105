//! Dates, which are days since 1970-01-01 UTC, and the cyclic features derived from them.

use std::f64::consts::TAU;

use chrono::{DateTime, Datelike, Timelike, Utc};

/// The number of seconds in the unit of dates and durations.
pub const SECONDS_PER_DAY: f64 = 86_400.0;

/// The order of day and month in a date such as 01/02/2024.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DateOrder {
    /// 1 February.
    DayFirst,
    /// 2 January.
    MonthFirst,
}

/// A date in ISO 8601 form, with its time unless that is midnight.
pub fn format_date(days: f64) -> String {
    match to_date_time(days).map(|time| time.naive_utc()) {
        Some(time) if days.fract() == 0.0 => time.date().to_string(),
        Some(time) => time.to_string(),
        None => days.to_string(),
    }
}

/// Rounds to milliseconds, so that 03:00 is not truncated to 02:59:59.999….
fn to_date_time(days: f64) -> Option<DateTime<Utc>> {
    DateTime::from_timestamp_millis((days * SECONDS_PER_DAY * 1e3).round() as i64)
}

pub(super) fn get_year(days: f64) -> Option<i32> {
    to_date_time(days).map(|time| time.year())
}

/// A cycle of the calendar. It gives two features, sin θ and cos θ, with θ = 2π · position / period.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CalendarFeature {
    /// The hour of the day, from 0 to 23.
    Hour,
    /// The day of the week, from 0 for Monday to 6.
    Weekday,
    /// The month, from 0 for January to 11.
    Month,
}

impl CalendarFeature {
    pub(super) const ALL: [Self; 3] = [Self::Hour, Self::Weekday, Self::Month];

    /// The number of positions in the cycle.
    pub fn period(self) -> usize {
        match self {
            Self::Hour => 24,
            Self::Weekday => 7,
            Self::Month => 12,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Weekday => "weekday",
            Self::Month => "month",
        }
    }

    /// Training dates must span this many days. Over less, a position stands for one stretch of
    /// time, and later dates fall on positions that training never had.
    pub(super) fn min_span_days(self) -> f64 {
        match self {
            Self::Hour => 2.0,
            Self::Weekday => 14.0,
            Self::Month => 350.0,
        }
    }

    pub(super) fn get_position(self, days: f64) -> usize {
        to_date_time(days).map_or(0, |time| match self {
            Self::Hour => time.hour(),
            Self::Weekday => time.weekday().num_days_from_monday(),
            Self::Month => time.month0(),
        }) as usize
    }

    pub(super) fn encode(self, days: f64) -> (f64, f64) {
        (TAU * self.get_position(days) as f64 / self.period() as f64).sin_cos()
    }
}
