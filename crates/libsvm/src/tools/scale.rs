//! `svm-scale`.

mod command;

use std::path::Path;
use std::process::ExitCode;

use widemargin_io::check_not_input;
use widemargin_libsvm::{Interval, Range, Reader};

use command::{Arguments, ToolResult, ignore_broken_pipe, print_warning, run_tool};

const USAGE: &str = "\
Usage: svm-scale [options] data_filename
options, with their defaults:
  -l -1           lower limit of each scaled feature
  -u 1            upper limit of each scaled feature
  -y LOWER UPPER  scale the labels too, to these limits
  -s FILE         save the ranges to this file
  -r FILE         restore the ranges and limits from this file
";

fn main() -> ExitCode {
    run_tool(USAGE, run)
}

fn run(mut arguments: Arguments) -> ToolResult {
    let mut limits = Interval { min: -1.0, max: 1.0 };
    let mut label_limits = None;
    let mut save_path = None;
    let mut restore_path = None;
    while let Some(letter) = arguments.next_option() {
        let mut read_limit = || arguments.read_number("a number", |_| true);
        match letter {
            'l' => limits.min = read_limit()?,
            'u' => limits.max = read_limit()?,
            'y' => label_limits = Some(Interval { min: read_limit()?, max: read_limit()? }),
            's' => save_path = Some(arguments.read_path()?),
            'r' => restore_path = Some(arguments.read_path()?),
            _ => return Err(arguments.reject_option()),
        }
    }
    if label_limits.iter().chain([&limits]).any(|limits| limits.min >= limits.max) {
        return Err("a lower limit must be below its upper limit".into());
    }
    if save_path.is_some() && restore_path.is_some() {
        return Err("-r and -s cannot be used together".into());
    }
    let ([data_path], None) = arguments.read_files(true)? else {
        return Err("there is one data file, and the result goes to standard output".into());
    };
    if let Some(path) = &save_path {
        check_not_input(path, [&data_path])?;
    }

    let (examples, multi_label_count) = Reader::open(&data_path)?.read_first_labels()?;
    if multi_label_count > 0 {
        print_warning(&format!(
            "multi-label rows keep only their first label: {multi_label_count}"
        ));
    }
    let mut range = Range::fit(&examples, limits, label_limits);
    if matches!(range.features.first(), Some((0, _))) {
        print_warning("indices should start from 1; the range of index 0 is not saved with -s");
    }
    if let Some(path) = restore_path {
        range = restore_range(&path, &range)?;
    }
    if let Some(path) = save_path {
        let mut saved = range.clone();
        saved.features.retain(|&(index, _)| index > 0);
        saved.save(path)?;
    }
    let Some(result) = ignore_broken_pipe(range.scale(&examples, &mut std::io::stdout()))? else {
        return Ok(());
    };
    let output_count =
        result.map_err(|error| error.in_file(&data_path.display().to_string(), &examples.lines))?;
    let input_count = examples.rows.values().len();
    if output_count > input_count {
        print_warning(&format!(
            "{input_count} entries have become {output_count}; -l 0 keeps non-negative data sparse"
        ));
    }
    Ok(())
}

/// As in LIBSVM, `data_range` supplies index 0, and a section that the file lacks.
fn restore_range(path: &Path, data_range: &Range) -> ToolResult<Range> {
    let mut range = Range::load_with_fallback(path, data_range)?;
    let is_listed =
        |index| range.features.binary_search_by_key(&index, |&(other, _)| other).is_ok();
    let unlisted = data_range.features.iter().copied().filter(|&(index, _)| !is_listed(index));
    let (index_zero, dropped): (Vec<_>, Vec<_>) = unlisted.partition(|&(index, _)| index == 0);
    if let Some((first_index, _)) = dropped.first() {
        print_warning(&format!(
            "features that {} does not list are dropped: {}, from index {first_index}",
            path.display(),
            dropped.len()
        ));
    }
    range.features.splice(..0, index_zero);
    Ok(range)
}
