//! The tokens of one line of ARFF.

use std::borrow::Cow;

/// A name or a value, without its quotes and escapes.
#[derive(Debug, Clone, Default)]
pub(super) struct Token<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

/// Weka separates values by commas or whitespace…
pub(super) const ALL_SEPARATORS: &[char] = &[',', '\t', ' ', '{', '}', '%'];
/// …but many files have unquoted spaces within values.
pub(super) const NON_SPACE_SEPARATORS: &[char] = &[',', '\t', '{', '}', '%'];

pub(super) struct Tokenizer<'a> {
    rest: &'a str,
}

impl<'a> Tokenizer<'a> {
    pub(super) fn new(line: &'a str) -> Self {
        Self { rest: line.trim_start() }
    }

    /// Whether only a comment is left, if anything.
    pub(super) fn is_finished(&self) -> bool {
        self.rest.is_empty() || self.rest.starts_with('%')
    }

    /// Consumes `symbol` if it comes next.
    pub(super) fn accept(&mut self, symbol: char) -> bool {
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest.trim_start()).is_some()
    }

    /// Reads a token and the comma after it; `None` at a brace or the end of the line.
    pub(super) fn read_token(
        &mut self,
        separators: &[char],
    ) -> Result<Option<Token<'a>>, &'static str> {
        let token = match self.rest.chars().next() {
            None | Some('%' | '{' | '}') => return Ok(None),
            Some(quote @ ('\'' | '"')) => self.read_quoted(quote).ok_or("a quote never closes")?,
            Some(_) => {
                let (text, rest) = self.rest.split_at(self.find_token_end(separators));
                self.rest = rest;
                Token { text: text.trim_end().into(), is_quoted: false }
            }
        };
        self.rest = self.rest.trim_start();
        self.accept(',');
        Ok(Some(token))
    }

    /// Reads tokens up to a brace or the end of the line.
    pub(super) fn read_tokens(
        &mut self,
        separators: &[char],
    ) -> Result<Vec<Token<'a>>, &'static str> {
        std::iter::from_fn(|| self.read_token(separators).transpose()).collect()
    }

    /// The % of `50%,a` is part of the value: as a comment it would cut the row short.
    fn find_token_end(&self, separators: &[char]) -> usize {
        let is_percentage = |end: usize| {
            let (before, after) = self.rest.split_at(end);
            after.starts_with("%,") && !before.ends_with(' ')
        };
        let mut ends = self.rest.match_indices(separators).map(|(end, _)| end);
        ends.find(|&end| !is_percentage(end)).unwrap_or(self.rest.len())
    }

    fn read_quoted(&mut self, quote: char) -> Option<Token<'a>> {
        let mut characters = self.rest[1..].chars();
        let mut text = String::new();
        loop {
            match characters.next()? {
                '\\' => text.push(match characters.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                }),
                character if character != quote => text.push(character),
                _ if characters.as_str().starts_with(quote) => text.extend(characters.next()),
                _ => break,
            }
        }
        self.rest = characters.as_str();
        Some(Token { text: text.trim().to_owned().into(), is_quoted: true })
    }
}
