//! `fit --predictions`: the validation predictions, in the order of the input lines.

use std::io::{self, Write};
use std::path::Path;

use widemargin::io::AtomicFile;
use widemargin::{Outputs, Validation, ValidationMethod};

use crate::records::{RecordFormat, RecordWriter, list_class_columns};

/// `line_numbers` has the input line of each of the table's rows.
pub(super) fn write_predictions(
    path: &Path,
    validation: &Validation,
    line_numbers: &[u64],
) -> anyhow::Result<()> {
    let mut file = AtomicFile::create(path)?;
    write_records(&mut file, RecordFormat::from_path(path), validation, line_numbers)
        .map_err(|error| file.error(error))?;
    Ok(file.commit()?)
}

fn write_records(
    output: &mut dyn Write,
    format: RecordFormat,
    validation: &Validation,
    line_numbers: &[u64],
) -> io::Result<()> {
    let Validation { predictions, rows, method, .. } = validation;
    let has_repeats = *method != ValidationMethod::Holdout;
    let mut order: Vec<usize> = (0..rows.len()).collect();
    // The sort is stable, so each row's repeats stay in order.
    order.sort_by_key(|&index| rows[index]);

    let columns = list_columns(predictions.outputs(), has_repeats);
    let mut writer = RecordWriter::new(output, format, &columns, false)?;
    for repeats in order.chunk_by(|&left, &right| rows[left] == rows[right]) {
        for (repeat, &index) in (1..).zip(repeats) {
            writer.write_numbers(&[line_numbers[rows[index]] as f64])?;
            if has_repeats {
                writer.write_numbers(&[f64::from(repeat)])?;
            }
            write_outputs(&mut writer, predictions.outputs(), index)?;
            writer.end_row()?;
        }
    }
    writer.flush()
}

fn list_columns(outputs: &Outputs, has_repeats: bool) -> Vec<String> {
    let mut columns = vec!["line".to_owned()];
    columns.extend(has_repeats.then(|| "repeat".into()));
    columns.extend(["actual".into(), "prediction".into()]);
    if let Outputs::Classes(classes) = outputs {
        if !classes.probabilities.is_empty() {
            columns.extend(list_class_columns("probability", &classes.labels));
        }
        columns.extend(list_class_columns("score", &classes.labels));
    }
    columns
}

fn write_outputs(writer: &mut RecordWriter, outputs: &Outputs, index: usize) -> io::Result<()> {
    match outputs {
        Outputs::Values { actual, predicted } => {
            writer.write_numbers(&[actual[index], predicted[index]])
        }
        Outputs::Classes(classes) => {
            for class in [classes.actual[index], classes.predicted[index]] {
                writer.write_text(&classes.labels[class as usize])?;
            }
            for matrix in [&classes.probabilities, &classes.scores] {
                writer
                    .write_numbers(matrix.chunks(classes.labels.len()).nth(index).unwrap_or(&[]))?;
            }
            Ok(())
        }
    }
}
