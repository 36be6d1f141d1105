//! Reads a data file into rows of numbers, and prints what it found.
//!
//! `cargo run --release --example read -- FILE [TARGET]`

use std::error::Error;
use std::process::ExitCode;

use widemargin_io::table::{Labelled, Roles, Schema, Targets};

const MAX_PRINTED_ROWS: usize = 5;
const MAX_PRINTED_FEATURES: usize = 12;

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: read FILE [TARGET]")?;
    let table = widemargin_io::read(path)?;
    let labelled = Labelled::new(&table, &Roles { target: arguments.next(), ..Roles::default() })?;
    let schema = Schema::fit(&table, &labelled, &labelled.rows)?;
    let notes = [table.notes(), &labelled.notes, schema.notes()].concat();
    let encoded = schema.encode_owned(table, &labelled.rows)?;
    notes.iter().chain(&encoded.notes).for_each(|note| eprintln!("note: {note}"));

    let rows = encoded.rows;
    let column_count = schema.inputs().count();
    println!("{} rows, {} features from {column_count} columns", rows.len(), rows.features());
    if let Targets::Classes { classes, indices } = &labelled.targets {
        let counts: Vec<_> = classes.labels().iter().zip(classes.totals(indices, None)).collect();
        println!("{} classes: {counts:?}", classes.len());
    }
    for row in rows.iter().take(MAX_PRINTED_ROWS) {
        println!("{:?}", row.to_vec(rows.features().min(MAX_PRINTED_FEATURES)));
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
