//! `widemargin prune`.

use std::path::PathBuf;

use serde_json::{Value, json};
use widemargin::data::table::Task;
use widemargin::io::AtomicFile;
use widemargin::prune::{ClassCount, Method, Selection};
use widemargin::{LabelledTable, Pipeline, Scaling};

use crate::flags::{ColumnFlags, PrunerFlags, ReadFlags, check_outputs, check_plain_text, values};
use crate::summary::numbers::{
    format_count, format_number, format_percent, format_pruning_rate, format_quantity,
};
use crate::summary::{Block, MAX_LABEL_LENGTH, TextTable, truncate_text};
use crate::terminal::{self, Terminal};

const EXAMPLES: &str = "\
Examples:
  widemargin prune shuttle.csv --output kept.csv
  widemargin prune skin.csv --output kept.csv --prune-mode boundary";

/// Remove redundant rows from a file, and write the others unchanged
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
// In `fit` that name is taken by regression.
#[command(mut_arg("radius", |radius| radius.visible_alias("epsilon")))]
pub(crate) struct Prune {
    /// The rows, with their classes; - is standard input
    data: PathBuf,
    /// Write the kept rows here, as uncompressed UTF-8; those of a binary format become CSV
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How features are scaled to measure distances
    #[arg(long, value_name = "HOW", default_value = "min-max", value_parser = values::build_scaling_parser())]
    scale: Scaling,
    /// Seeds the order in which rows are visited
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Print one JSON object instead of the summary
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    pruner: PrunerFlags,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Prune {
    pub(crate) fn run(self, terminal: Terminal) -> anyhow::Result<()> {
        let pruner = self.pruner.build_pruner().unwrap_or_default();
        pruner.check().map_err(widemargin::Error::from)?;
        check_outputs(&[&self.output], &self.reading.list_inputs(&self.data))?;
        check_plain_text(&self.output)?;
        let reader = self.reading.open(&self.data, &self.columns.categorical)?;
        let (table, original) = reader.read_with_original()?;
        let source = table.source().to_owned();
        let table = LabelledTable::new(table, &self.columns.roles(Task::Classification))?;
        terminal.print_notes(&source, table.notes());
        let target = table.schema().target().to_owned();

        let pipeline = Pipeline::new().seed(self.seed).scaling(self.scale).pruner(pruner);
        let (selection, encoding_notes) = terminal.run_with_progress(false, |observer| {
            pipeline.observer(observer).prune_table(table)
        })??;
        terminal.print_notes(&source, &encoding_notes);
        let mut file = AtomicFile::create(&self.output)?;
        original.write(&selection.kept, &mut file).map_err(|error| file.error(error))?;
        file.commit()?;
        if self.json {
            Ok(terminal::print_json(&build_json(&selection, &target))?)
        } else {
            Ok(terminal::print_blocks(&self.build_blocks(&selection, &target))?)
        }
    }

    fn build_blocks(&self, selection: &Selection<String>, target: &str) -> [Block; 2] {
        let method = match selection.method {
            Method::Density(density) => format!(
                "density, with radius {}, min-pts {} and low-pts {}",
                format_number(density.epsilon),
                density.min_pts,
                density.low_pts
            ),
            Method::Boundary { neighbours, interior_share, exact } => format!(
                "boundary, by {neighbours} {} neighbours, keeping {} of the interior",
                if exact { "exact" } else { "approximate" },
                format_percent(interior_share)
            ),
        };
        let kept = format_quantity(selection.kept.len(), "row");
        let fields = vec![
            (
                "Pruning",
                format_pruning_rate(selection.removed_row_count(), selection.rows_before()),
            ),
            ("Method", method),
            ("Saved", format!("{kept} in {}", self.output.display())),
        ];
        let format_class = |ClassCount { class, before, after }: &ClassCount<String>| {
            let removed = format_percent((before - after) as f64 / (*before).max(1) as f64);
            vec![
                truncate_text(class, MAX_LABEL_LENGTH),
                format_count(*before),
                format_count(*after),
                removed,
            ]
        };
        let header = [&truncate_text(target, MAX_LABEL_LENGTH), "Rows", "Kept", "Removed"];
        [
            Block::Fields(fields),
            Block::Table(TextTable::new(header, selection.classes.iter().map(format_class))),
        ]
    }
}

fn build_json(selection: &Selection<String>, target: &str) -> Value {
    json!({
        "target": target,
        "rows": selection.rows_before(),
        "rows_kept": selection.kept.len(),
        "rows_pruned": selection.removed_row_count(),
        "rate": selection.rate(),
        "method": selection.method,
        "classes": selection.classes,
    })
}
