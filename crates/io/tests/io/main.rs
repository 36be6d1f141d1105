//! From the bytes of a file to rows of numbers, and back to files.

mod arff;
mod cells;
mod columns;
mod containers;
mod errors;
mod json_lines;
mod layouts;
mod libsvm;
mod malformed_input;
#[cfg(feature = "npy")]
mod npy;
#[cfg(feature = "parquet")]
mod parquet;
mod prediction;
mod schema_format;
mod splits;
mod streaming;
mod training;
#[cfg(feature = "xlsx")]
mod workbooks;
mod writing;

use std::io::Cursor;

use widemargin_data::table::{Encoded, Labelled, Roles, Schema, Table, Targets};
use widemargin_io::{ReadOptions, Reader};

/// Errors are compared as the user sees them.
type TestResult<T> = Result<T, String>;

fn open(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> TestResult<Reader> {
    Reader::new("f", Cursor::new(bytes.as_ref().to_vec()), options)
        .map_err(|error| error.to_string())
}

fn read_with(bytes: impl AsRef<[u8]>, options: &ReadOptions) -> TestResult<Table> {
    open(bytes, options)?.read().map_err(|error| error.to_string())
}

#[track_caller]
fn read(bytes: impl AsRef<[u8]>) -> Table {
    read_with(bytes, &ReadOptions::default()).unwrap()
}

#[derive(Debug)]
struct Trained {
    labelled: Labelled,
    schema: Schema,
    encoded: Encoded,
}

impl Trained {
    fn new(table: &Table, roles: &Roles) -> TestResult<Self> {
        let labelled = Labelled::new(table, roles).map_err(|error| error.to_string())?;
        let schema =
            Schema::fit(table, &labelled, &labelled.rows).map_err(|error| error.to_string())?;
        let encoded = schema.encode(table, &labelled.rows).map_err(|error| error.to_string())?;
        assert_eq!(schema.encode_owned(table.clone(), &labelled.rows).as_ref(), Ok(&encoded));
        Ok(Self { labelled, schema, encoded })
    }

    fn values(&self) -> Vec<f64> {
        self.encoded.rows.to_dense().values().to_vec()
    }

    fn labels(&self) -> Vec<String> {
        labels(&self.labelled)
    }

    fn features(&self) -> Vec<String> {
        self.schema.features().iter().map(ToString::to_string).collect()
    }

    fn predict(&self, bytes: impl AsRef<[u8]>) -> TestResult<Encoded> {
        let table = open(bytes, &ReadOptions::default())?.read_for(&self.schema);
        self.schema
            .encode_all(&table.map_err(|error| error.to_string())?)
            .map_err(|error| error.to_string())
    }

    #[track_caller]
    fn predicted(&self, bytes: impl AsRef<[u8]>) -> Vec<f64> {
        self.predict(bytes).unwrap().rows.to_dense().values().to_vec()
    }
}

fn labels(labelled: &Labelled) -> Vec<String> {
    match &labelled.targets {
        Targets::Classes { classes, indices } => classes.decode(indices),
        Targets::Continuous(values) => values.iter().map(f64::to_string).collect(),
    }
}

fn try_train(bytes: impl AsRef<[u8]>) -> TestResult<Trained> {
    Trained::new(&read_with(bytes, &ReadOptions::default())?, &Roles::default())
}

#[track_caller]
fn train(bytes: impl AsRef<[u8]>) -> Trained {
    try_train(bytes).unwrap()
}

fn try_train_strictly(bytes: impl AsRef<[u8]>) -> TestResult<Trained> {
    let options = ReadOptions { strict: true, ..ReadOptions::default() };
    Trained::new(&read_with(bytes, &options)?, &Roles::default())
}

#[track_caller]
fn assert_error<T>(outcome: TestResult<T>, parts: &[&str]) {
    let Err(message) = outcome else { panic!("no error with {parts:?}") };
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
    assert!(!message.contains(char::is_control), "{message:?} is not one plain line");
}

/// A header, and a line for each row number.
fn build_file(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

fn names(list: &[&str]) -> Vec<String> {
    list.iter().map(|&name| name.into()).collect()
}

const CLEAN: &str =
    "age,income,city,label\n31,1200.5,Oslo,yes\n45,3400.25,Rome,no\n27,800,Oslo,yes\n";

/// Checks that a file reads as [`CLEAN`] does.
#[track_caller]
fn assert_clean(bytes: impl AsRef<[u8]>) -> Trained {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let trained = try_train(bytes).unwrap_or_else(|error| panic!("{error} in {shown:?}"));
    let values = [31.0, 1200.5, 1.0, 0.0, 45.0, 3400.25, 0.0, 1.0, 27.0, 800.0, 1.0, 0.0];
    assert_eq!(trained.values(), values, "in {shown:?}");
    assert_eq!(trained.labels(), ["yes", "no", "yes"], "in {shown:?}");
    trained
}
