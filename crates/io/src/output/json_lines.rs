//! JSON Lines output.

use std::io::{self, BufWriter, Write};

use serde::Serialize;

/// Writes one JSON object on each line. It buffers, so end with [`JsonLinesWriter::finish`].
///
/// ```
/// let mut json = widemargin_io::JsonLinesWriter::new(Vec::new(), &["prediction", "score"]);
/// json.text("yes")?;
/// json.number(0.25)?;
/// json.end_row()?;
/// assert_eq!(json.finish()?, b"{\"prediction\":\"yes\",\"score\":0.25}\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct JsonLinesWriter<W: Write> {
    output: BufWriter<W>,
    names: Vec<String>,
    /// The number of values in the current row.
    value_count: usize,
}

impl<W: Write> JsonLinesWriter<W> {
    /// Writes to `output`. Each row has one value for each of `names`, in order.
    pub fn new(output: W, names: &[impl AsRef<str>]) -> Self {
        let names = names.iter().map(|name| name.as_ref().into()).collect();
        Self { output: BufWriter::new(output), names, value_count: 0 }
    }

    /// Adds a string.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.write_value(text)
    }

    /// Adds a number, or `null` if it is not finite.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        self.write_value(number)
    }

    /// Ends the row.
    pub fn end_row(&mut self) -> io::Result<()> {
        if self.value_count == 0 || self.value_count != self.names.len() {
            return Err(self.length_error());
        }
        self.value_count = 0;
        self.output.write_all(b"}\n")
    }

    /// Writes the buffered rows and flushes the output.
    pub fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }

    /// Flushes and returns the output.
    pub fn finish(self) -> io::Result<W> {
        self.output.into_inner().map_err(io::IntoInnerError::into_error)
    }

    fn write_value(&mut self, value: impl Serialize) -> io::Result<()> {
        let name = self.names.get(self.value_count).ok_or_else(|| self.length_error())?;
        self.output.write_all(if self.value_count == 0 { b"{" } else { b"," })?;
        serde_json::to_writer(&mut self.output, name)?;
        self.output.write_all(b":")?;
        self.value_count += 1;
        Ok(serde_json::to_writer(&mut self.output, &value)?)
    }

    fn length_error(&self) -> io::Error {
        let message = format!("a row must have {} values, one for each name", self.names.len());
        io::Error::new(io::ErrorKind::InvalidInput, message)
    }
}
