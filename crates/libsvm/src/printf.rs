//! C's `%g` conversion, exact to the byte, and parallel formatting of many lines.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use rayon::prelude::*;

/// The powers of five whose product with a mantissa fits in 128 bits.
const POWERS_OF_FIVE: [u128; 33] = {
    let mut powers = [1; 33];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 5 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};
/// The numbers in a parallel task, whose text fits in one core's cache.
const NUMBERS_PER_TASK: usize = 8192;
/// The tasks whose text is formatted before any of it is written.
const TASKS_PER_BATCH: usize = 32;

/// `%.{precision}g`, for a precision of 1 to 17. That of a plain `%g` is 6.
pub fn format_general(value: f64, precision: u32) -> String {
    let mut text = Vec::new();
    push_general(&mut text, value, precision);
    text.into_iter().map(char::from).collect()
}

/// Appends what [`format_general`] returns.
pub fn push_general(text: &mut Vec<u8>, value: f64, precision: u32) {
    let precision = precision.clamp(1, 17);
    let magnitude = value.abs();
    // The NaN of 0 / 0 has its sign bit set on x86.
    if value.is_sign_negative() || value.is_nan() {
        text.push(b'-');
    }
    if !magnitude.is_finite() {
        return text.extend(if magnitude.is_nan() { b"nan" } else { b"inf" });
    }
    let integer = magnitude as i64;
    if integer as f64 == magnitude && (integer as u64) < get_power_of_ten(precision) {
        return push_integer(text, integer as u64);
    }
    let (significand, exponent) = round_decimal(magnitude, precision)
        .unwrap_or_else(|| round_by_formatting(magnitude, precision));
    let mut buffer = NumBuffer::new();
    let digits = significand.format_into(&mut buffer).as_bytes();
    let significant_count =
        digits.iter().rposition(|&digit| digit != b'0').map_or(1, |last| last + 1);
    let mut push_digits = |integer_length: usize| {
        text.extend_from_slice(&digits[..integer_length]);
        if significant_count > integer_length {
            text.push(b'.');
            text.extend_from_slice(&digits[integer_length..significant_count]);
        }
    };
    if (0..precision as i32).contains(&exponent) {
        push_digits(exponent as usize + 1);
    } else if (-4..0).contains(&exponent) {
        text.extend_from_slice(&b"0.000"[..(1 - exponent) as usize]);
        text.extend_from_slice(&digits[..significant_count]);
    } else {
        push_digits(1);
        text.extend(if exponent < 0 { b"e-" } else { b"e+" });
        text.extend((exponent.abs() < 10).then_some(b'0'));
        push_integer(text, exponent.unsigned_abs().into());
    }
}

#[inline]
fn push_integer(text: &mut Vec<u8>, integer: u64) {
    if integer < 10 {
        return text.push(b'0' + integer as u8);
    }
    text.extend_from_slice(integer.format_into(&mut NumBuffer::new()).as_bytes());
}

/// Appends `index:value` and a space.
#[inline]
pub(crate) fn push_entry(text: &mut Vec<u8>, index: usize, value: f64, precision: u32) {
    push_integer(text, index as u64);
    text.push(b':');
    push_general(text, value, precision);
    text.push(b' ');
}

fn get_power_of_ten(exponent: u32) -> u64 {
    (POWERS_OF_FIVE[exponent as usize] as u64) << exponent
}

/// The leading digits of a positive number, rounded half to even, and its decimal exponent. This is
/// exact, since m · 2ᵉ · 10ᵏ = m · 5ᵏ / 2^(−e − k). Returns `None` if that overflows 128 bits.
fn round_decimal(magnitude: f64, precision: u32) -> Option<(u64, i32)> {
    let bits = magnitude.to_bits();
    let mantissa = bits & ((1 << 52) - 1) | 1 << 52;
    let binary_exponent = (bits >> 52) as i32 - 1075;
    // 78913 / 2¹⁸ is log₁₀ 2, so this is the decimal exponent or one less.
    let mut exponent = ((binary_exponent + 52) * 78913) >> 18;
    loop {
        let decimal_shift = precision as i32 - 1 - exponent;
        let power_of_five = POWERS_OF_FIVE.get(usize::try_from(decimal_shift).ok()?)?;
        let product = u128::from(mantissa) * power_of_five;
        let shift = -binary_exponent - decimal_shift;
        if !(1..128).contains(&shift) {
            return None;
        }
        let quotient = (product >> shift) as u64;
        let remainder = product << (128 - shift);
        let rounds_up = remainder > (1 << 127) - u128::from(quotient & 1);
        let significand = quotient + u64::from(rounds_up);
        if significand < get_power_of_ten(precision) {
            return Some((significand, exponent));
        }
        exponent += 1;
    }
}

#[cold]
fn round_by_formatting(magnitude: f64, precision: u32) -> (u64, i32) {
    let text = format!("{magnitude:.*e}", precision as usize - 1).replace('.', "");
    let (significand, exponent) = text.split_once('e').unwrap_or_default();
    (significand.parse().unwrap_or_default(), exponent.parse().unwrap_or_default())
}

/// Writes `line_count` lines in order, formatted in parallel. `push_line` appends one line without
/// its terminator, and all lines together hold about `number_count` numbers.
pub fn write_lines(
    writer: &mut (dyn Write + Send),
    line_count: usize,
    number_count: usize,
    push_line: &(dyn Fn(usize, &mut Vec<u8>) + Sync),
) -> io::Result<()> {
    let lines_per_task = NUMBERS_PER_TASK.div_ceil(number_count / line_count.max(1) + 1);
    let format_task = |first_line: usize, text: &mut Vec<u8>| {
        text.clear();
        for index in first_line..line_count.min(first_line + lines_per_task) {
            push_line(index, text);
            text.push(b'\n');
        }
    };
    let mut write_batch =
        |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| writer.write_all(text));
    let mut formatted = vec![Vec::new(); TASKS_PER_BATCH];
    // A single task finishes before a thread pool could start.
    if line_count <= lines_per_task {
        format_task(0, &mut formatted[0]);
        return write_batch(&formatted);
    }
    // Double buffering: one batch is written while the next is formatted.
    let mut pending = formatted.clone();
    for first_line in (0..line_count).step_by(lines_per_task * TASKS_PER_BATCH) {
        let tasks = pending.par_iter_mut().enumerate().with_max_len(1);
        let format_batch =
            || tasks.for_each(|(task, text)| format_task(first_line + task * lines_per_task, text));
        let (result, ()) = rayon::join(|| write_batch(&formatted), format_batch);
        result?;
        std::mem::swap(&mut formatted, &mut pending);
    }
    write_batch(&formatted)
}
