//! The pipeline through its public interface.

mod anomalies;
#[cfg(feature = "io")]
mod checkpoints;
mod decisions;
mod edge_cases;
mod explanations;
#[cfg(feature = "io")]
mod holdout;
mod intervals;
mod model_file;
mod partitions;
mod precision;
mod pruning;
mod representation;
mod scores;
mod settings;
mod splits;
mod stopping;
mod support;
