//! Weka's ARFF: attribute declarations, then dense or sparse rows with optional weights.

mod attribute;
mod tokens;

use crate::builder::{ColumnSpec, Layout, RowSource, TableBuilder};
use crate::error::{BlockError, IoError, IoErrorKind};
use crate::limits::{MAX_BLOCK_CELLS, MAX_COLUMNS};
use crate::stream::lines::split_lines;
use crate::stream::{BlockParser, Extent, TextStream};
use attribute::Attribute;
use tokens::{ALL_SEPARATORS, NON_SPACE_SEPARATORS, Token, Tokenizer};

pub(crate) fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('%')
}

pub(crate) fn is_declaration(line: &str) -> bool {
    strip_keyword(line, "@relation").or(strip_keyword(line, "@attribute")).is_some()
}

/// What follows a keyword in any letter case.
fn strip_keyword<'a>(line: &'a str, keyword: &str) -> Option<&'a str> {
    let (start, rest) = line.trim_start().split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest.trim())
}

pub(crate) struct ArffSource {
    text: TextStream,
    attributes: Vec<Attribute>,
}

impl ArffSource {
    /// Reads the declarations.
    pub(crate) fn open(mut text: TextStream) -> Result<(Layout, Self), IoError> {
        let mut declarations = Vec::new();
        let mut kind = None;
        let mut has_data = false;
        text.skip_while(|line| {
            if has_data {
                return false;
            }
            let invalid = |cause| Some(IoErrorKind::InvalidArff { text: line.into(), cause });
            match strip_keyword(line, "@attribute").map(Attribute::parse) {
                Some(_) if declarations.len() == MAX_COLUMNS => {
                    kind = Some(IoErrorKind::TooManyColumns)
                }
                Some(Ok(declaration)) => declarations.push(declaration),
                Some(Err(cause)) => kind = invalid(cause),
                None if strip_keyword(line, "@data").is_some() && !declarations.is_empty() => {
                    has_data = true
                }
                None if Tokenizer::new(line).is_finished() || is_declaration(line) => {}
                None => kind = invalid("expected @attribute lines, then @data"),
            }
            kind.is_none()
        })?;
        if let Some(kind) = kind {
            return Err(text.locate(kind.on_line(1)));
        } else if !has_data {
            return Err(IoErrorKind::NoRows.in_file(&text.name));
        }
        let (attributes, specs): (Vec<_>, _) = declarations.into_iter().unzip();
        let mut layout = Layout::new(&text.name, true, specs);
        layout.metadata.default_target = Some(attributes.len() - 1);
        Ok((layout, Self { text, attributes }))
    }
}

impl RowSource for ArffSource {
    fn read_rows(&mut self, layout: &Layout, extent: Extent) -> Result<TableBuilder, IoError> {
        let parser = ArffParser { attributes: &self.attributes, specs: &layout.specs };
        let mut rows = TableBuilder::new(layout.specs.len());
        self.text.parse(&parser, extent, |chunk, line_offset| rows.append(chunk, line_offset))?;
        Ok(rows)
    }

    fn is_finished(&self) -> bool {
        self.text.is_finished()
    }
}

struct ArffParser<'a> {
    attributes: &'a [Attribute],
    specs: &'a [ColumnSpec],
}

impl ArffParser<'_> {
    fn parse_row(&self, line: &str, rows: &mut TableBuilder) -> Result<(), &'static str> {
        let mut tokenizer = Tokenizer::new(line);
        let tokens = match tokenizer.accept('{') {
            true => self.read_sparse_row(&mut tokenizer)?,
            false => self.read_dense_row(line, &mut tokenizer)?,
        };
        for (index, (attribute, spec)) in self.attributes.iter().zip(self.specs).enumerate() {
            let field = match &tokens[index] {
                Some(token) => attribute.parse_value(token, spec)?,
                None => attribute.get_default(),
            };
            rows.push(index, spec, field);
        }
        if tokenizer.accept('{') {
            let weight = tokenizer
                .read_token(ALL_SEPARATORS)?
                .and_then(|token| token.text.parse::<f64>().ok());
            let weight = weight
                .filter(|weight| weight.is_finite() && *weight >= 0.0 && tokenizer.accept('}'));
            rows.row_weights.push((
                rows.lines.len(),
                weight.ok_or("expected a weight of at least 0 in the braces")?,
            ));
        }
        if tokenizer.is_finished() { Ok(()) } else { Err("expected the end of the row") }
    }

    fn read_dense_row<'a>(
        &self,
        line: &'a str,
        tokenizer: &mut Tokenizer<'a>,
    ) -> Result<Vec<Option<Token<'a>>>, &'static str> {
        for separators in [NON_SPACE_SEPARATORS, ALL_SEPARATORS] {
            *tokenizer = Tokenizer::new(line);
            let mut tokens = tokenizer.read_tokens(separators)?;
            // A comma before the line end stands for an empty last value.
            if tokens.len() + 1 == self.attributes.len() && line.trim_end().ends_with(',') {
                tokens.push(Token::default());
            }
            if tokens.len() == self.attributes.len() {
                return Ok(tokens.into_iter().map(Some).collect());
            }
        }
        Err("expected one value for each attribute")
    }

    /// Reads what follows the brace of `{0 1.5, 3 'no car'}`.
    fn read_sparse_row<'a>(
        &self,
        tokenizer: &mut Tokenizer<'a>,
    ) -> Result<Vec<Option<Token<'a>>>, &'static str> {
        const MALFORMED: &str = "expected {index value, …} with indices from 0";
        let mut tokens = vec![None; self.attributes.len()];
        while let Some(index) = tokenizer.read_token(ALL_SEPARATORS)? {
            let slot = index.text.parse().ok().and_then(|index: usize| tokens.get_mut(index));
            *slot.ok_or(MALFORMED)? =
                Some(tokenizer.read_token(NON_SPACE_SEPARATORS)?.ok_or(MALFORMED)?);
        }
        if !tokenizer.accept('}') {
            return Err(MALFORMED);
        }
        tokenizer.accept(',');
        Ok(tokens)
    }
}

impl BlockParser for ArffParser<'_> {
    type Chunk = TableBuilder;

    fn parse(&self, text: &str) -> Result<TableBuilder, BlockError> {
        let mut rows = TableBuilder::new(self.specs.len());
        for ((line, _), number) in split_lines(text).zip(1..) {
            if Tokenizer::new(line.trim_matches('\u{1a}')).is_finished() {
                continue;
            } else if rows.cells.len() > MAX_BLOCK_CELLS {
                return Err(IoErrorKind::TooSparse.on_line(number));
            }
            let to_error =
                |cause| IoErrorKind::InvalidArff { text: line.into(), cause }.on_line(number);
            self.parse_row(line, &mut rows).map_err(to_error)?;
            rows.lines.push(number);
        }
        Ok(rows)
    }
}
