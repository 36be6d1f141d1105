//! Runs methods over splits, and caches each series for the experiments that share it.

use std::cell::RefCell;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::data_set::DataSet;
use crate::method::{Method, Pruning, RbfParameters, Tuning};
use crate::series::{Run, Series};

const DATA_SET_NAMES: [&str; 4] = ["Wdbc", "Pima", "Spambase", "Shuttle"];
const DEFAULT_SPLIT_COUNT: u64 = 10;
/// Ten splits of a set with more rows than this would take the whole run past three minutes.
const LARGE_SET_ROW_COUNT: usize = 10_000;
const LARGE_SET_SPLIT_COUNT: u64 = 3;

/// The baseline of the pruning experiments.
pub(crate) const UNPRUNED: Method = Method::PruneThenTune(Pruning::None, Tuning::Swarm);

pub(crate) struct ExperimentRunner {
    pub(crate) data_sets: Vec<DataSet>,
    requested_split_count: Option<u64>,
    cache: RefCell<Vec<Series>>,
}

impl ExperimentRunner {
    pub(crate) fn new(data_directory: &Path, requested_split_count: Option<u64>) -> Result<Self> {
        let data_sets = DATA_SET_NAMES.iter().map(|name| DataSet::load(data_directory, name));
        let data_sets = data_sets.collect::<Result<_>>()?;
        Ok(Self { data_sets, requested_split_count, cache: RefCell::default() })
    }

    pub(crate) fn data_set_names(&self) -> impl Iterator<Item = &str> {
        self.data_sets.iter().map(|data_set| data_set.name.as_str())
    }

    /// Describes the number of splits, for a table's caption.
    pub(crate) fn describe_splits(&self) -> String {
        match self.requested_split_count {
            Some(split_count) => format!("{split_count} splits"),
            None => format!("{DEFAULT_SPLIT_COUNT} splits ({LARGE_SET_SPLIT_COUNT} of Shuttle)"),
        }
    }

    /// Returns one series for each data set, without label noise.
    pub(crate) fn run_all_sets(&self, method: Method) -> Result<Vec<Series>> {
        self.data_sets.iter().map(|data_set| self.run_series(data_set, method, 0.0)).collect()
    }

    /// `label_noise` is the fraction of the training labels to flip.
    pub(crate) fn run_series(
        &self,
        data_set: &DataSet,
        method: Method,
        label_noise: f64,
    ) -> Result<Series> {
        let is_match = |series: &&Series| {
            series.data_set_name == data_set.name
                && series.method == method
                && series.label_noise == label_noise
        };
        if let Some(cached) = self.cache.borrow().iter().find(is_match) {
            return Ok(cached.clone());
        }
        let unpruned_runs = match method {
            Method::PruneThenTune(_, Tuning::ReuseUnpruned) => {
                self.run_series(data_set, UNPRUNED, label_noise)?.runs
            }
            _ => Vec::new(),
        };

        let split_count = self.select_split_count(data_set, method);
        let progress = ProgressBar::new(split_count)
            .with_style(ProgressStyle::with_template("{bar:20} {pos}/{len} splits of {wide_msg}")?)
            .with_message(format!("{}: {method:?}", data_set.name))
            .with_finish(ProgressFinish::AndClear);
        progress.tick();
        let mut runs = Vec::new();
        for seed in progress.wrap_iter(0..split_count) {
            let unpruned = unpruned_runs.get(seed as usize).and_then(|run| run.parameters);
            runs.push(run_split(data_set, method, label_noise, seed, unpruned)?);
        }

        let series = Series { data_set_name: data_set.name.clone(), method, label_noise, runs };
        self.cache.borrow_mut().push(series.clone());
        Ok(series)
    }

    /// The default pipeline always gets every split, since users rely on its accuracy.
    fn select_split_count(&self, data_set: &DataSet, method: Method) -> u64 {
        let is_slow = data_set.data.len() > LARGE_SET_ROW_COUNT && method != Method::Default;
        let default = if is_slow { LARGE_SET_SPLIT_COUNT } else { DEFAULT_SPLIT_COUNT };
        self.requested_split_count.unwrap_or(default)
    }
}

fn run_split(
    data_set: &DataSet,
    method: Method,
    label_noise: f64,
    seed: u64,
    unpruned: Option<RbfParameters>,
) -> Result<Run> {
    let mut split = data_set.split_rows(seed)?;
    let is_flipped = split.train.flip_labels(label_noise, data_set.class_count, seed);
    let row_count = split.train.len();

    let start = Instant::now();
    let (kept_rows, fit) = method.fit_split(&mut split, data_set.class_count, seed, unpruned)?;
    let seconds = start.elapsed().as_secs_f64();

    let flipped_row_count = is_flipped.iter().filter(|&&flipped| flipped).count();
    let kept_flipped_row_count = kept_rows.iter().filter(|&&row| is_flipped[row]).count();
    Ok(Run {
        seed,
        accuracy: split.test.compute_accuracy(&fit.predictions),
        seconds,
        parameters: fit.parameters,
        support_vector_count: fit.support_vector_count,
        row_count,
        removed_row_count: row_count - kept_rows.len() + fit.pruned_row_count,
        flipped_row_count,
        removed_flipped_row_count: flipped_row_count - kept_flipped_row_count,
    })
}
