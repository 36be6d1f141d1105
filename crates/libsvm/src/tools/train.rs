//! `svm-train`.

mod command;
mod metrics;
mod train_options;

use std::path::Path;
use std::process::ExitCode;

use widemargin_io::{AtomicFile, check_not_input};
use widemargin_libsvm::printf::format_general;
use widemargin_libsvm::{Examples, LibsvmError, Reader, Summary, SvmType, Training};
use widemargin_svm::{StopReason, class_pairs};

use command::{Arguments, ToolError, ToolResult, print_text, print_warning, run_tool};
use metrics::Metrics;
use train_options::{Options, USAGE};

fn main() -> ExitCode {
    run_tool(USAGE, run)
}

fn run(arguments: Arguments) -> ToolResult {
    let options = Options::parse(arguments)?;
    let examples = Reader::open(&options.data_path)?.read()?;
    if examples.labels.is_empty() {
        return Err(format!("{}: there are no rows of data", options.data_path.display()).into());
    }
    match options.fold_count {
        Some(fold_count) => cross_validate(&options, &examples, fold_count),
        None => train_model(&options, &examples),
    }
}

fn train_model(options: &Options, examples: &Examples) -> ToolResult {
    check_not_input(&options.model_path, [&options.data_path])?;
    check_writable(&options.model_path)?;
    let training = &options.training;
    let (model, summary) =
        training.train(examples).map_err(|error| locate_error(error, options, examples))?;
    model.save(&options.model_path)?;
    report_fits(options, &[summary])?;
    let needs_marks = training.probabilities && training.svm_type == SvmType::OneClass;
    if needs_marks && !model.has_probabilities() {
        print_warning(
            "fewer than 5 rows are inliers or outliers, so the model has no probabilities",
        );
    }
    match model.laplace_scale() {
        Some(scale) if !options.is_quiet => print_text(&format!(
            "Prob. model for test data: target value = predicted value + z,\n\
             z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma= {}\n",
            format_general(scale, 6)
        )),
        _ => Ok(()),
    }
}

/// Fails before training rather than after it. A pipe is not opened, since closing it would end it.
fn check_writable(path: &Path) -> ToolResult {
    if path.is_file() || path.is_dir() || !path.exists() {
        AtomicFile::create(path)?;
    }
    Ok(())
}

fn cross_validate(options: &Options, examples: &Examples, fold_count: usize) -> ToolResult {
    let row_count = examples.labels.len();
    if fold_count > row_count {
        print_warning(&format!(
            "there are {fold_count} folds but {row_count} rows, so leave-one-out is used"
        ));
    }
    let result = options.training.cross_validate(examples, fold_count);
    let validation = result.map_err(|error| locate_error(error, options, examples))?;
    report_fits(options, &validation.fits)?;
    let mut metrics = Metrics::default();
    metrics.add_rows(&validation.predictions, &examples.labels);
    print_text(&if options.training.svm_type.is_regression() {
        format!(
            "Cross Validation Mean squared error = {}\n\
             Cross Validation Squared correlation coefficient = {}\n",
            format_general(metrics.mean_squared_error(), 6),
            format_general(metrics.squared_correlation(), 6)
        )
    } else {
        let percent = 100.0 * metrics.correct_count as f64 / metrics.row_count as f64;
        format!("Cross Validation Accuracy = {}%\n", format_general(percent, 6))
    })
}

/// Names the file and line of an invalid row, with a hint if it may be a regression target.
fn locate_error(error: LibsvmError, options: &Options, examples: &Examples) -> ToolError {
    let has_fractional_class = options.training.svm_type.is_classification()
        && matches!(error, LibsvmError::Row { row, .. } if examples.labels[row].fract() != 0.0);
    let hint = if has_fractional_class { "; for regression, use -s 3 or -s 4" } else { "" };
    let error = error.in_file(&options.data_path.display().to_string(), &examples.lines);
    format!("{error}{hint}").into()
}

/// Each warning is printed once for all fits, since `grid.py` never reads standard error and would
/// block if the pipe filled.
fn report_fits(options: &Options, fits: &[Summary]) -> ToolResult {
    let training = &options.training;
    if training.svm_type == SvmType::CSvc {
        let is_known = |label| fits.iter().any(|fit| fit.labels.contains(label));
        for (label, _) in training.weights.iter().filter(|(label, _)| !is_known(label)) {
            print_warning(&format!("class label {label} specified in weight is not found"));
        }
    } else if !training.weights.is_empty() {
        print_warning("-w has no effect except with -s 0");
    }
    match fits.iter().flat_map(|fit| &fit.problems).map(|(problem, _)| problem.stop).max() {
        None | Some(StopReason::Converged) => {}
        Some(StopReason::IterationLimit) => print_warning("reaching max number of iterations"),
        Some(reason) => print_warning(&format!("the solver {reason}")),
    }
    if options.is_quiet {
        return Ok(());
    }
    fits.iter().try_for_each(|fit| print_text(&format_log(training, fit)))
}

fn format_log(training: &Training, fit: &Summary) -> String {
    let mut text = String::new();
    if fit.labels.len() == 1 {
        text += "WARNING: training data in only one class. See README for details.\n";
    }
    let get_weight = |class: usize| training.class_weight(fit.labels[class]);
    let mut have_equal_weights = class_pairs(fit.labels.len())
        .map(|(first, second)| get_weight(first) == get_weight(second));
    for (problem, rho) in &fit.problems {
        text += &format!("*\noptimization finished, #iter = {}\n", problem.iterations);
        let equivalent_name = match training.svm_type {
            SvmType::CSvc => (have_equal_weights.next() == Some(true)).then_some("nu"),
            SvmType::NuSvc => Some("C"),
            SvmType::OneClass => None,
            SvmType::EpsilonSvr => Some("nu"),
            SvmType::NuSvr => Some("epsilon"),
        };
        if let Some(name) = equivalent_name {
            text += &format!("{name} = {:.6}\n", problem.equivalent_parameter);
        }
        text += &format!("obj = {:.6}, rho = {rho:.6}\n", problem.objective);
        text += &format!(
            "nSV = {}, nBSV = {}\n",
            problem.support_vector_count, problem.bounded_support_vector_count
        );
    }
    if training.svm_type.is_classification() {
        text += &format!("Total nSV = {}\n", fit.support_vector_count);
    }
    text
}
