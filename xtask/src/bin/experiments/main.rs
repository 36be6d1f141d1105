//! `cargo xtask experiments`: the article's perceptron run, the paper's tables, and the
//! experiments that test the paper's claims.

mod ablation;
mod chart;
mod data_set;
mod label_noise;
mod method;
mod paper;
mod parameter_sweep;
mod perceptron;
mod pruning_plot;
mod report;
mod representation;
mod runner;
mod series;
mod statistics;
mod table;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use report::Report;
use runner::ExperimentRunner;

#[derive(Parser)]
#[command(bin_name = "cargo xtask experiments")]
/// Reproduces the article's and the paper's experiments, and writes Markdown, JSON and SVG files
/// to target/experiments.
struct Options {
    /// The experiments to run; all by default
    names: Vec<Experiment>,
    /// The number of 4:1 splits of each data set [default: 10, and fewer for the slowest runs]
    #[arg(long = "splits", value_parser = clap::value_parser!(u64).range(2..=1000))]
    split_count: Option<u64>,
    /// Also replace the tables and charts of docs/experiments.md
    #[arg(long)]
    update_docs: bool,
    #[arg(long = "output", hide = true)]
    output_directory: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Experiment {
    /// The article's run, and how often it converges
    Perceptron,
    /// The paper's three tables and its chart
    Paper,
    /// What pruning and the swarm each contribute
    Ablation,
    /// Whether boundary mode shortens the search or the final fit, or shrinks the model
    Boundary,
    /// What the scaling, the kernel and the learned metric each contribute
    Representation,
    /// A plot of the rows that pruning removes
    Picture,
    /// Which min_pts and low_pts prune best
    Sweep,
    /// Whether pruning removes mislabelled rows
    Noise,
}

impl Experiment {
    fn run(self, runner: &ExperimentRunner) -> Result<Report> {
        match self {
            Self::Perceptron => perceptron::run_experiment(),
            Self::Paper => paper::run_experiment(runner),
            Self::Ablation => ablation::run_experiment(runner),
            Self::Boundary => ablation::compare_pruning_uses(runner),
            Self::Representation => representation::run_experiment(runner),
            Self::Picture => pruning_plot::run_experiment(),
            Self::Sweep => parameter_sweep::run_experiment(runner),
            Self::Noise => label_noise::run_experiment(runner),
        }
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let start = Instant::now();
    let xtask_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let runner = ExperimentRunner::new(&xtask_directory.join("data"), options.split_count)?;
    let experiments =
        if options.names.is_empty() { Experiment::value_variants() } else { &options.names };

    fs::create_dir_all(&options.output_directory)?;
    for (number, experiment) in (1..).zip(experiments) {
        let report = experiment.run(&runner)?;
        report.save(&options.output_directory)?;
        if options.update_docs {
            report.update_docs(&xtask_directory.with_file_name("docs"))?;
        }
        println!("{}", report.render_tables());
        let seconds = start.elapsed().as_secs_f64();
        eprintln!("[{number}/{}] {} finished at {seconds:.0} s\n", experiments.len(), report.name);
    }
    eprintln!("The results are in {}", options.output_directory.display());
    Ok(())
}
