//! Dates and times, as days since 1970-01-01 UTC.

use std::sync::LazyLock;

use chrono::format::{Item, Parsed, StrftimeItems, parse_and_remainder};
use chrono::{Datelike, FixedOffset, NaiveDate, NaiveTime, Timelike};
use widemargin_data::table::{DateOrder, SECONDS_PER_DAY};

/// A `strftime` pattern, and its parsed items.
type Pattern = (&'static str, Vec<Item<'static>>);

/// Patterns that fix the order of day and month. Dates with dots put the day first everywhere.
static UNAMBIGUOUS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    compile_patterns(&[
        "%Y-%m-%d",
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%d.%m.%Y",
        "%d.%m.%y",
        "%d %B %Y",
        "%d-%B-%Y",
        "%d-%B-%y",
        "%d/%B/%Y",
        "%B %d, %Y",
        "%B %d %Y",
        "%A, %B %d, %Y",
        "%A, %d %B %Y",
        "%A %d %B %Y",
        "%d%B%Y",
        "%Y. %m. %d.",
        "%Y年%m月%d日",
    ])
});
static DAY_FIRST: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| compile_patterns(&["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"]));
static MONTH_FIRST: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| compile_patterns(&["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"]));
static TIMES: LazyLock<Vec<Pattern>> =
    LazyLock::new(|| compile_patterns(&["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"]));
/// The length of `Wednesday, September 30, 2020 10:30:00 AM +02:00`.
const MAX_DATE_BYTES: usize = 48;
/// 1970-01-01, counting 1 January of the year 1 as day 1.
const EPOCH_DAY: i32 = 719_163;
/// `%Y` takes any number of digits, so only these years are dates.
const YEARS: std::ops::Range<i32> = 1000..3000;

fn compile_patterns(patterns: &[&'static str]) -> Vec<Pattern> {
    patterns.iter().map(|&pattern| (pattern, StrftimeItems::new(pattern).collect())).collect()
}

/// The value of some text under each order of day and month.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DateCandidates {
    day_first: Option<f64>,
    month_first: Option<f64>,
}

impl DateCandidates {
    pub(crate) fn exact(days: f64) -> Self {
        Self { day_first: Some(days), month_first: Some(days) }
    }

    /// A two-digit year falls in the hundred years from `century_start`.
    pub(crate) fn parse(text: &str, century_start: Option<i32>) -> Option<Self> {
        let is_separator =
            |character: char| "-/. ".contains(character) || character.is_alphabetic();
        if !(6..=MAX_DATE_BYTES).contains(&text.len())
            || text.bytes().filter(u8::is_ascii_digit).count() < 3
            || !text.contains(is_separator)
        {
            return None;
        }
        let parse = |text: &str, patterns: &[Pattern]| parse_date(text, patterns, century_start);
        let parse_month = || match text.as_bytes() {
            [b'1' | b'2', _, _, _, b'-', _, _] => parse(&format!("{text}-01"), &UNAMBIGUOUS),
            [b'A'..=b'Z', .., b' ', b'1' | b'2', _, _, _] => {
                parse(&format!("1 {text}"), &UNAMBIGUOUS)
            }
            _ => None,
        };
        if let Some(days) =
            parse_iso(text).or_else(|| parse(text, &UNAMBIGUOUS)).or_else(parse_month)
        {
            return Some(Self::exact(days));
        }
        let day_first = parse(text, &DAY_FIRST);
        let month_first = parse(text, &MONTH_FIRST);
        day_first.or(month_first).map(|_| Self { day_first, month_first })
    }

    pub(crate) fn depends_on_order(self) -> bool {
        self.day_first != self.month_first
    }

    /// The order, if the text is a date under only one.
    pub(crate) fn required_order(self) -> Option<DateOrder> {
        match (self.day_first, self.month_first) {
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            _ => None,
        }
    }

    /// The date in this order or, without one, the date on which both agree.
    pub(crate) fn resolve(self, order: Option<DateOrder>) -> Option<f64> {
        match order {
            Some(DateOrder::DayFirst) => self.day_first,
            Some(DateOrder::MonthFirst) => self.month_first,
            None => self.day_first.filter(|_| !self.depends_on_order()),
        }
    }
}

