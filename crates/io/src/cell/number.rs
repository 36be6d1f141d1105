//! Numbers, in programs' notation and in locales' notations.

use super::digits::parse_prefix;
use crate::options::Decimal;

/// An `f64` represents every integer of this many digits.
const MAX_EXACT_DIGITS: usize = 15;
/// No person or spreadsheet writes a longer number.
const MAX_NUMBER_BYTES: usize = 64;

/// Like [`parse_prefix`], but not for codes, whose text must be kept: `007`, or 16 digits and more.
#[inline(always)]
pub(crate) fn parse_plain_prefix(bytes: &[u8]) -> Option<(f64, usize)> {
    let (number, length) = parse_prefix(bytes)?;
    // One comparison, since the branch predictor can foresee neither a first 0 nor a second digit.
    let is_zero_padded =
        |&start| u16::from_be_bytes(start).wrapping_sub(u16::from_be_bytes(*b"00")) < 10;
    let is_code = bytes.first_chunk().is_some_and(is_zero_padded)
        || (length > MAX_EXACT_DIGITS && bytes[..length].iter().all(u8::is_ascii_digit));
    (!is_code).then_some((number, length))
}

/// All of `text` as an ungrouped number with this decimal mark or, without one, as an integer.
pub(crate) fn parse_plain(text: &str, decimal: Option<Decimal>) -> Option<f64> {
    let parse_all = |bytes: &[u8]| {
        let (number, length) = parse_plain_prefix(bytes)?;
        (length == bytes.len()).then_some(number)
    };
    match decimal {
        Some(Decimal::Point) => parse_all(text.as_bytes()),
        _ if text.bytes().any(|byte| byte == b'.') => None,
        None => parse_all(text.as_bytes()),
        Some(Decimal::Comma) => {
            let mut buffer = [0; MAX_NUMBER_BYTES];
            let bytes = buffer.get_mut(..text.len())?;
            for (slot, byte) in bytes.iter_mut().zip(text.bytes()) {
                *slot = if byte == b',' { b'.' } else { byte };
            }
            parse_all(bytes)
        }
    }
}

/// The value of some text under each decimal mark.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct NumberCandidates {
    point: Option<f64>,
    comma: Option<f64>,
}

impl NumberCandidates {
    /// A number from a typed source, which no decimal mark affects.
    pub(crate) fn exact(number: f64) -> Self {
        Self { point: Some(number), comma: Some(number) }
    }

    /// Accepts grouped thousands, a currency sign, per cent and an accountant's parentheses.
    pub(crate) fn parse(text: &str) -> Self {
        if let Some(number) = parse_plain(text, Some(Decimal::Point)) {
            let comma = match text.split_once('.') {
                None => Some(number),
                Some((_, fraction)) if fraction.len() == 3 => parse_localized(text, ',', '.'),
                Some(_) => None,
            };
            return Self { point: Some(number), comma };
        }
        let is_foreign =
            |byte: u8| byte == b':' || (byte.is_ascii_alphabetic() && byte | 0x20 != b'e');
        let is_iso_date = matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
        if text.len() > MAX_NUMBER_BYTES || is_iso_date || text.bytes().any(is_foreign) {
            return Self::default();
        }
        Self { point: parse_localized(text, '.', ','), comma: parse_localized(text, ',', '.') }
    }

    pub(crate) fn is_number(self) -> bool {
        self.point.or(self.comma).is_some()
    }

    pub(super) fn multiply(self, factor: f64) -> Self {
        let multiply = |number: f64| Some(number * factor).filter(|product| product.is_finite());
        Self { point: self.point.and_then(multiply), comma: self.comma.and_then(multiply) }
    }

    /// The decimal mark, if the text is a number under only one.
    pub(crate) fn required_mark(self) -> Option<Decimal> {
        match (self.point, self.comma) {
            (Some(_), None) => Some(Decimal::Point),
            (None, Some(_)) => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// The value under this mark or, without one, the value on which both agree.
    pub(crate) fn resolve(self, decimal: Option<Decimal>) -> Option<f64> {
        match decimal {
            Some(Decimal::Point) => self.point,
            Some(Decimal::Comma) => self.comma,
            None => self.point.filter(|_| self.point == self.comma),
        }
    }
}

fn parse_localized(text: &str, mark: char, separator: char) -> Option<f64> {
    let text: String = text.chars().map(to_ascii_form).collect();
    let is_decoration = |character: char| character.is_whitespace() || "$€£¥₹".contains(character);
    let rest = text.trim_matches(is_decoration);
    // "(1)" is more likely a label than a negative amount.
    let parenthesized = rest.strip_circumfix('(', ')').filter(|inner| inner.len() > 1);
    // Ledgers write `583.26-`, but `3-` is a grade.
    let ledger_amount = rest.strip_suffix('-').filter(|amount| amount.contains(mark));
    let (sign, rest) = match parenthesized.or(ledger_amount).or(rest.strip_prefix('-')) {
        Some(rest) => (-1.0, rest),
        None => (1.0, rest.strip_prefix('+').unwrap_or(rest)),
    };
    let (exponent, rest) = rest.strip_suffix('%').map_or(("", rest), |rest| ("e-2", rest));
    let rest = rest.trim_matches(is_decoration);
    let digits = match rest.split_once(mark) {
        Some((_, "")) => return None,
        Some((integer, fraction)) => {
            remove_grouping(integer, separator)? + "." + fraction + exponent
        }
        None => remove_grouping(rest, separator)? + exponent,
    };
    let number: f64 = digits.parse().ok().filter(|_| !digits.starts_with(['+', '-']))?;
    number.is_finite().then_some(sign * number)
}

/// Maps the minus sign and the full-width forms to ASCII.
fn to_ascii_form(character: char) -> char {
    const FULL_WIDTH_OFFSET: u32 = 0xfee0;
    match character {
        '−' => '-',
        '！'..='～' => {
            char::from_u32(u32::from(character) - FULL_WIDTH_OFFSET).unwrap_or(character)
        }
        _ => character,
    }
}

/// Groups have three digits, or two in the middle of an Indian number.
fn remove_grouping(integer: &str, separator: char) -> Option<String> {
    let is_separator = |character: char| {
        character == separator || character.is_whitespace() || "'’".contains(character)
    };
    let groups: Vec<&str> = integer.split(is_separator).collect();
    let is_valid = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle
                    .iter()
                    .all(|group| group.len() == 3 || (group.len() == 2 && separator == ','))
                && last.len() == 3
        }
        _ => true,
    };
    is_valid.then(|| groups.concat())
}
