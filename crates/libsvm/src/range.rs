//! The range file of `svm-scale`.

use std::fmt;
use std::path::Path;

use widemargin_data::table::quoted;
use widemargin_io::limits::MAX_FEATURE_INDEX;
use widemargin_io::write_atomically;

use crate::error::LibsvmError;
use crate::printf::format_general;
use crate::text::{Line, decode_text, read_file, split_lines};

/// A closed interval. `Display` formats it as a range file does.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    /// The lower bound.
    pub min: f64,
    /// The upper bound.
    pub max: f64,
}

/// How `svm-scale` maps each feature, and optionally the labels. `Display` gives the range file.
///
/// ```
/// use widemargin_libsvm::{Interval, Range};
///
/// let range = Range::parse("example", b"x\n-1 1\n3 0 10\n")?;
/// assert_eq!(range.features, [(3, Interval { min: 0.0, max: 10.0 })]);
/// # Ok::<(), widemargin_libsvm::LibsvmError>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Range {
    /// If labels are scaled, their target interval and their source interval.
    pub labels: Option<(Interval, Interval)>,
    /// The target interval of every feature.
    pub limits: Interval,
    /// Each feature's index and source interval, by ascending index. A feature that is not listed,
    /// or whose bounds are equal, is dropped.
    pub features: Vec<(u32, Interval)>,
}

impl Range {
    /// Reads a range file, which must have an `x` section.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LibsvmError> {
        let (file_name, bytes) = read_file(path.as_ref())?;
        Self::parse(&file_name, &bytes)
    }

    /// Reads a range file as `svm-scale -r` does: a `y` or `x` section that the file lacks is taken
    /// from `fallback`, which is the range of the data.
    pub fn load_with_fallback(
        path: impl AsRef<Path>,
        fallback: &Self,
    ) -> Result<Self, LibsvmError> {
        let (file_name, bytes) = read_file(path.as_ref())?;
        Self::parse_sections(&file_name, &bytes, Some(fallback))
    }

    /// Parses the contents of a range file. Error messages call it `file_name`.
    pub fn parse(file_name: &str, bytes: &[u8]) -> Result<Self, LibsvmError> {
        Self::parse_sections(file_name, bytes, None)
    }

    fn parse_sections(
        file_name: &str,
        bytes: &[u8],
        fallback: Option<&Self>,
    ) -> Result<Self, LibsvmError> {
        let text = decode_text(bytes);
        let mut lines = split_lines(file_name, &text).peekable();
        let require_line = |line: Option<_>, section: &str| {
            let cause = format!("the file ends before the limits of {section}");
            line.ok_or_else(|| LibsvmError::for_file(file_name, cause))
        };
        let mut labels = fallback.and_then(|range| range.labels);
        if lines.next_if(|line| line.text == "y").is_some() {
            let target = parse_interval(require_line(lines.next(), "y")?)?;
            let source = parse_interval(require_line(lines.next(), "y")?)?;
            labels = Some((target, source));
            if let Some(fallback) = fallback.filter(|_| lines.peek().is_none()) {
                return Ok(Self { labels, ..fallback.clone() });
            }
        }
        let heading: Line = require_line(lines.next(), "x")?;
        if heading.text != "x" {
            let found = quoted(heading.text);
            return Err(heading.build_error(format!("found {found} where a range file has \"x\"")));
        }
        let limits = parse_interval(require_line(lines.next(), "x")?)?;
        Ok(Self { labels, limits, features: parse_features(lines)? })
    }

    /// Replaces the file at `path` atomically.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), LibsvmError> {
        Ok(write_atomically(path, self.to_string())?)
    }
}

fn parse_interval(line: Line) -> Result<Interval, LibsvmError> {
    line.parse_numbers(2).map(|bounds| Interval { min: bounds[0], max: bounds[1] })
}

fn parse_features<'a>(
    lines: impl Iterator<Item = Line<'a>>,
) -> Result<Vec<(u32, Interval)>, LibsvmError> {
    let mut features = Vec::new();
    for line in lines {
        let (token, bounds) = line.split_token();
        let index: u32 = line.parse_token(token)?;
        if index > MAX_FEATURE_INDEX {
            return Err(
                line.build_error(format!("the index is above the limit of {MAX_FEATURE_INDEX}"))
            );
        }
        if let Some(&(previous, _)) = features.last()
            && previous >= index
        {
            let cause = format!("the index {index} follows {previous}, but indices must ascend");
            return Err(line.build_error(cause));
        }
        features.push((index, parse_interval(bounds)?));
    }
    Ok(features)
}

impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", format_general(self.min, 17), format_general(self.max, 17))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((target, source)) = self.labels {
            writeln!(formatter, "y\n{target}\n{source}")?;
        }
        writeln!(formatter, "x\n{}", self.limits)?;
        self.features.iter().try_for_each(|(index, source)| writeln!(formatter, "{index} {source}"))
    }
}
