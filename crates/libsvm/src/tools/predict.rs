//! `svm-predict`.

mod command;
mod metrics;

use std::io::Write;
use std::process::ExitCode;

use widemargin_data::Rows;
use widemargin_io::{AtomicFile, check_not_input};
use widemargin_libsvm::printf::{format_general, push_general, write_lines};
use widemargin_libsvm::{LibsvmError, Model, Probabilities, Reader, SvmType};

use command::{Arguments, ToolResult, print_text, run_tool};
use metrics::Metrics;

const USAGE: &str = "\
Usage: svm-predict [options] test_file model_file output_file
options, with their defaults:
  -b 0      1 to write probability estimates; the model must be trained with -b 1
  -q        print nothing
";

fn main() -> ExitCode {
    run_tool(USAGE, run)
}

fn run(mut arguments: Arguments) -> ToolResult {
    let mut requests_probabilities = false;
    let mut is_quiet = false;
    while let Some(letter) = arguments.next_option() {
        match letter {
            'b' => {
                let flag = arguments.read_number("0 or 1", |flag| flag == 0.0 || flag == 1.0)?;
                requests_probabilities = flag == 1.0;
            }
            'q' => is_quiet = true,
            _ => return Err(arguments.reject_option()),
        }
    }
    let ([data_path, model_path, output_path], _) = arguments.read_files(false)?;
    check_not_input(&output_path, [&data_path, &model_path])?;
    let mut batches = Reader::open(&data_path)?;
    let (model, mut batch) = rayon::join(|| Model::load(&model_path), || batches.next());
    let model = model?;
    let print_log = |text: &str| if is_quiet { Ok(()) } else { print_text(text) };
    print_log(&format_probability_notice(&model, requests_probabilities)?)?;

    let mut file = AtomicFile::create(&output_path)?;
    let writes_probabilities = requests_probabilities && model.has_probabilities();
    if writes_probabilities {
        writeln!(file, "{}", format_header(&model)).map_err(|error| file.error(error))?;
    }
    let mut metrics = Metrics::default();
    while let Some(examples) = batch.transpose()? {
        let (predictions, next_batch) = rayon::join(
            || write_predictions(&model, writes_probabilities, &examples.rows, &mut file),
            || batches.next(),
        );
        let predictions = predictions
            .map_err(|error| error.in_file(&data_path.display().to_string(), &examples.lines))?;
        metrics.add_rows(&predictions, &examples.labels);
        batch = next_batch;
    }
    file.commit()?;
    print_log(&format_metrics(&model, &metrics))
}

/// Fails if probabilities are requested of a model that has none.
fn format_probability_notice(model: &Model, is_requested: bool) -> ToolResult<String> {
    let is_available = model.has_probabilities() || model.laplace_scale().is_some();
    match (is_requested, is_available, model.laplace_scale()) {
        (true, false, _) => Err("the model has no probabilities; train it with -b 1".into()),
        (true, true, Some(scale)) => Ok(format!(
            "Prob. model for test data: target value = predicted value + z,\n\
             z: Laplace distribution e^(-|z|/sigma)/(2sigma),sigma={}\n",
            format_general(scale, 6)
        )),
        (false, true, _) => {
            Ok("Model supports probability estimates, but disabled in prediction.\n".into())
        }
        _ => Ok(String::new()),
    }
}

fn format_header(model: &Model) -> String {
    if model.svm_type() == SvmType::OneClass {
        return "label normal outlier".into();
    }
    model.labels().iter().fold("labels".into(), |line, label| format!("{line} {label}"))
}

/// Writes a line for each row, and returns the predictions.
fn write_predictions(
    model: &Model,
    writes_probabilities: bool,
    rows: &Rows,
    file: &mut AtomicFile,
) -> Result<Vec<f64>, LibsvmError> {
    let Probabilities { predictions, values } = if writes_probabilities {
        model.probabilities(rows)?
    } else {
        Probabilities { predictions: model.predict(rows)?, values: Vec::new() }
    };
    let column_count = if writes_probabilities { model.labels().len() } else { 0 };
    let push_line = |row: usize, text: &mut Vec<u8>| {
        push_general(text, predictions[row], 17);
        for &probability in &values[row * column_count..][..column_count] {
            text.push(b' ');
            push_general(text, probability, 6);
        }
    };
    write_lines(file, predictions.len(), values.len(), &push_line)
        .map_err(|error| file.error(error))?;
    Ok(predictions)
}

fn format_metrics(model: &Model, metrics: &Metrics) -> String {
    if model.svm_type().is_regression() {
        return format!(
            "Mean squared error = {} (regression)\n\
             Squared correlation coefficient = {} (regression)\n",
            format_general(metrics.mean_squared_error(), 6),
            format_general(metrics.squared_correlation(), 6)
        );
    }
    let Metrics { correct_count, row_count, .. } = *metrics;
    let percent = format_general(correct_count as f64 / row_count as f64 * 100.0, 6);
    format!("Accuracy = {percent}% ({correct_count}/{row_count}) (classification)\n")
}
