//! LIBSVM's style of command line: options come first, and each is identified by its first letter.

use std::env::ArgsOs;
use std::error::Error;
use std::io::{self, ErrorKind, Write};
use std::iter::Peekable;
use std::path::PathBuf;
use std::process::ExitCode;

use widemargin_data::table::quoted;

const VERSION: &str = concat!(env!("CARGO_BIN_NAME"), " (widemargin) ", env!("CARGO_PKG_VERSION"));

pub(crate) enum ToolError {
    /// The usage text is printed, after this message if there is one.
    Usage(Option<String>),
    Other(Box<dyn Error>),
}

impl<E: Into<Box<dyn Error>>> From<E> for ToolError {
    fn from(error: E) -> Self {
        Self::Other(error.into())
    }
}

pub(crate) type ToolResult<T = ()> = Result<T, ToolError>;

/// Every failure has the exit status 1, as in LIBSVM.
pub(crate) fn run_tool(usage: &str, tool: fn(Arguments) -> ToolResult) -> ExitCode {
    let mut remaining = std::env::args_os().peekable();
    remaining.next();
    let usage = format!("{usage}\n{VERSION}\n");
    let result = match remaining.peek().and_then(|argument| argument.to_str()) {
        Some("--help") => print_text(&usage),
        Some("--version") => print_text(&format!("{VERSION}\n")),
        _ => tool(Arguments { remaining, current_option: String::new() }),
    };
    match result {
        Ok(()) => return ExitCode::SUCCESS,
        Err(ToolError::Other(error)) => print_diagnostic(&format!("ERROR: {error}")),
        Err(ToolError::Usage(message)) => {
            if let Some(message) = message {
                print_diagnostic(&message);
            }
            _ = print_text(&usage);
        }
    }
    ExitCode::FAILURE
}

pub(crate) fn print_text(text: &str) -> ToolResult {
    ignore_broken_pipe(io::stdout().write_all(text.as_bytes())).map(drop)
}

/// Converts the result of writing to standard output. A closed pipe gives `None`.
pub(crate) fn ignore_broken_pipe<T>(result: io::Result<T>) -> ToolResult<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(None),
        Err(error) => Err(format!("cannot write to standard output: {error}").into()),
        Ok(value) => Ok(Some(value)),
    }
}

pub(crate) fn print_warning(message: &str) {
    print_diagnostic(&format!("WARNING: {message}"));
}

fn print_diagnostic(message: &str) {
    // There is nowhere to report that standard error is closed.
    _ = writeln!(io::stderr(), "{message}");
}

pub(crate) struct Arguments {
    remaining: Peekable<ArgsOs>,
    /// The latest option, as it was typed.
    pub(crate) current_option: String,
}

impl Arguments {
    /// The next option's letter, or `None` at the first argument that is not an option.
    pub(crate) fn next_option(&mut self) -> Option<char> {
        let argument = self
            .remaining
            .next_if(|argument| matches!(argument.as_encoded_bytes(), [b'-', _, ..]))?;
        self.current_option = argument.to_string_lossy().into();
        self.current_option.chars().nth(1)
    }

    pub(crate) fn reject_option(&self) -> ToolError {
        ToolError::Usage(Some(format!("Unknown option: {}", self.current_option.escape_debug())))
    }

    pub(crate) fn read_path(&mut self) -> ToolResult<PathBuf> {
        self.remaining.next().map(PathBuf::from).ok_or(ToolError::Usage(None))
    }

    /// The option's value, which must be finite and satisfy `is_valid`, as `expected` describes.
    pub(crate) fn read_number(
        &mut self,
        expected: &str,
        is_valid: impl Fn(f64) -> bool,
    ) -> ToolResult<f64> {
        let text = self.read_path()?.to_string_lossy().into_owned();
        match text.trim().parse::<f64>() {
            Ok(number) if number.is_finite() && is_valid(number) => Ok(number),
            _ => {
                let option = self.current_option.escape_debug();
                Err(format!("{option} takes {expected}, not {}", quoted(&text)).into())
            }
        }
    }

    /// The `COUNT` files that end the command, and one more if `allows_extra` and it is given.
    pub(crate) fn read_files<const COUNT: usize>(
        mut self,
        allows_extra: bool,
    ) -> ToolResult<([PathBuf; COUNT], Option<PathBuf>)> {
        let mut files = Vec::new();
        while files.len() < COUNT + usize::from(allows_extra) && self.remaining.peek().is_some() {
            if self.next_option().is_some() {
                let option = quoted(&self.current_option);
                return Err(format!("{option} must come before the files").into());
            }
            files.push(self.read_path()?);
        }
        if let Some(ignored) = self.remaining.next() {
            let ignored = quoted(&ignored.to_string_lossy());
            print_warning(&format!(
                "{ignored} and all later arguments are ignored; options come before the files"
            ));
        }
        let extra = if files.len() > COUNT { files.pop() } else { None };
        Ok((files.try_into().map_err(|_| ToolError::Usage(None))?, extra))
    }
}
