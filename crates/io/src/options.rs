//! Options for reading a file. Each type also parses from text.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use widemargin_data::table::DateOrder;

/// How to read a file. Whatever is `None` is detected from the file's contents.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadOptions {
    /// The format of the text.
    pub format: Option<Format>,
    /// What separates the cells.
    pub delimiter: Option<Delimiter>,
    /// How a quote inside a cell is written.
    pub quoting: Option<Quoting>,
    /// Whether the table's first row names the columns.
    pub header: Option<bool>,
    /// The number of lines above the table.
    pub skip_lines: Option<u64>,
    /// The encoding, by its WHATWG label. By default UTF-8, or what a byte-order mark says.
    pub encoding: Option<String>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The order of day and month in a date such as 01/02/2024.
    pub dates: Option<DateOrder>,
    /// The sheet of a workbook. By default the first visible one that holds a table.
    pub sheet: Option<String>,
    /// More markers of a missing value, such as `-` or `-999`. A model keeps those of its training.
    pub missing: Vec<String>,
    /// Whether any text in a column of numbers or dates is an error. By default a few such cells are
    /// missing values, and many make the column text. A model that was trained so stays strict.
    pub strict: bool,
    /// A file of one column with a label for each row, which becomes the column `label`.
    pub labels: Option<PathBuf>,
    /// Columns, by name or position from 1, whose cells keep their text even if it is a number such
    /// as `1.50`: categories, and columns to be copied to the output.
    pub spelled: Vec<String>,
}

/// A text format. Compression and the binary formats are detected from the file's first bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// Cells with a [`Delimiter`] between them: `csv`.
    Delimited,
    /// `label index:value …`: `libsvm`.
    Libsvm,
    /// Weka's format: `arff`.
    Arff,
    /// One JSON object on each line: `jsonl`.
    JsonLines,
}

impl FromStr for Format {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "csv" | "tsv" => Ok(Self::Delimited),
            "libsvm" => Ok(Self::Libsvm),
            "arff" => Ok(Self::Arff),
            "jsonl" => Ok(Self::JsonLines),
            _ => Err("expected csv, libsvm, arff or jsonl"),
        }
    }
}

/// How a double quote inside a cell is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    /// `"3"" disk"`, as in RFC 4180: `double`.
    Double,
    /// `"3\" disk"`: `backslash`.
    Backslash,
    /// `3" disk`, where a quote is an ordinary character, as in most TSV: `none`.
    None,
}

impl FromStr for Quoting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "double" => Ok(Self::Double),
            "backslash" => Ok(Self::Backslash),
            "none" => Ok(Self::None),
            _ => Err("expected double, backslash or none"),
        }
    }
}

/// What separates cells: one ASCII punctuation mark, a tab, or any run of spaces and tabs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Delimiter(pub(crate) u8);

impl Delimiter {
    /// `,` or `comma`.
    pub const COMMA: Self = Self(b',');
    /// `;` or `semicolon`.
    pub const SEMICOLON: Self = Self(b';');
    /// `\t` or `tab`.
    pub const TAB: Self = Self(b'\t');
    /// `|` or `pipe`.
    pub const PIPE: Self = Self(b'|');
    /// Runs of spaces and tabs: `space`.
    pub const SPACES: Self = Self(b' ');
}

impl FromStr for Delimiter {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.as_bytes() {
            b"comma" => Ok(Self::COMMA),
            b"semicolon" => Ok(Self::SEMICOLON),
            b"tab" | b"\\t" | b"\t" => Ok(Self::TAB),
            b"pipe" => Ok(Self::PIPE),
            b"space" | b"spaces" | b" " => Ok(Self::SPACES),
            &[mark] if mark.is_ascii_punctuation() && !b"\"+-.".contains(&mark) => Ok(Self(mark)),
            _ => Err("expected comma, semicolon, tab, pipe, space or one punctuation mark"),
        }
    }
}

impl fmt::Display for Delimiter {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TAB => formatter.write_str("tabs"),
            Self::SPACES => formatter.write_str("spaces"),
            Self(mark) => write!(formatter, "\"{}\"", char::from(mark)),
        }
    }
}

/// The mark between the integer and fractional parts of a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Decimal {
    /// 1,234.5: `point`.
    Point,
    /// 1.234,5: `comma`.
    Comma,
}

impl FromStr for Decimal {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "point" | "." => Ok(Self::Point),
            "comma" | "," => Ok(Self::Comma),
            _ => Err("expected point or comma"),
        }
    }
}
