#![doc = include_str!("../README.md")]

mod decision;
mod error;
mod estimator;
mod graph;
mod input;
mod preprocess;
mod proto;

use widemargin::Model;
use widemargin::data::table::{Feature, Schema};

pub use error::ExportError;
use graph::Graph;

/// Returns the contents of an ONNX file that predicts as `model` does.
///
/// A model of a table has one input for each column, named as the column. Any other model has one
/// matrix input, `features`. The outputs are `prediction`, and `probabilities` or `anomaly_score`
/// if the model has them.
///
/// # Errors
/// If the model has a column of free text or a custom kernel, or the file would exceed 2 GB.
pub fn export_model(model: &Model) -> Result<Vec<u8>, ExportError> {
    let graph = Graph::new(decision::OUTPUT_NAMES);
    let features = input::add_features(&graph, model)?;
    let scores = estimator::compute_scores(model, features)?;
    decision::add_outputs(model.decision(), scores)?;
    graph.encode(list_metadata(model))
}

/// What the columns of the graph's matrices stand for, as JSON arrays.
fn list_metadata(model: &Model) -> Vec<(&'static str, String)> {
    let mut metadata = Vec::new();
    if let Some(classes) = model.classes() {
        metadata.push(("classes", serde_json::json!(classes.labels()).to_string()));
    }
    let get_index = |feature| match feature {
        Feature::Index(index) => Some(index),
        _ => None,
    };
    let features = model.schema().map_or_default(Schema::features);
    let indices: Vec<u32> = features.into_iter().filter_map(get_index).collect();
    if !indices.is_empty() {
        metadata.push(("libsvm_indices", serde_json::json!(indices).to_string()));
    }
    metadata
}
