//! Detection of the format of a text file.

use widemargin_data::table::Schema;

use crate::error::{IoError, IoErrorKind};
use crate::options::Format;
use crate::stream::TextStream;
use crate::stream::lines::split_lines;
use crate::{arff, libsvm};

/// More comments than this would leave too few rows in the head.
const MAX_HEAD_COMMENTS: usize = 30;

fn is_comment(line: &str) -> bool {
    matches!(line.trim().as_bytes(), [] | [b'#'] | [b'#', b' ' | b'#' | b'\t', ..])
}

pub(crate) fn detect_format(
    text: &mut TextStream,
    schema: Option<&Schema>,
) -> Result<Format, IoError> {
    if split_lines(text.peek_head()?).take_while(|(line, _)| is_comment(line)).count()
        > MAX_HEAD_COMMENTS
    {
        text.skip_while(is_comment)?;
    }
    let head = text.peek_head()?;
    let iter_content =
        || split_lines(head).map(|(line, _)| line.trim()).filter(|line| !is_comment(line));
    let Some(first) = iter_content().find(|line| !arff::is_comment(line)) else {
        return Ok(if iter_content().next().is_some() { Format::Arff } else { Format::Delimited });
    };
    // Rows whose features are all zero are bare labels.
    let are_labels = || iter_content().all(|line| line.parse::<f64>().is_ok());
    if arff::is_declaration(first) {
        Ok(Format::Arff)
    } else if first.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
    {
        Ok(Format::JsonLines)
    } else if first.starts_with("[{") || ["{", "["].contains(&first) {
        Err(IoErrorKind::Unsupported { what: "JSON other than one object on each line" }
            .in_file(&text.name))
    } else if libsvm::is_libsvm(head) || (schema.is_none_or(Schema::is_sparse) && are_labels()) {
        Ok(Format::Libsvm)
    } else {
        Ok(Format::Delimited)
    }
}