pub(crate) fn to_days(date: NaiveDate, seconds: f64) -> f64 {
    f64::from(date.num_days_from_ce() - EPOCH_DAY) + seconds / SECONDS_PER_DAY
}

/// The fast path for `2024-01-31` and `2024-01-31 14:56:07`.
fn parse_iso(text: &str) -> Option<f64> {
    let field = |start: usize, length: usize| {
        let digits = &text.as_bytes()[start..start + length];
        digits.iter().try_fold(0, |value, &byte| Some(10 * value + char::from(byte).to_digit(10)?))
    };
    let seconds = match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => 0,
        [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', _, _, b':', _, _, b':', _, _] => {
            NaiveTime::from_hms_opt(field(11, 2)?, field(14, 2)?, field(17, 2)?)?
                .num_seconds_from_midnight()
        }
        _ => return None,
    };
    let date = NaiveDate::from_ymd_opt(field(0, 4)? as i32, field(5, 2)?, field(8, 2)?)?;
    YEARS.contains(&date.year()).then(|| to_days(date, f64::from(seconds)))
}

fn parse_date(text: &str, patterns: &[Pattern], century_start: Option<i32>) -> Option<f64> {
    patterns.iter().find_map(|(pattern, items)| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, items.iter()).ok()?;
        let date = resolve_date(parsed, century_start)?;
        // 1.2.10 is a version.
        let is_date = YEARS.contains(&date.year()) && (*pattern != "%d.%m.%y" || text.len() >= 8);
        is_date.then_some(to_days(date, parse_time_suffix(rest)?))
    })
}

fn resolve_date(mut parsed: Parsed, century_start: Option<i32>) -> Option<NaiveDate> {
    if let (Some(year), Some(start)) = (parsed.year_mod_100(), century_start.map(i64::from)) {
        parsed.set_year(start + (i64::from(year) - start).rem_euclid(100)).ok()?;
    }
    parsed.to_naive_date().ok()
}

/// The seconds from midnight UTC of the time that follows a date. Without an offset it is UTC.
fn parse_time_suffix(text: &str) -> Option<f64> {
    if text.is_empty() {
        return Some(0.0);
    }
    let (time, zone) = parse_time(text.strip_prefix(['T', ' ', ',', ':'])?.trim_start())?;
    let offset = match zone.trim_start() {
        // Names such as CST are ambiguous, so the time stays local.
        name if name.len() <= 4 && name.bytes().all(|byte| byte.is_ascii_uppercase()) => 0,
        zone => {
            // PostgreSQL omits the minutes.
            let minutes = if zone.len() == 3 { ":00" } else { "" };
            format!("{zone}{minutes}").parse::<FixedOffset>().ok()?.local_minus_utc()
        }
    };
    Some(to_seconds(time, offset))
}

/// The time of day that `text` begins with, and the rest of the text.
pub(super) fn parse_time(text: &str) -> Option<(NaiveTime, &str)> {
    TIMES.iter().find_map(|(_, items)| {
        let mut parsed = Parsed::new();
        let rest = parse_and_remainder(&mut parsed, text, items.iter()).ok()?;
        Some((parsed.to_naive_time().ok()?, rest))
    })
}

pub(super) fn to_seconds(time: NaiveTime, offset: i32) -> f64 {
    f64::from(time.num_seconds_from_midnight()) - f64::from(offset)
        + f64::from(time.nanosecond()) * 1e-9
}

/// Parses `text` with a `strftime` pattern. Omitted fields are those of 1970-01-01 00:00 UTC.
pub(crate) fn parse_with_pattern(
    text: &str,
    pattern: &str,
    century_start: Option<i32>,
) -> Option<f64> {
    let mut parsed = Parsed::new();
    chrono::format::parse(&mut parsed, text, StrftimeItems::new(pattern)).ok()?;
    // A setter fails, and changes nothing, if its field already has another value.
    if parsed.year_mod_100().is_none() {
        _ = parsed.set_year(1970);
    }
    if parsed.ordinal().is_none() {
        _ = parsed.set_month(1);
        _ = parsed.set_day(1);
    }
    _ = parsed.set_ampm(false);
    _ = parsed.set_hour12(12);
    _ = parsed.set_minute(0);
    let seconds = to_seconds(parsed.to_naive_time().ok()?, parsed.offset().unwrap_or(0));
    Some(to_days(resolve_date(parsed, century_start)?, seconds))
}
