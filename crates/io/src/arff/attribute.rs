//! The `@attribute` declarations of ARFF.

use widemargin_data::table::ColumnType;

use super::tokens::{ALL_SEPARATORS, NON_SPACE_SEPARATORS, Token, Tokenizer};
use crate::builder::{ColumnSpec, Field};
use crate::cell::date::parse_with_pattern;
use crate::options::Decimal;

pub(super) enum Attribute {
    Numeric,
    Nominal {
        first_value: String,
    },
    String,
    /// With a `strftime` pattern, if it declares one.
    Date(Option<String>),
}

impl Attribute {
    /// Parses what follows `@attribute`.
    pub(super) fn parse(declaration: &str) -> Result<(Self, ColumnSpec), &'static str> {
        const INCOMPLETE: &str = "expected a name and a type";
        let mut tokenizer = Tokenizer::new(declaration);
        let name = tokenizer.read_token(&[' ', '\t', '{'])?.ok_or(INCOMPLETE)?.text;
        let attribute = if tokenizer.accept('{') {
            let first_value =
                tokenizer.read_token(NON_SPACE_SEPARATORS)?.unwrap_or_default().text.into();
            if !declaration.contains('}') {
                return Err("the list of values does not close");
            }
            Self::Nominal { first_value }
        } else {
            let keyword =
                tokenizer.read_token(ALL_SEPARATORS)?.ok_or(INCOMPLETE)?.text.to_ascii_lowercase();
            let is_any = |names: &[&str]| names.iter().any(|name| keyword.starts_with(name));
            if is_any(&["numeric", "real", "integer"]) {
                Self::Numeric
            } else if is_any(&["string"]) {
                Self::String
            } else if is_any(&["date"]) {
                let pattern = tokenizer.read_token(&['%'])?;
                Self::Date(
                    pattern.map(|pattern| translate_date_pattern(&pattern.text)).transpose()?,
                )
            } else {
                return Err("the type must be numeric, string, date or a list in braces");
            }
        };
        let column_type = match attribute {
            Self::Numeric => ColumnType::Number,
            Self::Nominal { .. } | Self::String => ColumnType::Text,
            Self::Date(_) => ColumnType::Date,
        };
        let mut spec = ColumnSpec::new(name, Some(column_type));
        spec.decimal = Some(Decimal::Point);
        spec.is_categorical = matches!(attribute, Self::Nominal { .. });
        Ok((attribute, spec))
    }

    /// The value where a sparse row does not list this attribute.
    pub(super) fn get_default(&self) -> Field<'_> {
        match self {
            Self::Numeric => Field::Number(0.0),
            Self::Nominal { first_value } => Field::Literal(first_value),
            Self::String | Self::Date(_) => Field::Missing,
        }
    }

    /// Only an unquoted `?` is missing.
    pub(super) fn parse_value<'a>(
        &self,
        token: &'a Token,
        spec: &ColumnSpec,
    ) -> Result<Field<'a>, &'static str> {
        match self {
            _ if token.text.is_empty() || (token.text == "?" && !token.is_quoted) => {
                Ok(Field::Missing)
            }
            Self::Numeric | Self::Date(None) => Ok(Field::Text(&token.text)),
            Self::Nominal { .. } | Self::String => Ok(Field::Literal(&token.text)),
            Self::Date(Some(pattern)) => {
                parse_with_pattern(&token.text, pattern, spec.century_start)
                    .map(Field::Date)
                    .ok_or("a date does not match its attribute's pattern")
            }
        }
    }
}

/// Translates a pattern of Java's `SimpleDateFormat` to `strftime`.
fn translate_date_pattern(pattern: &str) -> Result<String, &'static str> {
    let mut translated = String::new();
    for (index, part) in pattern.split('\'').enumerate() {
        let is_literal = index % 2 == 1;
        for run in Vec::from_iter(part.chars()).chunk_by(char::eq) {
            if is_literal || !run[0].is_ascii_alphabetic() {
                translated.push_str(&String::from_iter(run).replace('%', "%%"));
                continue;
            }
            translated.push_str(match (run[0], run.len()) {
                ('y' | 'Y', 2) => "%y",
                ('y' | 'Y', _) => "%Y",
                ('M', 1 | 2) => "%m",
                ('M', _) => "%B",
                ('d', _) => "%d",
                ('D', _) => "%j",
                ('E', _) => "%A",
                ('H', _) => "%H",
                ('h', _) => "%I",
                ('a', _) => "%p",
                ('m', _) => "%M",
                ('s', _) => "%S",
                ('S', _) => "%3f",
                ('Z' | 'X', _) => "%#z",
                _ => {
                    return Err(
                        "the date pattern may use only y, M, d, D, E, H, h, a, m, s, S, Z and X",
                    );
                }
            });
        }
    }
    Ok(translated)
}
