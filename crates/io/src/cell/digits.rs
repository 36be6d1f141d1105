//! Correctly rounded parsing of decimal numbers, which dominates the time to read a file.
//!
//! Digits are parsed eight at a time in one `u64` (SWAR), which avoids a mispredicted loop exit.
//! Exponents and very long numbers go to a general parser.

/// Room for a sign, seven digits, a point, three groups of eight digits and the byte after them.
const WINDOW_BYTES: usize = 34;
/// A `u64` holds any number of this many digits.
const MAX_DIGITS: usize = 19;

const POWERS_OF_TEN: [u64; MAX_DIGITS + 1] = {
    let mut powers = [1; MAX_DIGITS + 1];
    let mut exponent = 1;
    while exponent <= MAX_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The finite number that `bytes` begins with, and its length.
#[inline(always)]
pub(crate) fn parse_prefix(bytes: &[u8]) -> Option<(f64, usize)> {
    bytes.first_chunk().and_then(parse_fixed_point).or_else(|| parse_general(bytes))
}

#[inline(never)]
fn parse_general(bytes: &[u8]) -> Option<(f64, usize)> {
    fast_float2::parse_partial(bytes).ok().filter(|(number, _): &(f64, _)| number.is_finite())
}

#[inline(always)]
fn parse_fixed_point(bytes: &[u8; WINDOW_BYTES]) -> Option<(f64, usize)> {
    let sign = usize::from(bytes[0] == b'-');
    let (mut mantissa, integer_length) =
        parse_eight_digits(&bytes[sign..]).filter(|(_, length)| (1..8).contains(length))?;
    let mut number = mantissa as i64 as f64;
    let mut end = sign + integer_length;
    if bytes[end] == b'.' {
        let mut fraction_length = 0;
        loop {
            let (digits, length) = parse_eight_digits(&bytes[end + 1 + fraction_length..])?;
            fraction_length += length;
            if integer_length + fraction_length > MAX_DIGITS {
                return None;
            }
            mantissa = mantissa * POWERS_OF_TEN[length] + digits;
            if length < 8 {
                break;
            }
        }
        (number, end) =
            (divide_exactly(mantissa, POWERS_OF_TEN[fraction_length]), end + 1 + fraction_length);
    }
    let signed = f64::from_bits(number.to_bits() | (sign as u64) << 63);
    (!matches!(bytes[end], b'e' | b'E')).then_some((signed, end))
}

/// `mantissa / power`, rounded once. The power of ten is at most 10¹⁸, which an `f64` holds exactly.
#[inline(always)]
fn divide_exactly(mantissa: u64, power: u64) -> f64 {
    if mantissa < 1 << f64::MANTISSA_DIGITS {
        return mantissa as i64 as f64 / power as i64 as f64;
    }
    // Divide integers, scaled so that the result has 62 or 63 bits. The lowest is a sticky bit for
    // the remainder, which is all that rounding to 53 bits needs to know of it.
    let shift = 62 + mantissa.leading_zeros() - power.leading_zeros();
    let dividend = u128::from(mantissa) << shift;
    let divisor = u128::from(power);
    let scaled = (dividend / divisor) as u64;
    let is_inexact = u128::from(scaled) * divisor != dividend;
    let two_to_minus_shift = f64::from_bits(u64::from(1023 - shift) << 52);
    (scaled | u64::from(is_inexact)) as i64 as f64 * two_to_minus_shift
}

/// The value and the length of the run of up to eight digits that `bytes` begins with.
#[inline(always)]
pub(crate) fn parse_eight_digits(bytes: &[u8]) -> Option<(u64, usize)> {
    const LOW_BITS: u64 = u64::MAX / 0xff;
    let digits = u64::from_le_bytes(*bytes.first_chunk()?) ^ (LOW_BITS * b'0' as u64);
    // The top bit of each byte that is not 0 to 9. A carry can corrupt only later bytes.
    let non_digits = (digits.wrapping_add(LOW_BITS * 0x76) | digits) & (LOW_BITS * 0x80);
    let length = non_digits.trailing_zeros() / 8;
    // Pad with leading zeros, then join neighbours: digits to pairs, to fours, to all eight.
    let digits = digits.unbounded_shl(64 - 8 * length);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours & 0xffff) * 10_000 + (fours >> 32), length as usize))
}
