//! `widemargin predict`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use widemargin::data::table::{Note, Table, find_column};
use widemargin::io::check_not_input;

use crate::flags::{ReadFlags, check_plain_text};
use crate::loaded_model::LoadedModel;
use crate::predictor::{BatchOutput, PredictionFlags, Predictor};
use crate::records::{RecordFormat, RecordWriter};
use crate::signals;
use crate::terminal::Terminal;

const EXAMPLES: &str = "\
Examples:
  widemargin predict churn.json new.csv --carry id --output predictions.csv
  zcat new.csv.gz | widemargin predict churn.json - | head
  widemargin predict churn.json new.csv --scores --threshold 0.25 --output-format jsonl
  widemargin predict heart_scale.model heart_scale";

/// Write a prediction for each row, as CSV or JSON Lines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Predict {
    /// Model saved by `fit` or by LIBSVM
    model: PathBuf,
    /// Input data, with or without the target column; - is standard input
    data: PathBuf,
    /// Write to this file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Output format [default: jsonl if --output ends in .jsonl or .ndjson, else csv]
    #[arg(long, value_enum, value_name = "FORMAT")]
    output_format: Option<RecordFormat>,
    /// Input columns to pass through to the output, such as an ID
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    carry: Vec<String>,
    #[command(flatten)]
    prediction: PredictionFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Predict {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        let model = LoadedModel::load_for_data(&self.model, &self.data)?;
        let predictor = Predictor::new(model, &self.prediction)?;
        let Some(path) = self.output.as_ref().filter(|path| *path != "-") else {
            let mut stdout = io::stdout().lock();
            let is_terminal = stdout.is_terminal();
            return self.write_predictions(&predictor, &mut stdout, is_terminal, terminal);
        };
        check_not_input(
            path,
            self.reading.list_inputs(&self.data).into_iter().chain([&*self.model]),
        )?;
        check_plain_text(path)?;
        signals::write_interruptibly(path, |file| {
            self.write_predictions(&predictor, file, false, terminal)
        })
    }

    fn write_predictions(
        &self,
        predictor: &Predictor,
        output: &mut dyn Write,
        is_terminal: bool,
        terminal: Terminal,
    ) -> anyhow::Result<()> {
        let reader = self.reading.open(&self.data, &self.carry)?.streaming();
        let mut batches = predictor.read_batches(reader)?;
        let source = batches.source().to_owned();
        let input_names = batches.names();
        let mut passthrough_columns = Vec::new();
        let mut header = Vec::new();
        for name in &self.carry {
            let column = find_column(&input_names, name)?;
            passthrough_columns.push(column);
            header.push(input_names[column].into());
        }
        header.extend(predictor.list_columns());

        // The header waits for the first batch, so that invalid input produces no output.
        let predict_batch = |table: Result<Table, _>| -> anyhow::Result<_> {
            let table = table?;
            Ok((predictor.predict(&table)?, table))
        };
        let first_batch = batches.next().map(predict_batch).transpose()?;
        let implied_format = self.output.as_deref().map_or_default(RecordFormat::from_path);
        let format = self.output_format.unwrap_or(implied_format);
        let mut writer = RecordWriter::new(output, format, &header, is_terminal)?;
        let mut notes = Vec::new();
        for batch in first_batch.map(Ok).into_iter().chain(batches.map(predict_batch)) {
            let (predictions, table) = batch?;
            write_batch(&mut writer, &table, &passthrough_columns, &predictions)?;
            Note::accumulate(&mut notes, table.notes().iter().cloned().chain(predictions.notes));
        }
        writer.flush()?;
        terminal.print_notes(&source, &notes);
        Ok(())
    }
}

/// Writes and flushes, so that a co-process gets its response before the input closes.
fn write_batch(
    writer: &mut RecordWriter,
    table: &Table,
    passthrough_columns: &[usize],
    predictions: &BatchOutput,
) -> io::Result<()> {
    for row in 0..table.len() {
        for &column in passthrough_columns {
            writer.write_text(&table.text(row, column))?;
        }
        if let Some(label) = predictions.labels.get(row) {
            writer.write_text(label)?;
        }
        for matrix in &predictions.matrices {
            let column_count = matrix.len() / table.len();
            writer.write_numbers(&matrix[row * column_count..][..column_count])?;
        }
        writer.end_row()?;
    }
    writer.flush()
}
