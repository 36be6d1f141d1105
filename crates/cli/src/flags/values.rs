//! Parsers for flag values.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use widemargin::data::table::Task;
use widemargin::{ParameterRange, Scaling};

use crate::summary::estimator::SCALING_NAMES;

/// Above this count, starting the threads costs more than any job gains.
const MAX_THREAD_COUNT: usize = 1024;

/// A parser that maps each keyword to its value.
pub(crate) fn one_of<T: Clone + Send + Sync + 'static, const N: usize>(
    choices: [(&'static str, T); N],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(choices.iter().map(|(keyword, _)| *keyword)).try_map(move |text| {
        let choice = choices.iter().find(|(keyword, _)| *keyword == text);
        choice.map(|(_, value)| value.clone()).ok_or("not a possible value")
    })
}

pub(crate) fn build_task_parser() -> impl TypedValueParser<Value = Task> {
    one_of([("classification", Task::Classification), ("regression", Task::Regression)])
}

pub(crate) fn build_scaling_parser() -> impl TypedValueParser<Value = Scaling> {
    one_of(SCALING_NAMES)
}

/// Parses `8`, `2^3` or `0.5..2^10`.
pub(crate) fn parse_range(text: &str) -> Result<ParameterRange, &'static str> {
    let (low, high) = text.split_once("..").unwrap_or((text, text));
    match (parse_power(low), parse_power(high)) {
        (Some(low), Some(high)) => Ok(ParameterRange::from(low..=high)),
        _ => Err("expected a number such as 8 or 2^3, or a range such as 0.5..2^10"),
    }
}

fn parse_power(text: &str) -> Option<f64> {
    let parse_number = |text: &str| text.trim().parse::<f64>().ok();
    match text.split_once('^') {
        Some((base, exponent)) => Some(parse_number(base)?.powf(parse_number(exponent)?)),
        None => parse_number(text),
    }
}

pub(crate) fn parse_fraction(text: &str) -> Result<f64, &'static str> {
    let fraction = text.parse().ok().filter(|fraction| (0.0..1.0).contains(fraction));
    fraction.ok_or("expected a fraction in [0, 1), such as 0.2")
}

pub(crate) fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.ok_or("expected seconds, or a duration such as 500ms, 90s or 5m")
}

pub(crate) fn parse_byte_size(text: &str) -> Result<usize, &'static str> {
    // Without a unit, a number could mean bytes or, as in LIBSVM, megabytes.
    let has_unit = text.parse::<f64>().is_err();
    if has_unit
        && let Ok(size) = text.parse::<bytesize::ByteSize>()
        && let Ok(byte_count @ 1..) = usize::try_from(size.as_u64())
    {
        return Ok(byte_count);
    }
    Err("expected a size with a unit, such as 500MB or 2GiB")
}

pub(crate) fn parse_thread_count(text: &str) -> Result<NonZeroUsize, String> {
    match text.parse::<NonZeroUsize>() {
        Ok(thread_count) if thread_count.get() <= MAX_THREAD_COUNT => Ok(thread_count),
        _ => Err(format!("expected an integer from 1 to {MAX_THREAD_COUNT}")),
    }
}
