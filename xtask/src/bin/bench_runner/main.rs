//! Our side of `cargo xtask bench`: times one call of the library, and prints the result as JSON.
//!
//! In `bench_runner PATH REQUEST`, `PATH` is a directory of arrays, or the file of a `read` or `encode` job.
//! `REQUEST` is one JSON object with the fields of a [`Job`] and a [`Timer`].

mod arrays;
mod svm;
mod timer;

use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::{Value, json};
use widemargin::perceptron::Perceptron;
use widemargin::prune::{Method, Mode, Pruner};
use widemargin::{LabelledTable, Pipeline};

use arrays::Split;
use svm::SvmSettings;
use timer::Timer;

#[derive(Deserialize)]
#[serde(tag = "job", rename_all = "snake_case")]
enum Job {
    Svm(SvmSettings),
    Perceptron { epoch_count: usize },
    Pipeline,
    Prune { mode: Mode },
    Read,
    Encode,
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [path, request] = arguments.as_slice() else { bail!("usage: bench_runner PATH REQUEST") };
    let job = serde_json::from_str(request)?;
    let timer = serde_json::from_str(request)?;
    println!("{}", run_job(job, timer, Path::new(path))?);
    Ok(())
}

fn run_job(job: Job, timer: Timer, path: &Path) -> Result<Value> {
    Ok(match job {
        Job::Svm(settings) => json!(settings.measure_svm(timer, &Split::load(path)?)?),
        Job::Perceptron { epoch_count } => {
            let Split { train, test } = Split::load(path)?;
            let perceptron = Perceptron::new().max_epochs(epoch_count);
            let classes = train.to_class_indices();
            let fit = || perceptron.fit(&train.rows, &classes);
            json!(timer.measure_model(fit, |model| model.predict(&test.rows))?)
        }
        Job::Pipeline => {
            let Split { train, test } = Split::load(path)?;
            let classes = train.to_class_indices();
            let fit = || Pipeline::new().fit(&train.rows, &classes);
            json!(timer.measure_model(fit, |model| model.predict_indices(&test.rows))?)
        }
        Job::Prune { mode } => {
            let train = Split::load(path)?.train;
            let pruner = Pruner::new().mode(mode);
            let classes = train.to_class_indices();
            let select = || Ok(pruner.select(&train.rows, &classes)?);
            let (seconds, selection) = timer.measure_call(select)?;
            let mut response = json!({ "seconds": seconds, "kept": selection.kept });
            if let Method::Density(parameters) = selection.method {
                response["min_pts"] = json!(parameters.min_pts);
                response["epsilon"] = json!(parameters.epsilon);
            }
            response
        }
        Job::Read => {
            let (seconds, table) = timer.measure_call(|| Ok(widemargin::io::read(path)?))?;
            json!({ "seconds": seconds, "row_count": table.len() })
        }
        Job::Encode => {
            let encode = || {
                let table = LabelledTable::new(widemargin::io::read(path)?, &Default::default())?;
                Ok(table.encode()?.0)
            };
            let (seconds, data) = timer.measure_call(encode)?;
            json!({ "seconds": seconds, "row_count": data.rows().len() })
        }
    })
}
