//! Numbers with a unit, times of day and durations.

use widemargin_data::table::{SECONDS_PER_DAY, Unit};

use super::date::{parse_time, to_seconds};
use super::number::NumberCandidates;

const MAX_SUFFIX_CHARS: usize = 12;
/// Currencies that are written before the amount. Any other prefix marks a code, as in `INV 1042`.
const CURRENCY_PREFIXES: [&str; 20] = [
    "USD", "EUR", "GBP", "CHF", "JPY", "CNY", "INR", "CAD", "AUD", "BRL", "SEK", "NOK", "DKK",
    "PLN", "US$", "R$", "A$", "C$", "Rs.", "kr",
];
/// The abbreviations of large numbers, in lower case, with their powers of ten.
const MAGNITUDES: [(&str, i32); 4] = [("k", 3), ("m", 6), ("b", 9), ("bn", 9)];
/// The names of each unit of time, with its length in seconds.
const TIME_UNITS: [(&[&str], f64); 6] = [
    (&["w", "week", "weeks"], 7.0 * SECONDS_PER_DAY),
    (&["d", "day", "days"], SECONDS_PER_DAY),
    (&["h", "hr", "hrs", "hour", "hours"], 3600.0),
    (&["m", "min", "mins", "minute", "minutes"], 60.0),
    (&["s", "sec", "secs", "second", "seconds"], 1.0),
    (&["ms"], 1e-3),
];

/// The value of `text`, if it is written in `unit`.
pub(crate) fn parse_in_unit(text: &str, unit: &Unit) -> Option<NumberCandidates> {
    match unit {
        Unit::Duration => parse_duration(text).map(NumberCandidates::exact),
        Unit::Magnitude => {
            let (number, suffix) = split_unit(text)?;
            Some(number.multiply(10_f64.powi(get_exponent(&suffix)?)))
        }
        Unit::Suffix(expected) => {
            let (number, suffix) = split_unit(text)?;
            (suffix == *expected).then_some(number)
        }
    }
}

/// The power of ten that a suffix such as the `k` of `450K` abbreviates.
pub(crate) fn get_exponent(suffix: &str) -> Option<i32> {
    MAGNITUDES.iter().find(|(name, _)| *name == suffix).map(|&(_, exponent)| exponent)
}

/// The number and the unit of `12.3 kg`, `900 sq ft`, `$80/mo`, `6.4/10` or `CHF 12`. The unit is in
/// lower case and singular, so that `1 Year` and `2 years` agree.
pub(crate) fn split_unit(text: &str) -> Option<(NumberCandidates, String)> {
    let split_currency = |prefix: &&str| {
        let number = NumberCandidates::parse(text.strip_prefix(prefix)?.trim_start());
        number.is_number().then(|| (number, prefix.to_lowercase()))
    };
    CURRENCY_PREFIXES.iter().find_map(split_currency).or_else(|| split_suffix(text))
}

fn split_suffix(text: &str) -> Option<(NumberCandidates, String)> {
    let starts_suffix = |character: char| character.is_alphabetic() || "°/".contains(character);
    let (number, suffix) = text.split_at(text.find(starts_suffix).filter(|&start| start > 0)?);
    // A digit may only end the unit, as in m2; `12AB34` is a code.
    let stem = suffix.strip_suffix(['2', '3', '²', '³']).unwrap_or(suffix);
    let is_unit_part = |character: char| starts_suffix(character) || " ·.".contains(character);
    let is_rating = ["/5", "/10", "/100"].contains(&suffix);
    let is_unit = stem.contains(|character| character != '/')
        && stem.chars().all(is_unit_part)
        && stem.chars().count() <= MAX_SUFFIX_CHARS;
    let number = NumberCandidates::parse(number.trim_end());
    let mut suffix = suffix.to_lowercase();
    if suffix.len() > 2 && suffix.ends_with('s') && !suffix.ends_with("/s") {
        suffix.pop();
    }
    ((is_unit || is_rating) && number.is_number()).then_some((number, suffix))
}

/// The length in days of `14:56`, `2:56 PM`, `36:20:05`, `1h 30m`, `2 days 04:00:00` or `PT1H30M`.
pub(crate) fn parse_duration(text: &str) -> Option<f64> {
    if !text.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '-' | 'P')) {
        return None;
    }
    if let Some((time, "")) = parse_time(text).filter(|_| text.ends_with(['M', 'm'])) {
        return Some(to_seconds(time, 0) / SECONDS_PER_DAY);
    }
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let text = match text.strip_prefix('P') {
        // Before the T of ISO 8601, M is months.
        Some(rest) if rest.split('T').next()?.contains('M') => return None,
        Some(rest) => rest.replace('T', " ").to_ascii_lowercase(),
        None => text.to_ascii_lowercase(),
    };
    let mut rest = text.trim_start();
    let mut seconds = None;
    while !rest.is_empty() {
        let (part, tail) =
            parse_clock(rest).map(|part| (part, "")).or_else(|| parse_time_quantity(rest))?;
        *seconds.get_or_insert(0.0) += part;
        rest = tail.trim_start_matches([' ', ',']);
    }
    seconds.map(|seconds| sign * seconds / SECONDS_PER_DAY).filter(|days| days.is_finite())
}

/// The seconds of `h:mm` or `h:mm:ss.f`, with any number of hours.
fn parse_clock(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "00"));
    let parse_sexagesimal = |text: &str| match text.as_bytes() {
        [b'0'..=b'5', b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9', b'.', ..] => {
            text.parse::<f64>().ok()
        }
        _ => None,
    };
    let hours = f64::from(hours.parse::<u32>().ok()?);
    // `1:23.4` is a lap time in minutes and seconds.
    if minutes.contains('.') && minutes == rest {
        return Some(60.0 * hours + parse_sexagesimal(minutes)?);
    }
    Some(3600.0 * hours + 60.0 * parse_sexagesimal(minutes)? + parse_sexagesimal(seconds)?)
}

/// The seconds of the `30 min` that `text` begins with, and the rest of the text.
fn parse_time_quantity(text: &str) -> Option<(f64, &str)> {
    let (number, rest) =
        text.split_at(text.find(|digit: char| !digit.is_ascii_digit() && digit != '.')?);
    let rest = rest.trim_start();
    let (name, rest) = rest
        .split_at(rest.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(rest.len()));
    let (_, seconds) = TIME_UNITS.iter().find(|(names, _)| names.contains(&name))?;
    Some((number.parse::<f64>().ok()? * seconds, rest))
}

/// A duration in days as `h:mm:ss`, for messages and output.
pub(crate) fn format_duration(days: f64) -> String {
    let sign = if days < 0.0 { "-" } else { "" };
    let milliseconds = (days.abs() * SECONDS_PER_DAY * 1e3).round() as u64;
    let seconds = milliseconds / 1000;
    let clock = format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => clock,
        fraction => format!("{clock}.{fraction:03}"),
    }
}
