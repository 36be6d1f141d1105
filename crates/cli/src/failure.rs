//! From an error to a message and an exit status, with the libraries' hints worded as flags.

use std::process::ExitCode;
use std::{fmt, io};

use widemargin::data::DataError;
use widemargin::data::table::{Hint, Note, TableError};
use widemargin::io::{AtomicFile, IoError, IoErrorKind};
use widemargin::perceptron::PerceptronError;
use widemargin::prune::PruneError;
use widemargin::svm::SvmError;

use crate::terminal;

/// An invalid combination of flags.
#[derive(Debug)]
pub(crate) struct UsageError(pub(crate) String);

impl fmt::Display for UsageError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UsageError {}

pub(crate) fn report(error: &anyhow::Error) -> ExitCode {
    if is_closed_pipe(error) {
        return ExitCode::SUCCESS;
    }
    terminal::print_error(reword_hint(error, find_hint(error)));
    ExitCode::from(if is_usage_error(error) { 2 } else { 1 })
}

/// Adds the file's name to an error from writing to it.
pub(crate) fn name_output(error: anyhow::Error, file: &AtomicFile) -> anyhow::Error {
    error.downcast::<io::Error>().map_or_else(|other| other, |cause| file.error(cause).into())
}

/// The text of an error, with its hint in terms of flags.
pub(crate) fn reword_hint(error: &impl fmt::Display, hint: Option<Hint>) -> String {
    let message = error.to_string();
    hint.map_or_else(|| message.clone(), |hint| hint.reword(&message, describe_hint(hint)))
}

/// The text of a note, with the flag that overrides it.
pub(crate) fn describe_note(note: &Note) -> String {
    match note.hint() {
        Some(hint) => format!("{note}; {}", describe_hint(hint)),
        None => note.to_string(),
    }
}

fn describe_hint(hint: Hint) -> &'static str {
    match hint {
        Hint::Header => "if this line names the columns, pass --header",
        Hint::SkipLines => "remove it, or see --skip-lines",
        Hint::Delimiter => "if there should be several, pass --delimiter",
        Hint::Layout => "see --delimiter and --skip-lines",
        Hint::Quoting => {
            "double any quote inside a cell, or pass --quoting backslash or --quoting none"
        }
        Hint::Encoding => "name its encoding, as in --encoding windows-1252",
        Hint::Utf16 => "for UTF-16, pass --encoding utf-16le",
        Hint::Decimal => "pass --decimal point or --decimal comma",
        Hint::DateOrder => "pass --dates day-first or --dates month-first",
        Hint::Sheet => "--sheet selects another",
        Hint::Labels => "give the labels with --labels, or a column's position with --target",
        Hint::InvalidCell => {
            "correct it, name it in --missing, or for training name the column in --categorical or --ignore"
        }
        Hint::Strict => "--strict makes this an error",
        Hint::Target => "name the target with --target",
        Hint::RegressionOrTarget => "pass --task regression, or name the class with --target",
        Hint::RegressionOrCategorical => {
            "pass --task regression, or name it in --categorical for classes"
        }
        Hint::Categorical => "--categorical takes a column's values as spelled",
        Hint::CategoricalOrMissing => {
            "name the column in --categorical for a class, or the word in --missing"
        }
        Hint::Keep => "--keep makes it a feature",
    }
}

fn find_hint(error: &anyhow::Error) -> Option<Hint> {
    match error.downcast_ref() {
        Some(widemargin::Error::Table(cause)) => cause.hint(),
        Some(widemargin::Error::Io(cause)) => cause.hint(),
        _ => match error.downcast_ref::<IoError>() {
            Some(cause) => cause.hint(),
            None => error.downcast_ref::<TableError>()?.hint(),
        },
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = match error.downcast_ref() {
        Some(IoError::File { kind: IoErrorKind::Write(cause), .. }) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Whether the flags would be wrong for any data.
fn is_usage_error(error: &anyhow::Error) -> bool {
    use widemargin::Error::{Data, Inapplicable, InvalidSetting, Perceptron, Prune, Svm};
    error.is::<UsageError>()
        || matches!(
            error.downcast_ref(),
            Some(
                InvalidSetting { .. }
                    | Inapplicable { .. }
                    | Data(
                        DataError::BadClassWeight { .. }
                            | DataError::FoldCount { fold_count: 0 | 1, .. }
                    )
                    | Perceptron(PerceptronError::Setting { .. })
                    | Prune(
                        PruneError::Setting { .. }
                            | PruneError::WrongMode { .. }
                            | PruneError::LowAboveMin { .. }
                    )
                    | Svm(SvmError::Setting { .. })
            )
        )
}
